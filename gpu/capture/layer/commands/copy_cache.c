/* Keeps the copies in a short list. When that is full the smallest goes, since it is the cheapest to redo. */
#include "gpu/capture/layer/commands/copy_cache.h"

#include "gpu/capture/layer/shadows/resources.h"

enum { MAX_COPIES = 128 };

struct allocation_range range_of_buffer(const struct layer_device *device, VkBuffer handle,
                                        VkDeviceSize offset, VkDeviceSize size)
{
    const struct shadow_buffer *buffer = find_buffer(device, handle);
    if (!buffer || offset > buffer->size)
        return ANY_MEMORY;
    uint64_t memory = buffer->memory ? buffer->memory->base.object.handle : 0;
    return (struct allocation_range){
        .memory = memory,
        .start = buffer->memory_offset + offset,
        .size = size == VK_WHOLE_SIZE ? buffer->size - offset : size,
    };
}

struct chunk *copy_cache_find(const struct copy_cache *cache, struct allocation_range range)
{
    for (size_t i = 0; i < cache->copies.count; i++) {
        const struct cached_copy *copy = &cache->copies.items[i];
        if (copy->range.memory == range.memory && copy->range.start == range.start &&
            copy->range.size == range.size)
            return copy->chunk;
    }
    return NULL;
}

static void remove_copy(struct layer_device *device, struct copy_cache *cache, size_t index)
{
    object_release(device, cache->copies.items[index].chunk);
    cache->copies.items[index] = *LIST_LAST(&cache->copies);
    cache->copies.count--;
}

static size_t index_of_smallest(const struct copy_cache *cache)
{
    size_t smallest = 0;
    for (size_t i = 1; i < cache->copies.count; i++)
        if (cache->copies.items[i].range.size < cache->copies.items[smallest].range.size)
            smallest = i;
    return smallest;
}

void copy_cache_add(struct layer_device *device, struct copy_cache *cache, struct allocation_range range,
                    struct chunk *chunk)
{
    if (!range.memory)
        return;
    if (cache->copies.count == MAX_COPIES)
        remove_copy(device, cache, index_of_smallest(cache));
    struct cached_copy copy = {range, chunk};
    if (LIST_PUSH(&(struct task){0}, &cache->copies, copy))
        object_retain(chunk);
}

static bool may_overlap(struct allocation_range written, struct allocation_range copied)
{
    if (!written.memory)
        return true;
    return written.memory == copied.memory && written.start < copied.start + copied.size &&
           copied.start < written.start + written.size;
}

void copy_cache_forget(struct layer_device *device, struct copy_cache *cache, struct allocation_range written)
{
    for (size_t i = cache->copies.count; i-- > 0;)
        if (may_overlap(written, cache->copies.items[i].range))
            remove_copy(device, cache, i);
}

void copy_cache_free(struct layer_device *device, struct copy_cache *cache)
{
    copy_cache_forget(device, cache, ANY_MEMORY);
    free(cache->copies.items);
}
