/* gputrace run */
#include "cli/commands/buffers.h"
#include "cli/commands/launch_options.h"
#include "trace/base/parse.h"
#include "trace/format/binary/saved.h"

enum { MAX_PUSH_BYTES = 4096 };

struct launch {
    struct run_options options;
    struct buffer_files *files; /* one for each of options.buffers */
    uint8_t push[MAX_PUSH_BYTES];
};

static bool add_buffer(struct task *task, struct launch *launch, const char *text)
{
    return buffers_add(task, &launch->options, launch->files, text);
}

static bool add_save(struct task *task, struct launch *launch, const char *text)
{
    return buffers_plan_save(task, &launch->options, launch->files, text);
}

/* Each constant is aligned to its own size, as scalars are in a push constant block. */
static bool add_push_constant(struct launch *launch, const char *text)
{
    for (enum type type = TYPE_I8; type < TYPE_COUNT; type++) {
        struct brief prefix = brief("%s:", type_infos[type].name);
        size_t size = type_infos[type].bits / 8, at = round_up(launch->options.push_size, size);
        struct scalar value;
        if (starts_with(text, prefix.text) && at + size <= MAX_PUSH_BYTES &&
            scalar_parse(text + strlen(prefix.text), type, &value)) {
            memcpy(launch->push + at, &value.bits, size);
            launch->options.push_size = at + size;
            return true;
        }
    }
    return false;
}

static bool add_push_constants(struct task *task, struct launch *launch, const char *list)
{
    for (size_t length;; list += length + 1) {
        length = strcspn(list, ",");
        struct brief item = brief("%.*s", (int)MIN(length, 100), list);
        if (!add_push_constant(launch, item.text))
            return fail_option(task, OPT_PUSH, item.text,
                               "TYPE:VALUE with a value that fits, as in u32:5, i32:-1, f32:0.5 or u64:7");
        if (!list[length])
            return true;
    }
}

static bool add_specialisation(struct task *task, struct launch *launch, const char *text)
{
    specialisation_list *list = &launch->options.specialisations;
    size_t length = strcspn(text, "=");
    struct specialisation given = {.text = text + length + 1};
    if (!text[length] || !parse_u32(text, length, &given.id))
        return fail_option(task, OPT_SPEC, text, "ID=VALUE, as in 0=128");
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].id == given.id)
            return fail_option(task, OPT_SPEC, text, "each id only once");
    return LIST_PUSH(task, list, given);
}

static bool add_each(struct cli *cli, struct launch *launch, enum option_id id,
                     bool (*add)(struct task *, struct launch *, const char *))
{
    for (size_t i = 0; i < cli->arguments.values[id].count; i++)
        if (!add(&cli->task, launch, cli->arguments.values[id].items[i]))
            return false;
    return true;
}

static bool read_launch(struct cli *cli, struct launch *launch)
{
    struct task *task = &cli->task;
    struct run_options *options = &launch->options;
    const char *groups = cli_option(cli, OPT_GROUPS);
    size_t buffers = cli->arguments.values[OPT_BUFFER].count;
    *options = (struct run_options){.device = cli_option(cli, OPT_DEVICE),
                                    .validate = cli_option(cli, OPT_VALIDATE),

                                    .push = launch->push};
    if (!groups)
        return task_fail(task, GPUTRACE_E_INVALID,
                         "say how many threadgroups to launch, as in --groups 64 or --groups 8,8");
    if (!parse_extent32(groups, options->groups))
        return fail_option(task, OPT_GROUPS, groups, "one to three counts of 1 or more, as in 64 or 8,8");
    bool ok = read_exercise(cli, &options->exercise) &&
              (options->buffers = allocate(task, buffers, sizeof *options->buffers)) &&
              (launch->files = allocate(task, buffers, sizeof *launch->files)) &&
              add_each(cli, launch, OPT_BUFFER, add_buffer) && add_each(cli, launch, OPT_SAVE, add_save) &&
              add_each(cli, launch, OPT_PUSH, add_push_constants) &&
              add_each(cli, launch, OPT_SPEC, add_specialisation);
    options->push_size = round_up(options->push_size, 4);
    return ok;
}

static void tell_outcome(struct cli *cli, const struct exercise *exercise, const char *path)
{
    struct trace *trace = cli->traces[0];
    struct summary summary = {0};
    /* The trace has more dispatches than were run only if its outputs have findings. */
    bool outputs_are_sound = trace->dispatches.count == exercise->repeat;
    if (!(outputs_are_sound && !(exercise->logging.watches & WATCH_RACES)
              ? trace_health(&cli->task, trace, &summary.health)
              : summarise(&cli->task, &(struct scope){.trace = trace}, &summary)))
        return;
    warn("wrote %s: %s, run on %s", strcmp(path, "-") ? path : "standard output",
         brief_plural(summary.health.entries, "entry", "entries").text, trace->device);
    warn_about(cli, trace);
    tell_notes(trace);
    if (summary.findings.count)
        tell_first_finding(strcmp(path, "-") ? path : NULL, &summary.findings);
    else if (exercise->repeat > 1)
        warn("the outputs were the same in all %" PRIu32 " runs", exercise->repeat);
    summary_free(&summary);
}

static void run_and_save(struct cli *cli, struct launch *launch, const struct kernel *kernel,
                         const char *path)
{
    struct run_report report;
    struct trace *trace = cli->traces[0] = run_kernel(&cli->task, kernel, &launch->options, &report);
    tell_run_report(cli, &launch->options.exercise, &report);
    if (trace && trace_save(&cli->task, trace, NULL, path)) {
        buffers_save(&cli->task, &launch->options, launch->files);
        tell_outcome(cli, &launch->options.exercise, path);
    }
}

int command_run(struct cli *cli)
{
    struct launch launch = {0};
    struct kernel kernel = {0}, unlogged = {0};
    const char *path = read_launch(cli, &launch) ? output_path(cli, "trace.bin", true) : NULL;
    if (path && load_kernels(cli, operand(cli, 0), &kernel, &unlogged, &launch.options.exercise))
        run_and_save(cli, &launch, &kernel, path);

    kernel_free(&kernel);
    kernel_free(&unlogged);
    buffers_free(&launch.options, launch.files);
    free(launch.files);
    free(launch.options.buffers);
    free(launch.options.specialisations.items);
    return EXIT_CLEAN;
}
