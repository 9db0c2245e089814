/* Finds the entry of a finding or a breakpoint hit, and brings it on screen. */
#include "tui/app/findings.h"

static const finding_list *findings_of(const struct trace_session *session)
{
    return &session_indexed(session)->summary.findings;
}

/* Puts an entry in focus, and lifts any filter that would hide it. */
static void focus_on_entry(struct trace_session *session, uint32_t position)
{
    const struct selected_entries *selected = session_result(session, &selection_job);
    if (selected && selected->matches.selection && !bit_test(selected->matches.selection, position)) {
        session_clear_filters(session);
        app_notice(session->app, "the filter was cleared, since it hid this entry");
    }
    session_focus_on(session, position);
}

/* Returns false, with a notice, if the finding has no entry. */
static bool focus_on_finding(struct trace_session *session, size_t number)
{
    session->finding = number;
    uint32_t position = session_finding(session)->first.position;
    if (position == NO_POSITION) {
        app_notice(session->app, "this finding's entry was dropped from a full buffer");
        return false;
    }
    focus_on_entry(session, position);
    return true;
}

static void show_focus(struct trace_session *session)
{
    struct view *view = app_top(session->app);
    if (view->type->follow_focus)
        view->type->follow_focus(view);
    else
        app_back_to(session->app, VIEW_TABLE);
}

void focus_on_first_finding(struct trace_session *session)
{
    if (findings_of(session)->count)
        focus_on_finding(session, 0);
}

void step_finding(struct trace_session *session, bool forward)
{
    size_t count = findings_of(session)->count;
    if (count == 0)
        app_notice(session->app, "there are no findings");
    else if (focus_on_finding(session, step_round(session->finding, count, forward)))
        show_focus(session);
}

/* ---- Breakpoints ---- */

struct breakpoint_hit {
    const struct dispatch *dispatch; /* NULL if there is none */
    uint64_t thread;
    size_t finding;
};

static bool comes_before(struct breakpoint_hit a, struct breakpoint_hit b)
{
    if (a.dispatch != b.dispatch)
        return a.dispatch->number < b.dispatch->number;
    return a.thread < b.thread;
}

/* The first hit of any breakpoint from a thread of a dispatch on. */
static struct breakpoint_hit first_hit_from(const finding_list *findings, uint32_t dispatch, uint64_t thread)
{
    struct breakpoint_hit first = {0};
    for (size_t number = 0; number < findings->count; number++) {
        const struct finding *finding = &findings->items[number];
        if (finding->kind != KIND_BREAK || finding->first.position == NO_POSITION)
            continue;
        for (size_t i = 0; i < finding->affected.count; i++) {
            const struct affected *affected = &finding->affected.items[i];
            if (affected->dispatch->number < dispatch)
                continue;
            uint64_t from = affected->dispatch->number == dispatch ? thread : 0;
            struct breakpoint_hit hit = {affected->dispatch, thread_set_next(&affected->threads, from),
                                         number};
            if (hit.thread != NO_THREAD && (!first.dispatch || comes_before(hit, first)))
                first = hit;
        }
    }
    return first;
}

/* The position of the thread's first breakpoint entry. It has one, or it would not be among the hits. */
static uint32_t position_of_hit(const struct index *index, struct breakpoint_hit hit)
{
    uint32_t row = index_seek(index, hit.dispatch, hit.thread);
    while (entry_in_row(index, row).kind != KIND_BREAK) {
        row++;
        assert(row < index->count);
    }
    return index->positions[row];
}

/* For when no hit has an entry and a thread. One may still have been counted. */
static void go_to_unlocated_breakpoint(struct trace_session *session)
{
    const finding_list *findings = findings_of(session);
    for (size_t i = findings->count; i > 0; i--) {
        if (findings->items[i - 1].kind != KIND_BREAK)
            continue;
        if (focus_on_finding(session, i - 1))
            show_focus(session);
        return;
    }
    app_notice(session->app, "no breakpoint was hit");
}

void go_to_next_breakpoint(struct trace_session *session)
{
    struct breakpoint_hit hit = {0};
    struct entry here;
    if (session_focused_entry(session, &here) && here.kind == KIND_BREAK)
        hit = first_hit_from(findings_of(session), here.dispatch->number, here.thread + 1);
    if (!hit.dispatch)
        hit = first_hit_from(findings_of(session), 0, 0);
    if (!hit.dispatch) {
        go_to_unlocated_breakpoint(session);
        return;
    }
    session->finding = hit.finding;
    focus_on_entry(session, position_of_hit(session_index(session), hit));
    show_focus(session);
}
