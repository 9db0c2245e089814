/* Puts text into cells: it measures each character, spells out those that a terminal must not see, and clips.
 */
#include "tui/core/canvas.h"

enum role role_for_style(enum style style)
{
    static const enum role roles[STYLE_COUNT] = {
        [STYLE_PLAIN] = ROLE_PLAIN,   [STYLE_STRONG] = ROLE_STRONG,   [STYLE_FAINT] = ROLE_FAINT,
        [STYLE_BAD] = ROLE_BAD,       [STYLE_WARNING] = ROLE_WARNING, [STYLE_GOOD] = ROLE_GOOD,
        [STYLE_ACCENT] = ROLE_ACCENT,
    };
    assert(style < STYLE_COUNT);
    return roles[style];
}

void canvas_reset(struct canvas *canvas, int width, int height)
{
    size_t count = (size_t)width * (size_t)height;
    if (width != canvas->width || height != canvas->height) {
        free(canvas->cells);
        canvas->cells = calloc(MAX(count, 1), sizeof *canvas->cells);
    }
    canvas->cursor_x = -1;
    canvas->cursor_y = -1;
    if (!canvas->cells) {
        canvas->width = 0;
        canvas->height = 0;
        return;
    }
    canvas->width = width;
    canvas->height = height;
    for (size_t i = 0; i < count; i++)
        canvas->cells[i] = (struct screen_cell){.code_points = {' '}, .role = ROLE_PLAIN};
}

void canvas_free(struct canvas *canvas)
{
    free(canvas->cells);
}

/* ---- Writing ---- */

struct pen pen_at(struct canvas *canvas, struct rect area, int line)
{
    struct pen pen = {.canvas = canvas, .x = area.x, .y = area.y + line, .end = area.x};
    if (line >= 0 && line < area.height && pen.y < canvas->height)
        pen.end = MIN(area.x + area.width, canvas->width);
    return pen;
}

static struct screen_cell *cell_at(const struct pen *pen, int x)
{
    const struct canvas *canvas = pen->canvas;
    assert(x >= 0 && x < canvas->width && pen->y >= 0 && pen->y < canvas->height);
    return &canvas->cells[(size_t)pen->y * (size_t)canvas->width + (size_t)x];
}

/* The pen must have room for it. */
static void put_character(struct pen *pen, enum role role, uint32_t code_point, int width)
{
    bool can_be_shown = code_point < 0x80 || pen->canvas->unicode;
    for (int i = 0; i < width; i++) {
        struct screen_cell *cell = cell_at(pen, pen->x++);
        *cell = (struct screen_cell){.role = (uint8_t)role, .flags = pen->flags};
        if (!can_be_shown)
            cell->code_points[0] = '?';
        else if (i == 0)
            cell->code_points[0] = code_point;
    }
}

/* Adds a combining mark to the character that the pen wrote last, if that has room for another. */
static void put_mark(const struct pen *pen, uint32_t code_point)
{
    if (!pen->canvas->unicode)
        return;
    struct screen_cell *cell = cell_at(pen, pen->x - 1);
    bool is_right_half = cell->code_points[0] == 0;
    if (is_right_half)
        cell = cell_at(pen, pen->x - 2);
    for (size_t i = 1; i <= MARKS_PER_CELL; i++) {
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
        bool is_spelt_out = next.code_point == INVALID_CODE_POINT;
        if (is_spelt_out) {
            for (const char *c = next.bytes; *c; c++)
                put_character(pen, role, (uint8_t)*c, 1);
        } else if (next.width > 0) {
            put_character(pen, role, next.code_point, next.width);
        } else if (pen->x > start) {
            put_mark(pen, next.code_point);
        }
    }
}

void pen_repeat(struct pen *pen, enum role role, const char *text, int times)
{
    for (int i = 0; i < times && pen_room(pen) > 0; i++)
        pen_text(pen, role, text);
}

static void put_field(struct pen *pen, enum role role, const char *text, int width, bool to_right)
{
    /* On a selected line, what is wrong gets a red background. Only the text should, and not the blanks. */
    enum role padding = role == ROLE_BAD ? ROLE_PLAIN : role;
    struct pen field = *pen;
    field.end = MIN(pen->x + width, pen->end);
    int spare = pen_room(&field) - display_width(text);
    if (spare >= 0) {
        pen_repeat(&field, padding, " ", to_right ? spare : 0);
        pen_text(&field, role, text);
    } else {
        field.end--;
        pen_text(&field, role, text);
        field.end++;
        pen_text(&field, role, glyph(pen->canvas, "…", "~"));
    }
    pen_fill(&field, padding);
    pen->x = field.x;
}

void pen_left(struct pen *pen, enum role role, const char *text, int width)
{
    put_field(pen, role, text, width, false);
}

void pen_right(struct pen *pen, enum role role, const char *text, int width)
{
    put_field(pen, role, text, width, true);
}

void pen_take_text(struct pen *pen, enum role role, struct text *text)
{
    const char *string = text_string(text);
    pen_left(pen, role, string, display_width(string));
    text_free(text);
}

void pen_format(struct pen *pen, enum role role, const char *format, ...)
{
    struct text text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&text, format, arguments);
    va_end(arguments);
    pen_take_text(pen, role, &text);
}

/* The terminal's own background can only be behind the block. */
void pen_halves(struct pen *pen, enum role upper, enum role lower)
{
    if (pen_room(pen) == 0)
        return;
    bool inks_upper = upper != ROLE_PLAIN;
    if (inks_upper)
        pen_text(pen, upper, "▀");
    else
        pen_text(pen, lower, "▄");
    struct screen_cell *cell = cell_at(pen, pen->x - 1);
    cell->other_half = (uint8_t)(inks_upper ? lower : upper);
    cell->flags = CELL_HALVED;
}

void pen_at_end(struct pen *pen, enum role role, const char *text)
{
    struct pen end = *pen;
    end.x = MAX(pen->end - display_width(text), pen->x);
    pen->end = end.x;
    pen_text(&end, role, text);
}

/* ---- Dividing the screen ---- */

struct rect take_top(struct rect *area, int height)
{
    struct rect strip = *area;
    strip.height = MIN(height, area->height);
    area->y += strip.height;
    area->height -= strip.height;
    return strip;
}

struct rect take_bottom(struct rect *area, int height)
{
    struct rect strip = *area;
    strip.height = MIN(height, area->height);
    area->height -= strip.height;
    strip.y += area->height;
    return strip;
}

struct rect take_left(struct rect *area, int width)
{
    struct rect strip = *area;
    strip.width = MIN(width, area->width);
    area->x += strip.width;
    area->width -= strip.width;
    return strip;
}

struct rect take_right(struct rect *area, int width)
{
    struct rect strip = *area;
    strip.width = MIN(width, area->width);
    area->width -= strip.width;
    strip.x += area->width;
    return strip;
}
