#include "tui/scroll.h"

bool scroll_act(struct scroll *scroll, enum action action, uint64_t count, int page)
{
    uint64_t last = count ? count - 1 : 0,
             step = action == ACT_UP || action == ACT_DOWN ? 1 : (uint64_t)MAX(page, 1);
    switch (action) {
    case ACT_PAGE_UP: scroll->top -= MIN(step, scroll->top); /* fall through */
    case ACT_UP: scroll->line -= MIN(step, scroll->line); return true;
    case ACT_PAGE_DOWN: scroll->top += step; /* fall through */
    case ACT_DOWN: scroll->line = MIN(scroll->line + step, last); return true;
    case ACT_FIRST: scroll->line = 0; return true;
    case ACT_LAST: scroll->line = last; return true;
    default: return false;
    }
}

void scroll_reveal(struct scroll *scroll, uint64_t count, int page)
{
    uint64_t lines = (uint64_t)MAX(page, 1);
    scroll->line = MIN(scroll->line, count ? count - 1 : 0);
    scroll->top = MIN(MIN(scroll->top, scroll->line), count - MIN(count, lines));
    scroll->top = MAX(scroll->top + lines, scroll->line + 1) - lines;
}

void scroll_centre(struct scroll *scroll, uint64_t line, int page)
{
    *scroll = (struct scroll){line, line - MIN(line, (uint64_t)MAX(page, 0) / 2)};
}

struct pen list_pen(struct canvas *canvas, struct rect lines, int line, bool selected)
{
    struct pen pen = pen_at(canvas, lines, line);
    pen.flags = selected ? CELL_SELECTED : 0;
    struct pen background = pen;
    pen_fill(&background, ROLE_PLAIN);
    pen_text(&pen, ROLE_PLAIN, selected ? ">" : " ");
    return pen;
}
