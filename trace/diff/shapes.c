/* Compares and prints shapes. */
#include "trace/diff/shapes.h"

struct axes squeeze_axes(const struct axes *axes)
{
    struct axes squeezed = {0};
    for (unsigned axis = 0; axis < axes->rank; axis++)
        if (axes->of[axis].size > 1)
            squeezed.of[squeezed.rank++] = axes->of[axis];
    return squeezed;
}

bool shapes_match(const struct axes *a, const struct axes *b)
{
    if (axes_volume(a) != axes_volume(b))
        return false;
    struct axes long_a = squeeze_axes(a);
    struct axes long_b = squeeze_axes(b);
    if (long_a.rank == 1 || long_b.rank == 1)
        return true;
    if (long_a.rank != long_b.rank)
        return false;
    for (unsigned axis = 0; axis < long_a.rank; axis++)
        if (long_a.of[axis].size != long_b.of[axis].size)
            return false;
    return true;
}

struct brief shape_text(const struct axes *axes)
{
    struct tensor_index sizes = {.rank = axes->rank};
    for (unsigned axis = 0; axis < axes->rank; axis++)
        sizes.at[axis] = (int32_t)axes->of[axis].size;
    return index_text(&sizes, NULL);
}
