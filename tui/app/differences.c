/* Moves between a diff's list of differences and the threads that they belong to. */
#include "tui/app/differences.h"

#include "trace/diff/common_grid.h"
#include "tui/widgets/heatmap_draw.h"

/* A difference that the cursor jumps to is centred on a page this high, so a few before it stay in sight. */
enum { CONTEXT_HEIGHT = 4 };

const struct diff *session_diff(const struct trace_session *session)
{
    const struct compared_traces *compared = worker_result(&session->worker, &diff_job);
    return compared ? &compared->diff : NULL;
}

/* The difference that came first need not be the first of the list, which is in thread order. */
static size_t line_of_first_difference(const struct diff *diff)
{
    for (size_t i = 0; i < diff->differences.count; i++)
        if (memcmp(&diff->differences.items[i], &diff->first.at, sizeof diff->first.at) == 0)
            return i;
    return 0;
}

bool ask_for_diff(struct trace_session *session)
{
    assert(session->side == SIDE_B);
    if (!worker_ask(&session->worker, &index_jobs[SIDE_A], &(struct job_key){.side = SIDE_A}))
        return false;
    struct job_key key = session_key(session);
    if (!worker_ask(&session->worker, &diff_job, &key))
        return false;

    if (session->differences_filter_key != session_filter_key(session)) {
        session->differences_filter_key = session_filter_key(session);
        scroll_centre(&session->differences, line_of_first_difference(session_diff(session)), CONTEXT_HEIGHT);
    }
    return true;
}

const struct difference *selected_difference(const struct trace_session *session)
{
    const struct diff *diff = session_diff(session);
    if (!diff || session->differences.line >= diff->differences.count)
        return NULL;
    return &diff->differences.items[session->differences.line];
}

void step_difference(struct trace_session *session, bool forward)
{
    const struct diff *diff = session_diff(session);
    if (diff && diff->differences.count)
        session->differences.line = step_round(session->differences.line, diff->differences.count, forward);
    else
        app_notice(session->app, "no entries differ");
}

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
            scroll_centre(&session->differences, i, CONTEXT_HEIGHT);
            return true;
        }
    }
    app_notice(session->app, "no listed difference lies in this cell");
    return false;
}

void ask_for_errors(struct trace_session *session, struct window window)
{
    struct job_key key = session_key(session);
    key.settings = &window;
    worker_ask(&session->worker, &error_raster_job, &key);
}

void draw_errors(const struct trace_session *session, const struct heatmap *map, struct canvas *canvas)
{
    const struct raster *raster = session_result(session, &error_raster_job);
    heatmap_draw(map, canvas, (struct heatmap_contents){.raster = raster, .empty_means = "equal"});
}
