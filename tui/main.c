/* gputrace-tui: reads the command line, opens the traces or profiles that it names, and runs the explorer. */
#include "cli/common/operands.h"
#include "demo/demo.h"
#include "trace/access/request.h"
#include "trace/base/wording.h"
#include "trace/profile/open_profile.h"
#include "tui/app/filter_prompt.h"
#include "tui/app/profile_mode.h"
#include "tui/app/trace_mode.h"

enum { EXIT_TROUBLE = 2 };

#define DECLARE_VIEW(name, type, title, key, help) extern const struct view_type type;
#define LIST_VIEW(name, type, title, key, help)    [VIEW_##name] = &(type),
FOR_EACH_VIEW(DECLARE_VIEW)
static const struct view_type *const view_types[VIEW_COUNT] = {FOR_EACH_VIEW(LIST_VIEW)};

static const struct syntax syntax = {
    .operands = "TRACE | A B | --demo [NAME]",
    .most_operands = 2,
    .options = {OPT_DEMO, READING_OPTIONS, TOLERANCE_OPTIONS, OPT_WARP, OPT_VERSION},
    .details = "Explores a trace or a profile, or the diff of two. - is standard input.",
    .examples = "  gputrace-tui --demo gemm\n"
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
    if (!read_open_options(task, arguments, &settings->open))
        return false;
    if (!read_tolerance(task, arguments, &settings->tolerance))
        return false;
    return option_count(task, arguments, OPT_WARP, 1, MAX_WARP, &settings->warp_width);
}

/* Runs the explorer on `first`. With two operands, it starts in `diff`. */
static void run_explorer(struct app *app, const struct settings *settings, enum view_id first,
                         enum view_id diff)
{
    app_open(app, first);
    if (task_running(app->task) && settings->arguments.operands.count == 2)
        app_open(app, diff);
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

/* A lone trace is B. */
static bool load_traces(struct task *task, const struct settings *settings, struct trace_session *session)
{
    size_t count = settings->arguments.operands.count;
    enum side first = count == 2 ? SIDE_A : SIDE_B;
    if (!open_trace_operands(task, &settings->arguments, count, &settings->open,
                             &session->worker.traces[first]))
        return false;

    /* A text log's last note says how many of its lines were not understood. */
    const struct trace *shown = session_trace(session);
    if (shown->is_text && shown->notes.count)
        append_to(session->banner, sizeof session->banner, "%s", *LIST_LAST(&shown->notes));
    return true;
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
    join_filters(arguments, NULL, &joined);
    if (joined.failed)
        task_out_of_memory(task);
    else if (joined.length >= sizeof session->filters.typed)
        fail_option(task, OPT_WHERE, joined.bytes,
                    brief("a filter of under %d bytes", MAX_PROMPT_BYTES).text);
    else
        append_to(session->filters.typed, sizeof session->filters.typed, "%s", text_string(&joined));
    text_free(&joined);

    /* Going to the first finding might lift the filter. */
    session->focus_is_chosen = filters->count > 0;
    return task_running(task);
}

static void explore_traces(struct task *task, const struct settings *settings)
{
    const struct arguments *arguments = &settings->arguments;
    struct trace_session session;
    struct app app = {.task = task, .view_types = view_types, .mode = &trace_mode, .session = &session};
    session_init(&session, &app);
    session.worker.tolerance = settings->tolerance;
    session.warp_width = (unsigned)settings->warp_width;

    bool loaded = option(arguments, OPT_DEMO) ? load_demo(task, arguments, &session)
                                              : load_traces(task, settings, &session);
    if (loaded && set_first_filter(task, arguments, &session)) {
        struct trace *const *traces = session.worker.traces;
        term_watch_files(traces[SIDE_A] ? traces[SIDE_A]->input.mapped : NULL, traces[SIDE_B]->input.mapped);
        run_explorer(&app, settings, VIEW_TABLE, VIEW_DIFF);
        term_watch_files(NULL, NULL);
    }
    session_free(&session);
}

/* ---- Profiles ---- */

static void explore_profiles(struct task *task, const struct settings *settings)
{
    const string_list *paths = &settings->arguments.operands;
    struct profile_session session = {.count = paths->count};
    struct app app = {.task = task, .view_types = view_types, .mode = &profile_mode, .profiles = &session};
    for (size_t i = 0; i < paths->count && task_running(task); i++)
        open_profile_operand(task, paths->items[i], settings->open.opened, &session.profiles[i]);
    if (task_running(task)) {
        profile_session_start(&session);
        run_explorer(&app, settings, VIEW_PROFILE, VIEW_PROFILE_DIFF);
    }
    for (size_t i = 0; i < COUNT_OF(session.profiles); i++)
        profile_free(&session.profiles[i]);
}

/* ---- The program ---- */

/* The first operand says whether these are traces or profiles. It is read only once, as it may be a pipe. */
static void explore(struct task *task, struct settings *settings)
{
    if (!read_settings(task, settings) || !term_prepare(task))
        return;
    struct input first = {0};
    settings->open.opened = &first;
    bool could_be_profile = !option(&settings->arguments, OPT_DEMO) && !settings->open.pattern;
    if (could_be_profile && peek_at_profile(settings->arguments.operands.items[0], &first))
        explore_profiles(task, settings);
    else
        explore_traces(task, settings);
    settings->open.opened = NULL;
    input_close(&first);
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
