/* gputrace run: compiles a kernel, runs it on a device of our own, and saves its trace. */
#include "cli/commands/buffers.h"
#include "cli/commands/diagnostics.h"
#include "cli/commands/launch.h"
#include "cli/commands/outputs.h"
#include "cli/commands/watchdog.h"
#include "gpu/run/rescue.h"
#include "trace/base/parse.h"
#include "trace/base/process_tree.h"
#include "trace/format/binary/saved.h"

enum { MAX_PUSH_BYTES = 4096, MAX_PUSH_ITEM_BYTES = 100 };

/* What to run, and how. The options point into the rest. */
struct launch {
    struct run_options options;
    struct buffer_set buffers;
    uint8_t push[MAX_PUSH_BYTES];
    struct loaded_kernel kernel;
    const char *trace_path;
    double timeout; /* in seconds; 0 for none */
};

static void launch_free(struct launch *launch)
{
    loaded_kernel_free(&launch->kernel);
    buffers_free(&launch->buffers);
    free(launch->options.specialisations.items);
}

/* ---- Constants ---- */

/* Reads TYPE:VALUE, as in u32:5. */
static bool parse_typed_number(const char *text, struct scalar *number)
{
    const char *colon = strchr(text, ':');
    if (!colon)
        return false;
    struct span type_name = {text, (size_t)(colon - text)};
    for (enum type type = 0; type < TYPE_COUNT; type++)
        if (type_is_number(type) && span_is(type_name, type_infos[type].name))
            return scalar_parse(colon + 1, type, number);
    return false;
}

/* Each constant is aligned to its own size, as scalars are in a push constant block. */
static bool add_push_constant(struct launch *launch, const char *text)
{
    struct scalar number;
    if (!parse_typed_number(text, &number))
        return false;
    size_t size = element_size(number.type);
    size_t offset = round_up(launch->options.push_size, size);
    if (offset + size > MAX_PUSH_BYTES)
        return false;

    memcpy(launch->push + offset, &number.bits, size);
    launch->options.push_size = offset + size;
    return true;
}

/* Takes the value of one --push, which is a list with commas. */
static bool add_push_constants(struct task *task, struct launch *launch, const char *list)
{
    for (;;) {
        size_t length = strcspn(list, ",");
        struct brief item = brief("%.*s", (int)MIN(length, MAX_PUSH_ITEM_BYTES), list);
        if (!add_push_constant(launch, item.text))
            return fail_option(task, OPT_PUSH, item.text,
                               "TYPE:VALUE with a value that fits, as in u32:5, i32:-1, f32:0.5 or u64:7");
        if (list[length] == '\0')
            return true;
        list += length + 1;
    }
}

/* The value stays as text, since only the kernel knows its type. */
static bool add_specialisation(struct task *task, specialisation_list *list, const char *text)
{
    struct specialisation given = {0};
    const char *equals = strchr(text, '=');
    if (!equals || !parse_u32((struct span){text, (size_t)(equals - text)}, &given.id))
        return fail_option(task, OPT_SPEC, text, "ID=VALUE, as in 0=128");
    given.text = equals + 1;

    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].id == given.id)
            return fail_option(task, OPT_SPEC, text, "each id only once");
    return LIST_PUSH(task, list, given);
}

static bool read_constants(struct cli *cli, struct launch *launch)
{
    struct run_options *options = &launch->options;
    const string_list *pushes = option_values(cli, OPT_PUSH);
    for (size_t i = 0; i < pushes->count; i++)
        if (!add_push_constants(&cli->task, launch, pushes->items[i]))
            return false;
    options->push = launch->push;
    options->push_size = round_up(options->push_size, sizeof(uint32_t)); /* Vulkan takes whole words */

    const string_list *specs = option_values(cli, OPT_SPEC);
    for (size_t i = 0; i < specs->count; i++)
        if (!add_specialisation(&cli->task, &options->specialisations, specs->items[i]))
            return false;
    return true;
}

/* ---- The run ---- */

static bool read_launch(struct cli *cli, struct launch *launch)
{
    struct run_options *options = &launch->options;
    options->device = cli_option(cli, OPT_DEVICE);
    options->validate = has_option(cli, OPT_VALIDATE);

    const char *groups = cli_option(cli, OPT_GROUPS);
    if (!groups)
        return task_fail(&cli->task, GPUTRACE_E_INVALID,
                         "say how many threadgroups to launch, as in --groups 64 or --groups 8,8");
    if (!parse_extent32(groups, options->groups))
        return fail_option(&cli->task, OPT_GROUPS, groups,
                           "one to three counts of 1 or more, as in 64 or 8,8");

    if (!read_run_plan(cli, &options->run_plan) || !buffers_read(cli, &launch->buffers))
        return false;
    options->buffers = launch->buffers.buffers;
    options->buffer_count = launch->buffers.count;
    if (!option_non_negative(&cli->task, &cli->arguments, OPT_TIMEOUT, &launch->timeout))
        return false;
    return read_constants(cli, launch);
}

static void tell_outcome(struct cli *cli, const struct launch *launch, struct trace *trace)
{
    const char *path = launch->trace_path;
    struct summary summary = {0};
    if (summarise(&cli->task, &(struct scope){.trace = trace}, &summary)) {
        struct brief entries = brief_plural(summary.health.entries, "entry", "entries");
        if (trace->device)
            warn("wrote %s: %s, run on %s", output_name(path), entries.text, trace->device);
        else
            warn("wrote %s: %s", output_name(path), entries.text);
        warn_of_health(cli, trace);
        tell_notes(trace);
        tell_of_steps(trace, path);
        bool can_be_read = !is_standard_output(path) && strcmp(path, "/dev/null") != 0;
        tell_first_finding(can_be_read ? path : NULL, &summary.findings);
        if (summary.findings.count == 0 && !trace->incomplete)
            tell_repeats_agreed(&launch->options.run_plan);
        tell_totals(&summary);
    }
    summary_free(&summary);
}

static bool save_trace(struct cli *cli, const struct launch *launch, struct trace *trace)
{
    return note_watches(cli, trace) && trace_save(&cli->task, trace, NULL, launch->trace_path);
}

/* ---- --timeout ---- */

struct time_limit {
    const struct cli *cli;
    const struct launch *launch;
    struct rescue rescue;
};

/* Saves what there is, even if that is nothing, so that an older trace cannot pass for this run's. It works
 * on a task of its own, since ending the compiler fails the main thread's. */
static int give_up(void *context)
{
    struct time_limit *limit = context;
    struct cli cli = {.arguments = limit->cli->arguments};
    const char *phase = limit->cli->task.phase;
    struct trace *trace = rescue_take(&limit->rescue);
    if (!trace) {
        trace = trace_create(&cli.task, operand(&cli, 0));
        if (trace)
            trace_seal(&cli.task, trace);
    }

    if (trace &&
        trace_set_once(&cli.task, &trace->incomplete, "the run timed out after %g s (%s)",
                       limit->launch->timeout, phase ? phase : "starting") &&
        save_trace(&cli, limit->launch, trace))
        tell_outcome(&cli, limit->launch, trace);
    if (has_option(&cli, OPT_SAVE))
        warn("--save wrote nothing, so any files of those names are from an earlier run");
    if (!cli.task.failed)
        return STATUS_TIMED_OUT;
    warn("the run timed out, and its trace could not be saved: %s", cli.task.error.message);
    return EXIT_TROUBLE;
}

/* Compiles and runs the kernel. If that takes longer than --timeout, it never returns. */
static struct trace *run_in_time(struct cli *cli, struct launch *launch, struct run_report *report)
{
    struct run_plan *run_plan = &launch->options.run_plan;
    struct time_limit limit = {.cli = cli, .launch = launch, .rescue = RESCUE_INITIALISER};
    if (launch->timeout > 0 && watchdog_start(&cli->task, launch->timeout, give_up, &limit))
        run_plan->logging.rescue = &limit.rescue;

    struct trace *trace = NULL;
    if (task_running(&cli->task) && load_kernel(cli, operand(cli, 0), &launch->kernel, run_plan))
        trace = run_kernel(&cli->task, &launch->kernel.logged, &launch->options, report);
    watchdog_stop();
    run_plan->logging.rescue = NULL;
    return trace;
}

/* ---- The command ---- */

static void run_and_save(struct cli *cli, struct launch *launch)
{
    const struct run_plan *run_plan = &launch->options.run_plan;
    launch->trace_path = output_path(cli, "trace.bin", OUTPUT_BINARY);
    if (!launch->trace_path)
        return;

    struct run_report report = initial_run_report(&run_plan->logging);
    cli->traces[0] = run_in_time(cli, launch, &report);
    tell_run_report(cli, run_plan, &report);
    if (!cli->traces[0] || !save_trace(cli, launch, cli->traces[0]))
        return;

    buffers_save(&cli->task, &launch->buffers);
    tell_outcome(cli, launch, cli->traces[0]);
}

static int run_run(struct cli *cli)
{
    struct launch launch = {0};
    if (read_launch(cli, &launch))
        run_and_save(cli, &launch);
    launch_free(&launch);
    return EXIT_CLEAN;
}

const struct command run_command = {
    .summary = "compile and run a kernel, and save its trace",
    .run = run_run,
    .syntax.command = "run",
    .syntax.operands = "KERNEL --groups X[,Y[,Z]] -o TRACE",
    .syntax.least_operands = 1,
    .syntax.most_operands = 1,
    .syntax.options = {OPT_OUTPUT, OPT_GROUPS, OPT_BUFFER, OPT_SAVE, OPT_PUSH, OPT_SPEC, OPT_DEFINE,
                       OPT_INCLUDE, OPT_REPEAT, OPT_MAX_ENTRIES, OPT_ONLY, WATCH_OPTIONS, STEP_OPTIONS,
                       OPT_COMPARE_UNLOGGED, OPT_TIMEOUT, OPT_DEVICE, OPT_COMPILER, OPT_TARGET_ENV,
                       OPT_VALIDATE},
    .syntax.own_help = {{OPT_OUTPUT, "TRACE", "the trace to write; compressed if it ends in .zst"},
                        {OPT_MAX_ENTRIES, "N", "the log's capacity, in scalar entries (default: 4M)"},
                        {OPT_TIMEOUT, "SECONDS",
                         "after this long, save what the kernel has logged, and\n"
                         "exit with 124"}},
    .syntax.details = "Runs one kernel on a Vulkan device, and saves its trace. KERNEL is SPIR-V, or\n"
                      "GLSL or HLSL source, which may use the dbg calls with string tags. The --watch\n"
                      "options and --steps need no change to the source.",
    .syntax.examples = "  gputrace run k.comp --groups 64 --buffer 0=in.npy --buffer 1=zeros:16K \\\n"
                       "      -o trace.bin\n"
                       "  gputrace run k.comp --groups 8,8 --push u32:128 --buffer 0=zeros:16K \\\n"
                       "      --only 'group == 3' -o trace.bin\n",
};
