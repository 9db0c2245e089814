#include "gpu/vulkan/debug_buffer.h"

#include "trace/base/memory.h"

uint64_t debug_buffer_limit(const struct link *link)
{
    return (MIN(link->properties.limits.maxStorageBufferRange, MAX_BUFFER_BYTES) - gputrace_buffer_size(0)) /
           SLOT_BYTES;
}

bool debug_buffer_create(struct task *task, struct link *link, uint64_t max_entries, uint32_t shadow_words,
                         struct debug_buffer *debug)
{
    if (max_entries > debug_buffer_limit(link))
        return task_fail(task, GPUTRACE_E_LIMIT,
                         "%s can bind a buffer for at most %" PRIu64 " entries, not %" PRIu64,
                         link->properties.deviceName, debug_buffer_limit(link), max_entries);
    gputrace_buffer_init(debug->header, gputrace_buffer_size(max_entries));
    debug->header[GPUTRACE_AT_SHADOW_WORDS] = shadow_words;
    return buffer_create(task, link, gputrace_buffer_size(max_entries) + sizeof(uint32_t) * shadow_words,
                         &debug->gpu);
}

static bool clear_up_to(struct task *task, struct link *link, const struct debug_buffer *debug,
                        VkDeviceSize end)
{
    if (!link_begin(task, link))
        return false;
    link->vk.CmdUpdateBuffer(link->commands, debug->gpu.buffer, 0, HEADER_BYTES, debug->header);
    link->vk.CmdFillBuffer(link->commands, debug->gpu.buffer, HEADER_BYTES, end - HEADER_BYTES, 0);
    return link_submit(task, link);
}

bool debug_buffer_clear(struct task *task, struct link *link, const struct debug_buffer *debug)
{
    return clear_up_to(task, link, debug, debug->gpu.size);
}

bool debug_buffer_harvest(struct task *task, struct link *link, const struct debug_buffer *debug,
                          struct harvest *harvest)
{
    uint32_t header[GPUTRACE_HEADER_WORDS];
    *harvest = (struct harvest){0};
    if (!buffer_download(task, link, &debug->gpu, header, sizeof header))
        return false;
    if (header[GPUTRACE_AT_SIZE] != debug->header[GPUTRACE_AT_SIZE] ||
        header[GPUTRACE_AT_SCALE] != debug->header[GPUTRACE_AT_SCALE])
        return task_fail(
            task, GPUTRACE_E_CORRUPT,
            "the debug buffer was overwritten: bind all of it, and only where gputrace.glsl expects it");
    harvest->hit_breakpoint = header[GPUTRACE_AT_BREAK];
    harvest->size = buffer_used_bytes(header);
    harvest->bytes = allocate_dense(task, harvest->size, 1);
    return harvest->bytes && buffer_download(task, link, &debug->gpu, harvest->bytes, harvest->size) &&
           clear_up_to(task, link, debug, harvest->size);
}
