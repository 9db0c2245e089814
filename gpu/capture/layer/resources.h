/* Shadows of what descriptors refer to: buffers, images, their views, and samplers. Buffers are always
 * shadowed, and the others only for a recording. */
#pragma once

#include "gpu/capture/layer/objects.h"
#include "trace/recording/job.h"

struct shadow_buffer {
    struct object object;
    VkDeviceSize size;
    uint32_t number; /* in order of creation */
    bool can_be_copied;
    uint64_t memory; /* the handle of what it is bound to; 0 for a sparse buffer */
    VkDeviceSize memory_offset;
};

struct shadow_buffer_view {
    struct object object;
    VkDescriptorBufferInfo range;
    VkFormat format;
};

struct shadow_image {
    struct object object;
    struct image_shape shape;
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

static inline struct shadow_buffer *find_buffer(const struct layer_device *device, VkBuffer handle)
{
    return object_find(device, VK_OBJECT_TYPE_BUFFER, HANDLE(handle));
}

extern const struct hook resource_hooks[];
