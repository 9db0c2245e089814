/* What the views that are one page of text have in common: the help and the reports. Such a view only has to
 * say what to print. */
#pragma once

#include "tui/app/app.h"
#include "tui/widgets/page.h"

struct page_view {
    struct view view;
    struct page page;
};

/* For a page's `open`: fills it with what `print` prints. While that runs, the view that the page is about is
 * still the top one. */
bool page_view_fill(struct view *view, void (*print)(struct printer *printer, const struct view *view));

void page_view_destroy(struct view *view);
void page_view_draw(struct view *view, struct canvas *canvas);
void page_view_copy(struct view *view, struct text *out);

/* Any key that does not scroll closes the page. The keys that all views share then do what they always do. */
bool page_view_act(struct view *view, enum action action);

bool is_over_traces(const struct view *view);
bool is_over_profiles(const struct view *view);

/* The fields of a page's struct view_type, but for `open` and `act`. */
#define PAGE_VIEW_FIELDS                                                                                     \
    .size = sizeof(struct page_view), .destroy = page_view_destroy, .draw = page_view_draw,                  \
    .opens_on_top = true, .copy = page_view_copy,                                                            \
    .hints = {{ACT_BACK, "back", is_over_traces},                                                            \
              {ACT_PAGE_DOWN, "more", is_over_traces},                                                       \
              {ACT_BACK, "listing", is_over_profiles}}
