#include "tui/app.h"

#include <math.h>

enum { NO_LEVEL = -1, LEGEND_CELLS = 16 };

struct painter {
    const struct heatmap *map;
    struct canvas *canvas;
    const struct raster *raster;
    const struct trace *trace;
    double low, high;
    bool logarithmic;
    unsigned alarms; /* a bit for each that is on show */
};

static const struct {
    const char *mark, *meaning;
} alarm_looks[] = {
    [ALARM_BREAK] = {"B", "break"},
    [ALARM_FAILURE] = {"!", "failed"},
    [ALARM_INF] = {"I", "Inf"},
    [ALARM_NAN] = {"N", "NaN"},
};

/* NaN for a cell with nothing to colour it by. */
static double cell_number(const struct painter *painter, const struct cell *cell)
{
    if (cell_position(cell) == NO_POSITION)
        return NAN;
    if (!painter->trace)
        return cell_error(cell);
    struct entry entry = entry_at(painter->trace, cell_position(cell));
    return scalar_to_double(value_component(&entry.value, 0));
}

static void measure(struct painter *painter)
{
    painter->low = INFINITY;
    painter->high = -INFINITY;
    for (size_t i = 0; i < painter->raster->columns * painter->raster->rows; i++) {
        const struct cell *cell = &painter->raster->cells[i];
        double x = cell_number(painter, cell);
        x = painter->logarithmic ? fabs(x) : x;
        painter->alarms |= 1u << cell_alarm(cell);
        if (isfinite(x) && (x > 0 || !painter->logarithmic)) {
            painter->low = MIN(painter->low, x);
            painter->high = MAX(painter->high, x);
        }
    }
}

static int heat_level(const struct painter *painter, double x)
{
    if (!isfinite(x))
        return NO_LEVEL;
    double share = painter->logarithmic
                       ? (log(fabs(x)) - log(painter->low)) / (log(painter->high) - log(painter->low))
                       : (x / 2 - painter->low / 2) / (painter->high / 2 - painter->low / 2);
    return painter->low == painter->high && fabs(x) >= fabs(painter->low) ? HEAT_LEVELS / 2
           : share > 0 ? (int)MIN(share * HEAT_LEVELS, HEAT_LEVELS - 1)
                       : 0;
}

/* Even the lowest is ink, so that a zero never looks like a thread that logged nothing. */
static const char *shade(const struct canvas *canvas, int level)
{
    static const char *const blocks[] = {"░", "▒", "▓", "█"};
    static const char *const marks[] = {"-", ":", "=", "+", "*", "%", "#", "@"};
    return glyph(canvas, blocks[level * 4 / HEAT_LEVELS], marks[level * 8 / HEAT_LEVELS]);
}

static struct brief number_text(const struct painter *painter, const struct cell *cell)
{
    if (!painter->trace)
        return cell_alarm(cell) ? brief("!") : brief("%.2g", cell_error(cell));
    uint32_t position = cell_position(cell) != NO_POSITION ? cell_position(cell) : (uint32_t)cell->alarm - 1;
    struct entry entry = entry_at(painter->trace, position);
    struct value first = {{entry.value.bits[0]}, entry.value.type, MIN(entry.value.count, 1)};
    bool earlier_alarm =
        cell_alarm(cell) && !entry_alarm(&(struct entry){.kind = entry.kind, .value = first});
    entry.value = first;
    return brief("%s%s", earlier_alarm ? alarm_looks[cell_alarm(cell)].mark : "",
                 fitted_value(&entry, painter->map->cell_width - 1 - earlier_alarm).text);
}

static void draw_cell(const struct painter *painter, struct pen *pen, const struct cell *cell, bool is_cursor,
                      bool ends_group)
{
    const struct canvas *canvas = painter->canvas;
    int width = painter->map->cell_width, level = heat_level(painter, cell_number(painter, cell));
    enum alarm alarm = cell_alarm(cell);
    bool empty = !alarm && level == NO_LEVEL;
    enum role text_role = alarm ? ROLE_ALARM : empty ? ROLE_FAINT : ROLE_HEAT_TEXT + level;
    pen->flags = (is_cursor ? CELL_SELECTED : 0) | (ends_group ? CELL_UNDERLINED : 0);
    if (is_cursor && alarm)
        text_role = ROLE_STRONG;

    if (painter->map->numbers)
        pen_field(pen, text_role,
                  brief("%s ", empty ? glyph(canvas, "·", ".") : number_text(painter, cell).text).text,
                  width);
    else if (is_cursor)
        pen_field(pen, text_role, alarm ? alarm_looks[alarm].mark : glyph(canvas, "◆", "X"), -width);
    else if (alarm || empty)
        pen_field(pen, text_role, alarm ? alarm_looks[alarm].mark : glyph(canvas, "·", "."), -width);
    else if (ends_group && canvas->rich_colour) /* an underline would have the cell's own colour */
        pen_repeat(pen, text_role, glyph(canvas, "▁", "_"), width);
    else
        pen_repeat(pen, ROLE_HEAT + level, shade(canvas, level), width);
}

static bool rule_before(const struct axis *axis, int cell, int size)
{
    return cell > 0 && axis->offsets[cell] - axis->offsets[cell - 1] > size;
}

static void draw_rule(const struct painter *painter, int line)
{
    const struct heatmap *map = painter->map;
    struct pen pen = pen_at(painter->canvas, map->cells, line);
    for (int column = 0; column < map->x.cells; column++) {
        pen_text(&pen, ROLE_FAINT,
                 rule_before(&map->x, column, map->cell_width) ? glyph(pen.canvas, "┼", "+") : "");
        pen_repeat(&pen, ROLE_FAINT, glyph(pen.canvas, "─", "-"), map->cell_width);
    }
}

static void draw_row(const struct painter *painter, int row)
{
    const struct heatmap *map = painter->map;
    const struct axis *x = &map->x, *y = &map->y;
    uint64_t top = y->first + (uint64_t)row * y->scale, next = top + y->scale;
    bool ends_group = !y->ruled && y->group >= 2 * y->scale && next % y->group == 0 && next < y->high;
    const struct cell *cursor = heatmap_cursor_cell(map, painter->raster);
    if (rule_before(y, row, 1))
        draw_rule(painter, y->offsets[row] - 1);

    struct pen pen = pen_at(painter->canvas, map->area, 1 + y->offsets[row]);
    pen_field(&pen, ROLE_FAINT,
              brief("%" PRIu64 " ", y->origin + (heatmap_is_folded(map) ? top * map->width : top)).text,
              map->cells.x - map->area.x);
    for (int column = 0; cursor && column < x->cells; column++) {
        const struct cell *cell = raster_cell(painter->raster, (size_t)column, (size_t)row);
        pen.flags = 0;
        pen_text(&pen, ROLE_FAINT,
                 rule_before(x, column, map->cell_width) ? glyph(pen.canvas, "│", "|") : "");
        draw_cell(painter, &pen, cell, cell == cursor, ends_group);
    }
}

static void draw_column_labels(const struct heatmap *map, struct canvas *canvas)
{
    const struct axis *x = &map->x;
    struct pen pen = pen_at(canvas, map->area, 0);
    int room = (int)strlen(brief_unsigned(x->origin + x->high).text) + 3;
    uint64_t every = x->scale;
    while ((int)(every / x->scale) * map->cell_width < room)
        every *= 2;
    for (int column = 0; column < x->cells; column++) {
        uint64_t at = x->first + (uint64_t)column * x->scale;
        pen.x = map->cells.x + x->offsets[column];
        struct brief label = brief("%s%" PRIu64 " ", heatmap_is_folded(map) ? "+" : "", x->origin + at);
        if ((at - x->low) % every == 0 && (int)strlen(label.text) <= pen_room(&pen))
            pen_field(&pen, ROLE_FAINT, label.text,
                      map->numbers ? map->cell_width : -(int)strlen(label.text));
    }
}

static void draw_legend(const struct painter *painter, struct pen pen)
{
    if (painter->low <= painter->high) {
        pen_format(&pen, ROLE_PLAIN, " %s ", short_number(painter->low).text);
        int step = pen_room(&pen) < 60 ? 2 : 1;
        for (int level = 0; level < LEGEND_CELLS; level += step)
            pen_text(&pen, ROLE_HEAT + level, shade(pen.canvas, level));
        pen_format(&pen, ROLE_PLAIN, " %s%s ", short_number(painter->high).text,
                   painter->logarithmic ? " (log)" : "");
    }
    for (size_t alarm = COUNT_OF(alarm_looks) - 1; alarm > ALARM_NONE; alarm--) {
        if (painter->alarms >> alarm & 1) {
            pen_text(&pen, ROLE_PLAIN, " ");
            pen_text(&pen, ROLE_ALARM, alarm_looks[alarm].mark);
            pen_format(&pen, ROLE_FAINT, " %s ",
                       painter->trace ? alarm_looks[alarm].meaning : "not finite or unpaired");
        }
    }
    pen_format(&pen, ROLE_FAINT, " %s %s", glyph(pen.canvas, "·", "."),
               painter->map->blank ? painter->map->blank
               : painter->trace    ? "nothing logged"
                                   : "equal");
}

void heatmap_draw(const struct heatmap *map, struct canvas *canvas, const struct raster *raster,
                  const struct trace *trace)
{
    struct painter painter = {map, canvas, raster, trace, .logarithmic = map->logarithmic};
    if (heatmap_cursor_cell(map, raster)) {
        measure(&painter);
        draw_legend(&painter,
                    pen_at(canvas, map->area, MIN(map->y.offsets[map->y.cells] + 1, map->area.height - 1)));
    }
    draw_column_labels(map, canvas);
    for (int row = 0; row < map->y.cells && map->area.height > 2; row++)
        draw_row(&painter, row);
}
