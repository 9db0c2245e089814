/* The layer's memory on a device. A chunk is a counted part of a block, and a block is a buffer with an
 * allocation of its own. Small chunks share a block, since a device may allow only 4,096 allocations. A block
 * with no chunks left is kept as a spare. Unless they say otherwise, the functions need the device's lock. */
#pragma once

#include "gpu/capture/layer/base/objects.h"
#include "trace/base/memory.h"

struct chunk {
    struct object object;
    struct block *block;
    VkBuffer buffer;
    VkDeviceSize offset, size; /* in the buffer. The offset suits a descriptor, and a copy of any texels */
    uint8_t *bytes;            /* NULL if the host cannot see it */
    bool is_cached;            /* the host reads it quickly */
    struct chunk *moved_to;    /* only while a move is being recorded: see readback.h */
};

/* Every use of memory has a heap that suits it best. Another is slower, but better than none. */
enum heap_choice { BEST_HEAP, ANOTHER_HEAP };

/* Returns an empty pool for `device->chunk_pool`, or NULL. */
struct chunk_pool *chunk_pool_create(void);

/* Frees the pool. Every chunk must have been released. */
void chunk_pool_destroy(struct layer_device *device);

/* Returns a reference to a chunk, or NULL if there is no memory for it even without the spares. A chunk of
 * MEMORY_LOG is zero, and must be zero again when it is released. Any other may hold anything. */
struct chunk *chunk_create(struct layer_device *device, enum memory_use use, enum heap_choice heap,
                           VkDeviceSize size);

/* The same, for MEMORY_READBACK from whichever heap has room. */
struct chunk *chunk_create_for_host(struct layer_device *device, VkDeviceSize size);

/* Whether it is of MEMORY_LOG. */
bool chunk_must_be_zeroed(const struct chunk *chunk);

/* Keeps the chunk's block until the device is destroyed, though others may reuse it. It is for a block that a
 * command buffer of ours refers to, since we never learn when that has quite finished. */
void chunk_pin_block(const struct chunk *chunk);

struct chunk_totals {
    uint64_t log_bytes;            /* in chunks that kernels log into */
    uint64_t small_readback_bytes; /* in the chunks for the host that share blocks */
    bool allocations_are_scarce;   /* a quarter of those that the device allows are ours */
    bool pages_are_free;           /* until they are written, as on lavapipe */
};

struct chunk_totals chunk_totals(const struct layer_device *device);

/* vkAllocateMemory for the program. It gets our spares before it is refused. Takes the device's lock. */
VkResult allocate_program_memory(struct layer_device *device, const VkMemoryAllocateInfo *info,
                                 const VkAllocationCallbacks *allocator, VkDeviceMemory *made);
