/* The page with what `gputrace diff` prints. It is filled once the diff is ready. */
#include "trace/report/diff_report.h"
#include "tui/app/differences.h"
#include "tui/views/page_view.h"

static void print_diff_page(struct printer *printer, const struct view *view)
{
    const gputrace_error *error = session_diff_error(view->session);
    if (error)
        say_line(printer, STYLE_BAD, "%s", error->message);
    else if (session_diff(view->session))
        print_diff(printer, session_diff(view->session));
}

static bool diff_report_open(struct view *view)
{
    return session_has_two_traces(view->session) && page_view_fill(view, print_diff_page);
}

static void diff_report_ask(struct view *view)
{
    ask_for_diff(view->session);
    if (((struct page_view *)view)->page.text.text.length == 0)
        page_view_fill(view, print_diff_page);
}

const struct view_type diff_report_view = {
    PAGE_VIEW_FIELDS,     .open = diff_report_open, .ask = diff_report_ask,
    .act = page_view_act, .compares = true,
};
