#include "tui/page.h"

#include "trace/report/printer.h"
#include "tui/scroll.h"

/* The parameters of its SGR escape; NULL for STYLE_PLAIN. */
static const char *style_code(enum style style)
{
    return (const char *[]){NULL, "1", "2", "1;31", "35", "32", "36"}[style];
}

/* The text's own escapes are ours: the printer has made every other one harmless. */
static enum role take_style(const char **at)
{
    size_t length = strcspn(*at, "m") + 1;
    enum role role = ROLE_PLAIN;
    for (enum style style = STYLE_STRONG; style <= STYLE_ACCENT; style++)
        if (starts_with(*at, brief("\033[%sm", style_code(style)).text))
            role = (enum role)style;
    *at += MIN(length, strlen(*at));
    return role;
}

/* Wraps long lines. Draws those from `top` on if given a canvas, and returns how many there are in all. */
static uint64_t flow(const char *at, struct canvas *canvas, struct rect area, uint64_t top)
{
    uint64_t line = 0;
    enum role role = ROLE_PLAIN;
    for (int column = 1; *at;) {
        if (*at == '\033') {
            role = take_style(&at);
            continue;
        }
        const char *start = at;
        int width = *at == '\n' ? 0 : glyph_next(&at).width;
        while (at > start && *at && !strchr("\033\n ", *at) && width < area.width / 2)
            width += glyph_next(&at).width;
        if (at == start || column + width > area.width) {
            column = at == start ? 1 : MIN(12, area.width / 4);
            at += at == start;
            line++;
        }
        if (canvas && width && line >= top && line - top < (uint64_t)area.height) {
            struct pen pen = pen_at(canvas, area, (int)(line - top));
            pen.x = column;
            pen_format(&pen, role, "%.*s", (int)(at - start), start);
        }
        column += width;
    }
    return line;
}

uint64_t page_height(const char *text, int width)
{
    return flow(text, NULL, (struct rect){.width = width}, 0);
}

static uint64_t last_top(const struct page *page, struct rect area)
{
    uint64_t lines = page_height(page->text, area.width);
    return lines - MIN(lines, (uint64_t)MAX(area.height, 0));
}

void page_draw(struct page *page, struct canvas *canvas, struct rect area)
{
    page->top = MIN(page->top, last_top(page, area));
    flow(page->text, canvas, area, page->top);
    if (page->top < last_top(page, area)) {
        struct pen pen = pen_at(canvas, area, area.height - 1);
        pen_right(&pen, ROLE_BAR, glyph(canvas, " more ↓ ", " more v "));
    }
}

bool page_scroll(struct page *page, enum action action, struct rect area)
{
    struct scroll scroll = {.line = page->top};
    bool scrolls = scroll_act(&scroll, action, last_top(page, area) + 1, area.height - 1);
    page->top = scroll.line;
    return scrolls;
}
