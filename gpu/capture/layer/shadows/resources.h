/* Shadows of what descriptors refer to, beside buffers: images, views and samplers. They are kept only for a
 * recording or a watch. */
#pragma once

#include "gpu/capture/layer/shadows/buffers.h"
#include "trace/recording/job.h"

struct shadow_buffer_view {
    struct object object;
    VkDescriptorBufferInfo range;
    VkFormat format;
};

struct shadow_image {
    struct object object;
    struct image_shape shape;
    VkImageUsageFlags usage; /* as the program gave it */
    bool has_added_usage;
    bool can_be_copied;
    bool is_disjoint; /* each of its planes has its own memory */
};

struct shadow_image_view {
    struct object object;
    VkImageViewCreateInfo info; /* without its pNext chain */
};

struct shadow_sampler {
    struct object object;
    uint32_t words[SAMPLER_WORDS]; /* as in struct resource */
    bool needs_extension;          /* so the words do not describe it */
};

extern const struct hook resource_hooks[];
