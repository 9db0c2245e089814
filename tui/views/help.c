/* The help page: the keys of the view that it was opened from, and then the mode's text. */
#include "tui/views/page_view.h"

static void print_keys_of(struct printer *printer, const struct view *view)
{
    say_line(printer, STYLE_STRONG, "In this view: %s", view_title(view));
    for (size_t i = 0; i < MAX_HINTS && view->type->hints[i].text; i++) {
        const struct hint *hint = &view->type->hints[i];
        bool has_own_meaning =
            hint->action == ACT_DRILL || hint->action == ACT_RIGHT || hint->action == ACT_DOWN;
        if (hint->applies && !hint->applies(view))
            continue;
        say(printer, STYLE_ACCENT, "  %-10s",
            hint->action == ACT_RIGHT ? "Left Right" : label_for(hint->action));
        say(printer, STYLE_PLAIN, " %-13s", hint->text);
        say_line(printer, STYLE_FAINT, " %s",
                 has_own_meaning || !view->session ? "" : help_for(hint->action));
    }
}

static void print_help_page(struct printer *printer, const struct view *view)
{
    print_keys_of(printer, app_top(view->app));
    end_line(printer);
    view->app->mode->print_help(printer);
}

static bool help_open(struct view *view)
{
    return page_view_fill(view, print_help_page);
}

const struct view_type help_view = {PAGE_VIEW_FIELDS, .open = help_open, .act = page_view_act};
