/* Wraps styled text word by word. The same walk counts the lines and draws those that show. */
#include "tui/widgets/page.h"

#include "tui/widgets/scroll.h"

enum {
    MARGIN = 1,
    HANGING_INDENT = 12 /* of a field that was wrapped, so that it starts under a report's values */
};

struct printer page_printer(struct task *task, struct page *page)
{
    page_free(page);
    return (struct printer){.task = task, .styled = &page->text, .unicode = locale_is_utf8()};
}

void page_free(struct page *page)
{
    styled_text_free(&page->text);
    page->top = 0;
}

/* How far the walk over a page has come. */
struct flow {
    struct canvas *canvas; /* NULL if it only counts */
    struct rect area;
    uint64_t top;
    uint64_t line;
    int column;
    bool is_field; /* the line starts with a blank, as one with a label does */
};

/* Moves *at past one word, with the space before it, and returns its width. A very long word comes in parts.
 */
static int take_word(const char **at, const char *end, int most_width)
{
    int width = glyph_next(at).width;
    while (*at < end && **at != '\n' && **at != ' ' && width < most_width)
        width += glyph_next(at).width;
    return width;
}

static void flow_span(struct flow *flow, const char *at, const char *end, enum role role)
{
    while (at < end) {
        if (*at == '\n') {
            at++;
            flow->line++;
            flow->column = MARGIN;
            continue;
        }
        const char *word = at;
        if (flow->column == MARGIN)
            flow->is_field = *word == ' ';
        int width = take_word(&at, end, flow->area.width / 2);
        if (flow->column + width > flow->area.width) {
            flow->line++;
            flow->column = flow->is_field ? MIN(HANGING_INDENT, flow->area.width / 4) : MARGIN + 1;
        }
        bool shows = flow->line >= flow->top && flow->line - flow->top < (uint64_t)flow->area.height;
        if (flow->canvas && shows) {
            struct pen pen = pen_at(flow->canvas, flow->area, (int)(flow->line - flow->top));
            pen.x = flow->area.x + flow->column;
            pen_format(&pen, role, "%.*s", (int)(at - word), word);
        }
        flow->column += width;
    }
}

/* Returns how many lines the page takes. It draws them too, unless `canvas` is NULL. */
static uint64_t flow_page(const struct page *page, struct canvas *canvas, struct rect area)
{
    struct flow flow = {.canvas = canvas, .area = area, .top = page->top, .column = MARGIN};
    const char *text = text_string(&page->text.text);
    for (size_t i = 0; i < page->text.spans.count; i++) {
        const struct styled_span *span = &page->text.spans.items[i];
        flow_span(&flow, text + span->start, text + span->end, role_for_style(span->style));
    }
    return flow.line;
}

/* The top line once the page is scrolled to its end. */
static uint64_t last_top(const struct page *page, struct rect area)
{
    uint64_t lines = flow_page(page, NULL, area);
    return lines - MIN(lines, (uint64_t)MAX(area.height, 0));
}

void page_draw(struct page *page, struct canvas *canvas, struct rect area)
{
    uint64_t last = last_top(page, area);
    page->top = MIN(page->top, last);
    flow_page(page, canvas, area);
    if (page->top < last) {
        struct pen pen = pen_at(canvas, area, area.height - 1);
        pen_at_end(&pen, ROLE_BAR, glyph(canvas, " more ↓ ", " more v "));
    }
}

bool page_scroll(struct page *page, enum action action, struct rect area)
{
    /* The top line moves as a list's cursor does. One line stays in sight from one screenful to the next. */
    struct scroll scroll = {.line = page->top, .area.height = area.height - 1};
    if (!scroll_act(&scroll, action, last_top(page, area) + 1))
        return false;
    page->top = scroll.line;
    return true;
}

void page_draw_start(const struct page *page, struct canvas *canvas, struct rect area)
{
    flow_page(page, canvas, area);
}
