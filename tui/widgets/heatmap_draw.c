/* Colours each cell by where its number lies between the least and the greatest on screen. A cell that covers
 * a finding shows a letter instead, at any zoom. */
#include "tui/widgets/heatmap_draw.h"

#include "tui/widgets/entry_text.h"

#include <math.h>

enum { NO_LEVEL = -1, WIDTH_FOR_FULL_LEGEND = 60 };

struct painter {
    const struct heatmap *map;
    struct canvas *canvas;
    struct heatmap_contents contents;
    double low, high; /* of the finite numbers on screen; of their magnitudes, on a logarithmic scale */
    unsigned alarms_on_screen; /* a bit for each */
};

static const struct {
    const char *mark, *meaning;
} alarm_looks[] = {
    [ALARM_BREAK] = {"B", "break"},
    [ALARM_FAILURE] = {"!", "failed"},
    [ALARM_INF] = {"I", "Inf"},
    [ALARM_NAN] = {"N", "NaN"},
};

static bool shows_errors(const struct painter *painter)
{
    return !painter->contents.trace;
}

static const char *empty_mark(const struct canvas *canvas)
{
    return glyph(canvas, "·", ".");
}

/* ---- From numbers to heat ---- */

/* NaN for a cell with nothing to colour it by. */
static double cell_number(const struct painter *painter, const struct cell *cell)
{
    if (cell_position(cell) == NO_POSITION)
        return NAN;
    if (shows_errors(painter))
        return cell_error(cell);
    struct entry entry = entry_at(painter->contents.trace, cell_position(cell));
    return scalar_to_double(value_component(&entry.value, 0));
}

static void measure_cells(struct painter *painter)
{
    const struct raster *raster = painter->contents.raster;
    bool logarithmic = painter->map->logarithmic;
    painter->low = INFINITY;
    painter->high = -INFINITY;
    for (size_t i = 0; i < raster->columns * raster->rows; i++) {
        painter->alarms_on_screen |= 1u << cell_alarm(&raster->cells[i]);
        double x = cell_number(painter, &raster->cells[i]);
        if (logarithmic)
            x = fabs(x);
        if (!isfinite(x) || (logarithmic && x == 0))
            continue;
        painter->low = MIN(painter->low, x);
        painter->high = MAX(painter->high, x);
    }
}

static int heat_level(const struct painter *painter, double x)
{
    double low = painter->low;
    double high = painter->high;
    if (!isfinite(x))
        return NO_LEVEL;
    bool is_the_only_value = low == high && fabs(x) >= fabs(low);
    if (is_the_only_value)
        return HEAT_LEVELS / 2;

    double share;
    if (painter->map->logarithmic)
        share = (log(fabs(x)) - log(low)) / (log(high) - log(low));
    else
        share = (x / 2 - low / 2) / (high / 2 - low / 2); /* in halves, so that no difference overflows */

    /* On a logarithmic scale, a zero gives a share of -inf or NaN. */
    return share > 0 ? (int)MIN(share * HEAT_LEVELS, HEAT_LEVELS - 1) : 0;
}

/* Even the lowest is ink, so that a zero never looks like a thread that logged nothing. */
static const char *shade(const struct canvas *canvas, int level)
{
    static const char *const blocks[] = {"░", "▒", "▓", "█"};
    static const char *const marks[] = {"-", ":", "=", "+", "*", "%", "#", "@"};
    assert(level >= 0 && level < HEAT_LEVELS);
    return glyph(canvas, blocks[(size_t)level * COUNT_OF(blocks) / HEAT_LEVELS],
                 marks[(size_t)level * COUNT_OF(marks) / HEAT_LEVELS]);
}

/* ---- Cells ---- */

/* The first component of the cell's value. If that does not itself show why the cell has an alarm, the
 * alarm's letter goes before it. */
static struct brief number_text(const struct painter *painter, const struct cell *cell)
{
    if (shows_errors(painter))
        return cell_alarm(cell) ? brief("!") : brief("%.2g", cell_error(cell));

    uint32_t position = cell_position(cell);
    if (position == NO_POSITION)
        position = position_shown(cell);
    struct entry entry = entry_at(painter->contents.trace, position);
    entry.value = (struct value){
        .bits = {entry.value.bits[0]}, .type = entry.value.type, .count = MIN(entry.value.count, 1)};

    const char *mark = "";
    if (cell_alarm(cell) && !entry_alarm(&(struct entry){.kind = entry.kind, .value = entry.value}))
        mark = alarm_looks[cell_alarm(cell)].mark;
    int room = painter->map->cell_width - 1 - (int)strlen(mark);
    return brief("%s%s", mark, fitted_value(&entry, room).text);
}

/* The role of any text in a cell. */
static enum role text_role(enum alarm alarm, int level, bool is_cursor)
{
    if (alarm)
        return is_cursor ? ROLE_STRONG : ROLE_ALARM;
    return level == NO_LEVEL ? ROLE_FAINT : ROLE_HEAT_TEXT + level;
}

/* The pen's flags say whether the cell is under the cursor, and whether it is the last row of a group. */
static void draw_cell(const struct painter *painter, struct pen *pen, const struct cell *cell)
{
    const struct canvas *canvas = painter->canvas;
    int width = painter->map->cell_width;
    int level = heat_level(painter, cell_number(painter, cell));
    enum alarm alarm = cell_alarm(cell);
    bool is_cursor = pen->flags & CELL_SELECTED;
    bool is_empty = !alarm && level == NO_LEVEL;
    enum role role = text_role(alarm, level, is_cursor);

    if (painter->map->numbers) {
        struct brief text = is_empty ? brief("%s", empty_mark(canvas)) : number_text(painter, cell);
        pen_right(pen, role, brief("%s ", text.text).text, width);
    } else if (alarm) {
        pen_left(pen, role, alarm_looks[alarm].mark, width);
    } else if (is_cursor) {
        pen_left(pen, role, glyph(canvas, "◆", "X"), width);
    } else if (is_empty) {
        pen_left(pen, role, empty_mark(canvas), width);
    } else if ((pen->flags & CELL_UNDERLINED) && canvas->rich_colour) {
        pen_repeat(pen, role, glyph(canvas, "▁", "_"),
                   width); /* an underline would have the cell's own colour */
    } else {
        pen_repeat(pen, ROLE_HEAT + level, shade(canvas, level), width);
    }
}

static bool has_rule_before(const struct map_axis *axis, int cell, int cell_size)
{
    return cell > 0 && axis->offsets[cell] - axis->offsets[cell - 1] > cell_size;
}

static void draw_rule_between_rows(const struct painter *painter, int line)
{
    const struct heatmap *map = painter->map;
    struct pen pen = pen_at(painter->canvas, map->cells, line);
    for (int column = 0; column < map->x.cells; column++) {
        if (has_rule_before(&map->x, column, map->cell_width))
            pen_text(&pen, ROLE_FAINT, glyph(pen.canvas, "┼", "+"));
        pen_repeat(&pen, ROLE_FAINT, glyph(pen.canvas, "─", "-"), map->cell_width);
    }
}

/* `cursor` is NULL while there is no raster to draw. */
static void draw_row(const struct painter *painter, int row, const struct cell *cursor)
{
    const struct heatmap *map = painter->map;
    const struct map_axis *y = &map->y;
    if (has_rule_before(y, row, 1))
        draw_rule_between_rows(painter, y->offsets[row] - 1);

    uint64_t top = y->first + (uint64_t)row * y->scale;
    uint64_t label = y->origin + (heatmap_is_folded(map) ? top * map->width : top);
    struct pen pen = pen_at(painter->canvas, map->area, 1 + y->offsets[row]);
    pen_right(&pen, ROLE_FAINT, brief("%" PRIu64 " ", label).text, map->cells.x - map->area.x);
    if (!cursor)
        return;

    /* Where there is no room for rules, the last row of each group is underlined. */
    uint64_t next = top + y->scale;
    bool ends_group = !y->ruled && y->group >= 2 * y->scale && next % y->group == 0 && next < y->high;
    for (int column = 0; column < map->x.cells; column++) {
        const struct cell *cell = raster_cell(painter->contents.raster, (size_t)column, (size_t)row);
        pen.flags = 0;
        if (has_rule_before(&map->x, column, map->cell_width))
            pen_text(&pen, ROLE_FAINT, glyph(pen.canvas, "│", "|"));
        if (cell == cursor)
            pen.flags |= CELL_SELECTED;
        if (ends_group)
            pen.flags |= CELL_UNDERLINED;
        draw_cell(painter, &pen, cell);
    }
}

/* ---- Labels and legend ---- */

static void draw_column_labels(const struct heatmap *map, struct canvas *canvas)
{
    const struct map_axis *x = &map->x;
    int room_for_label = (int)strlen(brief_unsigned(x->origin + x->high).text) + 3;
    int cells_apart = 1;
    while (cells_apart * map->cell_width < room_for_label)
        cells_apart *= 2;

    struct pen pen = pen_at(canvas, map->area, 0);
    for (int column = 0; column < x->cells; column++) {
        uint64_t thread = x->first + (uint64_t)column * x->scale;
        if ((thread - x->low) % ((uint64_t)cells_apart * x->scale) != 0)
            continue;
        struct brief label = brief("%s%" PRIu64 " ", heatmap_is_folded(map) ? "+" : "", x->origin + thread);
        pen.x = map->cells.x + x->offsets[column];
        if ((int)strlen(label.text) > pen_room(&pen))
            continue;
        if (map->numbers)
            pen_right(&pen, ROLE_FAINT, label.text, map->cell_width);
        else
            pen_text(&pen, ROLE_FAINT, label.text);
    }
}

static void draw_legend(const struct painter *painter, struct pen pen)
{
    bool has_numbers = painter->low <= painter->high;
    if (has_numbers) {
        pen_format(&pen, ROLE_PLAIN, " %s ", short_number(painter->low).text);
        int step = pen_room(&pen) < WIDTH_FOR_FULL_LEGEND ? 2 : 1;
        for (int level = 0; level < HEAT_LEVELS; level += step)
            pen_text(&pen, ROLE_HEAT + level, shade(pen.canvas, level));
        pen_format(&pen, ROLE_PLAIN, " %s%s ", short_number(painter->high).text,
                   painter->map->logarithmic ? " (log)" : "");
    }
    for (size_t alarm = COUNT_OF(alarm_looks) - 1; alarm > ALARM_NONE; alarm--) {
        if (!(painter->alarms_on_screen & (1u << alarm)))
            continue;
        pen_text(&pen, ROLE_PLAIN, " ");
        pen_text(&pen, ROLE_ALARM, alarm_looks[alarm].mark);
        pen_format(&pen, ROLE_FAINT, " %s ",
                   shows_errors(painter) ? "not finite or unpaired" : alarm_looks[alarm].meaning);
    }
    pen_format(&pen, ROLE_FAINT, " %s %s", empty_mark(pen.canvas), painter->contents.empty_means);
}

void heatmap_draw(const struct heatmap *map, struct canvas *canvas, struct heatmap_contents contents)
{
    struct painter painter = {.map = map, .canvas = canvas, .contents = contents};
    const struct cell *cursor = heatmap_cursor_cell(map, contents.raster);
    if (cursor) {
        int below_cells = 1 + map->y.offsets[map->y.cells];
        measure_cells(&painter);
        draw_legend(&painter, pen_at(canvas, map->area, MIN(below_cells, map->area.height - 1)));
    }
    draw_column_labels(map, canvas);
    bool has_room_for_cells = map->area.height > 2;
    for (int row = 0; has_room_for_cells && row < map->y.cells; row++)
        draw_row(&painter, row, cursor);
}
