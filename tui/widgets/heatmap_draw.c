/* Draws a heat map's rows, with the rules between its groups and the labels round them. The label of the
 * cursor's row and that of its column stand out, since a cursor of half a character is easy to lose. */
#include "tui/widgets/heatmap_draw.h"

#include "tui/widgets/heatmap_cell.h"

enum { LEAST_LEGEND_WIDTH = 36, WIDTH_FOR_NOTES_AND_LEGEND = 90 };

/* ---- The title ---- */

bool heatmap_title_is_cramped(const struct heatmap *map, const struct pen *title)
{
    return map->legend.height == 0 && pen_room(title) < WIDTH_FOR_NOTES_AND_LEGEND;
}

void heatmap_end_title(struct heatmap *map, struct pen title, const char *notes)
{
    int end = title.end;
    if (map->legend.height == 0)
        title.end = MAX(end - LEAST_LEGEND_WIDTH, title.x);
    pen_format(&title, ROLE_FAINT, "%s", notes);
    if (map->legend.height == 0 && title.x < end)
        map->legend = (struct rect){.x = title.x + 1, .y = title.y, .width = end - title.x - 1, .height = 1};
}

/* ---- Rows ---- */

static bool has_rule_before(const struct map_axis *axis, int cell)
{
    return cell > 0 && axis->offsets[cell] - axis->offsets[cell - 1] > axis->cell_size;
}

static void draw_rule_between_rows(const struct heatmap *map, struct pen pen)
{
    for (int column = 0; column < map->x.cells; column++) {
        if (has_rule_before(&map->x, column))
            pen_text(&pen, ROLE_FAINT, glyph(pen.canvas, "┼", "+"));
        pen_repeat(&pen, ROLE_FAINT, glyph(pen.canvas, "─", "-"), map->x.cell_size);
    }
}

/* Where there is no room for rules, the last line of each group is underlined. That cannot show a border in
 * the middle of a line, so groups that have such borders get none. */
static bool ends_unruled_group(const struct map_axis *y, int row)
{
    if (y->ruled || y->group < 2 * y->scale || y->group % y->scale != 0)
        return false;
    uint64_t next = y->first + (uint64_t)(row + 1) * y->scale;
    bool fills_its_lines = y->group / y->scale * (uint64_t)y->cell_size % STEPS_PER_LINE == 0;
    return fills_its_lines && next % y->group == 0 && next < y->high;
}

/* What one line of the screen holds. */
struct map_line {
    int row, last_row; /* they differ if it has two halves */
    int line_in_cell;
    int number; /* from the top of the cells */
};

static bool is_last_line_of_cell(const struct heatmap *map, struct map_line line)
{
    return (line.line_in_cell + 1) * STEPS_PER_LINE >= map->y.cell_size;
}

static uint8_t border_flags(const struct heatmap *map, struct map_line line)
{
    return is_last_line_of_cell(map, line) && ends_unruled_group(&map->y, line.last_row) ? CELL_UNDERLINED
                                                                                         : 0;
}

static void draw_row_label(const struct heatmap *map, struct canvas *canvas, struct map_line line)
{
    const struct map_axis *y = &map->y;
    int cursor_row = axis_cursor_cell(y);
    bool has_cursor = cursor_row >= line.row && cursor_row <= line.last_row;
    uint64_t top = y->first + (uint64_t)(has_cursor ? cursor_row : line.row) * y->scale;
    struct brief label = brief("%" PRIu64 " ", y->origin + (heatmap_is_folded(map) ? top * map->width : top));
    bool is_middle = line.line_in_cell == (y->cell_size / STEPS_PER_LINE - 1) / 2 || heatmap_is_halved(map);

    struct pen pen = pen_at(canvas, map->area, map->cells.y - map->area.y + line.number);
    pen.flags = border_flags(map, line);
    enum role role = has_cursor ? ROLE_STRONG : ROLE_FAINT;
    pen_right(&pen, role, is_middle ? label.text : "", map->cells.x - map->area.x);
}

/* An alarm that has only half a line is a red half block, and its letter goes into the margin. */
static void draw_cells(const struct cell_painter *painter, struct canvas *canvas, struct map_line line)
{
    const struct heatmap *map = painter->map;
    const struct raster *raster = painter->contents.raster;
    struct pen pen = pen_at(canvas, map->cells, line.number);
    enum alarm unlettered = ALARM_NONE;
    for (int column = 0; column < map->x.cells; column++) {
        const struct cell *cell = raster_cell(raster, (size_t)column, (size_t)line.row);
        pen.flags = border_flags(map, line);
        if (has_rule_before(&map->x, column))
            pen_text(&pen, ROLE_FAINT, glyph(canvas, "│", "|"));
        if (heatmap_is_halved(map)) {
            const struct cell *lower = raster_cell(raster, (size_t)column, (size_t)line.last_row);
            pen.flags = 0;
            enum alarm alarm = draw_cell_halves(painter, &pen, cell, lower == cell ? NULL : lower);
            unlettered = MAX(unlettered, alarm);
        } else {
            draw_cell_line(painter, &pen, cell, line.line_in_cell);
        }
    }

    struct pen margin = pen_at(canvas, map->area, map->cells.y - map->area.y + line.number);
    margin.x = pen.x;
    margin.flags = heatmap_is_halved(map) ? border_flags(map, line) : 0;
    pen_text(&margin, ROLE_FAINT, " ");
    if (unlettered)
        pen_text(&margin, ROLE_ALARM, alarm_mark(unlettered));
}

/* Draws a row, and the next too if they share a line. Returns the last that it drew. */
static int draw_row(const struct cell_painter *painter, struct canvas *canvas, int row)
{
    const struct heatmap *map = painter->map;
    const struct map_axis *y = &map->y;
    struct map_line line = {.row = row, .last_row = row, .number = y->offsets[row] / STEPS_PER_LINE};
    if (row + 1 < y->cells && y->offsets[row + 1] / STEPS_PER_LINE == line.number)
        line.last_row = row + 1;
    if (has_rule_before(y, row))
        draw_rule_between_rows(map, pen_at(canvas, map->cells, line.number - 1));

    for (; line.line_in_cell * STEPS_PER_LINE < y->cell_size; line.line_in_cell++, line.number++) {
        draw_row_label(map, canvas, line);
        if (painter->cursor)
            draw_cells(painter, canvas, line);
    }
    return line.last_row;
}

/* ---- Labels and legend ---- */

/* Where a label so wide starts within its cell, to stand over what the cell shows. */
static int label_indent(const struct heatmap *map, int width)
{
    int spare = MAX(map->x.cell_size - width, 0);
    return map->numbers ? MAX(spare - 1, 0) : spare / 2;
}

static struct brief column_label(const struct heatmap *map, int column)
{
    uint64_t thread = map->x.first + (uint64_t)column * map->x.scale;
    return brief("%s%" PRIu64, heatmap_is_folded(map) ? "+" : "", map->x.origin + thread);
}

/* The cursor's column always has a label. Those that it would run into give way. */
static void draw_column_labels(const struct heatmap *map, struct pen line)
{
    const struct map_axis *x = &map->x;
    int room_for_label = (int)strlen(brief_unsigned(x->origin + x->high).text) + 3;
    uint64_t cells_apart = 1;
    while ((int)cells_apart * x->cell_size < room_for_label)
        cells_apart *= 2;

    int cursor = axis_cursor_cell(x);
    struct brief own = column_label(map, cursor);
    int own_width = (int)strlen(own.text);
    int own_x = map->cells.x + x->offsets[cursor] + label_indent(map, own_width);
    own_x = MAX(MIN(own_x, line.end - own_width), line.x);
    for (int column = 0; column < x->cells; column++) {
        struct brief label = column_label(map, column);
        int width = (int)strlen(label.text);
        struct pen pen = line;
        pen.x = map->cells.x + x->offsets[column] + label_indent(map, width);
        bool is_due = ((x->first - x->low) / x->scale + (uint64_t)column) % cells_apart == 0;
        bool is_clear = pen.x + width < own_x || pen.x > own_x + own_width;
        if (is_due && is_clear && width <= pen_room(&pen))
            pen_text(&pen, ROLE_FAINT, label.text);
    }
    line.x = own_x;
    pen_text(&line, ROLE_STRONG, own.text);
}

/* The raster's range may have been rounded, so the numbers that the cells show are added to it. */
static struct legend survey_cells(struct cell_painter *painter)
{
    const struct heatmap_contents *contents = &painter->contents;
    const struct raster *raster = contents->raster;
    struct legend legend = {.alarms_mean = contents->trace ? NULL : "not finite or unpaired"};
    painter->scale = (struct heat_scale){.range = raster->range, .logarithmic = painter->map->logarithmic};
    for (size_t i = 0; i < raster->columns * raster->rows; i++) {
        const struct cell *cell = &raster->cells[i];
        range_add(&painter->scale.range, cell_number(contents, cell));
        legend.alarms |= 1u << cell_alarm(cell);
        if (position_shown(cell) == NO_POSITION)
            legend.empty_means = contents->empty_means;
    }
    return legend;
}

void heatmap_draw(const struct heatmap *map, struct canvas *canvas, struct heatmap_contents contents)
{
    struct cell_painter painter = {
        .map = map, .contents = contents, .cursor = heatmap_cursor_cell(map, contents.raster)};
    if (painter.cursor) {
        struct legend legend = survey_cells(&painter);
        draw_heat_legend(pen_at(canvas, map->legend, 0), &painter.scale, legend);
    }
    if (map->cells.y > map->area.y)
        draw_column_labels(map, pen_at(canvas, map->area, 0));
    int row = 0;
    while (row < map->y.cells)
        row = draw_row(&painter, canvas, row) + 1;
}
