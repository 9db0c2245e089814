/* Reports tensors. As text, a slice with two free axes is a table, one with a single free axis is a wrapped
 * row, and one with none is a value. */
#include "trace/report/tensor_report.h"

#include "trace/report/describe.h"
#include "trace/report/value_cell.h"

enum { TENSOR_DIGITS = 5, CELL_GAP = 2 };

/* ---- Shapes ---- */

static void print_tensor_summary(struct printer *printer, const struct tensor_summary *tensor)
{
    struct text text = {0};
    text_add(&text, "tensor ");
    describe_shape(tensor->name, &tensor->last, &text);
    if (tensor->counted) {
        uint64_t elements = axes_volume(&tensor->last.axes);
        uint64_t unwritten = elements - tensor->last.written;
        text_format(&text, ": %s, %s unwritten", brief_plural(elements, "element", "elements").text,
                    unwritten ? brief_count(unwritten).text : "none");
    } else {
        text_add(&text, ": too large to show; one of its indices may be wrong");
    }
    print_built(printer, NULL, STYLE_PLAIN, &text);

    describe_overflow(tensor->name, &tensor->overflow, &text);
    print_built(printer, "note", STYLE_WARNING, &text);
}

void print_tensor_summaries(struct printer *printer, const struct summary *summary)
{
    if (summary->tensors.count)
        end_line(printer);
    for (size_t i = 0; i < summary->tensors.count; i++)
        print_tensor_summary(printer, &summary->tensors.items[i]);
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
    json_unsigned(json, "out_of_range", shape->out_of_range);
    json_bool(json, "overflowed", tensor_overflowed(shape));
}

/* ---- A slice as text ---- */

/* How a slice's elements are set out in lines and columns. */
struct layout {
    struct brief corner; /* names the free axes, above the lines' labels */
    int margin;          /* the width of those labels */
    int cell_width;
    uint64_t columns;
    uint64_t first_label, label_step; /* of the lines */
    uint64_t first_heading;           /* of the columns */
    const char *heading_prefix;
};

/* The cell for the nth element of a slice. */
static struct value_cell cell_of_element(const struct tensor *tensor, const struct slice_layout *slice_layout,
                                         uint64_t n)
{
    struct entry entry;
    bool is_written = tensor_entry(tensor, nth_cell(slice_layout, n), &entry);
    return value_cell_of(is_written ? &entry : NULL, TENSOR_DIGITS);
}

static int choose_cell_width(const struct tensor *tensor, const struct slice_layout *slice_layout,
                             size_t heading_width)
{
    size_t widest = heading_width;
    for (uint64_t n = 0; n < slice_layout->count; n++) {
        size_t width = strlen(cell_of_element(tensor, slice_layout, n).text.text);
        widest = MAX(widest, width);
    }
    return (int)widest + CELL_GAP;
}

/* Each line is labelled by its first element, and each column by its distance from that. */
static struct layout lay_out_wrapped_row(const struct tensor *tensor, const struct slice_layout *slice_layout)
{
    const struct slice_item *row = slice_layout->items[0];
    int cell_width = choose_cell_width(tensor, slice_layout, strlen("+15"));
    uint64_t columns = MIN(MAX(slice_layout->count, 1), cells_per_wrapped_line(cell_width));
    return (struct layout){
        .corner = brief("%s", tensor->shape.axes.of[row->axis].name),
        .cell_width = cell_width,
        .columns = columns,
        .first_label = row->start,
        .label_step = columns,
        .heading_prefix = "+",
    };
}

static struct layout lay_out_table(const struct tensor *tensor, const struct slice_layout *slice_layout)
{
    const struct dimension *axes = tensor->shape.axes.of;
    const struct slice_item *rows = slice_layout->items[0];
    const struct slice_item *columns = slice_layout->items[1];
    return (struct layout){
        .corner = brief("%s\\%s", axes[rows->axis].name, axes[columns->axis].name),
        .cell_width = choose_cell_width(tensor, slice_layout, strlen(brief_unsigned(columns->end).text)),
        .columns = MAX(columns->end - columns->start, 1),
        .first_label = rows->start,
        .label_step = 1,
        .first_heading = columns->start,
        .heading_prefix = "",
    };
}

static void print_elements(struct printer *printer, const struct tensor *tensor,
                           const struct slice_layout *slice_layout)
{
    struct layout layout = slice_layout->rank == 1 ? lay_out_wrapped_row(tensor, slice_layout)
                                                   : lay_out_table(tensor, slice_layout);
    size_t label_width = strlen(brief_unsigned(slice_layout->items[0]->end).text);
    layout.margin = (int)MAX(strlen(layout.corner.text), label_width);

    say_padded(printer, STYLE_FAINT, layout.corner.text, layout.margin);
    for (uint64_t column = 0; column < layout.columns; column++) {
        struct brief heading = brief("%s%" PRIu64, layout.heading_prefix, layout.first_heading + column);
        say_padded(printer, STYLE_FAINT, heading.text, layout.cell_width);
    }
    end_line(printer);

    uint64_t label = layout.first_label;
    for (uint64_t first = 0; first < slice_layout->count && printer_ok(printer); first += layout.columns) {
        say_padded(printer, STYLE_FAINT, brief_unsigned(label).text, layout.margin);
        for (uint64_t n = first; n < MIN(first + layout.columns, slice_layout->count); n++) {
            struct value_cell cell = cell_of_element(tensor, slice_layout, n);
            say_padded(printer, cell.style, cell.text.text, layout.cell_width);
        }
        end_line(printer);
        label += layout.label_step;
    }
}

void print_tensor(struct printer *printer, const struct tensor *tensor, const struct slice *slice)
{
    struct slice_layout slice_layout = lay_out_slice(slice, &tensor->shape.axes);
    assert(slice_layout.rank <= 2);

    struct text title = {0};
    describe_shape(tensor->name, &tensor->shape, &title);
    text_add(&title, "  view: ");
    slice_text(slice, &tensor->shape.axes, &title);
    print_built(printer, NULL, STYLE_STRONG, &title);

    struct entry entry;
    if (slice_layout.rank > 0)
        print_elements(printer, tensor, &slice_layout);
    else if (tensor_entry(tensor, slice_layout.first, &entry))
        say_line(printer, STYLE_PLAIN, "%s", entry_value_text(&entry).text);
    else
        say_line(printer, STYLE_PLAIN, "unwritten");
}

/* ---- A slice as JSON ---- */

/* Writes the part of a slice that starts at `cell` and spans the free axes from `depth` on, as
 * nested arrays. */
static void json_cells(struct json *json, const char *key, const struct tensor *tensor,
                       const struct slice_layout *slice_layout, unsigned depth, uint64_t cell)
{
    if (depth == slice_layout->rank) {
        struct entry entry;
        if (tensor_entry(tensor, cell, &entry))
            json_value(json, key, &entry.value);
        else
            json_null(json, key);
        return;
    }
    json_open(json, key, '[');
    for (uint64_t i = 0; i < slice_layout->lengths[depth]; i++)
        json_cells(json, NULL, tensor, slice_layout, depth + 1, cell + i * slice_layout->strides[depth]);
    json_close(json, ']');
}

void print_tensor_json(struct printer *printer, const struct tensor *tensor, const struct slice *slice)
{
    struct json json = json_begin(printer);
    json_tensor_shape(&json, tensor->name, &tensor->shape);

    struct text view = {0};
    slice_text(slice, &tensor->shape.axes, &view);
    json_built(&json, "view", &view);

    struct slice_layout slice_layout = lay_out_slice(slice, &tensor->shape.axes);
    json_cells(&json, "values", tensor, &slice_layout, 0, slice_layout.first);
    json_finish(printer, &json);
}
