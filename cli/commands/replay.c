/* gputrace replay: runs the dispatches of a recording again, each alone, and checks their results against the
 * recorded ones. They may be watched, and their kernel replaced by an edited one. */
#include "gpu/run/replay.h"
#include "cli/commands/choosers.h"
#include "cli/commands/diagnostics.h"
#include "cli/commands/launch.h"
#include "cli/commands/outputs.h"
#include "trace/base/claims.h"
#include "trace/format/binary/saved.h"
#include "trace/report/finding_report.h"
#include "trace/report/replay_report.h"

/* ---- The options ---- */

/* Refuses the combinations of options that make no sense. */
static bool check_options(struct cli *cli, const struct replay_options *options)
{
    struct task *task = &cli->task;
    if (options->layout && !options->binding && options->poison.count != 1)
        return task_fail(task, GPUTRACE_E_INVALID, "say which binding --as describes, with --binding");
    if (options->new_recording && is_same_place(options->new_recording, operand(cli, 0)))
        return fail_option(task, OPT_RECORD, options->new_recording,
                           "another folder than the one being replayed");
    return true;
}

static bool read_options(struct cli *cli, struct replay_options *options)
{
    *options = (struct replay_options){
        .device = cli_option(cli, OPT_DEVICE),
        .validate = has_option(cli, OPT_VALIDATE),
        .compare_unlogged = has_option(cli, OPT_COMPARE_UNLOGGED),
        .poison = *option_values(cli, OPT_POISON),
        .binding = cli_option(cli, OPT_BINDING),
        .layout = cli_option(cli, OPT_AS),
        .new_recording = cli_option(cli, OPT_RECORD),
    };
    if (!check_options(cli, options) || !read_run_plan(cli, &options->run_plan))
        return false;
    if (!read_tolerance(&cli->task, &cli->arguments, &options->tolerance))
        return false;

    bool saves_trace = has_option(cli, OPT_OUTPUT);
    if ((saves_trace || has_option(cli, OPT_STEPS)) && !output_file_beside_results(cli))
        return false;
    if (options->new_recording && !recording_check_folder(&cli->task, options->new_recording))
        return false;

    /* If nobody will look at what the kernels log, they run as they were recorded, and so at full speed. */
    struct logging *logging = &options->run_plan.logging;
    logging->off = !saves_trace && !logging->watches && !options->compare_unlogged;
    return true;
}

/* Loads --shader and --tags, where given, and points the options at them. */
static bool load_replacements(struct cli *cli, struct loaded_kernel *shader, struct replay_options *options)
{
    if (has_option(cli, OPT_SHADER)) {
        if (!load_kernel(cli, cli_option(cli, OPT_SHADER), shader, &options->run_plan))
            return false;
        options->shader = &shader->logged;
    }
    options->symbols = &shader->logged.symbols;
    if (has_option(cli, OPT_TAGS))
        return symbols_load(&cli->task, cli_option(cli, OPT_TAGS), &shader->logged.symbols);
    return true;
}

/* ---- Choosing the dispatches ---- */

/* An edited kernel can stand in for only one of the recording's. */
static bool check_one_kernel(struct task *task, const struct replay *replay)
{
    const char *first = replay->dispatches.items[0].job->kernel;
    for (size_t i = 1; i < replay->dispatches.count; i++) {
        const char *other = replay->dispatches.items[i].job->kernel;
        if (strcmp(first, other) != 0)
            return task_fail(
                task, GPUTRACE_E_INVALID,
                "--shader would replace both %.100s and %.100s: choose with --dispatch or --kernel", first,
                other);
    }
    return true;
}

static bool fail_nothing_chosen(struct task *task, const struct recording *recording, uint64_t first,
                                uint64_t last)
{
    /* If one dispatch was asked for and the recording lacks it, this gives the better message. */
    if (first == last && !recording_job(task, recording, first))
        return false;
    return task_fail(task, GPUTRACE_E_INVALID, "%.200s has no dispatch%s", recording->folder,
                     recording->jobs.count ? " that matches: `gputrace summary` lists them" : "");
}

/* Lists in `replay` the dispatches that --dispatch and --kernel choose. */
static bool choose_dispatches(struct cli *cli, const struct recording *recording, struct replay *replay)
{
    struct task *task = &cli->task;
    uint64_t first;
    uint64_t last;
    regex_t kernels;
    if (!read_dispatch_range(cli, &first, &last) || !compile_kernel_regex(cli, &kernels))
        return false;
    for (size_t i = 0; i < recording->jobs.count; i++) {
        const struct job *job = &recording->jobs.items[i];
        bool is_chosen = job->number >= first && job->number <= last && kernel_matches(&kernels, job->kernel);
        if (is_chosen && !LIST_PUSH(task, &replay->dispatches, (struct replayed){.job = job}))
            break;
    }
    regfree(&kernels);
    if (!task_running(task))
        return false;

    if (replay->dispatches.count == 0)
        return fail_nothing_chosen(task, recording, first, last);
    if (has_option(cli, OPT_SHADER))
        return check_one_kernel(task, replay);
    return true;
}

/* ---- The results ---- */

static void print_results(struct cli *cli, const struct replay *replay, const struct summary *summary,
                          const struct run_report *report)
{
    struct printer *printer = begin_output(cli);
    struct trace *trace = cli->traces[0];
    if (has_option(cli, OPT_JSON)) {
        print_replay_json(printer, replay, trace, summary, report->logging_changed);
    } else {
        print_replay(printer, replay);
        if (summary->findings.count)
            print_findings(printer, trace, summary);
    }

    const char *path = cli_option(cli, OPT_OUTPUT);
    tell_notes(trace);
    if (path) {
        warn("wrote %s: %s", path, brief_plural(summary->entries, "entry", "entries").text);
        tell_of_steps(trace, path);
    }
    if (path || !summary->health.complete)
        warn_of_health(cli, trace);
}

static int save_and_report(struct cli *cli, const struct replay *replay, const struct run_plan *run_plan,
                           const struct run_report *report)
{
    struct task *task = &cli->task;
    struct trace *trace = cli->traces[0];
    if (!note_watches(cli, trace))
        return EXIT_TROUBLE;

    struct summary summary = {0};
    if (summarise(task, &(struct scope){.trace = trace}, &summary) && has_option(cli, OPT_OUTPUT))
        trace_save(task, trace, NULL, cli_option(cli, OPT_OUTPUT));
    if (run_plan->logging.off)
        summary.health.coverage.dispatches = replay->dispatches.count; /* the trace has none of them */

    bool all_verified = replay->counts[REPLAY_VERIFIED] == replay->dispatches.count;
    bool is_clean = all_verified && summary_is_clean(&summary) && !report->logging_changed;
    if (task_running(task)) {
        print_results(cli, replay, &summary, report);
        if (is_clean)
            tell_repeats_agreed(run_plan);
        tell_totals(&summary);
    }
    summary_free(&summary);
    return is_clean ? EXIT_CLEAN : EXIT_FINDINGS;
}

/* It works on a copy of the options, since it points them at a kernel that it frees again. */
static int replay_recording(struct cli *cli, const struct recording *recording, struct replay_options options)
{
    struct replay replay = {0};
    struct loaded_kernel shader = {0};
    int status = EXIT_TROUBLE;
    if (choose_dispatches(cli, recording, &replay) && load_replacements(cli, &shader, &options)) {
        struct run_report report;
        cli->traces[0] = replay_jobs(&cli->task, recording, &options, &replay, &report);
        tell_run_report(cli, &options.run_plan, &report);
        if (cli->traces[0])
            status = save_and_report(cli, &replay, &options.run_plan, &report);
    }
    replay_results_free(&replay);
    loaded_kernel_free(&shader);
    return status;
}

static int run_replay(struct cli *cli)
{
    struct replay_options options;
    if (!read_options(cli, &options))
        return EXIT_TROUBLE;

    struct recording recording = {0};
    int status = EXIT_TROUBLE;
    if (recording_open(&cli->task, operand(cli, 0), &recording))
        status = replay_recording(cli, &recording, options);
    recording_free(&recording);
    return status;
}

const struct command replay_command = {
    .summary = "run recorded dispatches again, and verify their results",
    .run = run_replay,
    .syntax.command = "replay",
    .syntax.operands = "DIR",
    .syntax.least_operands = 1,
    .syntax.most_operands = 1,
    .syntax.options = {OPT_DISPATCH,      OPT_KERNEL,           OPT_SHADER,
                       TOLERANCE_OPTIONS, OPT_OUTPUT,           WATCH_OPTIONS,
                       OPT_POISON,        OPT_BINDING,          OPT_AS,
                       OPT_REPEAT,        OPT_COMPARE_UNLOGGED, OPT_RECORD,
                       OPT_JSON,          OPT_MAX_ENTRIES,      OPT_ONLY,
                       OPT_TAGS,          OPT_DEFINE,           OPT_INCLUDE,
                       OPT_DEVICE,        OPT_COMPILER,         OPT_TARGET_ENV,
                       OPT_VALIDATE,      STEP_OPTIONS},
    .syntax.own_help = {{OPT_DISPATCH, "N|A..B", "only this dispatch, or these"},
                        {OPT_OUTPUT, "TRACE", "save what the kernels log as a trace"},
                        {OPT_BINDING, "BINDING",
                         "the binding that --as describes, as N, SET:N or a name\n"
                         "(default: that of --poison)"},
                        {OPT_AS, "TYPE", "the type and shape of that binding, as in 'f16[45,64]'"},
                        {OPT_TAGS, "FILE", "a .tags.json from `gputrace preprocess`"}},
    .syntax.details = "Runs each dispatch of a recording alone, from its recorded inputs. Its outputs\n"
                      "must equal the recorded ones byte for byte, unless a tolerance is given. Exits\n"
                      "with 1 if a dispatch differs, is skipped or has a finding.",
    .syntax.examples = "  gputrace replay rec\n"
                       "  gputrace replay rec --dispatch 12 --shader edited.comp -o trace.bin\n"
                       "  gputrace replay rec --device llvmpipe --rtol 1e-4\n",
};
