/* Reports a grid of threads: a table for each plane of z or, if there is only one row, that row wrapped.
 * Coordinates here count from the grid's origin. */
#include "trace/report/grid_report.h"

#include "trace/report/value_cell.h"

enum { GRID_DIGITS = 4, MIN_CELL_WIDTH = 4 };

#define CORNER_LABEL "y\\x"

/* The position of a thread's entry, or NO_POSITION if it logged nothing. */
static uint32_t position_of_thread(const struct grid *grid, uint64_t x, uint64_t y, uint64_t z)
{
    uint64_t plane_height = MAX(grid->raster->window.dispatch->geometry.size[1], 1);
    return cell_position(raster_cell(grid->raster, x, z * plane_height + y));
}

/* ---- Text ---- */

static struct value_cell cell_at_position(const struct grid *grid, uint32_t position)
{
    if (position == NO_POSITION)
        return value_cell_of(NULL, GRID_DIGITS);
    struct entry entry = entry_at(grid->trace, position);
    return value_cell_of(&entry, GRID_DIGITS);
}

static int digit_count(uint64_t n)
{
    return (int)strlen(brief_unsigned(n).text);
}

/* The width that holds every value and every column's heading, with a space before it. */
static int choose_cell_width(const struct grid *grid)
{
    const struct raster *raster = grid->raster;
    int widest = digit_count(grid->origin[0] + grid->size[0] - 1);
    for (size_t i = 0; i < raster->columns * raster->rows; i++) {
        struct value_cell cell = cell_at_position(grid, cell_position(&raster->cells[i]));
        widest = MAX(widest, (int)strlen(cell.text.text));
    }
    return MAX(widest + 1, MIN_CELL_WIDTH);
}

/* Prints the threads of one row from x up to x_end, and ends the line. */
static void print_cells(struct printer *printer, const struct grid *grid, int cell_width, uint64_t x,
                        uint64_t x_end, uint64_t y, uint64_t z)
{
    for (; x < x_end; x++) {
        struct value_cell cell = cell_at_position(grid, position_of_thread(grid, x, y, z));
        say_padded(printer, cell.style, cell.text.text, cell_width);
    }
    end_line(printer);
}

/* Each line is labelled by its first thread, and each column by its distance from that. */
static void print_wrapped_row(struct printer *printer, const struct grid *grid, int cell_width)
{
    uint64_t length = grid->size[0];
    uint64_t columns = MIN(cells_per_wrapped_line(cell_width), length);
    int margin = digit_count(grid->origin[0] + length);

    say_spaces(printer, margin);
    for (uint64_t x = 0; x < columns; x++)
        say_padded(printer, STYLE_FAINT, brief("+%" PRIu64, x).text, cell_width);
    end_line(printer);

    for (uint64_t x = 0; x < length && printer_ok(printer); x += columns) {
        say_padded(printer, STYLE_FAINT, brief_unsigned(grid->origin[0] + x).text, margin);
        print_cells(printer, grid, cell_width, x, MIN(x + columns, length), 0, 0);
    }
}

static void print_plane(struct printer *printer, const struct grid *grid, int cell_width, uint64_t z)
{
    int margin = MAX(digit_count(grid->origin[1] + grid->size[1]), (int)strlen(CORNER_LABEL));
    if (grid->size[2] > 1)
        say_line(printer, STYLE_STRONG, "z = %" PRIu64, grid->origin[2] + z);

    say_padded(printer, STYLE_FAINT, CORNER_LABEL, margin);
    for (uint64_t x = 0; x < grid->size[0]; x++)
        say_padded(printer, STYLE_FAINT, brief_unsigned(grid->origin[0] + x).text, cell_width);
    end_line(printer);

    for (uint64_t y = 0; y < grid->size[1] && printer_ok(printer); y++) {
        say_padded(printer, STYLE_FAINT, brief_unsigned(grid->origin[1] + y).text, margin);
        print_cells(printer, grid, cell_width, 0, grid->size[0], y, z);
    }
}

void print_grid(struct printer *printer, const struct grid *grid)
{
    int cell_width = choose_cell_width(grid);
    if (grid->size[1] == 1 && grid->size[2] == 1) {
        print_wrapped_row(printer, grid, cell_width);
        return;
    }
    for (uint64_t z = 0; z < grid->size[2]; z++)
        print_plane(printer, grid, cell_width, z);
}

/* ---- JSON ---- */

/* An entry with no value, such as a breakpoint hit, is given as its kind. */
static void json_cell(struct json *json, const struct grid *grid, uint32_t position)
{
    if (position == NO_POSITION) {
        json_null(json, NULL);
        return;
    }
    struct entry entry = entry_at(grid->trace, position);
    if (entry.value.count == 0)
        json_string(json, NULL, kind_names[entry.kind]);
    else
        json_value(json, NULL, &entry.value);
}

static void json_plane(struct json *json, const char *key, const struct grid *grid, uint64_t z)
{
    json_open(json, key, '[');
    for (uint64_t y = 0; y < grid->size[1]; y++) {
        json_open(json, NULL, '[');
        for (uint64_t x = 0; x < grid->size[0]; x++)
            json_cell(json, grid, position_of_thread(grid, x, y, z));
        json_close(json, ']');
    }
    json_close(json, ']');
}

void print_grid_json(struct printer *printer, const struct grid *grid)
{
    struct json json = json_begin(printer);
    json_unsigned(&json, "dispatch", grid->raster->window.dispatch->number);
    if (grid->size[2] == 1) {
        json_plane(&json, "values", grid, 0);
    } else {
        json_open(&json, "values", '[');
        for (uint64_t z = 0; z < grid->size[2]; z++)
            json_plane(&json, NULL, grid, z);
        json_close(&json, ']');
    }
    json_finish(printer, &json);
}
