#include "trace/report/report.h"

enum { GRID_DIGITS = 4, LINE_WIDTH = 100 };

/* NO_POSITION if the thread logged nothing. Coordinates count from the grid's origin. */
static uint32_t position_in(const struct grid *grid, uint64_t x, uint64_t y, uint64_t z)
{
    uint64_t plane_height = MAX(grid->raster->window.dispatch->geometry.size[1], 1);
    return cell_position(raster_cell(grid->raster, x, z * plane_height + y));
}

static struct brief cell_text(const struct grid *grid, uint32_t position, enum style *style)
{
    *style = STYLE_FAINT;
    if (position == NO_POSITION)
        return brief(".");
    struct entry entry = entry_at(grid->trace, position);
    *style = finding_kind(&entry) == KIND_BLANK ? STYLE_PLAIN : STYLE_BAD;
    return entry.value.count == 1 ? scalar_rounded_text(value_component(&entry.value, 0), GRID_DIGITS)
                                  : entry_value_text(&entry);
}

static int cell_width(const struct grid *grid)
{
    size_t widest = strlen(brief_unsigned(grid->origin[0] + grid->size[0] - 1).text);
    enum style style;
    for (size_t i = 0; i < grid->raster->columns * grid->raster->rows; i++)
        widest = MAX(widest, strlen(cell_text(grid, cell_position(&grid->raster->cells[i]), &style).text));
    return (int)widest + 1;
}

struct layout {
    int cell, margin;
    uint64_t columns;
};

static void print_cells(struct printer *printer, const struct grid *grid, struct layout layout,
                        uint64_t label, const uint64_t from[3])
{
    say_padded(printer, STYLE_FAINT, brief_unsigned(label).text, layout.margin);
    for (uint64_t x = from[0]; x < MIN(from[0] + layout.columns, grid->size[0]); x++) {
        enum style style;
        struct brief text = cell_text(grid, position_in(grid, x, from[1], from[2]), &style);
        say_padded(printer, style, text.text, layout.cell);
    }
    end_line(printer);
}

/* One long row is wrapped, with each line labelled by its first thread. */
static void print_wrapped(struct printer *printer, const struct grid *grid, struct layout layout)
{
    layout.margin = (int)strlen(brief_unsigned(grid->origin[0] + grid->size[0]).text);
    layout.columns =
        MIN(UINT64_C(1) << (bit_length((uint64_t)MAX(LINE_WIDTH / layout.cell, 1)) - 1), grid->size[0]);
    say_padded(printer, STYLE_PLAIN, "", layout.margin);
    for (uint64_t x = 0; x < layout.columns; x++)
        say_padded(printer, STYLE_FAINT, brief("+%" PRIu64, x).text, layout.cell);
    end_line(printer);
    for (uint64_t x = 0; x < grid->size[0] && printer_ok(printer); x += layout.columns)
        print_cells(printer, grid, layout, grid->origin[0] + x, (uint64_t[]){x, 0, 0});
}

void print_grid(struct printer *printer, const struct grid *grid)
{
    struct layout layout = {MAX(cell_width(grid), 4),
                            MAX((int)strlen(brief_unsigned(grid->origin[1] + grid->size[1]).text), 3),
                            grid->size[0]};
    if (grid->size[1] == 1 && grid->size[2] == 1) {
        print_wrapped(printer, grid, layout);
        return;
    }
    for (uint64_t z = 0; z < grid->size[2]; z++) {
        if (grid->size[2] > 1) {
            say(printer, STYLE_STRONG, "z = %" PRIu64, grid->origin[2] + z);
            end_line(printer);
        }
        say_padded(printer, STYLE_FAINT, "y\\x", layout.margin);
        for (uint64_t x = 0; x < grid->size[0]; x++)
            say_padded(printer, STYLE_FAINT, brief_unsigned(grid->origin[0] + x).text, layout.cell);
        end_line(printer);
        for (uint64_t y = 0; y < grid->size[1] && printer_ok(printer); y++)
            print_cells(printer, grid, layout, grid->origin[1] + y, (uint64_t[]){0, y, z});
    }
}

static void json_plane(struct json *json, const char *key, const struct grid *grid, uint64_t z)
{
    json_open(json, key, '[');
    for (uint64_t y = 0; y < grid->size[1]; y++) {
        json_open(json, NULL, '[');
        for (uint64_t x = 0; x < grid->size[0]; x++) {
            uint32_t position = position_in(grid, x, y, z);
            struct entry entry =
                position == NO_POSITION ? (struct entry){0} : entry_at(grid->trace, position);
            if (position != NO_POSITION && entry.value.count == 0)
                json_string(json, NULL, kind_names[entry.kind]);
            else
                json_value(json, NULL, &entry.value);
        }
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
