/* The view language: "iter=1, N, M=0-16". cli/html/tensor.js reads it too. */
#pragma once

#include "trace/raster/raster.h"
#include "trace/tensor/tensor.h"

struct slice_item {
    unsigned axis;
    uint32_t start, end;
    bool fixed;
};

/* An item for each axis, in the order written. The free ones are the axes of the result. */
struct slice {
    unsigned count;
    struct slice_item items[MAX_AXES];
};

/* An axis of size 1 may be left out. On failure, sets *error_offset, which may be NULL. */
bool slice_parse(struct task *task, const struct axes *axes, const char *text, unsigned most_free,
                 struct slice *slice, size_t *error_offset);
void slice_text(const struct slice *slice, const struct axes *axes, struct text *out);

struct slice whole_slice(const struct axes *axes);
/* Two free axes, the innermost that are worth it, at the latest iteration. */
struct slice default_slice(const struct tensor_shape *shape);

/* Swaps the first two free axes. False if there are fewer. */
bool slice_transpose(struct slice *slice);

/* Where a slice lies among the cells. */
struct placement {
    uint64_t first, count;
    unsigned rank;
    const struct slice_item *items[MAX_AXES]; /* the free ones, which point into the slice */
    uint64_t lengths[MAX_AXES], strides[MAX_AXES];
};

struct placement slice_placement(const struct slice *slice, const struct axes *axes);
/* The cell of the nth element, in row-major order. */
uint64_t nth_cell(const struct placement *placement, uint64_t n);

/* Each cell as a float, which is quicker to draw from than the entries. The caller frees it. */
float *tensor_preview(struct task *task, const struct tensor *tensor);
/* As raster_draw_values(), where the nth element stands for thread n. `clashes` are a summary's. */
bool raster_draw_slice(struct task *task, struct raster *raster, const struct tensor *tensor,
                       const float *preview, const struct placement *placement, const uint64_t *clashes);
