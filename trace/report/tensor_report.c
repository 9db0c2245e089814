/* gputrace tensor, and what a summary says of tensors. */
#include "trace/report/report.h"

enum { TENSOR_DIGITS = 5, LINE_WIDTH = 100 };

void print_tensor_summaries(struct printer *printer, const struct summary *summary)
{
    struct text text = {0};
    for (size_t i = 0; i < summary->tensors.count; i++) {
        const struct tensor_summary *tensor = &summary->tensors.items[i];
        uint64_t unwritten = axes_volume(&tensor->last.axes) - tensor->last.written;
        if (i == 0)
            end_line(printer);
        text_add(&text, "tensor ");
        describe_shape(tensor->name, &tensor->last, &text);
        if (tensor->counted)
            text_format(&text, ": %s, %s unwritten",
                        brief_plural(axes_volume(&tensor->last.axes), "element", "elements").text,
                        unwritten ? brief_count(unwritten).text : "none");
        else
            text_add(&text, ": too large to show; did an index go astray?");
        print_built(printer, NULL, STYLE_PLAIN, &text);
        describe_overflow(tensor->name, &tensor->overflow, &text);
        print_built(printer, "note", STYLE_WARNING, &text);
    }
}

void json_tensor_shape(struct json *json, const char *name, const struct tensor_shape *shape)
{
    json_string(json, "tag", name);
    json_unsigned(json, "dispatch", shape->dispatch->number);
    json_open(json, "axes", '[');
    for (unsigned axis = 0; axis < shape->axes.rank; axis++) {
        json_open(json, NULL, '{');
        json_string(json, "name", shape->axes.of[axis].name);
        json_unsigned(json, "size", shape->axes.of[axis].size);
        json_unsigned(json, "reached", shape->reached[axis]);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_unsigned(json, "written", shape->written);
    json_unsigned(json, "out_of_range", shape->strays);
    json_bool(json, "overflowed", tensor_overflowed(shape));
}

void json_index(struct json *json, const struct entry *entry)
{
    struct tensor_index index;
    json_literal(json, "index", entry_index(entry, &index) ? index_text(&index, NULL).text : "null");
}

/* ---- A slice as text ---- */

struct sheet {
    const struct tensor *tensor;
    struct placement placement;
    uint64_t columns;
    uint32_t first_row, first_column;
    int cell, margin;
    bool wrapped; /* it has one axis, and each line is labelled by its first element */
};

static struct brief cell_text(const struct sheet *sheet, uint64_t n, enum style *style)
{
    struct entry entry;
    *style = STYLE_FAINT;
    if (!tensor_entry(sheet->tensor, nth_cell(&sheet->placement, n), &entry))
        return brief(".");
    *style = finding_kind(&entry) == KIND_BLANK ? STYLE_PLAIN : STYLE_BAD;
    return entry.value.count == 1 ? scalar_rounded_text(value_component(&entry.value, 0), TENSOR_DIGITS)
                                  : entry_value_text(&entry);
}

static struct sheet lay_out(const struct tensor *tensor, const struct slice *slice, struct brief *corner)
{
    struct sheet sheet = {.tensor = tensor, .placement = slice_placement(slice, &tensor->shape.axes)};
    const struct slice_item *rows = sheet.placement.items[0],
                            *columns = sheet.placement.items[sheet.placement.rank - 1];
    const struct dimension *axes = tensor->shape.axes.of;
    enum style style;
    sheet.wrapped = rows == columns;
    sheet.first_row = rows->start;
    sheet.first_column = sheet.wrapped ? 0 : columns->start;
    *corner = sheet.wrapped ? brief("%s", axes[rows->axis].name)
                            : brief("%s\\%s", axes[rows->axis].name, axes[columns->axis].name);
    sheet.margin = (int)MAX(strlen(corner->text), strlen(brief_unsigned(rows->end).text));
    sheet.cell = sheet.wrapped ? 3 : (int)strlen(brief_unsigned(columns->end).text);
    for (uint64_t n = 0; n < sheet.placement.count; n++)
        sheet.cell = MAX(sheet.cell, (int)strlen(cell_text(&sheet, n, &style).text));
    sheet.cell += 2;
    sheet.columns = MAX(columns->end - columns->start, 1);
    if (sheet.wrapped)
        sheet.columns =
            MIN(sheet.columns, UINT64_C(1) << (bit_length((uint64_t)MAX(LINE_WIDTH / sheet.cell, 1)) - 1));
    return sheet;
}

static void print_sheet(struct printer *printer, const struct tensor *tensor, const struct slice *slice)
{
    struct brief corner;
    struct sheet sheet = lay_out(tensor, slice, &corner);
    say_padded(printer, STYLE_FAINT, corner.text, sheet.margin);
    for (uint64_t x = 0; x < sheet.columns; x++)
        say_padded(printer, STYLE_FAINT,
                   brief("%s%" PRIu64, sheet.wrapped ? "+" : "", sheet.first_column + x).text, sheet.cell);
    end_line(printer);
    for (uint64_t start = 0, row = 0; start < sheet.placement.count && printer_ok(printer);
         start += sheet.columns, row++) {
        say_padded(printer, STYLE_FAINT, brief_unsigned(sheet.first_row + (sheet.wrapped ? start : row)).text,
                   sheet.margin);
        for (uint64_t n = start; n < MIN(start + sheet.columns, sheet.placement.count); n++) {
            enum style style;
            struct brief text = cell_text(&sheet, n, &style);
            say_padded(printer, style, text.text, sheet.cell);
        }
        end_line(printer);
    }
}

void print_tensor(struct printer *printer, const struct tensor *tensor, const struct slice *slice)
{
    struct placement placement = slice_placement(slice, &tensor->shape.axes);
    struct text text = {0};
    struct entry entry;
    describe_shape(tensor->name, &tensor->shape, &text);
    text_add(&text, "  view: ");
    slice_text(slice, &tensor->shape.axes, &text);
    print_built(printer, NULL, STYLE_STRONG, &text);
    if (placement.rank > 0) {
        print_sheet(printer, tensor, slice);
        return;
    }
    say(printer, STYLE_PLAIN, "%s",
        tensor_entry(tensor, placement.first, &entry) ? entry_value_text(&entry).text : "unwritten");
    end_line(printer);
}

/* ---- As JSON ---- */

static void json_cells(struct json *json, const char *key, const struct tensor *tensor,
                       const struct placement *placement, unsigned depth, uint64_t cell)
{
    struct entry entry = {0};
    if (depth == placement->rank) {
        tensor_entry(tensor, cell, &entry);
        json_value(json, key, &entry.value);
        return;
    }
    json_open(json, key, '[');
    for (uint64_t i = 0; i < placement->lengths[depth]; i++)
        json_cells(json, NULL, tensor, placement, depth + 1, cell + i * placement->strides[depth]);
    json_close(json, ']');
}

void print_tensor_json(struct printer *printer, const struct tensor *tensor, const struct slice *slice)
{
    struct placement placement = slice_placement(slice, &tensor->shape.axes);
    struct json json = json_begin(printer);
    struct text view = {0};
    slice_text(slice, &tensor->shape.axes, &view);
    json_tensor_shape(&json, tensor->name, &tensor->shape);
    json_string(&json, "view", text_string(&view));
    json_cells(&json, "values", tensor, &placement, 0, placement.first);
    json.text.failed |= view.failed;
    text_free(&view);
    json_finish(printer, &json);
}
