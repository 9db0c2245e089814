/* The public calls that give the command line's reports, on a stream or as a string. */
#include "trace/report/entries_report.h"
#include "trace/report/summary_report.h"

#include "trace/api/call.h"
#include "trace/api/query.h"
#include "trace/api/result.h"

static void report_summary(struct printer *printer, const struct scope *scope, bool as_json)
{
    struct summary summary;
    if (summarise(printer->task, scope, &summary)) {
        if (as_json)
            print_summary_json(printer, scope, &summary);
        else
            print_summary(printer, scope, &summary, true);
    }
    summary_free(&summary);
}

static void report_entries(struct printer *printer, const struct scope *scope, enum dump_format format)
{
    struct index index;
    if (index_whole_threads(printer->task, scope->trace, scope->selection, &index))
        print_entries(printer, scope, &index, format, false);
    index_free(&index);
}

static void print_report(struct printer *printer, gputrace_trace *trace, gputrace_report report,
                         const char *filter)
{
    struct query query;
    if (query_open(printer->task, trace, NULL, filter, &query)) {
        switch (report) {
        case GPUTRACE_REPORT_SUMMARY: report_summary(printer, query.scopes, false); break;
        case GPUTRACE_REPORT_SUMMARY_JSON: report_summary(printer, query.scopes, true); break;
        case GPUTRACE_REPORT_ENTRIES: report_entries(printer, query.scopes, DUMP_TEXT); break;
        case GPUTRACE_REPORT_ENTRIES_JSONL: report_entries(printer, query.scopes, DUMP_JSONL); break;
        default:
            task_fail(printer->task, GPUTRACE_E_INVALID, "this release has no report number %d", (int)report);
        }
    }
    query_free(&query);
}

gputrace_status gputrace_trace_print(gputrace_trace *trace, gputrace_report report, const char *filter,
                                     FILE *out, gputrace_error *error)
{
    struct call call;
    struct task *task = call_begin(&call);
    REQUIRE(task, trace);
    REQUIRE(task, out);

    if (task_running(task)) {
        struct printer printer = {.task = task, .out = out};
        print_report(&printer, trace, report, filter);
        printer_finish(&printer);
    }
    return call_end(&call, error);
}

/* A result whose root is a copy of the string. */
static char *publish_string(struct task *task, const char *string)
{
    struct result_builder builder;
    size_t size = strlen(string) + 1;
    char *root = result_begin(task, size, &builder);
    if (root)
        memcpy(root, string, size);
    return result_finish(&builder);
}

gputrace_status gputrace_trace_report(gputrace_trace *trace, gputrace_report report, const char *filter,
                                      char **out, gputrace_error *error)
{
    struct call call;
    struct task *task = call_begin(&call);
    REQUIRE_OUTPUT(task, out);
    REQUIRE(task, trace);

    struct transcript transcript;
    if (transcript_begin(task, &transcript))
        print_report(&transcript.printer, trace, report, filter);
    char *text = transcript_end(&transcript);
    if (task_running(task))
        *out = publish_string(task, text);
    free(text);
    return call_end(&call, error);
}
