/* Implements gputrace_vulkan.h: a debug buffer on the application's device, and a trace of what has been
 * collected from it. This is a library of its own, so it reaches libgputrace only through the public calls.
 */
#include "gpu/vulkan/debug_buffer.h"
#include "gputrace_vulkan.h"
#include "trace/base/memory.h"

enum { DEFAULT_ENTRIES = 1 << 20 };

struct gputrace_vk {
    struct gpu_context gpu;
    struct debug_buffer buffer;
    VkDescriptorBufferInfo descriptor;
    gputrace_trace *trace;
    bool hit_breakpoint; /* since the last reset */
};

static bool check_info(struct task *task, const gputrace_vk_info *info)
{
    if (!info || info->struct_size < sizeof *info)
        return task_fail(task, GPUTRACE_E_INVALID, "set struct_size to sizeof(gputrace_vk_info)");

    const uint8_t *unknown_fields = (const uint8_t *)(info + 1);
    if (!all_zero(unknown_fields, info->struct_size - sizeof *info))
        return task_fail(task, GPUTRACE_E_VERSION,
                         "gputrace_vk_info sets fields of a later release: upgrade the library");

    if (!info->instance || !info->physical_device || !info->device || !info->queue)
        return task_fail(task, GPUTRACE_E_INVALID,
                         "gputrace_vk_info needs instance, physical_device, device and queue");
    return true;
}

/* Opens a context on the application's device. */
static bool borrow_device(struct task *task, const gputrace_vk_info *info, struct gpu_context *gpu)
{
    gpu->physical = info->physical_device;
    gpu->device = info->device;
    gpu->queue = info->queue;
    gpu->queue_family = info->queue_family;

    PFN_vkGetInstanceProcAddr get = info->get_instance_proc_addr;
    if (!get)
        get = vk_open_loader(task);
    if (!get || !vk_load_instance(task, &gpu->vk, get, info->instance))
        return false;
    if (!vk_load_device(task, &gpu->vk, info->device))
        return false;
    return context_open(task, gpu);
}

static bool create_debug_buffer(struct task *task, const gputrace_vk_info *info, gputrace_vk *debug)
{
    uint32_t max_entries = info->max_entries ? info->max_entries : DEFAULT_ENTRIES;
    if (!debug_buffer_create(task, &debug->gpu, max_entries, 0, MEMORY_DEVICE, &debug->buffer))
        return false;

    const struct gpu_buffer *storage = &debug->buffer.storage;
    debug->descriptor = (VkDescriptorBufferInfo){.buffer = storage->buffer, .range = storage->size};
    return debug_buffer_clear(task, &debug->gpu, &debug->buffer);
}

gputrace_status gputrace_vk_create(const gputrace_vk_info *info, gputrace_vk **out, gputrace_error *error)
{
    struct task task = {0};
    *out = NULL;
    if (!check_info(&task, info))
        return task_finish(&task, error);
    gputrace_vk *debug = allocate(&task, 1, sizeof *debug);
    if (!debug)
        return task_finish(&task, error);

    gputrace_status status;
    if (borrow_device(&task, info, &debug->gpu) && create_debug_buffer(&task, info, debug))
        status = gputrace_trace_create(debug->gpu.properties.deviceName, &debug->trace, error);
    else
        status = task_finish(&task, error);

    if (status == GPUTRACE_OK)
        *out = debug;
    else
        gputrace_vk_destroy(debug);
    return status;
}

void gputrace_vk_destroy(gputrace_vk *debug)
{
    if (!debug)
        return;
    debug_buffer_destroy(&debug->gpu, &debug->buffer);
    context_close(&debug->gpu);
    gputrace_trace_close(debug->trace);
    free(debug);
}

const VkDescriptorBufferInfo *gputrace_vk_descriptor(const gputrace_vk *debug)
{
    return &debug->descriptor;
}

gputrace_status gputrace_vk_set_grid(gputrace_vk *debug, const uint32_t groups[3],
                                     const uint32_t group_size[3], gputrace_error *error)
{
    struct task task = {0};
    gputrace_buffer_set_grid(debug->buffer.header, groups, group_size);
    debug_buffer_clear(&task, &debug->gpu, &debug->buffer);
    return task_finish(&task, error);
}

gputrace_status gputrace_vk_collect(gputrace_vk *debug, const char *kernel, gputrace_error *error)
{
    struct task task = {0};
    struct debug_contents contents;
    gputrace_status status;
    if (debug_buffer_collect(&task, &debug->gpu, &debug->buffer, &contents))
        status = gputrace_trace_add(debug->trace, contents.bytes, contents.size, kernel,
                                    debug->gpu.subgroup_size, error);
    else
        status = task_finish(&task, error);

    if (contents.hit_breakpoint)
        debug->hit_breakpoint = true;
    free(contents.bytes);
    return status;
}

bool gputrace_vk_breakpoint_hit(const gputrace_vk *debug)
{
    return debug->hit_breakpoint;
}

gputrace_status gputrace_vk_reset(gputrace_vk *debug, gputrace_error *error)
{
    struct task task = {0};
    gputrace_trace_clear(debug->trace);
    debug->hit_breakpoint = false;
    debug_buffer_clear(&task, &debug->gpu, &debug->buffer);
    return task_finish(&task, error);
}

gputrace_trace *gputrace_vk_trace(gputrace_vk *debug)
{
    return debug->trace;
}
