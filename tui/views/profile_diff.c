/* The page with what changed between two profiles, as `gputrace diff` prints it. */
#include "trace/report/profile_diff_report.h"
#include "tui/app/profile_mode.h"
#include "tui/views/page_view.h"

static void print_changes_page(struct printer *printer, const struct view *view)
{
    assert(view->profiles->count == 2);
    struct profile_diff diff = {0};
    if (diff_profiles(printer->task, view->profiles->profiles, &diff))
        print_profile_diff(printer, &diff);
    profile_diff_free(&diff);
}

static bool profile_diff_open(struct view *view)
{
    return page_view_fill(view, print_changes_page);
}

/* The key that opened it only closes it, and those of the other views lead on to them. */
static bool profile_diff_act(struct view *view, enum action action)
{
    if (action == ACT_SHOW_REPORT || action == ACT_SHOW_FINDINGS)
        return false;
    return page_view_act(view, action == ACT_SHOW_DIFF ? ACT_BACK : action);
}

const struct view_type profile_diff_view = {PAGE_VIEW_FIELDS, .open = profile_diff_open,
                                            .act = profile_diff_act};
