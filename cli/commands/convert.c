/* gputrace convert: saves any input, or the part of it that --where selects, as a trace in our own format. */
#include "cli/commands/diagnostics.h"
#include "cli/commands/inputs.h"
#include "cli/commands/outputs.h"
#include "trace/format/binary/saved.h"

/* A trace records the filter that limited its logging, so that nobody takes it for the whole. This
 * adds ours. */
static void note_filter(struct task *task, struct trace *trace, const struct filter *filter)
{
    char *earlier = trace->only;
    trace->only = NULL;
    if (earlier)
        trace_set_once(task, &trace->only, "(%s) && (%s)", filter->text, earlier);
    else
        trace_set_once(task, &trace->only, "%s", filter->text);
    free(earlier);
}

static int run_convert(struct cli *cli)
{
    const char *path = output_path(cli, "trace.bin", OUTPUT_BINARY);
    struct scope scope;
    if (!path || !open_scope(cli, NULL, &scope))
        return EXIT_TROUBLE;

    if (scope.filter)
        note_filter(&cli->task, scope.trace, scope.filter);
    trace_save(&cli->task, scope.trace, scope.selection, path);
    return warn_of_health(cli, scope.trace);
}

const struct command convert_command = {
    .summary = "convert any file that gputrace reads into a self-contained trace",
    .updates_in_place = true,
    .run = run_convert,
    .syntax.command = "convert",
    .syntax.operands = "INPUT -o TRACE",
    .syntax.least_operands = 1,
    .syntax.most_operands = 1,
    .syntax.options = {OPT_OUTPUT, READING_OPTIONS},
    .syntax.own_help = {{OPT_OUTPUT, "TRACE", "the trace to write; compressed if it ends in .zst"}},
    .syntax.details = "Saves a raw debug buffer, a text log, an array or any other input as a trace in\n"
                      "gputrace's own format. That has checksums and keeps the sizes and the tag names,\n"
                      "so it needs no --size, --group-size or --tags afterwards.",
    .syntax.examples = "  gputrace convert metal.bin --size 64x64 -o trace.bin\n"
                       "  gputrace convert big.bin --where 'group == 3' -o small.bin.zst\n",
};
