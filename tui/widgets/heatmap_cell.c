/* A cell is a patch of the colour of its number, with that number on it if there is room. One that covers a
 * finding shows a letter on red, at any zoom. Red never goes behind a blank. */
#include "tui/widgets/heatmap_cell.h"

#include "tui/widgets/entry_text.h"

enum { MOST_LETTERS = 4 /* in a row; a wider cell has its alarm only in its middle */ };

static bool shows_errors(const struct heatmap_contents *contents)
{
    return !contents->trace;
}

double cell_number(const struct heatmap_contents *contents, const struct cell *cell)
{
    if (cell_position(cell) == NO_POSITION)
        return NAN;
    if (shows_errors(contents))
        return cell_error(cell);
    struct entry entry = entry_at(contents->trace, cell_position(cell));
    return scalar_to_double(value_component(&entry.value, 0));
}

static int cell_level(const struct cell_painter *painter, const struct cell *cell)
{
    return heat_level(&painter->scale, cell_number(&painter->contents, cell));
}

/* The first component of the cell's value, rounded to fit. The cell must not be empty. */
static struct brief number_text(const struct cell_painter *painter, const struct cell *cell, int room)
{
    if (shows_errors(&painter->contents))
        return brief("%.2g", cell_error(cell));
    struct entry entry = entry_at(painter->contents.trace, cell_position(cell));
    entry.value = (struct value){
        .bits = {entry.value.bits[0]}, .type = entry.value.type, .count = MIN(entry.value.count, 1)};
    return fitted_value(&entry, room);
}

/* ---- As numbers ---- */

/* An alarm's letter goes before the number, with a blank between them, unless the number itself is what is
 * wrong. */
static void draw_number(const struct cell_painter *painter, struct pen *pen, const struct cell *cell)
{
    int room = painter->map->x.cell_size - 1;
    int level = cell_level(painter, cell);
    enum alarm alarm = cell_alarm(cell);
    enum role role = level == NO_LEVEL ? ROLE_FAINT : ROLE_HEAT_TEXT + level;

    struct brief in_red = brief("%s", alarm ? alarm_mark(alarm) : "");
    struct brief text = {""};
    if (level != NO_LEVEL)
        text = alarm ? brief(" %s", number_text(painter, cell, room - 2).text)
                     : number_text(painter, cell, room);
    else if (cell_position(cell) != NO_POSITION)
        in_red = number_text(painter, cell, room);
    else if (!alarm)
        text = brief("%s", empty_mark(pen->canvas));

    int red_width = MIN(display_width(in_red.text), room);
    int text_width = MIN(display_width(text.text), room - red_width);
    pen_repeat(pen, role, " ", room - red_width - text_width);
    pen_left(pen, ROLE_ALARM, in_red.text, red_width);
    pen_left(pen, role, text.text, text_width);
    pen_text(pen, role, " ");
}

/* ---- As patches ---- */

/* How a patch looks: what fills it, and what stands in its middle. */
struct patch {
    const char *fill;
    enum role fill_role;
    struct brief in_red, label; /* one after the other */
    enum role label_role;
};

static struct patch patch_for(const struct cell_painter *painter, const struct canvas *canvas,
                              const struct cell *cell)
{
    int width = painter->map->x.cell_size;
    int level = cell_level(painter, cell);
    enum alarm alarm = cell_alarm(cell);
    if (alarm && width <= MOST_LETTERS)
        return (struct patch){.fill = alarm_mark(alarm), .fill_role = ROLE_ALARM};

    struct patch patch = {.fill = " ", .fill_role = ROLE_FAINT, .label_role = ROLE_FAINT};
    if (level != NO_LEVEL)
        patch = (struct patch){.fill = heat_shade(canvas, level),
                               .fill_role = ROLE_HEAT + level,
                               .label_role = ROLE_HEAT_TEXT + level};
    else if (alarm)
        patch = (struct patch){.fill = glyph(canvas, "╱", "/"), .fill_role = ROLE_BAD};
    else
        patch.label = brief("%s", empty_mark(canvas));

    if (alarm)
        patch.in_red = brief("%s%s%s", alarm_mark(alarm), alarm_mark(alarm), alarm_mark(alarm));
    int room = width - display_width(patch.in_red.text) - 2;
    if (width < NUMBER_CELL_WIDTH || cell_position(cell) == NO_POSITION)
        return patch;
    struct brief number = number_text(painter, cell, room);
    if (display_width(number.text) > room)
        return patch;
    if (level == NO_LEVEL)
        patch.in_red = number;
    else
        patch.label = brief(" %s ", number.text);
    return patch;
}

/* The cursor and the border of a group take the place of the shade. */
static void mark_patch(struct patch *patch, const struct pen *pen)
{
    const struct canvas *canvas = pen->canvas;
    bool is_shaded = patch->fill_role >= ROLE_HEAT;
    if ((pen->flags & CELL_SELECTED) && patch->fill_role != ROLE_ALARM) {
        bool says_something = *patch->in_red.text || (is_shaded && *patch->label.text);
        patch->fill = " ";
        patch->fill_role = ROLE_PLAIN;
        if (!says_something)
            patch->label = brief("%s", glyph(canvas, "◆", "X"));
    } else if (is_shaded && (pen->flags & CELL_UNDERLINED) && canvas->rich_colour) {
        patch->fill = glyph(canvas, "▁", "_"); /* an underline would have the cell's own colour */
        patch->fill_role = patch->label_role;
    }
}

static void draw_patch(const struct cell_painter *painter, struct pen *pen, const struct cell *cell, int line)
{
    int width = painter->map->x.cell_size;
    int lines = painter->map->y.cell_size / STEPS_PER_LINE;
    struct patch patch = patch_for(painter, pen->canvas, cell);
    mark_patch(&patch, pen);
    if (line != (lines - 1) / 2) {
        pen_repeat(pen, patch.fill_role, patch.fill, width);
        return;
    }
    int spare = width - display_width(patch.in_red.text) - display_width(patch.label.text);
    pen_repeat(pen, patch.fill_role, patch.fill, spare / 2);
    pen_text(pen, ROLE_ALARM, patch.in_red.text);
    pen_text(pen, patch.label_role, patch.label.text);
    pen_repeat(pen, patch.fill_role, patch.fill, spare - spare / 2);
}

void draw_cell_line(const struct cell_painter *painter, struct pen *pen, const struct cell *cell, int line)
{
    uint8_t flags = pen->flags;
    if (cell == painter->cursor)
        pen->flags |= CELL_SELECTED;
    if (painter->map->numbers)
        draw_number(painter, pen, cell);
    else
        draw_patch(painter, pen, cell, line);
    pen->flags = flags;
}

/* ---- As halves ---- */

static enum role half_role(const struct cell_painter *painter, const struct cell *cell)
{
    if (!cell)
        return ROLE_PLAIN;
    if (cell == painter->cursor)
        return ROLE_CURSOR;
    if (cell_alarm(cell))
        return ROLE_ALARM;
    int level = cell_level(painter, cell);
    return level == NO_LEVEL ? ROLE_PLAIN : ROLE_HEAT + level;
}

enum alarm draw_cell_halves(const struct cell_painter *painter, struct pen *pen, const struct cell *upper,
                            const struct cell *lower)
{
    int width = painter->map->x.cell_size;
    enum role upper_role = half_role(painter, upper);
    enum role lower_role = half_role(painter, lower);
    enum alarm alarm = MAX(cell_alarm(upper), lower ? cell_alarm(lower) : ALARM_NONE);
    bool has_cursor = upper_role == ROLE_CURSOR || lower_role == ROLE_CURSOR;
    if (has_cursor && cell_alarm(painter->cursor)) {
        /* The cursor must not hide an alarm, so here it takes the whole line, and bears the letter. */
        pen_repeat(pen, ROLE_CURSOR, alarm_mark(cell_alarm(painter->cursor)), width);
        return alarm == cell_alarm(painter->cursor) ? ALARM_NONE : alarm;
    }
    if (upper_role != lower_role) {
        for (int i = 0; i < width; i++)
            pen_halves(pen, upper_role, lower_role);
        return alarm;
    }

    if (alarm)
        pen_repeat(pen, ROLE_ALARM, alarm_mark(alarm), width);
    else if (upper_role == ROLE_PLAIN)
        pen_left(pen, ROLE_FAINT, empty_mark(pen->canvas), width);
    else
        pen_repeat(pen, upper_role, heat_shade(pen->canvas, (int)upper_role - ROLE_HEAT), width);
    return ALARM_NONE;
}
