/* The help page. Its text is the mode's. */
#include "tui/views/page_view.h"

static void print_help_page(struct printer *printer, const struct view *view)
{
    view->app->mode->print_help(printer);
}

static bool help_open(struct view *view)
{
    return page_view_fill(view, print_help_page);
}

const struct view_type help_view = {PAGE_VIEW_FIELDS, .open = help_open, .act = page_view_act};
