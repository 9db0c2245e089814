/* Makes the usual slices, and works out which cells a slice covers. */
#include "trace/tensor/slice.h"

enum { AXES_SHOWN = 2 };

static struct slice_item whole_axis(const struct axes *axes, unsigned axis)
{
    return (struct slice_item){.axis = axis, .end = axes->of[axis].size};
}

struct slice whole_slice(const struct axes *axes)
{
    struct slice slice = {.count = axes->rank};
    for (unsigned axis = 0; axis < axes->rank; axis++)
        slice.items[axis] = whole_axis(axes, axis);
    return slice;
}

static uint32_t default_index(const struct tensor_shape *shape, unsigned axis)
{
    if (!is_iteration(&shape->axes.of[axis]) || shape->reached[axis] == 0)
        return 0;
    return MIN(shape->reached[axis], shape->axes.of[axis].size) - 1;
}

/* Frees up to `wanted` axes that are longer than 1, innermost first, from among either the iteration axes or
 * the others. Returns how many it freed. */
static unsigned free_innermost(struct slice *slice, const struct axes *axes, bool iterations, unsigned wanted)
{
    unsigned freed = 0;
    for (unsigned axis = axes->rank; axis-- > 0 && freed < wanted;) {
        if (axes->of[axis].size > 1 && is_iteration(&axes->of[axis]) == iterations) {
            slice->items[axis] = whole_axis(axes, axis);
            freed++;
        }
    }
    return freed;
}

struct slice default_slice(const struct tensor_shape *shape)
{
    const struct axes *axes = &shape->axes;
    struct slice slice = {.count = axes->rank};
    for (unsigned axis = 0; axis < axes->rank; axis++) {
        uint32_t at = default_index(shape, axis);
        slice.items[axis] = (struct slice_item){.axis = axis, .start = at, .end = at + 1, .fixed = true};
    }

    unsigned freed = free_innermost(&slice, axes, false, AXES_SHOWN);
    free_innermost(&slice, axes, true, AXES_SHOWN - freed);
    return slice;
}

bool slice_transpose(struct slice *slice)
{
    struct slice_item *first_free = NULL;
    for (unsigned i = 0; i < slice->count; i++) {
        struct slice_item *item = &slice->items[i];
        if (item->fixed)
            continue;
        if (!first_free) {
            first_free = item;
            continue;
        }

        struct slice_item swapped = *first_free;
        *first_free = *item;
        *item = swapped;
        return true;
    }
    return false;
}

/* The cells from one index of an axis to the next. */
static uint64_t stride_of(const struct axes *axes, unsigned axis)
{
    uint64_t stride = 1;
    for (unsigned inner = axis + 1; inner < axes->rank; inner++)
        stride *= axes->of[inner].size;
    return stride;
}

struct slice_layout lay_out_slice(const struct slice *slice, const struct axes *axes)
{
    assert(slice->count <= MAX_AXES);
    struct slice_layout layout = {.count = 1};
    for (unsigned i = 0; i < slice->count; i++) {
        const struct slice_item *item = &slice->items[i];
        uint64_t stride = stride_of(axes, item->axis);
        layout.first += item->start * stride;
        if (item->fixed)
            continue;

        uint64_t length = item->end - item->start;
        layout.items[layout.rank] = item;
        layout.lengths[layout.rank] = length;
        layout.strides[layout.rank] = stride;
        layout.rank++;
        layout.count *= length;
    }
    return layout;
}

uint64_t nth_cell(const struct slice_layout *layout, uint64_t n)
{
    uint64_t cell = layout->first;
    for (unsigned i = layout->rank; i-- > 1;) {
        cell += n % layout->lengths[i] * layout->strides[i];
        n /= layout->lengths[i];
    }
    return cell + n * layout->strides[0]; /* the outermost axis needs no division */
}
