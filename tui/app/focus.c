/* A position means nothing in another trace, so a bookmark describes an entry: its thread's place in the
 * grid, its tag and its iteration. */
#include "tui/app/focus.h"

#include "trace/query/iterations.h"
#include "trace/report/describe.h"

enum { MOST_ROWS_SEARCHED = 1 << 19 /* of one thread, between a key and its frame */ };

void mark_focus(struct trace_session *session)
{
    struct bookmark *mark = &session->bookmark;
    struct entry entry;
    if (!session_focused_entry(session, &entry) || (mark->is_set && mark->stand_in == session->focus))
        return;
    struct brief spare;
    *mark = (struct bookmark){.is_set = true,
                              .stand_in = NO_POSITION,
                              .dispatch = entry.dispatch->number,
                              .geometry = entry.dispatch->geometry,
                              .thread = entry.thread,
                              .iter = index_iter(session_index(session), session_focused_row(session)),
                              .location = entry.location};
    snprintf(mark->tag, sizeof mark->tag, "%s", entry_tag_name(&entry, &spare));
}

/* ---- Within a thread ---- */

/* The position of the thread's entry with that tag and iteration, or of its last with that tag. NO_POSITION
 * if it has none. */
static uint32_t find_tag_in(const struct index *index, struct row_range rows, const char *name, uint32_t iter)
{
    const struct dispatch *dispatch = dispatch_at(index->trace, index->positions[rows.first]);
    uint32_t tag;
    if (!tag_number(dispatch->symbols, name, &tag))
        return NO_POSITION;
    uint32_t found = NO_POSITION;
    uint32_t seen = 0;
    for (uint32_t row = rows.first; row < rows.end && row - rows.first < MOST_ROWS_SEARCHED && seen <= iter;
         row++) {
        if (tag_at(dispatch, index->positions[row]) == tag) {
            found = index->positions[row];
            seen++;
        }
    }
    return found;
}

static uint32_t find_nearest_line(const struct index *index, struct row_range rows, uint32_t location)
{
    uint32_t nearest = NO_POSITION;
    int64_t least = INT64_MAX;
    for (uint32_t row = rows.first; row < rows.end && row - rows.first < MAX_PAGE; row++) {
        struct entry entry = entry_in_row(index, row);
        int64_t distance = llabs((int64_t)entry.location - location);
        if (distance < least) {
            least = distance;
            nearest = entry.position;
        }
    }
    return nearest;
}

/* The tag in focus may be one that the last thread lacked, and is then wanted back. */
static uint32_t find_most_like(const struct trace_session *session, uint32_t row)
{
    const struct index *index = session_index(session);
    const struct bookmark *mark = &session->bookmark;
    struct row_range rows = index_thread_rows(index, row);
    uint32_t position = find_tag_in(index, rows, session->tag ? session->tag : mark->tag, mark->iter);
    if (position == NO_POSITION)
        position = find_tag_in(index, rows, mark->tag, mark->iter);
    return position != NO_POSITION ? position : find_nearest_line(index, rows, mark->location);
}

void move_to_thread_of(struct trace_session *session, uint32_t row)
{
    session->focus = find_most_like(session, row);
}

void choose_tag(struct trace_session *session, const char *name)
{
    session_set_tag(session, name);
    if (session->focus != NO_POSITION)
        move_to_thread_of(session, session_focused_row(session));
}

void step_tag(struct trace_session *session, const struct view_type *type, bool forward)
{
    const char *name = session_next_tag(session, type, forward);
    if (name)
        choose_tag(session, name);
}

/* ---- In another trace ---- */

/* The row-major number of a point in a box, or NO_THREAD if it lies outside. */
static uint64_t flatten(const struct geometry *from, uint64_t thread, enum coordinate first,
                        const uint64_t box[3])
{
    uint64_t number = 0;
    for (int axis = 2; axis >= 0; axis--) {
        uint64_t at = coordinate_of(from, thread, first + axis);
        if (at >= box[axis])
            return NO_THREAD;
        number = number * box[axis] + at;
    }
    return number;
}

/* The thread with the same coordinates in another grid, or NO_THREAD. */
static uint64_t same_thread_in(const struct geometry *to, const struct geometry *from, uint64_t thread)
{
    if (!from->threads || !to->threads || from->known == KNOWS_NOTHING)
        return thread;
    if (!knows_only_groups(from) || !to->group_threads)
        return flatten(from, thread, COORD_X, to->size);
    const uint64_t group_size[3] = {to->group_size[0], to->group_size[1], to->group_size[2]};
    uint64_t group = flatten(from, thread, COORD_GROUP_X, to->groups);
    uint64_t local = flatten(from, thread, COORD_LOCAL_X, group_size);
    return group == NO_THREAD || local == NO_THREAD ? NO_THREAD : geometry_thread(to, group, (uint32_t)local);
}

/* The trace must have an entry. */
static void focus_on_bookmark(struct trace_session *session)
{
    const struct index *index = session_index(session);
    const struct bookmark *mark = &session->bookmark;
    const struct trace *trace = index->trace;
    const struct dispatch *dispatch =
        &trace->dispatches.items[MIN(mark->dispatch, trace->dispatches.count - 1)];
    uint64_t thread = same_thread_in(&dispatch->geometry, &mark->geometry, mark->thread);
    if (thread == NO_THREAD)
        thread = mark->thread;

    struct row_range rows = dispatch_rows(index, dispatch);
    uint32_t row = index_seek(index, dispatch, thread);
    if (row == index->count || (row == rows.end && row > rows.first))
        row--;
    move_to_thread_of(session, row);

    struct entry found = entry_in_row(index, row);
    if (session->live.is_flowing || session->live.feeds[SIDE_B].is_unfinished)
        session->bookmark.stand_in = session->focus;
    else if (found.thread != thread || found.dispatch->number != mark->dispatch)
        app_notice(session->app, "%s logged nothing here, so this is the nearest that did",
                   thread_name(&mark->geometry, mark->thread).text);
}

void return_to_bookmark(struct trace_session *session)
{
    const struct indexed_trace *indexed = session_indexed(session);
    session->trace_changes++;
    session->focus = NO_POSITION;
    session->focus_before_filter = NO_POSITION;
    session->bookmark.stand_in = NO_POSITION;
    session->finding = 0;
    session->finding_is_lost = true;
    session->differences.is_placed = false;
    if (session->filters.dispatch >= (long)session_trace(session)->dispatches.count)
        session->filters.dispatch = ALL_DISPATCHES;
    session->applied_filters = session->filters;
    if (!indexed)
        return; /* then no view that holds on to the trace is open */

    if (session->bookmark.is_set && indexed->index.count > 0)
        focus_on_bookmark(session);
    if (session->tag && !session_tag(session) && session->focus != NO_POSITION)
        session_focus_on(session, session->focus);
    if (session->focus == NO_POSITION)
        session->focus_is_chosen = false;
    app_reopen_views(session->app);
}

void swap_sides(struct trace_session *session)
{
    enum side other = other_side(session->side);
    assert(indexed_side(&session->worker, other));
    mark_focus(session);
    const struct compared_traces *compared = worker_result(&session->worker, &diff_job);
    struct entry focus;
    if (compared && session_focused_entry(session, &focus)) {
        const struct dispatch *partner = partner_dispatch(&compared->diff, session->side, focus.dispatch);
        if (partner)
            session->bookmark.dispatch = partner->number;
    }
    if (session->filters.dispatch != ALL_DISPATCHES && session->focus != NO_POSITION)
        session->filters.dispatch = session->bookmark.dispatch;
    session->side = other;
    return_to_bookmark(session);
}

/* ---- To a given entry ---- */

void focus_on_entry(struct trace_session *session, uint32_t position)
{
    if (!session_selects(session, position)) {
        session_clear_filters(session);
        app_notice(session->app, "the filter was cleared, since it hid this entry");
    }
    session_focus_on(session, position);
    session->focus_is_chosen = true;
}

void reveal_entry(struct trace_session *session, uint32_t position)
{
    focus_on_entry(session, position);
    struct view *view = app_top(session->app);
    if (view->type->follow_focus)
        view->type->follow_focus(view);
    else
        app_back_to(session->app, VIEW_TABLE);
}
