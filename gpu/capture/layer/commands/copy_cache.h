/* The copies of the program's memory that a command buffer's snapshots have taken, and that still match it.
 * Thirty dispatches that read one buffer of weights then share one copy, and a dispatch's output is the next
 * one's input. Whatever may write to memory must be told here. The functions need the device's lock. */
#pragma once

#include "gpu/capture/layer/memory/chunks.h"
#include "trace/base/memory.h"

/* A range of one of the program's allocations. */
struct allocation_range {
    uint64_t memory; /* 0 if it is unknown, as for an image or a sparse buffer */
    VkDeviceSize start, size;
};

struct cached_copy {
    struct allocation_range range;
    struct chunk *chunk; /* a reference */
};

/* All zeros is empty. */
struct copy_cache {
    LIST(struct cached_copy) copies;
};

/* Where a part of a buffer lies. The size may be VK_WHOLE_SIZE. */
struct allocation_range range_of_buffer(const struct layer_device *device, VkBuffer buffer,
                                        VkDeviceSize offset, VkDeviceSize size);

/* Returns a borrowed copy of just that range, or NULL. */
struct chunk *copy_cache_find(const struct copy_cache *cache, struct allocation_range range);

void copy_cache_add(struct layer_device *device, struct copy_cache *cache, struct allocation_range range,
                    struct chunk *chunk);

/* Says that a range may have been written. An unknown one may be anywhere. */
void copy_cache_forget(struct layer_device *device, struct copy_cache *cache,
                       struct allocation_range written);

void copy_cache_free(struct layer_device *device, struct copy_cache *cache);

#define ANY_MEMORY ((struct allocation_range){0})
