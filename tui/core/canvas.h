/* The grid of character cells that views draw into, and the pen that writes along one line of it. A cell has
 * a role, such as "warning". Only term.c knows what a role looks like. */
#pragma once

#include "trace/report/styled_text.h"

enum { MARKS_PER_CELL = 3 };

/* The levels of a heat map. The first HEAT_LEVELS run from low to high. The others are for signed data, and
 * run from the most negative through ZERO_LEVEL to the most positive. */
enum {
    HEAT_LEVELS = 16,
    LEVELS_PER_SIGN = 7,
    ZERO_LEVEL = HEAT_LEVELS + LEVELS_PER_SIGN,
    ALL_LEVELS = ZERO_LEVEL + LEVELS_PER_SIGN + 1
};

/* The colours of the series in a chart. With few colours, the tints of one hue look the same. */
enum hue { HUE_GREEN, HUE_BLUE, HUE_RED, HUE_PURPLE, HUE_GREY, HUE_COUNT };
enum { TINTS_PER_HUE = 5 };

enum role {
    ROLE_PLAIN,
    ROLE_STRONG,
    ROLE_FAINT,
    ROLE_BAD,
    ROLE_WARNING,
    ROLE_GOOD,
    ROLE_ACCENT,
    ROLE_KEYWORD, /* these four, and ROLE_FAINT for comments, are for source code */
    ROLE_TYPE,
    ROLE_NUMBER,
    ROLE_STRING,
    ROLE_MATCH, /* of a search */
    ROLE_CURRENT_TAB,
    ROLE_BAR,                                  /* the title bar */
    ROLE_ALARM,                                /* a cell of a heat map that holds a finding */
    ROLE_CURSOR,                               /* of a heat map, where it has only half a cell */
    ROLE_HEAT,                                 /* plus a level: a shade that colour may replace */
    ROLE_HEAT_TEXT = ROLE_HEAT + ALL_LEVELS,   /* plus a level: legible text on that colour */
    ROLE_SERIES = ROLE_HEAT_TEXT + ALL_LEVELS, /* see series_role() */
    ROLE_COUNT = ROLE_SERIES + HUE_COUNT * TINTS_PER_HUE
};

/* The role that draws a style of the reports. */
enum role role_for_style(enum style style);

static inline enum role series_role(enum hue hue, unsigned tint)
{
    return ROLE_SERIES + hue * TINTS_PER_HUE + tint % TINTS_PER_HUE;
}

enum {
    CELL_SELECTED = 1,
    CELL_UNDERLINED = 2,
    CELL_INVERSE = 4, /* the role's colour goes behind the character */
    CELL_HALVED = 8   /* see pen_halves() */
};

struct screen_cell {
    /* A character and its combining marks. The cell to the right of a wide character has none. */
    uint32_t code_points[1 + MARKS_PER_CELL];
    uint8_t role;
    uint8_t other_half; /* the role of the half that a half block leaves free */
    uint8_t flags;
};

struct rect {
    int x, y, width, height;
};

struct canvas {
    int width, height;
    struct screen_cell *cells; /* row by row */
    bool unicode;              /* whether the terminal can show more than ASCII */
    bool rich_colour;          /* whether levels of heat can be told apart by colour alone */
    int cursor_x, cursor_y;    /* negative while the cursor is hidden */
};

/* Gives the canvas a size and blanks it. If memory runs out, it is left with a size of 0. */
void canvas_reset(struct canvas *canvas, int width, int height);
void canvas_free(struct canvas *canvas);

/* Whichever of the two the terminal can show. */
static inline const char *glyph(const struct canvas *canvas, const char *unicode, const char *ascii)
{
    return canvas->unicode ? unicode : ascii;
}

/* ---- Writing ---- */

/* Writes from `x` up to `end`, and cuts off what does not fit. Any text is safe to give it. */
struct pen {
    struct canvas *canvas;
    int x, y, end;
    uint8_t flags; /* for the cells that it writes */
};

/* A pen for one line of `area`. If there is no such line, it writes nothing. */
struct pen pen_at(struct canvas *canvas, struct rect area, int line);

void pen_text(struct pen *pen, enum role role, const char *text);
void pen_repeat(struct pen *pen, enum role role, const char *text, int times);

/* These two end in an ellipsis if the text is too long. The second frees the text. */
void pen_format(struct pen *pen, enum role role, const char *format, ...) PRINTF_LIKE(3, 4);
void pen_take_text(struct pen *pen, enum role role, struct text *text);

/* Writes exactly `width` cells, with the text at their left or right end, or cut with an ellipsis. */
void pen_left(struct pen *pen, enum role role, const char *text, int width);
void pen_right(struct pen *pen, enum role role, const char *text, int width);

/* Writes one cell whose halves have the colours of two roles: their backgrounds, or else the colours of their
 * text. ROLE_PLAIN leaves a half blank. It needs term_has_half_blocks(). */
void pen_halves(struct pen *pen, enum role upper, enum role lower);

/* Writes at the far end of the line, and takes that room from the pen. */
void pen_at_end(struct pen *pen, enum role role, const char *text);

static inline int pen_room(const struct pen *pen)
{
    return MAX(pen->end - pen->x, 0);
}

/* Writes spaces to the end of the line. */
static inline void pen_fill(struct pen *pen, enum role role)
{
    pen_repeat(pen, role, " ", pen_room(pen));
}

/* ---- Dividing the screen ---- */

/* These cut a strip off `area` and return it. It is smaller than asked for if the area is. */
struct rect take_top(struct rect *area, int height);
struct rect take_bottom(struct rect *area, int height);
struct rect take_left(struct rect *area, int width);
struct rect take_right(struct rect *area, int width);

/* A pen for the top line of `area`, which loses that line. */
static inline struct pen take_line(struct canvas *canvas, struct rect *area)
{
    return pen_at(canvas, take_top(area, 1), 0);
}

static inline bool rect_holds(struct rect area, int x, int y)
{
    return x >= area.x && x < area.x + area.width && y >= area.y && y < area.y + area.height;
}
