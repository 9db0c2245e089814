/* The page with what `gputrace stalls` prints of the kernel on show. */
#include "trace/report/stalls_report.h"
#include "tui/app/profile_mode.h"
#include "tui/views/page_view.h"

static void print_kernel_page(struct printer *printer, const struct view *view)
{
    print_profiled_kernel(printer, view->profiles->profile, view->profiles->kernel);
}

static bool profile_report_open(struct view *view)
{
    return page_view_fill(view, print_kernel_page);
}

/* The keys of the other views lead on to them, and do not just close this page. */
static bool profile_report_act(struct view *view, enum action action)
{
    if (action == ACT_SHOW_DIFF || action == ACT_SHOW_FINDINGS)
        return false;
    return page_view_act(view, action);
}

const struct view_type profile_report_view = {PAGE_VIEW_FIELDS, .open = profile_report_open,
                                              .act = profile_report_act};
