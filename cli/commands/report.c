/* gputrace report: one HTML page about a trace, about two and their diff, or about a recording.
 * cli/html/ makes the page. */
#include "cli/commands/diagnostics.h"
#include "cli/commands/inputs.h"
#include "cli/commands/outputs.h"
#include "cli/commands/whole_recording.h"
#include "cli/html/page.h"

static bool write_page_of_one(struct cli *cli, const char *path)
{
    /* There is nothing to compare, but a tolerance that is malformed is still an error. */
    struct tolerance tolerance;
    if (!read_tolerance(&cli->task, &cli->arguments, &tolerance))
        return false;

    struct scope scope;
    if (!open_scope(cli, option_values(cli, OPT_TAG), &scope) || !check_tags_exist(cli, NULL))
        return false;
    return write_page(&cli->task, &scope, NULL, path);
}

static bool write_page_of_two(struct cli *cli, const char *path)
{
    struct scope scopes[2];
    struct diff diff = {0};
    if (open_and_diff(cli, scopes, &diff))
        write_page(&cli->task, scopes, &diff, path);
    diff_free(&diff);
    return task_running(&cli->task);
}

static int report_recording(struct cli *cli, const char *path)
{
    struct tolerance tolerance;
    if (!read_tolerance(&cli->task, &cli->arguments, &tolerance))
        return EXIT_TROUBLE;

    struct whole_recording whole;
    if (open_whole_recording(cli, NULL, &whole) &&
        write_recording_page(&cli->task, &whole.recording, &whole.list, &whole.first_nan, path)) {
        warn("wrote %s", output_name(path));
        warn_of_unrecorded(&whole);
    }
    whole_recording_free(&whole);
    return EXIT_CLEAN;
}

static int run_report(struct cli *cli)
{
    const char *path = output_path(cli, "report.html", OUTPUT_TEXT);
    if (!path)
        return EXIT_TROUBLE;
    if (takes_all_outputs(cli))
        return report_recording(cli, path);

    bool has_two = operand(cli, 1) != NULL;
    bool written = has_two ? write_page_of_two(cli, path) : write_page_of_one(cli, path);
    if (!written)
        return EXIT_TROUBLE;
    warn("wrote %s", output_name(path));

    int status = warn_of_health(cli, cli->traces[0]);
    if (has_two && status == EXIT_CLEAN)
        status = warn_of_health(cli, cli->traces[1]);
    return status;
}

const struct command report_command = {
    .summary = "write one HTML page to share, which works offline",
    .run = run_report,
    .syntax.command = "report",
    .syntax.operands = "TRACE|DIR [OTHER] -o FILE.html",
    .syntax.least_operands = 1,
    .syntax.most_operands = 2,
    .syntax.options = {OPT_OUTPUT, TOLERANCE_OPTIONS, OPT_TAG, READING_OPTIONS},
    .syntax.details = "Writes one HTML page with a trace's findings, tags, histograms and tensors, and\n"
                      "with the diff if there are two traces. A page holds up to 4M elements and 100\n"
                      "tags, and lists what it left out. The page of a recording has its dispatches,\n"
                      "the first output that holds a NaN, and the last outputs.",
    .syntax.examples = "  gputrace report trace.bin -o report.html\n"
                       "  gputrace report good.bin bad.bin --rtol 1e-5 -o report.html\n",
};
