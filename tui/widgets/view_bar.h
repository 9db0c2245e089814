/* The bar at the top of the screen that names the views, and marks the one on show. */
#pragma once

#include "tui/core/keys.h"

enum { MAX_TABS = 12 };

struct tab {
    const char *name;
    enum action action; /* that leads to its view */
    bool is_current;
    bool is_minor; /* it is left out of a narrow bar, unless it is current */
    bool is_empty; /* its view has nothing to show */
};

struct view_bar {
    struct tab tabs[MAX_TABS];
    size_t count;
    const char *status; /* at the right end; may be NULL */
};

/* The bar is as roomy as the line allows, and names the keys where it can. */
void draw_view_bar(const struct view_bar *bar, struct pen pen);

/* What a click at column `x` of a bar so wide does: ACT_NONE on the current tab, or on none. */
enum action view_bar_click(const struct view_bar *bar, int width, int x);
