/* The grid of character cells that views draw into. Only term.c knows what a role looks like. */
#pragma once

#include "trace/base/text.h"

enum { HEAT_LEVELS = 16, MARKS_PER_CELL = 3 };

/* The first seven match the command line's styles. */
enum role {
    ROLE_PLAIN,
    ROLE_STRONG,
    ROLE_FAINT,
    ROLE_BAD,
    ROLE_WARNING,
    ROLE_GOOD,
    ROLE_ACCENT,
    ROLE_BAR,
    ROLE_ALARM,
    ROLE_HEAT,                                /* plus a level: a shade that colour may replace */
    ROLE_HEAT_TEXT = ROLE_HEAT + HEAT_LEVELS, /* plus a level: legible text on that colour */
    ROLE_COUNT = ROLE_HEAT_TEXT + HEAT_LEVELS
};

enum { CELL_SELECTED = 1, CELL_UNDERLINED = 2 };

struct screen_cell {
    uint32_t code_points[1 + MARKS_PER_CELL]; /* a character and its combining marks; 0 right of a wide one */
    uint8_t role, flags;
};

struct rect {
    int x, y, width, height;
};

struct canvas {
    int width, height;
    struct screen_cell *cells;
    bool unicode;
    bool rich_colour;       /* heat needs no shading to be told apart */
    int cursor_x, cursor_y; /* negative when hidden */
};

/* Blanks it too. On failure it is left with no cells. */
void canvas_reset(struct canvas *canvas, int width, int height);
void canvas_free(struct canvas *canvas);

/* If it is, it says so. */
bool is_too_small(struct canvas *canvas);

static inline const char *glyph(const struct canvas *canvas, const char *unicode, const char *ascii)
{
    return canvas->unicode ? unicode : ascii;
}

/* Writes along one line of a rectangle, and never outside it. */
struct pen {
    struct canvas *canvas;
    int x, y, end;
    uint8_t flags;
};

struct pen pen_at(struct canvas *canvas, struct rect area, int line);
void pen_text(struct pen *pen, enum role role, const char *text);
void pen_format(struct pen *pen, enum role role, const char *format, ...) PRINTF_LIKE(3, 4);
void pen_repeat(struct pen *pen, enum role role, const char *text, int times);

/* In exactly so many cells, cut with an ellipsis if need be. A negative width aligns to the left. */
void pen_field(struct pen *pen, enum role role, const char *text, int width);

/* Draws at the right end of the line, and takes that room from the pen. */
void pen_right(struct pen *pen, enum role role, const char *text);

/* Draws what is in `text`, cut to fit, and frees it. */
void pen_built(struct pen *pen, enum role role, struct text *text);

static inline int pen_room(const struct pen *pen)
{
    return MAX(pen->end - pen->x, 0);
}

static inline void pen_fill(struct pen *pen, enum role role)
{
    pen_repeat(pen, role, " ", pen_room(pen));
}

/* These cut a strip off `area` and return it. */
struct rect take_top(struct rect *area, int height);
struct rect take_bottom(struct rect *area, int height);
struct rect take_right(struct rect *area, int width);

/* Draws text with a margin, breaking lines at spaces, and takes those lines off `area`. */
void draw_wrapped(struct canvas *canvas, struct rect *area, enum role role, const char *text);

/* Cuts off a side panel, or a bottom one if `area` is narrow, and draws a rule between if given a canvas. */
struct rect take_panel(struct canvas *canvas, struct rect *area, int width, int height);

static inline bool rect_holds(struct rect area, int x, int y)
{
    return x >= area.x && x < area.x + area.width && y >= area.y && y < area.y + area.height;
}
