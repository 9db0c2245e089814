/* Makes, clears and reads the debug buffer. Its header is read first, so that only the part that a dispatch
 * used has to be copied and cleared. */
#include "gpu/vulkan/debug_buffer.h"

#include "trace/base/memory.h"

enum { DRIVER_PADDING = 1 << 20 }; /* a buffer may need a little more memory than its size */

uint64_t debug_buffer_limit(const struct gpu_context *gpu)
{
    uint64_t largest = MIN(gpu->properties.limits.maxStorageBufferRange, MAX_BUFFER_BYTES);
    if (gpu->largest_allocation > DRIVER_PADDING)
        largest = MIN(largest, gpu->largest_allocation - DRIVER_PADDING);
    return (largest - gputrace_buffer_size(0)) / SLOT_BYTES;
}

bool debug_buffer_create(struct task *task, struct gpu_context *gpu, uint64_t max_entries,
                         uint32_t further_words, enum memory_use use, struct debug_buffer *debug)
{
    uint64_t limit = debug_buffer_limit(gpu);
    if (max_entries > limit)
        return task_fail(task, GPUTRACE_E_LIMIT,
                         "%s can bind a buffer for at most %" PRIu64 " entries, not %" PRIu64,
                         gpu->properties.deviceName, limit, max_entries);

    size_t size = gputrace_buffer_size(max_entries);
    gputrace_buffer_init(debug->header, size);
    return gpu_buffer_create(task, &gpu->allocator, size + sizeof(uint32_t) * further_words,
                             VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, use, &debug->storage);
}

void debug_buffer_destroy(struct gpu_context *gpu, struct debug_buffer *debug)
{
    buffer_destroy(gpu, &debug->storage);
}

static bool clear_up_to(struct task *task, struct gpu_context *gpu, const struct debug_buffer *debug,
                        VkDeviceSize end)
{
    assert(end > HEADER_BYTES);
    if (!context_begin(task, gpu))
        return false;
    gpu->vk.CmdUpdateBuffer(gpu->commands, debug->storage.buffer, 0, HEADER_BYTES, debug->header);
    gpu->vk.CmdFillBuffer(gpu->commands, debug->storage.buffer, HEADER_BYTES, end - HEADER_BYTES, 0);
    return context_submit(task, gpu);
}

bool debug_buffer_clear(struct task *task, struct gpu_context *gpu, const struct debug_buffer *debug)
{
    return clear_up_to(task, gpu, debug, debug->storage.size);
}

bool debug_buffer_collect(struct task *task, struct gpu_context *gpu, const struct debug_buffer *debug,
                          struct debug_contents *contents)
{
    *contents = (struct debug_contents){0};

    uint32_t header[GPUTRACE_HEADER_WORDS];
    if (!buffer_download(task, gpu, &debug->storage, header, sizeof header))
        return false;
    if (header[GPUTRACE_AT_SIZE] != debug->header[GPUTRACE_AT_SIZE] ||
        header[GPUTRACE_AT_SCALE] != debug->header[GPUTRACE_AT_SCALE])
        return task_fail(
            task, GPUTRACE_E_CORRUPT,
            "the debug buffer was overwritten: bind all of it, and only where gputrace.glsl expects it");

    contents->hit_breakpoint = header[GPUTRACE_AT_BREAK];
    contents->size = buffer_used_bytes(header);
    contents->bytes = allocate_dense(task, contents->size, 1);
    if (!contents->bytes || !buffer_download(task, gpu, &debug->storage, contents->bytes, contents->size))
        return false;
    return clear_up_to(task, gpu, debug, contents->size);
}
