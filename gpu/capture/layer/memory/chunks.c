/* Hands out chunks from the start of a block to its end, and reuses the block only once all of them are back.
 * That suits command buffers, which give back together what they took together. */
#include "gpu/capture/layer/memory/chunks.h"

#include "gpu/capture/layer/base/session.h"
#include "trace/base/bits.h"

#include <sys/mman.h>
#include <unistd.h>

enum {
    CHUNK_ALIGNMENT =
        768, /* a multiple of every texel's size, and of any device's alignment for descriptors */
    SMALL_CHUNK_BYTES = 2 << 20,
    LEAST_SHARED_BLOCK_BYTES = 4 << 20,
    MOST_SHARED_BLOCK_BYTES = 64 << 20,
    SIZES_PER_POWER = 16, /* of two, to which the size of a large chunk's block is rounded */
    SPARE_BYTES = 512 << 20,
    SPARE_BLOCKS = 64,
    MEMORY_USES = MEMORY_READBACK + 1,
};

struct block {
    struct gpu_buffer storage;
    enum memory_use use;
    VkDeviceSize used; /* chunks have been handed out up to here */
    size_t live_chunks;
    bool is_pinned;
    bool has_free_pages; /* they cost nothing until they are written */
};

struct chunk_pool {
    struct block *open[MEMORY_USES]; /* where small chunks come from; may be NULL */
    LIST(struct block *) spares;     /* the oldest first */
    uint64_t block_count;            /* in use or spare */
    uint64_t small_bytes[MEMORY_USES], large_bytes[MEMORY_USES]; /* of live chunks */
    bool pages_are_free;
};

struct chunk_pool *chunk_pool_create(void)
{
    return layer_allocate(1, sizeof(struct chunk_pool));
}

/* ---- Blocks ---- */

static void destroy_block(struct layer_device *device, struct block *block)
{
    assert(device->chunk_pool->block_count > 0 && block->live_chunks == 0);
    device->chunk_pool->block_count--;
    gpu_buffer_destroy(&device->allocator, &block->storage);
    free(block);
}

/* Whether a new block is fresh from the system, which has put no page behind it yet. It is zero then. Some
 * CPU drivers allocate in that way, and some touch every page. */
static bool has_no_pages_yet(const struct layer_device *device, const struct gpu_buffer *storage)
{
    enum { MALLOC_HEAP_BYTES = 32 << 20 }; /* a smaller block may be partly fresh and partly reused */
    if (!device_is_cpu(device) || !storage->mapped || storage->size <= MALLOC_HEAP_BYTES)
        return false;

    uint8_t *middle = (uint8_t *)storage->mapped + storage->size / 2;
    uint8_t *page = middle - (uintptr_t)middle % (uintptr_t)sysconf(_SC_PAGESIZE);
    unsigned char is_resident = 1;
    return mincore(page, 1, &is_resident) == 0 && !(is_resident & 1);
}

static struct block *create_block(struct layer_device *device, enum memory_use use, enum heap_choice heap,
                                  VkDeviceSize size)
{
    /* Half of the allocations that the device allows are left to the program. */
    struct chunk_pool *pool = device->chunk_pool;
    if (pool->block_count >= device->properties.limits.maxMemoryAllocationCount / 2)
        return NULL;
    struct block *block = layer_allocate(1, sizeof *block);
    if (!block)
        return NULL;
    block->use = use;
    pool->block_count++;

    struct gpu_allocator allocator = device->allocator;
    if (heap == ANOTHER_HEAP)
        gpu_allocator_avoid_best_heap(&allocator, use);
    struct task attempt = {0};
    if (!gpu_buffer_create(&attempt, &allocator, size, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, use,
                           &block->storage)) {
        destroy_block(device, block);
        return NULL;
    }

    block->has_free_pages = has_no_pages_yet(device, &block->storage);
    if (block->has_free_pages)
        pool->pages_are_free = true;
    else if (use == MEMORY_LOG)
        memset(block->storage.mapped, 0, size);
    return block;
}

/* ---- Spares ---- */

static struct block *remove_spare(struct chunk_pool *pool, size_t index)
{
    struct block **at = &pool->spares.items[index];
    struct block *block = *at;
    pool->spares.count--;
    memmove(at, at + 1, (pool->spares.count - index) * sizeof(struct block *));
    return block;
}

/* Keeps the newest spares that fit the limits, and destroys the others. Returns whether there were any. */
static bool trim_spares(struct layer_device *device, uint64_t most_bytes, size_t most_blocks)
{
    struct chunk_pool *pool = device->chunk_pool;
    size_t count_before = pool->spares.count;
    uint64_t bytes = 0;
    size_t blocks = 0;

    for (size_t i = count_before; i-- > 0;) {
        const struct block *spare = pool->spares.items[i];
        if (spare->is_pinned)
            continue;
        bool is_mostly_untouched = spare->has_free_pages && spare->use == MEMORY_LOG;
        bytes += is_mostly_untouched ? 0 : spare->storage.size;
        blocks++;
        if (bytes > most_bytes || blocks > most_blocks)
            destroy_block(device, remove_spare(pool, i));
    }
    return pool->spares.count < count_before;
}

static void keep_as_spare(struct layer_device *device, struct block *block)
{
    block->used = 0;
    if (LIST_PUSH(&(struct task){0}, &device->chunk_pool->spares, block))
        trim_spares(device, SPARE_BYTES, SPARE_BLOCKS);
    else
        destroy_block(device, block);
}

/* Returns a spare block of about the size, or else a new one; or NULL. */
static struct block *take_block(struct layer_device *device, enum memory_use use, enum heap_choice heap,
                                VkDeviceSize size)
{
    struct chunk_pool *pool = device->chunk_pool;
    for (size_t i = pool->spares.count; i-- > 0;) {
        const struct block *spare = pool->spares.items[i];
        if (spare->use == use && size <= spare->storage.size && spare->storage.size < 2 * size)
            return remove_spare(pool, i);
    }

    struct block *block = create_block(device, use, heap, size);
    if (!block && trim_spares(device, 0, 0))
        block = create_block(device, use, heap, size);
    return block;
}

VkResult allocate_program_memory(struct layer_device *device, const VkMemoryAllocateInfo *info,
                                 const VkAllocationCallbacks *allocator, VkDeviceMemory *made)
{
    VkResult result = device->next.AllocateMemory(device->handle, info, allocator, made);
    if (result != VK_ERROR_OUT_OF_DEVICE_MEMORY && result != VK_ERROR_OUT_OF_HOST_MEMORY &&
        result != VK_ERROR_TOO_MANY_OBJECTS)
        return result;

    lock_device(device);
    bool freed_some = device->chunk_pool && trim_spares(device, 0, 0);
    unlock_device(device);
    return freed_some ? device->next.AllocateMemory(device->handle, info, allocator, made) : result;
}

void chunk_pool_destroy(struct layer_device *device)
{
    struct chunk_pool *pool = device->chunk_pool;
    if (!pool)
        return;
    for (size_t i = 0; i < pool->spares.count; i++)
        destroy_block(device, pool->spares.items[i]);
    free(pool->spares.items);
    free(pool);
    device->chunk_pool = NULL;
}

/* ---- Spans ---- */

static uint64_t *total_for(struct chunk_pool *pool, enum memory_use use, VkDeviceSize size)
{
    return size <= SMALL_CHUNK_BYTES ? &pool->small_bytes[use] : &pool->large_bytes[use];
}

static void destroy_chunk(struct layer_device *device, struct object *object)
{
    struct chunk_pool *pool = device->chunk_pool;
    const struct chunk *chunk = (struct chunk *)object;
    struct block *block = chunk->block;
    if (!block)
        return;

    *total_for(pool, block->use, chunk->size) -= chunk->size;
    if (--block->live_chunks > 0)
        return;
    if (pool->open[block->use] == block)
        pool->open[block->use] = NULL;
    keep_as_spare(device, block);
}

/* Shared blocks grow with what is in use, so that their number stays small. */
static struct block *block_for_small_chunk(struct layer_device *device, enum memory_use use,
                                           enum heap_choice heap, VkDeviceSize size)
{
    struct chunk_pool *pool = device->chunk_pool;
    const struct block *open = pool->open[use];
    if (open && open->used + size <= open->storage.size)
        return pool->open[use];

    VkDeviceSize wanted = LEAST_SHARED_BLOCK_BYTES;
    while (wanted < MOST_SHARED_BLOCK_BYTES && wanted < pool->small_bytes[use] / 16)
        wanted *= 2;
    struct block *block = NULL;
    for (; !block && wanted >= size; wanted /= 2)
        block = take_block(device, use, heap, wanted);
    if (block)
        pool->open[use] = block;
    return block;
}

/* Its size is rounded up a little, so that it is likely to suit a later chunk too. */
static struct block *block_for_large_chunk(struct layer_device *device, enum memory_use use,
                                           enum heap_choice heap, VkDeviceSize size)
{
    VkDeviceSize step = (UINT64_C(1) << bit_length(size - 1)) / SIZES_PER_POWER / 2;
    return take_block(device, use, heap, round_up(size, step));
}

struct chunk *chunk_create(struct layer_device *device, enum memory_use use, enum heap_choice heap,
                           VkDeviceSize size)
{
    assert(size > 0);
    struct chunk *chunk = device->chunk_pool ? object_create(sizeof *chunk, destroy_chunk) : NULL;
    if (!chunk)
        return NULL;
    struct block *block = size <= SMALL_CHUNK_BYTES ? block_for_small_chunk(device, use, heap, size)
                                                    : block_for_large_chunk(device, use, heap, size);
    if (!block) {
        object_release(device, chunk);
        return NULL;
    }

    chunk->block = block;
    chunk->buffer = block->storage.buffer;
    chunk->offset = block->used;
    chunk->size = size;
    chunk->bytes = block->storage.mapped ? (uint8_t *)block->storage.mapped + block->used : NULL;
    chunk->is_cached = block->storage.is_cached;
    block->used += round_up(size, CHUNK_ALIGNMENT);
    block->live_chunks++;
    *total_for(device->chunk_pool, use, size) += size;
    return chunk;
}

struct chunk *chunk_create_for_host(struct layer_device *device, VkDeviceSize size)
{
    struct chunk *chunk = chunk_create(device, MEMORY_READBACK, BEST_HEAP, size);
    return chunk ? chunk : chunk_create(device, MEMORY_READBACK, ANOTHER_HEAP, size);
}

bool chunk_must_be_zeroed(const struct chunk *chunk)
{
    return chunk->block->use == MEMORY_LOG;
}

void chunk_pin_block(const struct chunk *chunk)
{
    chunk->block->is_pinned = true;
}

struct chunk_totals chunk_totals(const struct layer_device *device)
{
    const struct chunk_pool *pool = device->chunk_pool;
    if (!pool)
        return (struct chunk_totals){0};
    return (struct chunk_totals){
        .log_bytes = pool->small_bytes[MEMORY_LOG] + pool->large_bytes[MEMORY_LOG] +
                     pool->small_bytes[MEMORY_DEVICE] + pool->large_bytes[MEMORY_DEVICE],
        .small_readback_bytes = pool->small_bytes[MEMORY_READBACK],
        .allocations_are_scarce = pool->block_count >= device->properties.limits.maxMemoryAllocationCount / 4,
        .pages_are_free = pool->pages_are_free,
    };
}
