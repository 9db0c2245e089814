/* Ties the header, the shared keys and the background jobs of a trace session to the shell. */
#include "tui/app/trace_mode.h"

#include "tui/app/filter_prompt.h"
#include "tui/app/findings.h"
#include "tui/app/trace_actions.h"
#include "tui/app/trace_header.h"

/* Asks for the index, then the selection, and then what the view needs. Each waits for the one before. */
static void ask_in_order(struct trace_session *session)
{
    struct worker *worker = &session->worker;
    if (!worker_ask(worker, &index_jobs[session->side], &(struct job_key){.side = session->side}))
        return;
    if (!session->focus_is_chosen) {
        session->focus_is_chosen = true;
        focus_on_first_finding(session);
    }

    /* The diff applies the filter itself, to both traces. */
    struct job_key key = session_key(session);
    if (!session_compares(session) && !worker_ask(worker, &selection_job, &key))
        return;
    session->applied_filters = session->filters;

    struct view *view = app_top(session->app);
    if (view->type->ask)
        view->type->ask(view);
}

static bool ask_for_jobs(struct app *app)
{
    struct trace_session *session = app->session;
    struct worker *worker = &session->worker;
    session_compose_filter(session);
    worker_begin_round(worker);
    ask_in_order(session);
    worker_end_round(worker);

    /* Without an index there is nothing to explore. Any other failure costs only one view. */
    const gputrace_error *fatal = worker_error(worker, &index_jobs[session->side]);
    if (fatal)
        task_fail(app->task, fatal->status, "%s", fatal->message);
    else if (worker->failure.status != GPUTRACE_OK)
        app_notice(app, "%s", worker->failure.message);
    return worker_is_busy(worker);
}

static void act(struct app *app, enum action action)
{
    act_on_traces(app->session, action);
}

static bool interrupt(struct app *app)
{
    return cancel_running_filter(app->session);
}

static void print_trace_help(struct printer *printer)
{
    static const char *const filter_examples[][2] = {
        {"acc", "tags whose name contains \"acc\""},
        {"37", "thread 37"},
        {"tag == acc && value > 1e3", "also != < <= >= || ! ( )"},
        {"x in 8..15 && y % 2 == 0", "thread x y z group local lane subgroup, with .x .y .z"},
        {"isnan(value)", "also isinf, value.x, iter, line, file, kind, dispatch"},
        {"@row == 5", "the same thread's latest earlier value of \"row\""},
    };
    print_keymap(printer, "");
    end_line(printer);
    say(printer, STYLE_STRONG, "Filters");
    end_line(printer);
    for (size_t i = 0; i < COUNT_OF(filter_examples); i++) {
        say(printer, STYLE_PLAIN, "  %-27s %s", filter_examples[i][0], filter_examples[i][1]);
        end_line(printer);
    }
}

static void check_files(struct app *app)
{
    for (enum side side = SIDE_A; side <= SIDE_B; side++) {
        const struct trace *trace = app->session->worker.traces[side];
        if (trace)
            check_not_rewritten(app->task, trace->input.mapped, trace->name);
    }
}

const struct mode trace_mode = {
    .header_height = trace_header_height,
    .draw_header = draw_trace_header,
    .print_help = print_trace_help,
    .ask = ask_for_jobs,
    .check_files = check_files,
    .act = act,
    .interrupt = interrupt,
};
