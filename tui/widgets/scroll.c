/* Moves a list's cursor, and keeps it on screen. */
#include "tui/widgets/scroll.h"

static uint64_t page_size(const struct scroll *scroll)
{
    return (uint64_t)MAX(scroll->area.height, 1);
}

static uint64_t last_line(uint64_t count)
{
    return count ? count - 1 : 0;
}

bool scroll_act(struct scroll *scroll, enum action action, uint64_t count)
{
    uint64_t page = page_size(scroll);
    switch (action) {
    case ACT_UP: scroll->line -= MIN(1, scroll->line); return true;
    case ACT_DOWN: scroll->line = MIN(scroll->line + 1, last_line(count)); return true;
    case ACT_FIRST: scroll->line = 0; return true;
    case ACT_LAST: scroll->line = last_line(count); return true;
    case ACT_PAGE_UP:
        scroll->top -= MIN(page, scroll->top);
        scroll->line -= MIN(page, scroll->line);
        return true;
    case ACT_PAGE_DOWN:
        scroll->top += page;
        scroll->line = MIN(scroll->line + page, last_line(count));
        return true;
    default: return false;
    }
}

void scroll_centre(struct scroll *scroll, uint64_t line, int height)
{
    uint64_t lines_above = (uint64_t)MAX(height, 0) / 2;
    scroll->line = line;
    scroll->top = line - MIN(line, lines_above);
}

uint64_t scroll_lay_out(struct scroll *scroll, struct rect area, uint64_t count)
{
    scroll->area = area;
    scroll->line = MIN(scroll->line, last_line(count));

    uint64_t page = page_size(scroll);
    uint64_t top_of_last_page = count - MIN(count, page);
    scroll->top = MIN(scroll->top, top_of_last_page);
    if (scroll->line < scroll->top)
        scroll->top = scroll->line;
    else if (scroll->line >= scroll->top + page)
        scroll->top = scroll->line + 1 - page;
    return MIN(count, scroll->top + (uint64_t)MAX(area.height, 0));
}

struct pen scroll_pen(const struct scroll *scroll, struct canvas *canvas, uint64_t line)
{
    assert(line >= scroll->top);
    struct pen pen = pen_at(canvas, scroll->area, (int)(line - scroll->top));
    if (line != scroll->line) {
        pen_text(&pen, ROLE_PLAIN, " ");
        return pen;
    }
    pen.flags = CELL_SELECTED;
    struct pen background = pen;
    pen_fill(&background, ROLE_PLAIN);
    pen_text(&pen, ROLE_PLAIN, ">");
    return pen;
}

struct pen take_heading_line(struct canvas *canvas, struct rect *area)
{
    struct pen pen = take_line(canvas, area);
    pen_text(&pen, ROLE_PLAIN, " ");
    return pen;
}

enum click scroll_click(struct scroll *scroll, int x, int y, uint64_t count)
{
    if (!rect_holds(scroll->area, x, y))
        return CLICK_MISSED;
    uint64_t line = scroll->top + (uint64_t)(y - scroll->area.y);
    if (line >= count)
        return CLICK_MISSED;
    if (line == scroll->line)
        return CLICK_AGAIN;
    scroll->line = line;
    return CLICK_SELECTED;
}
