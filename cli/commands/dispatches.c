/* gputrace dispatches: the dispatches of a trace or a recording, and their totals by kernel. */
#include "cli/commands/choosers.h"
#include "cli/commands/diagnostics.h"
#include "cli/commands/inputs.h"
#include "cli/commands/outputs.h"
#include "cli/commands/whole_recording.h"
#include "trace/base/path.h"
#include "trace/report/dispatch_list_json.h"
#include "trace/report/dispatch_list_report.h"

/* From --dispatch and --kernel. */
struct selection {
    uint64_t first, last;
    regex_t kernel;
};

static bool is_selected(const void *context, uint32_t number, const char *kernel)
{
    const struct selection *selection = context;
    return number >= selection->first && number <= selection->last &&
           kernel_matches(&selection->kernel, kernel);
}

/* A mistyped --kernel must not look like a program with nothing wrong. */
static bool check_selection(struct cli *cli, const struct dispatch_list *list)
{
    if (list->dispatches.count > 0 || (!has_option(cli, OPT_DISPATCH) && !has_option(cli, OPT_KERNEL)))
        return true;
    return task_fail(&cli->task, GPUTRACE_E_INVALID,
                     "no dispatch of %.200s matches: without --dispatch and --kernel, all are listed",
                     operand(cli, 0));
}

static int list_recording(struct cli *cli, const struct dispatch_filter *filter)
{
    struct whole_recording whole;
    if (open_whole_recording(cli, filter, &whole) && check_selection(cli, &whole.list)) {
        struct printer *printer = begin_output(cli);
        if (has_option(cli, OPT_JSON))
            print_recorded_dispatches_json(printer, &whole.recording, &whole.list, &whole.first_nan);
        else
            print_recorded_dispatches(printer, &whole.recording, &whole.list, &whole.first_nan,
                                      has_option(cli, OPT_DISPATCH));
    }
    whole_recording_free(&whole);
    return EXIT_CLEAN;
}

static int list_trace(struct cli *cli, const struct dispatch_filter *filter)
{
    if (has_option(cli, OPT_BINDING) || has_option(cli, OPT_AS)) {
        task_fail(&cli->task, GPUTRACE_E_INVALID,
                  "--binding and --as are for a recording, since a trace holds no outputs");
        return EXIT_TROUBLE;
    }
    struct trace *trace = open_whole_trace(cli);
    if (!trace)
        return EXIT_TROUBLE;

    struct summary summary = {0};
    struct dispatch_list list = {0};
    int status = EXIT_TROUBLE;
    if (summarise_unexplained(&cli->task, &(struct scope){.trace = trace}, &summary) &&
        list_traced_dispatches(&cli->task, trace, &summary.findings, filter, &list) &&
        check_selection(cli, &list)) {
        struct printer *printer = begin_output(cli);
        if (has_option(cli, OPT_JSON))
            print_traced_dispatches_json(printer, trace, &summary, &list);
        else
            print_traced_dispatches(printer, trace, &summary, &list, has_option(cli, OPT_DISPATCH));
        status = status_after_report(cli, trace, &summary.health, true);
    }
    dispatch_list_free(&list);
    summary_free(&summary);
    return status;
}

static int run_dispatches(struct cli *cli)
{
    struct selection selection;
    if (!read_dispatch_range(cli, &selection.first, &selection.last) ||
        !compile_kernel_regex(cli, &selection.kernel))
        return EXIT_TROUBLE;

    struct dispatch_filter filter = {.takes = is_selected, .context = &selection};
    int status = is_folder(operand(cli, 0)) ? list_recording(cli, &filter) : list_trace(cli, &filter);
    regfree(&selection.kernel);
    return status;
}

const struct command dispatches_command = {
    .summary = "list each dispatch, its time and findings, and totals by kernel",
    .run = run_dispatches,
    .syntax.command = "dispatches",
    .syntax.operands = "TRACE|DIR",
    .syntax.least_operands = 1,
    .syntax.most_operands = 1,
    .syntax.options = {OPT_JSON, OPT_DISPATCH, OPT_KERNEL, OPT_BINDING, OPT_AS, FILE_OPTIONS},
    .syntax.own_help = {{OPT_DISPATCH, "N|A..B", "only this dispatch, or these"},
                        {OPT_BINDING, "BINDING", "in a recording: only this output, as N, SET:N or a name"},
                        {OPT_AS, "TYPE",
                         "in a recording: read every output as this type, as in\n"
                         "f32; it takes no shape here"}},
    .syntax.details = "Lists the dispatches, and then totals by kernel. Times come from `run`, `replay`\n"
                      "or `capture --time`. For a recording, it gives the statistics of each output,\n"
                      "and names the first output that holds a NaN.\n"
                      "\n"
                      "With more than 100 dispatches, it shows only the first, the last, the slowest\n"
                      "and those with problems. --dispatch A..B and --json leave none out.",
    .syntax.examples = "  gputrace dispatches trace.bin --kernel 'mul_mat' --dispatch 100..200\n"
                       "  gputrace dispatches recording --as f32\n",
};
