/* gputrace-tui: reads the command line, opens the traces or profiles that it names, and runs the explorer. */
#include "cli/common/operands.h"
#include "demo/demo.h"
#include "trace/access/request.h"
#include "trace/base/clock.h"
#include "trace/base/wording.h"
#include "trace/profile/open_profile.h"
#include "tui/app/filter_prompt.h"
#include "tui/app/profile_mode.h"
#include "tui/app/reloading.h"
#include "tui/app/trace_mode.h"

#include <poll.h>
#include <unistd.h>

enum { EXIT_TROUBLE = 2 };

#define DECLARE_VIEW(name, type, title, key, help) extern const struct view_type type;
#define LIST_VIEW(name, type, title, key, help)    [VIEW_##name] = &(type),
FOR_EACH_VIEW(DECLARE_VIEW)
static const struct view_type *const view_types[VIEW_COUNT] = {FOR_EACH_VIEW(LIST_VIEW)};

static const struct syntax syntax = {
    .operands = "TRACE | DIR | A B | --demo [NAME]",
    .most_operands = 2,
    .options = {OPT_RUN, OPT_DEMO, OPT_TAG, READING_OPTIONS, TOLERANCE_OPTIONS, OPT_WARP, OPT_VERSION},
    .own_help = {{OPT_TAG, "TAG", "start with a filter on this tag; may be repeated"},
                 {OPT_WHERE, "FILTER",
                  "start with this filter, as in 'tag == acc && x >= 60';\n"
                  "may be repeated"}},
    .details = "Explores a trace, a recording (DIR), an Nsight Compute profile, or the diff of\n"
               "A and B. The name - means standard input. When a trace's file changes, it is\n"
               "read again, and the key d compares it with the previous run.",
    .examples = "  gputrace-tui --demo gemm\n"
                "  gputrace-tui --run 'gputrace capture --watch-nan -o t.bin -- ./program' t.bin\n"
                "  python train.py | gputrace-tui -\n"
                "  gputrace-tui good.bin bad.bin --rtol 1e-5\n",
};

/* The command line, checked. */
struct settings {
    struct arguments arguments;
    struct open_options open;
    struct tolerance tolerance;
    uint64_t warp_width;
};

static bool read_settings(struct task *task, struct settings *settings)
{
    const struct arguments *arguments = &settings->arguments;
    bool is_demo = option(arguments, OPT_DEMO) != NULL;
    if (is_demo && arguments->operands.count > 1)
        return fail_usage(task, &syntax, false);
    if (!is_demo && arguments->operands.count == 0)
        return fail_usage(task, &syntax, true);
    const char *shown = is_demo ? "-" : *LIST_LAST(&arguments->operands);
    if (option(arguments, OPT_RUN) && is_standard_input(shown))
        return task_fail(task, GPUTRACE_E_INVALID,
                         "--run needs the name of the trace that the command writes");
    if (!read_open_options(task, arguments, &settings->open))
        return false;
    if (!read_tolerance(task, arguments, &settings->tolerance))
        return false;
    return option_count(task, arguments, OPT_WARP, 1, MAX_WARP, &settings->warp_width);
}

/* Runs the explorer on the views that are open. */
static void run_explorer(struct app *app)
{
    if (task_running(app->task) && term_open(app->task))
        app_run(app);
    term_close();
    app_free(app);
}

/* ---- Traces ---- */

/* The variant without the bug is A. */
static bool load_demo(struct task *task, const struct arguments *arguments, struct trace_session *session)
{
    const struct demo *demo =
        find_demo(task, arguments->operands.count ? arguments->operands.items[0] : NULL);
    if (!demo)
        return false;
    gputrace_error why_recorded = {0};
    session->stepping.demo = demo;
    fprintf(stderr, "Running %s, with its bug and without...\r", demo->name);
    for (enum side side = SIDE_A; side <= SIDE_B && task_running(task); side++) {
        struct demo_options options = {.fixed = side == SIDE_A};
        session->worker.traces[side] = demo_trace(task, demo, &options, &why_recorded);
    }
    fprintf(stderr, "%60s\r", "");
    if (why_recorded.status != GPUTRACE_OK)
        append_to(session->banner, sizeof session->banner, "showing a bundled recording: %s",
                  why_recorded.message);
    return task_running(task);
}

/* A lone trace is B. It may start blank if it is still on its way. */
static bool load_traces(struct task *task, const struct settings *settings, struct trace_session *session)
{
    struct live *live = &session->live;
    bool is_lone = !live->feeds[SIDE_A].path;
    if (!is_lone && !load_first(task, session, SIDE_A, false))
        return false;
    bool may_wait = live->command.text || (is_lone && feed_is_flowing(&live->feeds[SIDE_B]));
    if (!load_first(task, session, SIDE_B, may_wait))
        return false;
    struct trace *const *traces = session->worker.traces;
    return !session_has_trace(session) ||
           check_retyped(task, &settings->open, traces[is_lone ? SIDE_B : SIDE_A], traces[SIDE_B]);
}

/* Each --where is checked alone, so that an error points into the text as it was typed. */
static bool set_first_filter(struct task *task, const struct arguments *arguments,
                             struct trace_session *session)
{
    const string_list *filters = &arguments->values[OPT_WHERE];
    for (size_t i = 0; i < filters->count; i++) {
        size_t offset = 0;
        filter_free(parse_session_filter(task, session, filters->items[i], &offset));
        if (!task_running(task))
            return task_blame(task, brief("--where, column %zu", offset + 1).text);
    }

    struct text joined = {0};
    join_filters(arguments, &arguments->values[OPT_TAG], &joined);
    if (joined.failed)
        task_out_of_memory(task);
    else if (joined.length >= sizeof session->filters.typed)
        fail_option(task, OPT_WHERE, joined.bytes,
                    brief("a filter of under %d bytes", MAX_PROMPT_BYTES).text);
    else
        append_to(session->filters.typed, sizeof session->filters.typed, "%s", text_string(&joined));
    text_free(&joined);

    /* Going to the first finding might lift the filter. */
    session->focus_is_chosen = filters->count > 0 || option(arguments, OPT_TAG);
    return task_running(task);
}

static void open_first_views(struct app *app, const struct settings *settings)
{
    struct trace_session *session = app->session;
    app_open(app, VIEW_TABLE);
    if (!task_running(app->task))
        return;
    if (settings->arguments.operands.count == 2) {
        session->differences.leads = true;
        app_open(app, VIEW_DIFF);
    } else if (session->recording && !session_has_trace(session)) {
        app_open(app, VIEW_DISPATCHES);
    }

    bool is_missing = !session_has_trace(session) && !session->recording;
    if (session->live.command.text && is_missing)
        rerun(session);
    else if (session->live.command.text)
        app_notice(app, "this is the trace as it was saved; R runs the command");
}

static void explore_traces(struct app *app, const struct settings *settings)
{
    const struct arguments *arguments = &settings->arguments;
    struct trace_session *session = app->session;
    session->worker.tolerance = settings->tolerance;
    session->warp_width = (uint32_t)settings->warp_width;
    session->live.command.text = option(arguments, OPT_RUN);

    bool loaded = option(arguments, OPT_DEMO) ? load_demo(app->task, arguments, session)
                                              : load_traces(app->task, settings, session);
    if (loaded && set_first_filter(app->task, arguments, session)) {
        open_first_views(app, settings);
        run_explorer(app);
    }
}

/* ---- Profiles ---- */

/* `feeds` has one for each operand. */
static void explore_profiles(struct task *task, const struct feed *feeds, size_t count)
{
    struct profile_session session = {.count = count};
    struct app app = {.task = task, .view_types = view_types, .mode = &profile_mode, .profiles = &session};
    for (size_t i = 0; i < count && task_running(task); i++) {
        const struct feed *feed = &feeds[i];
        struct input piped = {0};
        if (!feed->pipe || pipe_reader_copy(task, feed->pipe, feed->pipe_state.size, &piped))
            profile_open(task, feed->path, &piped, &session.profiles[i]);
    }
    if (task_running(task)) {
        profile_session_start(&session);
        if (app_open(&app, VIEW_PROFILE) && count == 2)
            app_open(&app, VIEW_PROFILE_DIFF);
        run_explorer(&app);
    }
    for (size_t i = 0; i < COUNT_OF(session.profiles); i++)
        profile_free(&session.profiles[i]);
}

/* ---- The program ---- */

/* Most pipes end at once, and are then as good as a file. Only a lone one is followed if it does not. */
static void wait_for_pipe(struct feed *feed, bool is_lone)
{
    const double patience = 0.05; /* in seconds */
    double start = seconds_now();
    while (!pipe_reader_state(feed->pipe).has_ended && (!is_lone || seconds_now() < start + patience))
        poll(NULL, 0, 1);
    feed_pin(feed);
}

static bool start_feeds(struct task *task, const struct settings *settings, struct feed *feeds)
{
    const string_list *paths = &settings->arguments.operands;
    if (!check_standard_input(task, paths->items, paths->count))
        return false;
    for (size_t i = 0; i < paths->count; i++) {
        feeds[i] = (struct feed){.path = paths->items[i], .options = settings->open};
        if (!feed_start(task, &feeds[i], term_wake))
            return false;
    }
    for (size_t i = 0; i < paths->count; i++)
        if (feeds[i].pipe)
            wait_for_pipe(&feeds[i], paths->count == 1);
    return true;
}

/* The first operand says whether these are traces or profiles. A pipe may do so only once it has ended. */
static void explore(struct task *task, struct settings *settings)
{
    if (!read_settings(task, settings) || !term_prepare(task))
        return;
    struct trace_session session;
    struct app app = {.task = task, .view_types = view_types, .mode = &trace_mode, .session = &session};
    session_init(&session, &app);

    size_t count = settings->arguments.operands.count;
    struct feed *feeds = &session.live.feeds[count == 2 ? SIDE_A : SIDE_B];
    if (option(&settings->arguments, OPT_DEMO)) {
        explore_traces(&app, settings);
    } else if (start_feeds(task, settings, feeds)) {
        bool is_profile = feed_holds_profile(feeds);
        if (is_profile && option(&settings->arguments, OPT_RUN))
            task_fail(task, GPUTRACE_E_INVALID, "--run is for traces, and this is a profile");
        else if (!is_profile)
            explore_traces(&app, settings);
        if (task_running(task) && (is_profile || session.live.pipe_holds_profile))
            explore_profiles(task, feeds, count);
    }
    session_free(&session);
}

static void print_help_and_keys(struct task *task)
{
    struct printer printer = {.task = task, .out = stdout};
    print_help(&syntax);
    end_line(&printer);
    print_keymap(&printer, ":");
    printer_finish(&printer);
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, "");
    use_command_line_wording();

    struct task task = {0};
    struct settings settings = {0};
    if (parse_arguments(&task, &syntax, MAX(argc - 1, 0), argv + 1, &settings.arguments)) {
        if (option(&settings.arguments, OPT_HELP))
            print_help_and_keys(&task);
        else if (option(&settings.arguments, OPT_VERSION))
            puts("gputrace-tui " GPUTRACE_VERSION);
        else
            explore(&task, &settings);
    }
    arguments_free(&settings.arguments);
    if (!task.failed)
        return EXIT_SUCCESS;
    fputs("gputrace-tui: ", stderr);
    print_safely(stderr, task.error.message);
    fputc('\n', stderr);
    return EXIT_TROUBLE;
}
