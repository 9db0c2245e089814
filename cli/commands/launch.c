/* Reads the options on how kernels are run and watched, and loads kernels. */
#include "cli/commands/launch.h"

#include "cli/commands/choosers.h"
#include "cli/commands/diagnostics.h"
#include "gpu/run/kernel_sources.h"
#include "trace/query/only.h"

#include <unistd.h>

enum { MAX_REPEATS = 1000000 };

/* The layer gets --only in a field of this size. */
enum { MAX_ONLY_BYTES = 1024 };

unsigned chosen_watches(const struct cli *cli)
{
    static const struct {
        enum option_id option;
        enum watch watches;
    } options[] = {
        {OPT_WATCH_NAN, WATCH_NAN},         {OPT_WATCH_ACCESS, WATCH_ACCESS},
        {OPT_WATCH_RACES, WATCH_RACES},     {OPT_WATCH_UNDEFINED, WATCH_UNDEFINED},
        {OPT_WATCH_SUSPECT, WATCH_SUSPECT}, {OPT_WATCH_LOOPS, WATCH_LOOPS},
        {OPT_WATCH_ALL, WATCH_ALL},
    };
    unsigned watches = 0;
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (has_option(cli, options[i].option))
            watches |= options[i].watches;
    return watches;
}

/* A thread counts one pass beyond the limit, in 32 bits. */
static bool read_loop_limit(struct cli *cli, uint32_t *limit)
{
    uint64_t passes = 0;
    bool is_valid = option_count(&cli->task, &cli->arguments, OPT_WATCH_LOOPS, 1, UINT32_MAX - 1, &passes);
    *limit = (uint32_t)passes;
    return is_valid;
}

/* ---- On a device of our own ---- */

/* A step has no tag, so a filter that tests tags would select nothing that the user could foresee. */
static bool check_step_filter(struct cli *cli, const struct filter *filter)
{
    size_t error_offset = 0;
    if (only_check(&cli->task, filter, &error_offset) && only_tests_tags(filter))
        task_fail(&cli->task, GPUTRACE_E_INVALID,
                  "--steps chooses threads, and not tags: try 'thread == 37' or 'group == 3'");
    if (!task_running(&cli->task))
        blame_filter(cli, filter->text, error_offset);
    return task_running(&cli->task);
}

bool read_step_request(struct cli *cli, struct step_request *request)
{
    struct task *task = &cli->task;
    *request = (struct step_request){.has_window = has_option(cli, OPT_WINDOW)};
    if (has_option(cli, OPT_STEPS)) {
        cli->step_filter = parse_user_filter(cli, cli_option(cli, OPT_STEPS));
        if (!cli->step_filter || !check_step_filter(cli, cli->step_filter))
            return false;
        request->threads = cli->step_filter;
    }
    return option_count(task, &cli->arguments, OPT_MAX_STEPS, 1, UINT32_MAX, &request->max_steps) &&
           option_count(task, &cli->arguments, OPT_WINDOW, 0, UINT32_MAX, &request->window);
}

void tell_of_steps(const struct trace *trace, const char *path)
{
    uint64_t steps = 0, threads = 0;
    for (size_t i = 0; i < trace->dispatches.count; i++) {
        const struct step_log *log = &trace->dispatches.items[i].steps;
        steps += step_log_executed(log);
        threads += log->header ? log->header->thread_count : 0;
    }
    struct text quoted = {0};
    shell_quote(&quoted, path);
    if (threads > 0)
        warn("followed %s through %s: see `gputrace why %s`, `gputrace steps`, or gputrace-tui",
             brief_plural(threads, "thread", "threads").text, brief_plural(steps, "step", "steps").text,
             text_string(&quoted));
    text_free(&quoted);
}

bool read_run_plan(struct cli *cli, struct run_plan *run_plan)
{
    struct task *task = &cli->task;
    struct logging *logging = &run_plan->logging;
    *run_plan =
        (struct run_plan){.logging = {.watches = chosen_watches(cli), .max_entries = DEFAULT_RUN_ENTRIES}};

    uint64_t repeat = 1;
    if (!option_count(task, &cli->arguments, OPT_REPEAT, 1, MAX_REPEATS, &repeat))
        return false;
    run_plan->repeat = (uint32_t)repeat;
    if (!read_loop_limit(cli, &logging->loop_limit) || !read_step_request(cli, &run_plan->steps))
        return false;
    if (!option_count(task, &cli->arguments, OPT_MAX_ENTRIES, 0, UINT64_MAX, &logging->max_entries))
        return false;

    if (has_option(cli, OPT_ONLY)) {
        cli->filter = parse_user_filter(cli, cli_option(cli, OPT_ONLY));
        logging->only = cli->filter;
    }
    return task_running(task);
}

static bool compile_as_the_options_say(struct cli *cli, const char *path, struct kernel *kernel)
{
    struct compile_options options = {
        .compiler = cli_option(cli, OPT_COMPILER),
        .target_env = cli_option(cli, OPT_TARGET_ENV),
        .defines = *option_values(cli, OPT_DEFINE),
        .include_dirs = *option_values(cli, OPT_INCLUDE),
    };
    return kernel_load(&cli->task, path, &options, kernel) && embed_kernel_sources(&cli->task, kernel);
}

bool load_kernel(struct cli *cli, const char *path, struct loaded_kernel *kernel, struct run_plan *run_plan)
{
    task_begin_phase(&cli->task, "compiling", 0);
    bool loaded = compile_as_the_options_say(cli, path, &kernel->logged);
    warn_lines(text_string(&kernel->logged.messages));
    if (!loaded || !has_option(cli, OPT_COMPARE_UNLOGGED))
        return loaded;

    /* The same warnings would come again, so this compilation's messages are shown only if it fails. */
    if (!LIST_PUSH(&cli->task, &cli->arguments.values[OPT_DEFINE], "GPUTRACE_DISABLE"))
        return false;
    if (!compile_as_the_options_say(cli, path, &kernel->unlogged)) {
        warn_lines(text_string(&kernel->unlogged.messages));
        return false;
    }
    run_plan->unlogged = &kernel->unlogged.spirv;
    return true;
}

void loaded_kernel_free(struct loaded_kernel *kernel)
{
    kernel_free(&kernel->logged);
    kernel_free(&kernel->unlogged);
}

bool note_watches(struct cli *cli, struct trace *trace)
{
    return trace_set_once(&cli->task, &trace->watches, "%s", watches_text(chosen_watches(cli)).text);
}

void tell_run_report(struct cli *cli, const struct run_plan *run_plan, const struct run_report *report)
{
    if (report->only_error_offset != SIZE_MAX)
        blame_filter(cli, cli->filter->text, report->only_error_offset);
    if (!task_running(&cli->task))
        return;

    if (report->max_entries < run_plan->logging.max_entries)
        warn("--max-entries was lowered to %" PRIu64 ", the limit of the device", report->max_entries);
    if (has_option(cli, OPT_COMPARE_UNLOGGED) && !report->logging_changed)
        warn("the outputs are the same without logging");
}

void tell_repeats_agreed(const struct run_plan *run_plan)
{
    if (run_plan->repeat > 1)
        warn("the outputs were the same in all %" PRIu32 " runs", run_plan->repeat);
}

/* ---- In another program ---- */

/* Checks the form of --only before the program starts. Its tags can be checked only against each kernel. */
static bool check_only(struct cli *cli, const char *text)
{
    if (strlen(text) >= MAX_ONLY_BYTES)
        return fail_option(&cli->task, OPT_ONLY, text,
                           brief("a filter of under %d bytes", MAX_ONLY_BYTES).text);
    cli->filter = parse_user_filter(cli, text);
    if (!cli->filter)
        return false;

    size_t error_offset = 0;
    if (!only_check(&cli->task, cli->filter, &error_offset)) {
        blame_filter(cli, text, error_offset);
        return false;
    }
    return true;
}

/* The layer compiles the pattern for itself, but an error in it must come before the program starts. */
static bool read_kernel_pattern(struct cli *cli, struct dispatch_choice *choice)
{
    const char *pattern = cli_option(cli, OPT_KERNEL);
    if (!pattern)
        return true;
    if (strlen(pattern) >= sizeof choice->kernel)
        return fail_option(&cli->task, OPT_KERNEL, pattern,
                           brief("under %zu bytes", sizeof choice->kernel).text);

    regex_t regex;
    if (!compile_kernel_regex(cli, &regex))
        return false;
    regfree(&regex);
    snprintf(choice->kernel, sizeof choice->kernel, "%s", pattern);
    return true;
}

/* The program has the terminal, so this prints whole lines and never redraws one. */
static void tell_of_slow_compile(double seconds)
{
    warn("the driver is compiling instrumented kernels, %.0f s so far; --kernel limits which", seconds);
}

bool read_capture_options(struct cli *cli, struct capture_options *options)
{
    struct task *task = &cli->task;
    *options = (struct capture_options){
        .only = cli_option(cli, OPT_ONLY),
        .tag_files = *option_values(cli, OPT_TAGS),
        .max_entries = DEFAULT_CAPTURE_ENTRIES,
        .watches = chosen_watches(cli),
        .takes_times = has_option(cli, OPT_TIME),
        .on_slow_compile = isatty(STDERR_FILENO) ? tell_of_slow_compile : NULL,
    };
    uint64_t most_entries = DEFAULT_CAPTURE_ENTRIES - 1; /* the default itself means "let the layer choose" */
    if (!option_count(task, &cli->arguments, OPT_MAX_ENTRIES, 0, most_entries, &options->max_entries))
        return false;
    if (!read_loop_limit(cli, &options->loop_limit))
        return false;
    if (!option_non_negative(task, &cli->arguments, OPT_TIMEOUT, &options->timeout))
        return false;
    if (options->only && !check_only(cli, options->only))
        return false;
    if (!read_kernel_pattern(cli, &options->choice))
        return false;
    if (!read_dispatch_range(cli, &options->choice.first, &options->choice.last))
        return false;

    /* The operands are the program and its arguments, and exec wants a NULL after them. */
    if (!LIST_PUSH(task, &cli->arguments.operands, NULL))
        return false;
    options->command = (char *const *)cli->arguments.operands.items;
    return true;
}

void tell_of_kept_output(const struct cli *cli, const struct capture_report *report)
{
    warn("the program ended with status %d before its first dispatch, so %s was left as it was",
         report->status, cli_option(cli, OPT_OUTPUT));
}
