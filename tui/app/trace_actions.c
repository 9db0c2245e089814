/* Opens views, and changes the filter, the dispatch, the tag and the side. What it needs to know of the view
 * on screen it reads from that view's type. */
#include "tui/app/trace_actions.h"

#include "tui/app/bindings.h"
#include "tui/app/differences.h"
#include "tui/app/editing.h"
#include "tui/app/filter_prompt.h"
#include "tui/app/findings.h"
#include "tui/app/focus.h"
#include "tui/app/questions.h"
#include "tui/app/reloading.h"
#include "tui/app/saving.h"
#include "tui/app/stepping.h"

/* Where a diff's first differences have a pattern, that says more than the pattern of all that they spread
 * to. */
static bool pattern_of_diff(const struct diff *diff, struct text *filter)
{
    if (explanation_filter(&diff->origin_explanation, &diff->origin, filter))
        return true;
    return explanation_filter(&diff->explanation, &diff->affected, filter);
}

/* Replaces the filters with the pattern that the threads of the diff or the finding share. */
static void filter_by_pattern(struct trace_session *session)
{
    const struct diff *diff = session_compares(session) ? session_diff(session) : NULL;
    const struct finding *finding = session_finding(session);
    if (!diff && !finding) {
        app_notice(session->app, "there is nothing to explain");
        return;
    }

    struct text filter = {0};
    bool found = diff ? pattern_of_diff(diff, &filter)
                      : explanation_filter(&finding->explanation, &finding->affected, &filter);
    if (found && filter.length < sizeof session->filters.typed) {
        session_clear_filters(session);
        snprintf(session->filters.typed, sizeof session->filters.typed, "%s", text_string(&filter));
    } else {
        app_notice(session->app, "these threads have no short pattern; f lists them");
    }
    text_free(&filter);
}

static void step_dispatch(struct trace_session *session, bool forward)
{
    size_t count = session_trace(session)->dispatches.count;
    if (count < 2) {
        app_notice(session->app, "the trace has only one dispatch");
    } else if (app_top(session->app)->type->one_dispatch) {
        session->filters.dispatch = (long)step_round(session_dispatch(session)->number, count, forward);
    } else {
        /* The ring has one more stop, for all dispatches, after the last of them. */
        size_t at = session->filters.dispatch == ALL_DISPATCHES ? count : (size_t)session->filters.dispatch;
        at = step_round(at, count + 1, forward);
        session->filters.dispatch = at == count ? ALL_DISPATCHES : (long)at;
    }
}

static void toggle_asserts(struct trace_session *session)
{
    session->filters.asserts_only = !session->filters.asserts_only;
    if (!app_top(session->app)->type->lists_entries)
        app_back_to(session->app, VIEW_TABLE);
}

/* A diff is of both sides, so it gives way to the entries of the one. */
static void leave_for_other_side(struct trace_session *session)
{
    if (session_compares(session))
        app_back_to_first(session->app);
    session->wants_other_side = !session->wants_other_side;
}

static void act_with_index(struct trace_session *session, enum action action)
{
    const struct view_type *shown = app_top(session->app)->type;
    switch (action) {
    case ACT_NEXT:
    case ACT_PREVIOUS: step_finding(session, action == ACT_NEXT); break;
    case ACT_NEXT_TAG:
    case ACT_PREVIOUS_TAG: step_tag(session, shown, action == ACT_NEXT_TAG); break;
    case ACT_BREAKPOINT: go_to_next_breakpoint(session); break;
    case ACT_GO_TO_THREAD: ask_for_thread(session); break;
    case ACT_SAVE: ask_where_to_save(session); break;
    case ACT_WRITER: go_to_writer(session); break;
    case ACT_EXPLAIN: filter_by_pattern(session); break;
    default: break;
    }
}

/* A diff has a report of its own. With steps, the source is the stepper, and from there the logged values. */
static enum view_id view_meant(const struct trace_session *session, enum view_id view)
{
    enum view_id top = app_top(session->app)->id;
    if (view == VIEW_REPORT && session_compares(session))
        return VIEW_DIFF_REPORT;
    if (view == VIEW_SOURCE && top != VIEW_STEPS && top != VIEW_SOURCE && session_has_steps(session))
        return VIEW_STEPS;
    return view;
}

void act_on_traces(struct trace_session *session, enum action action)
{
    enum view_id view;
    if (action == ACT_SHOW_TABLE) {
        app_back_to_first(session->app);
        return;
    }
    if (act_on_bindings(session, action))
        return;
    if (action_shows_view(action, &view)) {
        if (session->app->view_types[view]->opens_unindexed || session_require_index(session))
            app_toggle(session->app, view_meant(session, view));
        return;
    }
    switch (action) {
    case ACT_FILTER:
    case ACT_EDIT_FILTER: open_filter_prompt(session); break;
    case ACT_EDIT: edit_line(session); break;
    case ACT_RERUN: rerun(session); break;
    case ACT_SET_SHAPE: ask_for_shape(session); break;
    case ACT_SET_TOLERANCE: ask_for_tolerance(session); break;
    case ACT_CLEAR: session_clear_filters(session); break;
    case ACT_ASSERTS: toggle_asserts(session); break;
    case ACT_NEXT_DISPATCH:
    case ACT_PREVIOUS_DISPATCH: step_dispatch(session, action == ACT_NEXT_DISPATCH); break;
    case ACT_SWAP:
        if (session_require_two_traces(session))
            leave_for_other_side(session);
        break;
    default:
        if (session_require_index(session))
            act_with_index(session, action);
    }
}
