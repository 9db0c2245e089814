/* Ties the header, the shared keys and the background jobs of a trace session to the shell. */
#include "tui/app/trace_mode.h"

#include "trace/report/describe.h"
#include "tui/app/differences.h"
#include "tui/app/filter_prompt.h"
#include "tui/app/findings.h"
#include "tui/app/focus.h"
#include "tui/app/reloading.h"
#include "tui/app/saving.h"
#include "tui/app/stepping.h"
#include "tui/app/trace_actions.h"
#include "tui/app/trace_header.h"

static bool ask_for_index(struct worker *worker, enum side side)
{
    return worker_ask(worker, &index_jobs[side], &(struct job_key){.side = side}) != NULL;
}

/* Returns false while they are being priced. If that fails, the header says so, and all else goes on. */
static bool ask_for_accesses(struct trace_session *session)
{
    const struct job_type *type = &access_jobs[session->side];
    if (!logs_accesses(session) || worker_error(&session->worker, type))
        return true;
    return worker_ask(&session->worker, type,
                      &(struct job_key){.side = session->side, .settings = &session->warp_width});
}

/* A trace with no entries has only its steps or its dispatches to show. */
static void choose_first_focus(struct trace_session *session)
{
    struct app *app = session->app;
    session->focus_is_chosen = true;
    if (finding_count(session) > 0) {
        focus_on_finding(session, 0);
        app_reopen_views(app);
    }
    const struct summary *summary = &session_indexed(session)->summary;
    bool has_only_dispatches = summary->tags.count == 0 && session_trace(session)->dispatches.count > 0 &&
                               session_trace(session)->dispatches.items[0].captured;
    if (summary->tags.count == 0 && session_has_steps(session) && app->stack.count == 1)
        app_open(app, VIEW_STEPS);
    else if (has_only_dispatches && app->stack.count == 1)
        app_open(app, VIEW_DISPATCHES);
}

/* Asks for the index, then the selection, and then what the view needs. Each waits for the one before. */
static void ask_in_order(struct trace_session *session)
{
    struct worker *worker = &session->worker;
    if (!ask_for_index(worker, session->side))
        return;
    if (session->side == SIDE_A && session_compares(session))
        session->wants_other_side = true; /* a diff is always seen from B */
    if (session->wants_other_side) {
        if (!ask_for_index(worker, other_side(session->side)))
            return;
        session->wants_other_side = false;
        swap_sides(session);
        session_compose_filter(session);
    }
    if (!ask_for_accesses(session))
        return;
    if (!session->focus_is_chosen)
        choose_first_focus(session);
    if (session->finding_is_lost)
        find_finding_again(session);
    session->finding_is_lost = false;
    mark_finding(session);

    /* The diff applies the filter itself, to both traces. */
    struct job_key key = session_key(session);
    if (!session_compares(session) && !worker_ask(worker, &selection_job, &key))
        return;
    session->applied_filters = session->filters;

    struct view *view = app_top(session->app);
    if (view->type->ask)
        view->type->ask(view);
    continue_saving(session);
}

/* The diff shows its own error. The source view asks for it too, but can do without. */
static bool has_place_on_screen(const struct trace_session *session, const gputrace_error *error)
{
    const gputrace_error *of_diff = session_diff_error(session);
    return of_diff && strcmp(of_diff->message, error->message) == 0;
}

static bool ask_for_jobs(struct app *app)
{
    struct trace_session *session = app->session;
    struct worker *worker = &session->worker;
    if (session_indexed(session))
        mark_focus(session);
    bool is_loading = continue_loading(session);
    session_compose_filter(session);
    worker_begin_round(worker);
    ask_in_order(session);
    worker_end_round(worker);
    if (session_indexed(session))
        mark_focus(session);

    /* Without an index there is nothing to explore. Any other failure costs only one view. */
    const gputrace_error *fatal = worker_error(worker, &index_jobs[session->side]);
    if (fatal)
        task_fail(app->task, fatal->status, "%s", fatal->message);
    else if (worker->failure.status != GPUTRACE_OK && !has_place_on_screen(session, &worker->failure))
        app_notice(app, "%s", worker->failure.message);
    if (!worker_is_busy(worker) && worker->waiting) {
        session->saving.is_active = false;
        session->wants_other_side = false;
    }
    return worker_is_busy(worker) || is_loading;
}

static void act(struct app *app, enum action action)
{
    act_on_traces(app->session, action);
}

static bool interrupt(struct app *app)
{
    return cancel_saving(app->session) || cancel_running_filter(app->session);
}

static void print_trace_help(struct printer *printer)
{
    static const char *const filter_examples[][2] = {
        {"acc", "tags whose name contains \"acc\""},
        {"37", "thread 37"},
        {"acc > 1e3", "short for tag == acc && value > 1e3"},
        {"not (x < 8 or y & 1 == 0)", "also && || ! + - * / % | ^ << >> abs()"},
        {"x in 8..15 && y % 2 == 0", "thread x y z group local lane subgroup, with .x .y .z"},
        {"isnan(value)", "also isinf, value.x, iter, line, file, kind, dispatch, label"},
        {"@row == 5", "the same thread's latest earlier value of \"row\""},
    };
    static const char *const prompt_keys[][2] = {
        {"Enter Esc", "keep the filter, and go back to the view"},
        {"Ctrl-G", "cancel the edit"},
        {"Up Down", "earlier filters"},
        {"PgUp PgDn", "move the table"},
        {"Tab", "complete a field or a tag"},
    };
    print_keymap(printer, "");
    end_line(printer);
    say_line(printer, STYLE_STRONG, "In the filter line");
    for (size_t i = 0; i < COUNT_OF(prompt_keys); i++)
        print_key_help(printer, prompt_keys[i][0], prompt_keys[i][1]);
    end_line(printer);
    say(printer, STYLE_STRONG, "Filters");
    end_line(printer);
    for (size_t i = 0; i < COUNT_OF(filter_examples); i++) {
        say(printer, STYLE_PLAIN, "  %-27s %s", filter_examples[i][0], filter_examples[i][1]);
        end_line(printer);
    }
}

static bool poll(struct app *app)
{
    return poll_feeds(app->session);
}

static bool drop_stale_files(struct app *app)
{
    return drop_stale_traces(app->session);
}

static void locate_focus(const struct app *app, struct text *out)
{
    const struct view *view = app_top(app);
    struct entry focus;
    bool is_about_focus = view->id != VIEW_DISPATCHES && view->id != VIEW_STEPS && view->id != VIEW_WHY &&
                          view->id != VIEW_HELP && view->id != VIEW_OUTPUT;
    if (is_about_focus && session_focused_entry(app->session, &focus) && !focus.dispatch->is_array)
        text_add(out, thread_name(&focus.dispatch->geometry, focus.thread).text);
}

static void copy_focus(const struct app *app, struct text *out)
{
    struct entry focus;
    if (!session_focused_entry(app->session, &focus))
        return;
    if (!focus.dispatch->is_array)
        text_format(out, "%s: ", thread_name(&focus.dispatch->geometry, focus.thread).text);
    describe_entry(&focus, out);
    if (entry_has_line(&focus))
        text_format(out, " at %s", source_line_text(entry_source(&focus)).text);
}

const struct mode trace_mode = {
    .header_height = trace_header_height,
    .draw_header = draw_trace_header,
    .print_help = print_trace_help,
    .ask = ask_for_jobs,
    .poll = poll,
    .drop_stale_files = drop_stale_files,
    .locate = locate_focus,
    .copy = copy_focus,
    .click_header = click_trace_header,
    .act = act,
    .interrupt = interrupt,
};
