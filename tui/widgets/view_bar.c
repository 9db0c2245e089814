/* Fits the tabs into one line. Brackets mark the current one, so that it shows without colour too. */
#include "tui/widgets/view_bar.h"

struct spacing {
    int gap; /* between two names; the brackets go into it */
    bool with_keys, with_minor_tabs;
};

/* The roomiest comes first. */
static const struct spacing spacings[] = {
    {.gap = 2, .with_keys = true, .with_minor_tabs = true},
    {.gap = 2, .with_keys = true},
    {.gap = 2},
    {.gap = 1},
};

static bool is_shown(const struct tab *tab, struct spacing spacing)
{
    return spacing.with_minor_tabs || !tab->is_minor || tab->is_current;
}

/* With the blank after it, or "". */
static struct brief key_text(const struct tab *tab, struct spacing spacing)
{
    if (!spacing.with_keys || tab->action == ACT_SHOW_TABLE)
        return (struct brief){""};
    return brief("%s ", label_for(tab->action));
}

/* With the gap after it. */
static int tab_width(const struct tab *tab, struct spacing spacing)
{
    if (!is_shown(tab, spacing))
        return 0;
    return (int)strlen(key_text(tab, spacing).text) + (int)strlen(tab->name) + spacing.gap;
}

static int bar_width(const struct view_bar *bar, struct spacing spacing)
{
    int width = 1;
    for (size_t i = 0; i < bar->count; i++)
        width += tab_width(&bar->tabs[i], spacing);
    return width;
}

static int status_width(const struct view_bar *bar)
{
    return bar->status ? display_width(bar->status) + 1 : 0;
}

static struct spacing choose_spacing(const struct view_bar *bar, int width)
{
    size_t at = 0;
    while (at + 1 < COUNT_OF(spacings) && bar_width(bar, spacings[at]) + status_width(bar) > width)
        at++;
    return spacings[at];
}

/* The pen stands at its name. */
static void draw_tab(const struct tab *tab, struct spacing spacing, struct pen pen)
{
    if (tab->is_current) {
        pen.x += (int)strlen(key_text(tab, spacing).text) - 1;
        pen_text(&pen, ROLE_CURRENT_TAB, brief("[%s]", tab->name).text);
        return;
    }
    pen_text(&pen, tab->is_empty ? ROLE_FAINT : ROLE_ACCENT, key_text(tab, spacing).text);
    pen_text(&pen, tab->is_empty ? ROLE_FAINT : ROLE_PLAIN, tab->name);
}

void draw_view_bar(const struct view_bar *bar, struct pen pen)
{
    struct spacing spacing = choose_spacing(bar, pen_room(&pen));
    if (bar->status && bar_width(bar, spacing) + status_width(bar) <= pen_room(&pen))
        pen_at_end(&pen, ROLE_FAINT, brief("%s ", bar->status).text);
    pen.x++;
    for (size_t i = 0; i < bar->count; i++) {
        if (is_shown(&bar->tabs[i], spacing))
            draw_tab(&bar->tabs[i], spacing, pen);
        pen.x += tab_width(&bar->tabs[i], spacing);
    }
}

enum action view_bar_click(const struct view_bar *bar, int width, int x)
{
    struct spacing spacing = choose_spacing(bar, width);
    int end = 1;
    for (size_t i = 0; i < bar->count; i++) {
        end += tab_width(&bar->tabs[i], spacing);
        if (x < end)
            return bar->tabs[i].is_current ? ACT_NONE : bar->tabs[i].action;
    }
    return ACT_NONE;
}
