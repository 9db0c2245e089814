/* Shadows of what descriptors refer to. All but buffers are kept only for a recording. */
#pragma once

#include "gpu/capture/layer/layer.h"
#include "trace/recording/job.h"

struct shadow_buffer {
    struct object object;
    VkDeviceSize size;
    uint32_t number; /* in order of creation */
    bool can_be_copied;
    uint64_t memory; /* 0 for a sparse one */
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
    bool can_be_copied, is_disjoint;
};

struct shadow_image_view {
    struct object object;
    VkImageViewCreateInfo info; /* without its chain */
};

struct shadow_sampler {
    struct object object;
    uint32_t words[SAMPLER_WORDS];
    bool is_extended;
};
