/* The public calls that read a trace. They print numbers in the C locale, whatever the program's own. */
#include "trace/api/handle.h"
#include "trace/report/report.h"

static void print_report(struct printer *printer, const struct scope *scope, gputrace_report report)
{
    struct summary summary = {0};
    struct index index = {0};
    switch (report) {
    case GPUTRACE_REPORT_SUMMARY:
        if (summarise(printer->task, scope, &summary))
            print_summary(printer, scope, &summary, true);
        break;
    case GPUTRACE_REPORT_SUMMARY_JSON:
        if (summarise(printer->task, scope, &summary))
            print_summary_json(printer, scope, &summary);
        break;
    case GPUTRACE_REPORT_ENTRIES:
    case GPUTRACE_REPORT_ENTRIES_JSONL:
        if (index_whole_threads(printer->task, scope->trace, scope->selection, &index))
            print_entries(printer, scope, &index, report == GPUTRACE_REPORT_ENTRIES ? DUMP_TEXT : DUMP_JSONL,
                          false);
        break;
    default:
        task_fail(printer->task, GPUTRACE_E_INVALID, "this release has no report number %d", (int)report);
    }
    summary_free(&summary);
    index_free(&index);
}

gputrace_status gputrace_trace_print(gputrace_trace *trace, gputrace_report report, const char *filter,
                                     FILE *out, gputrace_error *error)
{
    struct task task = {0};
    struct printer printer = {.task = &task, .out = out};
    locale_t callers = uselocale(neutral_locale());
    size_t offset = 0;
    struct filter *parsed = filter ? filter_parse(&task, filter, &offset) : NULL;
    uint64_t *selection = NULL;
    if (filter && !(parsed && filter_check(&task, parsed, trace->trace, NULL, &offset)))
        task_blame(&task, brief("filter, column %zu", offset + 1).text);
    else if (handle_sealed(&task, trace) &&
             (!parsed || (selection = select_matching(&task, trace->trace, parsed, NULL))))
        print_report(&printer, &(struct scope){trace->trace, parsed, selection, NULL}, report);
    printer_finish(&printer);
    free(selection);
    filter_free(parsed);
    uselocale(callers);
    return task_finish(&task, error);
}

gputrace_status gputrace_trace_check(gputrace_trace *trace, bool *clean, gputrace_error *error)
{
    struct task task = {0};
    struct summary summary = {0};
    *clean = handle_sealed(&task, trace) &&
             summarise(&task, &(struct scope){.trace = trace->trace}, &summary) && summary_is_clean(&summary);
    summary_free(&summary);
    return task_finish(&task, error);
}

gputrace_status gputrace_trace_diff(gputrace_trace *a, gputrace_trace *b, double atol, double rtol, FILE *out,
                                    bool *equal, gputrace_error *error)
{
    struct task task = {0};
    struct scope scopes[2] = {{.trace = handle_sealed(&task, a)}, {.trace = handle_sealed(&task, b)}};
    struct diff diff = {0};
    locale_t callers = uselocale(neutral_locale());
    if (!(atol >= 0 && rtol >= 0))
        task_fail(&task, GPUTRACE_E_INVALID, "atol and rtol must be 0 or more");
    *equal = task_running(&task) &&
             diff_traces(&task, scopes, &(struct tolerance){atol, rtol, 0}, 0, &diff) && diff.equal;
    if (out && task_running(&task)) {
        struct printer printer = {.task = &task, .out = out};
        print_diff(&printer, &diff);
        printer_finish(&printer);
    }
    diff_free(&diff);
    uselocale(callers);
    return task_finish(&task, error);
}
