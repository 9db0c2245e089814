/* Moves between a diff's list of differences and the threads that they belong to. */
#include "tui/app/differences.h"

#include "trace/diff/common_grid.h"
#include "tui/jobs/source_jobs.h"
#include "tui/widgets/heatmap_draw.h"

/* A difference that the cursor jumps to is centred on a page this high, so a few before it stay in sight. */
enum { CONTEXT_HEIGHT = 4 };

const struct diff *session_diff(const struct trace_session *session)
{
    const struct compared_traces *compared = worker_result(&session->worker, &diff_job);
    return compared ? &compared->diff : NULL;
}

const gputrace_error *session_diff_error(const struct trace_session *session)
{
    const gputrace_error *error = worker_error(&session->worker, &index_jobs[SIDE_A]);
    return error ? error : worker_error(&session->worker, &diff_job);
}

#define NO_LINE SIZE_MAX

static size_t line_of_difference(const struct diff *diff, struct difference wanted)
{
    for (size_t i = 0; i < diff->differences.count; i++)
        if (memcmp(&diff->differences.items[i], &wanted, sizeof wanted) == 0)
            return i;
    return NO_LINE;
}

/* The line of the entry in focus, or else of its thread's first difference. */
static size_t line_of_focus(const struct trace_session *session, const struct diff *diff)
{
    struct entry focus;
    if (!session_focused_entry(session, &focus))
        return NO_LINE;
    size_t found = NO_LINE;
    for (size_t i = 0; i < diff->differences.count; i++) {
        uint32_t position = diff->differences.items[i].positions[session->side];
        if (position == focus.position)
            return i;
        bool is_in_dispatch = position - focus.dispatch->base < focus.dispatch->slot_count;
        if (found == NO_LINE && is_in_dispatch && thread_at(focus.dispatch, position) == focus.thread)
            found = i;
    }
    return found;
}

bool focus_has_difference(const struct trace_session *session)
{
    return session_diff(session) && line_of_focus(session, session_diff(session)) != NO_LINE;
}

/* The difference that came first need not be the first of the list, which is in thread order. A focus that is
 * still on the trace's first entry is nobody's choice, so it goes along. */
static void place_cursor(struct trace_session *session)
{
    const struct diff *diff = session_diff(session);
    struct difference_cursor *cursor = &session->differences;
    size_t line = cursor->leads ? NO_LINE : line_of_focus(session, diff);
    if (line == NO_LINE) {
        line = line_of_difference(diff, diff->first.at);
        cursor->leads |= app_top(session->app)->id == VIEW_DIFF && session_focused_row(session) == 0;
    }
    scroll_centre(&cursor->scroll, line == NO_LINE ? 0 : line, CONTEXT_HEIGHT);
    cursor->is_placed = true;
    cursor->filter_key = session_filter_key(session);
    if (cursor->leads)
        focus_on_difference(session);
    cursor->leads = false;
}

/* Both sides have one diff, so its key is always B's. */
static struct job_key diff_key(const struct trace_session *session)
{
    return (struct job_key){.side = SIDE_B, .filter = session_filter(session)};
}

bool ask_for_diff(struct trace_session *session)
{
    for (enum side side = SIDE_A; side <= SIDE_B; side++)
        if (!worker_ask(&session->worker, &index_jobs[side], &(struct job_key){.side = side}))
            return false;
    struct job_key key = diff_key(session);
    if (!worker_ask(&session->worker, &diff_job, &key))
        return false;

    bool is_placed =
        session->differences.is_placed && session->differences.filter_key == session_filter_key(session);
    if (!is_placed && session_compares(session))
        place_cursor(session);
    return true;
}

void set_tolerance(struct trace_session *session, const struct tolerance *tolerance)
{
    worker_forget(&session->worker, &history_job);
    worker_forget(&session->worker, &error_raster_job);
    worker_forget(&session->worker, &diff_job);
    session->worker.tolerance = *tolerance;
    session->differences.is_placed = false;
}

const struct difference *selected_difference(const struct trace_session *session)
{
    const struct diff *diff = session_diff(session);
    if (!diff || session->differences.scroll.line >= diff->differences.count)
        return NULL;
    return &diff->differences.items[session->differences.scroll.line];
}

void focus_on_difference(struct trace_session *session)
{
    const struct difference *difference = selected_difference(session);
    if (!difference)
        return;
    session->focus_is_chosen = true;
    if (difference->positions[session->side] != NO_POSITION) {
        session_focus_on(session, difference->positions[session->side]);
        return;
    }
    enum side other = other_side(session->side);
    struct entry entry = difference_entry(session_diff(session), *difference, other);
    struct row_range rows = partner_rows(session_diff(session), other, &entry);
    if (rows.end > rows.first)
        session->focus = session_index(session)->positions[rows.end - 1];
}

bool select_difference(struct trace_session *session, struct difference difference)
{
    size_t line = line_of_difference(session_diff(session), difference);
    if (line == NO_LINE)
        return false;
    scroll_centre(&session->differences.scroll, line, CONTEXT_HEIGHT);
    focus_on_difference(session);
    return true;
}

void step_difference(struct trace_session *session, bool forward)
{
    const struct diff *diff = session_diff(session);
    struct scroll *scroll = &session->differences.scroll;
    if (!diff || diff->differences.count == 0) {
        app_notice(session->app, "no entries differ");
        return;
    }
    scroll->line = step_round(scroll->line, diff->differences.count, forward);
    focus_on_difference(session);
}

/* ---- A thread's history ---- */

static struct history_choice choose_history(const struct trace_session *session, enum side side,
                                            uint32_t position)
{
    const struct index *index = &indexed_side(&session->worker, side)->index;
    uint32_t first = index_align(index, index_row_of(index, position));
    return (struct history_choice){.side = side, .position = index->positions[first]};
}

void ask_for_history(struct trace_session *session, enum side side, uint32_t position)
{
    struct history_choice choice = choose_history(session, side, position);
    struct job_key key = diff_key(session);
    key.settings = &choice;
    worker_ask(&session->worker, &history_job, &key);
}

const thread_history *session_history(const struct trace_session *session, enum side side, uint32_t position)
{
    const struct background_job *job = worker_latest(&session->worker, &history_job);
    if (!job || !session_diff(session))
        return NULL;
    struct history_choice choice = choose_history(session, side, position);
    return memcmp(job->key.settings, &choice, sizeof choice) == 0 ? job->result : NULL;
}

/* ---- The source ---- */

/* Until there is a diff to say, it is the one of the same number, if that has the same kernel. */
static const struct dispatch *counterpart(const struct trace_session *session, enum side side,
                                          const struct dispatch *dispatch)
{
    const struct trace *other = session->worker.traces[other_side(side)];
    if (session_diff(session))
        return partner_dispatch(session_diff(session), side, dispatch);
    if (!other || dispatch->number >= other->dispatches.count)
        return NULL;
    const struct dispatch *same = &other->dispatches.items[dispatch->number];
    return same_string(same->kernel, dispatch->kernel) ? same : NULL;
}

const struct code *ask_for_code(struct trace_session *session, enum side side,
                                const struct dispatch *dispatch)
{
    const struct dispatch *other = counterpart(session, side, dispatch);
    struct code_choice choice = {.own = dispatch->symbols, .other = other ? other->symbols : NULL};
    struct entry focus;
    if (!session_compares(session) && session_focused_entry(session, &focus))
        choice.as_instructions = entry_source(&focus).listing != NULL;
    return worker_ask(&session->worker, &code_job, &(struct job_key){.side = side, .settings = &choice});
}

/* ---- The map of errors ---- */

struct thread_in_dispatch {
    const struct dispatch *dispatch;
    uint64_t thread; /* NO_THREAD if there is none */
};

/* Where a difference lies in the trace that the map shows, which is the diff's subject. An entry that only A
 * has lies at the same coordinates in B, if B has such a thread. */
static struct thread_in_dispatch locate_difference(const struct diff *diff, struct difference difference)
{
    enum side side = difference_subject(diff, difference);
    struct entry entry = difference_entry(diff, difference, side);
    struct thread_in_dispatch own = {entry.dispatch, entry.thread};
    if (side == diff->subject)
        return own;
    if (entry.kind == KIND_TENSOR || diff->subject == SIDE_A)
        return (struct thread_in_dispatch){.thread = NO_THREAD};

    for (size_t i = 0; i < diff->pairs.count; i++)
        if (diff->pairs.items[i].of[SIDE_A] == entry.dispatch)
            return (struct thread_in_dispatch){diff->pairs.items[i].of[SIDE_B],
                                               thread_in_b(diff->pairs.items[i], SIDE_A, entry.thread)};
    return own;
}

void point_map_at_difference(const struct trace_session *session, struct heatmap *map)
{
    const struct difference *difference = selected_difference(session);
    if (!difference)
        return;
    const struct diff *diff = session_diff(session);
    struct thread_in_dispatch at = locate_difference(diff, *difference);
    if (at.thread != NO_THREAD)
        heatmap_focus(map, diff->scopes[diff->subject].trace, at.dispatch, at.thread);
}

bool select_difference_in_cell(struct trace_session *session, const struct heatmap *map)
{
    const struct diff *diff = session_diff(session);
    for (size_t i = 0; diff && i < diff->differences.count; i++) {
        struct thread_in_dispatch at = locate_difference(diff, diff->differences.items[i]);
        if (at.thread != NO_THREAD && at.dispatch == map->dispatch && heatmap_cursor_holds(map, at.thread)) {
            scroll_centre(&session->differences.scroll, i, CONTEXT_HEIGHT);
            focus_on_difference(session);
            return true;
        }
    }
    app_notice(session->app, "no listed difference lies in this cell");
    return false;
}

void ask_for_errors(struct trace_session *session, struct window window)
{
    struct job_key key = diff_key(session);
    key.settings = &window;
    worker_ask(&session->worker, &error_raster_job, &key);
}

const char *empty_cell_meaning(const struct trace_session *session)
{
    return session_filter(session) ? "equal or filtered out" : "equal";
}

void draw_errors(const struct trace_session *session, const struct heatmap *map, struct canvas *canvas)
{
    const struct raster *raster = worker_result(&session->worker, &error_raster_job);
    heatmap_draw(map, canvas,
                 (struct heatmap_contents){.raster = raster, .empty_means = empty_cell_meaning(session)});
}
