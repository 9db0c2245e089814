/* How each type of a module lies in memory that the host can see: its size, and what it is made of. */
#pragma once

#include "gpu/spirv/core/module.h"
#include "trace/recording/job.h"

/* The one type that some scalars all have. If they differ, `type` is TYPE_NONE and `fp8` is NOT_FP8. All
 * zeros stands for no scalars yet. */
struct element {
    bool is_known;
    enum type type;
    enum fp8 fp8;
};

struct element merge_elements(struct element a, struct element b);

struct type_layout {
    uint64_t size;   /* in bytes, with no elements in a runtime array */
    uint64_t extent; /* the same without the padding at its end, which an access does not touch */
    struct element element;
    uint32_t stride; /* of an array, or 0 if it has none */
    bool is_pointer; /* a device address */
    bool is_block;
    bool is_buffer_block; /* the old way to declare a storage buffer */
};

struct type_layouts {
    struct type_layout *by_id;
    uint32_t count;
};

/* `values` has the value of each constant by its id, for the lengths of arrays. If it is NULL, an array whose
 * length can be specialised counts as empty. Free `layouts->by_id` even on failure. */
bool lay_out_types(const struct module *module, const uint64_t *values, struct type_layouts *layouts);

/* Any number may be given as the type. */
static inline const struct type_layout *layout_of(const struct type_layouts *layouts, uint32_t type)
{
    return &layouts->by_id[type < layouts->count ? type : 0];
}
