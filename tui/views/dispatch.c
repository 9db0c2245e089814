/* The page about the dispatch on show: its grid and, if it was captured, its labels, constants and bindings.
 */
#include "trace/report/dispatch_report.h"
#include "tui/app/trace_session.h"
#include "tui/views/page_view.h"

static void print_dispatch_page(struct printer *printer, const struct view *view)
{
    if (!session_trace(view->session)->dispatches.count)
        return;
    const struct dispatch *dispatch = session_dispatch(view->session);
    print_dispatch(printer, dispatch);
    if (dispatch->captured) {
        end_line(printer);
        say_line(printer, STYLE_FAINT,
                 "A capture does not hold the bindings' contents. To see them as tensors, run");
        say_line(printer, STYLE_FAINT,
                 "`gputrace record --dispatch %" PRIu32 " -o DIR -- PROGRAM`, and open DIR.",
                 dispatch->number);
    }
}

static bool dispatch_open(struct view *view)
{
    return page_view_fill(view, print_dispatch_page);
}

const struct view_type dispatch_view = {PAGE_VIEW_FIELDS, .open = dispatch_open, .act = page_view_act,
                                        .ignores_filter = true};
