#include "tui/canvas.h"

enum { WIDE_SCREEN = 110, LEAST_LINES_BESIDE_PANEL = 5 };

void canvas_reset(struct canvas *canvas, int width, int height)
{
    size_t count = (size_t)width * (size_t)height;
    if (width != canvas->width || height != canvas->height) {
        free(canvas->cells);
        canvas->cells = calloc(count + 1, sizeof *canvas->cells);
    }
    canvas->width = canvas->cells ? width : 0;
    canvas->height = canvas->cells ? height : 0;
    canvas->cursor_x = canvas->cursor_y = -1;
    for (size_t i = 0; canvas->cells && i < count; i++)
        canvas->cells[i] = (struct screen_cell){{' '}, ROLE_PLAIN, 0};
}

void canvas_free(struct canvas *canvas)
{
    free(canvas->cells);
}

struct pen pen_at(struct canvas *canvas, struct rect area, int line)
{
    bool inside = line >= 0 && line < area.height && area.y + line < canvas->height;
    return (struct pen){canvas, area.x, area.y + line,
                        inside ? MIN(area.x + area.width, canvas->width) : area.x, 0};
}

static void put_character(struct pen *pen, enum role role, uint32_t code_point, int width)
{
    struct screen_cell *cell = pen->canvas->cells + (size_t)pen->y * (size_t)pen->canvas->width + pen->x;
    for (int i = 0; i < width; i++) {
        uint32_t shown = code_point >= 0x80 && !pen->canvas->unicode ? '?' : i ? 0 : code_point;
        cell[i] = (struct screen_cell){{shown}, (uint8_t)role, pen->flags};
    }
    pen->x += width;
}

static void put_mark(const struct pen *pen, uint32_t code_point)
{
    struct screen_cell *cell = pen->canvas->cells + (size_t)pen->y * (size_t)pen->canvas->width + pen->x - 1;
    cell -= cell->code_points[0] == 0;
    for (size_t i = 1; pen->canvas->unicode && i <= MARKS_PER_CELL; i++) {
        if (!cell->code_points[i]) {
            cell->code_points[i] = code_point;
            return;
        }
    }
}

void pen_text(struct pen *pen, enum role role, const char *text)
{
    int start = pen->x;
    while (*text) {
        struct glyph next = glyph_next(&text);
        if (next.width > pen_room(pen)) {
            pen_fill(pen, role);
            return;
        }
        if (next.code_point == INVALID_CODE_POINT)
            for (const char *c = next.bytes; *c; c++)
                put_character(pen, role, (uint8_t)*c, 1);
        else if (next.width > 0)
            put_character(pen, role, next.code_point, next.width);
        else if (pen->x > start)
            put_mark(pen, next.code_point);
    }
}

void pen_format(struct pen *pen, enum role role, const char *format, ...)
{
    struct text text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&text, format, arguments);
    va_end(arguments);
    pen_built(pen, role, &text);
}

void pen_repeat(struct pen *pen, enum role role, const char *text, int times)
{
    while (times-- > 0 && pen_room(pen) > 0)
        pen_text(pen, role, text);
}

void pen_field(struct pen *pen, enum role role, const char *text, int width)
{
    struct pen field = *pen;
    field.end = MIN(pen->x + abs(width), pen->end);
    int spare = pen_room(&field) - display_width(text), end = field.end;
    pen_repeat(&field, role, " ", width > 0 ? spare : 0);
    field.end -= spare < 0;
    pen_text(&field, role, text);
    field.end = end;
    pen_text(&field, role, spare < 0 ? glyph(pen->canvas, "…", "~") : "");
    pen_fill(&field, role);
    pen->x = field.x;
}

void pen_right(struct pen *pen, enum role role, const char *text)
{
    struct pen end = *pen;
    end.x = MAX(pen->end - display_width(text), pen->x);
    pen->end = end.x;
    pen_text(&end, role, text);
}

void pen_built(struct pen *pen, enum role role, struct text *text)
{
    pen_field(pen, role, text_string(text), -MIN(display_width(text_string(text)), pen_room(pen)));
    text_free(text);
}

struct rect take_top(struct rect *area, int height)
{
    struct rect strip = {area->x, area->y, area->width, MIN(height, area->height)};
    area->y += strip.height;
    area->height -= strip.height;
    return strip;
}

struct rect take_bottom(struct rect *area, int height)
{
    height = MIN(height, area->height);
    area->height -= height;
    return (struct rect){area->x, area->y + area->height, area->width, height};
}

struct rect take_right(struct rect *area, int width)
{
    width = MIN(width, area->width);
    area->width -= width;
    return (struct rect){area->x + area->width, area->y, width, area->height};
}

struct rect take_panel(struct canvas *canvas, struct rect *area, int width, int height)
{
    bool beside = area->width >= WIDE_SCREEN;
    if (!beside && area->height < height + 1 + LEAST_LINES_BESIDE_PANEL)
        return (struct rect){0};
    struct rect panel = beside ? take_right(area, width) : take_bottom(area, height);
    struct rect rule = beside ? take_right(area, 1) : take_bottom(area, 1);
    for (int line = 0; canvas && line < rule.height; line++) {
        struct pen pen = pen_at(canvas, rule, line);
        pen_repeat(&pen, ROLE_FAINT, beside ? glyph(canvas, "│", "|") : glyph(canvas, "─", "-"), rule.width);
    }
    return panel;
}

void draw_wrapped(struct canvas *canvas, struct rect *area, enum role role, const char *text)
{
    while (*text && area->height > 0) {
        const char *end = text, *space = NULL;
        for (int width = 2; *end && (width < area->width || end == text); width += glyph_next(&end).width)
            space = *end == ' ' ? end : space;
        end = *end && *end != ' ' && space ? space : end;
        struct pen pen = pen_at(canvas, take_top(area, 1), 0);
        pen_format(&pen, role, " %.*s", (int)(end - text), text);
        text = end + (*end == ' ');
    }
}

bool is_too_small(struct canvas *canvas)
{
    enum { LEAST_WIDTH = 30, LEAST_HEIGHT = 8 };
    if (canvas->width >= LEAST_WIDTH && canvas->height >= LEAST_HEIGHT)
        return false;
    struct pen pen = pen_at(canvas, (struct rect){0, 0, canvas->width, canvas->height}, 0);
    pen_text(&pen, ROLE_PLAIN, brief("too small: needs %dx%d", LEAST_WIDTH, LEAST_HEIGHT).text);
    return true;
}
