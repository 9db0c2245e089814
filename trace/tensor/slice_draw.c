/* Draws a slice into a raster, at any zoom. It reads a preview of the tensor, made once, and not the entries.
 */
#include "trace/tensor/slice.h"

#include <float.h>
#include <math.h>

enum { CELLS_PER_ITEM = 1 << 16 };

/* The bits of a float without its sign rise with its magnitude, and those of a NaN lie above infinity's. */
enum { F32_MAGNITUDE_MASK = 0x7FFFFFFF, F32_INFINITY = 0x7F800000 };

/* ---- The preview ---- */

struct previewer {
    const struct tensor *tensor;
    float *preview;
};

/* Only a value with an infinite component gives infinity: a huge f64 does not. */
static float preview_of(const struct value *value)
{
    if (value_has_nan(value))
        return NAN;
    if (value_has_inf(value))
        return INFINITY;
    if (value->count == 0)
        return 0;
    double x = scalar_to_double(value_component(value, 0));
    return (float)MAX(MIN(x, FLT_MAX), -FLT_MAX);
}

static void preview_cells(void *context, size_t item, unsigned worker)
{
    (void)worker;
    const struct previewer *previewer = context;
    uint64_t end = MIN((item + 1) * CELLS_PER_ITEM, axes_volume(&previewer->tensor->shape.axes));
    for (uint64_t cell = item * CELLS_PER_ITEM; cell < end; cell++) {
        struct entry entry;
        if (tensor_entry(previewer->tensor, cell, &entry))
            previewer->preview[cell] = preview_of(&entry.value);
    }
}

float *tensor_preview(struct task *task, const struct tensor *tensor)
{
    uint64_t count = axes_volume(&tensor->shape.axes);
    struct previewer previewer = {.tensor = tensor, .preview = allocate(task, count + 1, sizeof(float))};
    if (previewer.preview)
        parallel_for(task, divide_up(count, CELLS_PER_ITEM), preview_cells, &previewer);
    return previewer.preview;
}

/* ---- Drawing ---- */

struct painter {
    struct raster *raster;
    const struct tensor *tensor;
    const float *preview;
    const struct slice_layout *layout;
    const uint64_t *conflicts; /* may be NULL */
    struct value_range range_by_worker[MAX_WORKERS];
};

/* The preview will do, unless the value is too large for a float. */
static void measure_element(const struct painter *painter, uint64_t tensor_cell_number,
                            struct value_range *range)
{
    float x = painter->preview[tensor_cell_number];
    struct entry entry;
    if (fabsf(x) == FLT_MAX && tensor_entry(painter->tensor, tensor_cell_number, &entry))
        range_add(range, scalar_to_double(value_component(&entry.value, 0)));
    else if (painter->tensor->cells[tensor_cell_number])
        range_add(range, x);
}

/* Offers one of the tensor's cells to a cell of the raster. An unwritten one has NO_POSITION and a magnitude
 * of 0, which changes nothing. */
static void paint_element(const struct painter *painter, struct cell *cell, uint64_t tensor_cell_number)
{
    uint32_t position = painter->tensor->cells[tensor_cell_number] - 1;
    uint32_t magnitude = load_u32(&painter->preview[tensor_cell_number]) & F32_MAGNITUDE_MASK;
    if (painter->conflicts && position != NO_POSITION && bit_test(painter->conflicts, position))
        cell->alarm = MAX(cell->alarm, ranked_position(ALARM_FAILURE, position));

    if (magnitude >= F32_INFINITY) {
        enum alarm alarm = magnitude == F32_INFINITY ? ALARM_INF : ALARM_NAN;
        cell->alarm = MAX(cell->alarm, ranked_position(alarm, position));
        magnitude = 0;
    }
    cell->shown = MAX(cell->shown, ranked_position(magnitude, position));
}

/* One worker paints a whole row of the raster, so its cells need no atomics. */
static void paint_row(void *context, size_t row, unsigned worker)
{
    struct painter *painter = context;
    struct value_range range = painter->range_by_worker[worker];
    const struct window *window = &painter->raster->window;
    const struct slice_layout *layout = painter->layout;
    uint64_t stride = layout->strides[MAX(layout->rank, 1) - 1];
    uint64_t top = window->y + row * window->y_scale;
    uint64_t bottom = MIN(top + window->y_scale, window->y_end);

    for (size_t column = 0; column < painter->raster->columns; column++) {
        struct cell *cell = &painter->raster->cells[row * painter->raster->columns + column];
        uint64_t left = window->x + column * window->x_scale;
        uint64_t right = MIN(left + window->x_scale, window->x_end);
        for (uint64_t y = top; y < bottom; y++) {
            /* A slice with one free axis is wrapped into rows, so its last row may be short. */
            uint64_t first = y * window->width + left;
            uint64_t end = MIN(y * window->width + right, layout->count);
            uint64_t tensor_cell_number = nth_cell(layout, first);
            for (uint64_t n = first; n < end; n++) {
                paint_element(painter, cell, tensor_cell_number);
                measure_element(painter, tensor_cell_number, &range);
                tensor_cell_number += stride;
            }
        }
    }
    painter->range_by_worker[worker] = range;
}

bool raster_draw_slice(struct task *task, struct raster *raster, const struct tensor *tensor,
                       const float *preview, const struct slice_layout *layout, const uint64_t *conflicts)
{
    struct painter painter = {.raster = raster,
                              .tensor = tensor,
                              .preview = preview,
                              .layout = layout,
                              .conflicts = tensor->has_several_writers ? conflicts : NULL};
    for (size_t i = 0; i < MAX_WORKERS; i++)
        painter.range_by_worker[i] = EMPTY_RANGE;
    parallel_for(task, raster->rows, paint_row, &painter);
    for (size_t i = 0; i < MAX_WORKERS; i++)
        range_merge(&raster->range, painter.range_by_worker[i]);
    return task_running(task);
}
