/* Keeps a command buffer's pipeline barriers for the race watch, as far as they bear on compute kernels. */
#pragma once

#include "gpu/capture/layer/commands/footprints.h"

/* One dependency of a barrier or of a wait for events. */
struct dependency {
    size_t position; /* how many of its command buffer's dispatches come before it */

    bool waits_for_kernels, waits_for_any; /* by its first stages */
    bool holds_kernels, holds_any;         /* by its second */
    bool flushes_writes, shows_to_kernels; /* by its two kinds of access */

    /* It is for all memory, unless it has one of these. */
    struct stretch buffer;
    uint64_t image;
};

/* Whether its accesses take in what a descriptor leads to. One for a part of that is taken to be for all of
 * it. */
bool dependency_covers(const struct dependency *dependency, const struct footprint *footprint,
                       uint32_t descriptor);

/* These take the device's lock, and do nothing unless the race watch is on. The first is for a command whose
 * dependencies are not followed, such as a render pass, and which is so taken to order everything. */
void note_full_dependency(struct layer_device *device, VkCommandBuffer handle);
void note_dependencies(struct layer_device *device, VkCommandBuffer handle, const VkDependencyInfo *info);

/* A barrier of Vulkan 1.0, whose dependencies all have the same stages. */
struct plain_barrier {
    VkPipelineStageFlags earlier, later;
    uint32_t memory_count, buffer_count, image_count;
    const VkMemoryBarrier *memory;
    const VkBufferMemoryBarrier *buffers;
    const VkImageMemoryBarrier *images;
};

void note_plain_barrier(struct layer_device *device, VkCommandBuffer handle,
                        const struct plain_barrier *barrier);

/* Call it before the secondary's dispatches are added to the primary. It needs the device's lock. */
void inherit_dependencies(struct shadow_commands *primary, const struct shadow_commands *secondary);

extern const struct hook pipeline_barrier_hooks[];
