/* The shape of an image, and how a recording packs its texels. Formats keep Vulkan's numbers, but its headers
 * are not needed to read them. */
#pragma once

#include "trace/model/value.h"

/* The image's bytes are each mip level in turn, and in that each layer, tightly packed. */
struct image_shape {
    uint32_t format;     /* a VkFormat; 0 if there is no image */
    uint32_t dimensions; /* 1, 2 or 3 */
    uint32_t extent[3];  /* of the first level */
    uint32_t levels, layers;
};

struct texel {
    uint8_t bytes;    /* 0 for a format that cannot be recorded */
    enum type scalar; /* of a channel; or of the whole texel, if its channels are packed */
};

struct texel texel_of(uint32_t format);

/* Whether the format has depth and nothing else. */
bool format_is_depth(uint32_t format);

/* Returns the format in which a view's one aspect is recorded: depth without its stencil, and stencil as
 * R8_UINT, which a kernel reads alike. Any other format is recorded as itself. */
uint32_t format_of_aspect(uint32_t format, bool is_stencil);

/* Returns where a level starts among the image's bytes; for one past the last level, the size of all. Returns
 * UINT64_MAX if that is absurdly large. */
uint64_t level_offset(const struct image_shape *image, uint32_t level);

static inline uint32_t level_extent(const struct image_shape *image, uint32_t level, int axis)
{
    return MAX(image->extent[axis] >> level, 1);
}
