/* A slice of a tensor: some axes fixed at an index, and the others free, perhaps cut to a range, and in any
 * order. Users write one as a view, such as "iter=1, N, M=0-16". cli/html/tensor.js reads the same language.
 */
#pragma once

#include "trace/raster/raster.h"
#include "trace/tensor/tensor.h"

struct slice_item {
    unsigned axis;
    uint32_t start, end; /* the end is left out */
    bool fixed;          /* at `start`, so that it is no axis of the result */
};

/* The items are in the order written, which is the order of the result's axes. An axis of size 1 may have no
 * item. */
struct slice {
    unsigned count;
    struct slice_item items[MAX_AXES];
};

/* Every axis free and whole. */
struct slice whole_slice(const struct axes *axes);

/* The slice to show first. It frees the two innermost axes that are longer than 1, and an iteration axis
 * only if there are not two others. It fixes iteration axes at their latest index, and the rest at 0. */
struct slice default_slice(const struct tensor_shape *shape);

/* Swaps the first two free axes. Returns false if there are fewer. */
bool slice_transpose(struct slice *slice);

/* Where a slice's elements lie among the tensor's cells. */
struct slice_layout {
    uint64_t first; /* the cell of the first element */
    uint64_t count; /* of elements */

    /* The free axes. */
    unsigned rank;
    const struct slice_item *items[MAX_AXES]; /* they point into the slice */
    uint64_t lengths[MAX_AXES];
    uint64_t strides[MAX_AXES]; /* in cells */
};

struct slice_layout lay_out_slice(const struct slice *slice, const struct axes *axes);

/* The cell of the slice's nth element, in row-major order. */
uint64_t nth_cell(const struct slice_layout *layout, uint64_t n);

/* ---- slice_text.c ---- */

/* Reads a view that has at most `most_free` free axes. On failure it sets *error_offset, which may be NULL,
 * to the start of the item at fault. */
bool slice_parse(struct task *task, const struct axes *axes, const char *text, unsigned most_free,
                 struct slice *slice, size_t *error_offset);

/* Appends the view that slice_parse() would read back. */
void slice_text(const struct slice *slice, const struct axes *axes, struct text *out);

/* ---- slice_draw.c ---- */

/* Each cell's value as a float, which is quicker to draw from than the entries. The tensor
 * must have cells. The caller frees the array. */
float *tensor_preview(struct task *task, const struct tensor *tensor);

/* Draws as raster_draw_values() does, with the slice's nth element in the role of thread n. `conflicts` is a
 * summary's selection of those, and may be NULL. */
bool raster_draw_slice(struct task *task, struct raster *raster, const struct tensor *tensor,
                       const float *preview, const struct slice_layout *layout, const uint64_t *conflicts);
