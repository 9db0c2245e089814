/* gputrace capture: runs a Vulkan program under our layer, which writes the trace, and then says what is in
 * it. */
#include "cli/commands/capture_steps.h"
#include "cli/commands/diagnostics.h"
#include "cli/commands/launch.h"
#include "cli/commands/outputs.h"
#include "cli/commands/progress.h"

static void tell_contents(struct cli *cli, struct trace *trace, const struct summary *summary)
{
    warn("wrote %s: %s in %s", trace->name, brief_plural(summary->entries, "entry", "entries").text,
         brief_plural(trace->dispatches.count, "dispatch", "dispatches").text);
    for (size_t i = 0; i < trace->notes.count; i++)
        warn("%s: %s", trace->name, trace->notes.items[i]);
    warn_of_health(cli, trace);
    tell_of_steps(trace, trace->name);
    tell_first_finding(trace->name, &summary->findings);
}

static void tell_outcome(struct cli *cli, const struct capture_report *report)
{
    struct trace *trace = report->trace;
    struct summary summary = {0};
    if (summarise(&cli->task, &(struct scope){.trace = trace}, &summary)) {
        if (report->max_entries_lowered)
            warn("--max-entries was lowered to the limit of the device");
        if (report->why_empty && !summary.health.coverage.left_out)
            warn("wrote %s, with %s and no entries: %s", trace->name,
                 brief_plural(report->dispatches, "dispatch", "dispatches").text, report->why_empty);
        else
            tell_contents(cli, trace, &summary);
        tell_totals(&summary);
    }
    summary_free(&summary);
}

static bool read_options(struct cli *cli, struct capture_options *options)
{
    if (!read_capture_options(cli, options))
        return false;
    options->trace_path = output_path(cli, "trace.bin", OUTPUT_BINARY);
    if (!options->trace_path)
        return false;
    if (is_standard_output(options->trace_path))
        return task_fail(&cli->task, GPUTRACE_E_INVALID,
                         "-o must name a file, since the traced program has standard output");
    return true;
}

static int run_capture(struct cli *cli)
{
    progress_stop(); /* the traced program has the terminal */
    struct capture_options options;
    struct capture_report report = {0};
    if (!read_options(cli, &options))
        return EXIT_TROUBLE;
    bool has_captured = has_option(cli, OPT_STEPS) ? capture_with_steps(cli, &options, &report)
                                                   : capture_program(&cli->task, &options, &report);
    cli->traces[0] = report.trace;
    if (!has_captured)
        return EXIT_TROUBLE;
    if (report.kept_old_output)
        tell_of_kept_output(cli, &report);
    else
        tell_outcome(cli, &report);
    return report.status;
}

const struct command capture_command = {
    .summary = "trace the compute dispatches of an unchanged Vulkan program",
    .runs_program = true,
    .run = run_capture,
    .syntax.command = "capture",
    .syntax.operands = "-o TRACE -- PROGRAM [ARGUMENT...]",
    .syntax.least_operands = 1,
    .syntax.most_operands = SIZE_MAX,
    .syntax.options = {OPT_OUTPUT, WATCH_OPTIONS, STEP_OPTIONS, OPT_MAX_ENTRIES, OPT_ONLY, OPT_KERNEL,
                       OPT_DISPATCH, OPT_TIME, OPT_TAGS, OPT_TIMEOUT},
    .syntax.own_help = {{OPT_OUTPUT, "TRACE", "the trace to write; compressed if it ends in .zst"},
                        {OPT_KERNEL, "REGEX", "instrument only the kernels whose names match"},
                        {OPT_DISPATCH, "N|A..B", "instrument only this dispatch, or these"},
                        {OPT_TAGS, "FILE",
                         "a .tags.json from `gputrace preprocess`; repeat it for\n"
                         "several kernels"}},
    .syntax.details = "Runs a Vulkan program, and traces each compute dispatch: what its kernel logs\n"
                      "with gputrace.glsl or printf, and what the --watch options find. With --steps,\n"
                      "it replays the chosen dispatches for their steps once the program has ended.\n"
                      "Exits with the program's status.",
    .syntax.examples = "  gputrace capture -o trace.bin -- ./program\n"
                       "  gputrace capture --watch-nan -o trace.bin -- llama-cli -m model.gguf\n",
};
