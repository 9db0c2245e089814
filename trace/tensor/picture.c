/* Drawing a slice, at any zoom, without going back to the entries. */
#include "trace/tensor/slice.h"

#include <float.h>
#include <math.h>

enum { CELLS_PER_ITEM = 1 << 16, MAGNITUDE = 0x7FFFFFFF, INFINITY_BITS = 0x7F800000 };

struct previewer {
    const struct tensor *tensor;
    float *preview;
};

static float preview_of(const struct value *value)
{
    if (value_has_nan(value) || value_has_inf(value))
        return value_has_nan(value) ? NAN : INFINITY;
    return value->count ? (float)MIN(fabs(scalar_to_double(value_component(value, 0))), FLT_MAX) : 0;
}

static void preview_cells(void *context, size_t item, unsigned worker)
{
    (void)worker;
    const struct previewer *previewer = context;
    uint64_t end = MIN((item + 1) * CELLS_PER_ITEM, axes_volume(&previewer->tensor->shape.axes));
    struct entry entry;
    for (uint64_t cell = item * CELLS_PER_ITEM; cell < end; cell++)
        if (tensor_entry(previewer->tensor, cell, &entry))
            previewer->preview[cell] = preview_of(&entry.value);
}

float *tensor_preview(struct task *task, const struct tensor *tensor)
{
    uint64_t count = axes_volume(&tensor->shape.axes);
    struct previewer previewer = {tensor, allocate(task, count + 1, sizeof(float))};
    parallel_for(task, divide_up(count, CELLS_PER_ITEM), preview_cells, &previewer);
    return previewer.preview;
}

struct painter {
    struct raster *raster;
    const struct tensor *tensor;
    const float *preview;
    const struct placement *placement;
    const uint64_t *clashes;
};

static void paint_element(const struct painter *painter, struct cell *cell, uint64_t element)
{
    uint64_t held = painter->tensor->cells[element], rank = load_u32(&painter->preview[element]) & MAGNITUDE;
    if (painter->clashes && held && bit_test(painter->clashes, held - 1))
        cell->alarm = MAX(cell->alarm, (uint64_t)ALARM_FAILURE << 32 | held);
    if (rank >= INFINITY_BITS)
        cell->alarm = MAX(cell->alarm, (uint64_t)(rank > INFINITY_BITS ? ALARM_NAN : ALARM_INF) << 32 | held);
    cell->shown = MAX(cell->shown, (rank < INFINITY_BITS ? rank << 32 : 0) | held);
}

/* A slice with one free axis is folded, so its last row may be short. */
static void paint_row(void *context, size_t row, unsigned worker)
{
    (void)worker;
    const struct painter *painter = context;
    const struct window *window = &painter->raster->window;
    const struct placement *placement = painter->placement;
    uint64_t top = window->y + row * window->y_scale, step = placement->strides[MAX(placement->rank, 1) - 1];

    for (size_t column = 0; column < painter->raster->columns; column++) {
        struct cell *cell = &painter->raster->cells[row * painter->raster->columns + column];
        uint64_t left = window->x + column * window->x_scale,
                 right = MIN(left + window->x_scale, window->x_end);
        for (uint64_t y = top; y < MIN(top + window->y_scale, window->y_end); y++) {
            uint64_t n = y * window->width + left, end = MIN(y * window->width + right, placement->count);
            for (uint64_t element = nth_cell(placement, n); n < end; n++, element += step)
                paint_element(painter, cell, element);
        }
    }
}

bool raster_draw_slice(struct task *task, struct raster *raster, const struct tensor *tensor,
                       const float *preview, const struct placement *placement, const uint64_t *clashes)
{
    return parallel_for(
        task, raster->rows, paint_row,
        &(struct painter){raster, tensor, preview, placement, tensor->any_shared ? clashes : NULL});
}
