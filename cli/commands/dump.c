/* gputrace dump: the entries, as text, CSV or JSON, or just the messages of printfs. */
#include "cli/commands/diagnostics.h"
#include "cli/commands/inputs.h"
#include "cli/commands/outputs.h"
#include "trace/report/entries_report.h"
#include "trace/report/entry_messages.h"
#include "trace/report/pivot_report.h"

static bool read_format(struct cli *cli, enum dump_format *format)
{
    static const char *const names[] = {
        [DUMP_TEXT] = "text", [DUMP_CSV] = "csv",           [DUMP_JSONL] = "jsonl",
        [DUMP_JSON] = "json", [DUMP_MESSAGES] = "messages",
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
    return fail_option(&cli->task, OPT_FORMAT, name, "text, csv, jsonl or messages");
}

static bool check_layout(struct cli *cli, enum dump_format format)
{
    if (has_option(cli, OPT_FOLD) && has_option(cli, OPT_PIVOT))
        return task_fail(&cli->task, GPUTRACE_E_INVALID, "give --fold or --pivot, not both");
    if (format == DUMP_MESSAGES && (has_option(cli, OPT_FOLD) || has_option(cli, OPT_PIVOT)))
        return task_fail(&cli->task, GPUTRACE_E_INVALID,
                         "--format messages takes neither --fold nor --pivot");
    return true;
}

static int run_dump(struct cli *cli)
{
    enum dump_format format;
    struct scope scope;
    if (!read_format(cli, &format) || !check_layout(cli, format) || !open_scope(cli, NULL, &scope))
        return EXIT_TROUBLE;
    if (format == DUMP_MESSAGES && !trace_has_printfs(scope.trace))
        warn("%s has no printf messages: leave out --format to see its entries", scope.trace->name);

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
    .summary = "print the entries, as text, CSV or JSON",
    .run = run_dump,
    .syntax.command = "dump",
    .syntax.operands = "TRACE",
    .syntax.least_operands = 1,
    .syntax.most_operands = 1,
    .syntax.options = {OPT_FORMAT, OPT_FOLD, OPT_PIVOT, OPT_JSON, READING_OPTIONS},
    .syntax.details = "Prints the entries by dispatch, then by thread, then in program order. So the\n"
                      "order is the same on every run, however the GPU scheduled the threads.",
    .syntax.examples = "  gputrace dump trace.bin --where 'thread == 37'\n"
                       "  gputrace dump trace.bin --where 'tag == acc && @row == 5' --format csv\n"
                       "  gputrace dump trace.bin --pivot --where 'isnan(value)'\n"
                       "  gputrace dump trace.bin --format messages\n",
};
