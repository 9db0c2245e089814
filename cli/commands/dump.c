/* gputrace dump: the entries, as text, CSV or JSON. */
#include "cli/commands/diagnostics.h"
#include "cli/commands/inputs.h"
#include "cli/commands/outputs.h"
#include "trace/report/entries_report.h"
#include "trace/report/pivot_report.h"

static bool read_format(struct cli *cli, enum dump_format *format)
{
    static const char *const names[] = {
        [DUMP_TEXT] = "text",
        [DUMP_CSV] = "csv",
        [DUMP_JSONL] = "jsonl",
        [DUMP_JSON] = "json",
    };
    const char *name = cli_option(cli, OPT_FORMAT);
    *format = has_option(cli, OPT_JSON) ? DUMP_JSON : DUMP_TEXT;
    if (!name)
        return true;

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strcmp(name, names[i]) == 0) {
            *format = (enum dump_format)i;
            return true;
        }
    }
    return fail_option(&cli->task, OPT_FORMAT, name, "text, csv or jsonl");
}

static int run_dump(struct cli *cli)
{
    if (has_option(cli, OPT_FOLD) && has_option(cli, OPT_PIVOT)) {
        task_fail(&cli->task, GPUTRACE_E_INVALID, "give --fold or --pivot, not both");
        return EXIT_TROUBLE;
    }
    enum dump_format format;
    struct scope scope;
    if (!read_format(cli, &format) || !open_scope(cli, NULL, &scope))
        return EXIT_TROUBLE;

    struct index index = {0};
    if (index_whole_threads(&cli->task, scope.trace, scope.selection, &index)) {
        if (has_option(cli, OPT_PIVOT))
            print_pivot(begin_output(cli), &scope, &index, format);
        else
            print_entries(begin_output(cli), &scope, &index, format, has_option(cli, OPT_FOLD));
        if (scope.filter && index.count == 0 && format == DUMP_TEXT)
            warn("no entry matches %s", scope.filter->text);
    }
    index_free(&index);
    return warn_of_health(cli, scope.trace);
}

const struct command dump_command = {
    .summary = "list the entries",
    .run = run_dump,
    .syntax.command = "dump",
    .syntax.operands = "TRACE",
    .syntax.least_operands = 1,
    .syntax.most_operands = 1,
    .syntax.options = {OPT_FORMAT, OPT_FOLD, OPT_PIVOT, OPT_JSON, READING_OPTIONS},
    .syntax.details = "Lists entries by dispatch, thread and program order, so it is the same on every run.",
    .syntax.examples = "  gputrace dump trace.bin --where 'thread == 37'\n"
                       "  gputrace dump trace.bin --where 'tag == acc && @row == 5' --format csv\n"
                       "  gputrace dump trace.bin --pivot --where 'isnan(value)'\n",
};
