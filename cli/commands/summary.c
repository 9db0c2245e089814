/* gputrace summary and gputrace check: what went wrong first in a trace. `check` leaves out the tables, and
 * fails if there are findings. `summary` also lists what a recording holds. */
#include "cli/commands/diagnostics.h"
#include "cli/commands/inputs.h"
#include "cli/commands/outputs.h"
#include "trace/report/recording_report.h"
#include "trace/report/summary_report.h"

static bool passes_check(const struct cli *cli, const struct summary *summary)
{
    if (has_option(cli, OPT_STRICT) && !health_passes_strict_check(&summary->health))
        return false;
    return summary_is_clean(summary);
}

static int summarise_trace(struct cli *cli, bool is_check)
{
    struct scope scope;
    if (!open_scope(cli, NULL, &scope) || !select_expected(cli, &scope))
        return EXIT_TROUBLE;

    struct summary summary = {0};
    int status = EXIT_TROUBLE;
    if (summarise(&cli->task, &scope, &summary)) {
        if (has_option(cli, OPT_JSON))
            print_summary_json(begin_output(cli), &scope, &summary);
        else
            print_summary(begin_output(cli), &scope, &summary, !is_check);
        bool passed = !is_check || passes_check(cli, &summary);
        status = status_after_report(cli, scope.trace, &summary.health, passed);
    }
    summary_free(&summary);
    return status;
}

static int summarise_recording(struct cli *cli)
{
    struct recording recording;
    if (recording_open(&cli->task, operand(cli, 0), &recording)) {
        if (has_option(cli, OPT_JSON))
            print_recording_json(begin_output(cli), &recording);
        else
            print_recording(begin_output(cli), &recording);
    }
    recording_free(&recording);
    return EXIT_CLEAN;
}

static int run_summary(struct cli *cli)
{
    if (is_whole_recording(cli, 0))
        return summarise_recording(cli);
    return summarise_trace(cli, false);
}

static int run_check(struct cli *cli)
{
    return summarise_trace(cli, true);
}

const struct command summary_command = {
    .summary = "list the findings, earliest first, and a table of the tags",
    .run = run_summary,
    .syntax.command = "summary",
    .syntax.operands = "TRACE|DIR",
    .syntax.least_operands = 1,
    .syntax.most_operands = 1,
    .syntax.options = {OPT_EXPECT, OPT_JSON, READING_OPTIONS},
    .syntax.details = "Lists the findings, earliest first, each with the pattern that its threads\n"
                      "share. Findings are failed asserts, breakpoint hits, watch hits, and logged NaNs\n"
                      "and infinities. For a recording, it lists the kernels and the dispatches.",
    .syntax.examples = "  gputrace summary trace.bin\n"
                       "  gputrace summary metal.bin --size 64x64 --tags names.json\n",
};

const struct command check_command = {
    .summary = "list only the findings, and exit with 1 if there are any",
    .run = run_check,
    .syntax.command = "check",
    .syntax.operands = "TRACE",
    .syntax.least_operands = 1,
    .syntax.most_operands = 1,
    .syntax.options = {OPT_STRICT, OPT_EXPECT, OPT_JSON, READING_OPTIONS},
    .syntax.details = "For scripts and CI: lists the findings, and exits with 1 if there are any or if\n"
                      "the trace is incomplete. A trace is incomplete if entries were dropped, if the\n"
                      "file was cut short, if the program died, or if a watch could not be applied to\n"
                      "some dispatch.",
    .syntax.examples = "  gputrace check trace.bin\n"
                       "  gputrace check trace.bin --expect 'tag == mask && isinf(value)'\n",
};
