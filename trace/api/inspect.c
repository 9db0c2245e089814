/* The public calls that read a trace. */
#include "trace/api/call.h"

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
    struct call call;
    struct printer printer = {.task = &call.task, .out = out};
    if (call_begin(&call, trace, NULL, filter))
        print_report(&printer, call.scopes, report);
    printer_finish(&printer);
    return call_end(&call, error);
}

gputrace_status gputrace_trace_check(gputrace_trace *trace, bool *clean, gputrace_error *error)
{
    struct call call;
    struct summary summary = {0};
    *clean = call_begin(&call, trace, NULL, NULL) && summarise(&call.task, call.scopes, &summary) &&
             summary_is_clean(&summary);
    summary_free(&summary);
    return call_end(&call, error);
}

gputrace_status gputrace_trace_diff(gputrace_trace *a, gputrace_trace *b, double atol, double rtol, FILE *out,
                                    bool *equal, gputrace_error *error)
{
    struct call call;
    struct diff diff = {0};
    if (call_begin(&call, a, b, NULL) && !(atol >= 0 && rtol >= 0))
        task_fail(&call.task, GPUTRACE_E_INVALID, "atol and rtol must be 0 or more");
    *equal = task_running(&call.task) &&
             diff_traces(&call.task, call.scopes, &(struct tolerance){atol, rtol, 0}, 0, &diff) && diff.equal;
    if (out && task_running(&call.task)) {
        struct printer printer = {.task = &call.task, .out = out};
        print_diff(&printer, &diff);
        printer_finish(&printer);
    }
    diff_free(&diff);
    return call_end(&call, error);
}
