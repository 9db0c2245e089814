/* The page with what `gputrace summary` prints, and what `gputrace access` advises. */
#include "trace/report/summary_report.h"
#include "tui/app/findings.h"
#include "tui/views/page_view.h"

static void print_report_page(struct printer *printer, const struct view *view)
{
    const struct trace_session *session = view->session;
    const struct summary *summary = &session_indexed(session)->summary;
    print_summary(printer, &(struct scope){.trace = session_trace(session)}, summary, true);
    for (size_t number = summary->findings.count; number < finding_count(session); number++) {
        end_line(printer);
        print_listed_finding(printer, session, number);
    }
}

static bool report_open(struct view *view)
{
    if (!session_has_trace(view->session)) {
        app_notice(view->app, "there is no trace to report on yet");
        return false;
    }
    return page_view_fill(view, print_report_page);
}

const struct view_type report_view = {PAGE_VIEW_FIELDS, .open = report_open, .act = page_view_act,
                                      .ignores_filter = true};
