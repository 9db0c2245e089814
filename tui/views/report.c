/* The page with what `gputrace summary` prints or, over the diff, what `gputrace diff` prints. */
#include "trace/report/diff_report.h"
#include "trace/report/summary_report.h"
#include "tui/app/differences.h"
#include "tui/views/page_view.h"

static void print_report_page(struct printer *printer, const struct view *view)
{
    const struct trace_session *session = view->session;
    if (session_compares(session) && session_diff(session)) {
        print_diff(printer, session_diff(session));
        return;
    }
    struct scope whole = {.trace = session_trace(session)};
    print_summary(printer, &whole, &session_indexed(session)->summary, true);
}

static bool report_open(struct view *view)
{
    return page_view_fill(view, print_report_page);
}

const struct view_type report_view = {PAGE_VIEW_FIELDS, .open = report_open, .act = page_view_act};
