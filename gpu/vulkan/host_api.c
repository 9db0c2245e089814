/* gputrace_vulkan.h. It is a library of its own, so it reaches libgputrace only through the public calls. */
#include "gpu/vulkan/debug_buffer.h"
#include "gputrace_vulkan.h"
#include "trace/base/memory.h"

enum { DEFAULT_ENTRIES = 1 << 20 };

struct gputrace_vk {
    struct link link;
    struct debug_buffer buffer;
    VkDescriptorBufferInfo descriptor;
    gputrace_trace *trace;
    bool hit_breakpoint;
};

static bool check_info(struct task *task, const gputrace_vk_info *info)
{
    if (!info || info->struct_size < sizeof *info)
        return task_fail(task, GPUTRACE_E_INVALID, "set struct_size to sizeof(gputrace_vk_info)");
    if (!all_zero((const uint8_t *)(info + 1), info->struct_size - sizeof *info))
        return task_fail(task, GPUTRACE_E_VERSION,
                         "gputrace_vk_info sets fields of a later release: upgrade the library");
    return (info->instance && info->physical_device && info->device && info->queue) ||
           task_fail(task, GPUTRACE_E_INVALID,
                     "gputrace_vk_info needs instance, physical_device, device and queue");
}

static bool adopt_device(struct task *task, const gputrace_vk_info *info, struct link *link)
{
    PFN_vkGetInstanceProcAddr get =
        info->get_instance_proc_addr ? info->get_instance_proc_addr : vk_open_loader(task);
    *link = (struct link){.physical = info->physical_device,
                          .device = info->device,
                          .queue = info->queue,
                          .queue_family = info->queue_family};
    return get && vk_load_instance(task, &link->vk, get, info->instance) &&
           vk_load_device(task, &link->vk, info->device) && link_open(task, link);
}

gputrace_status gputrace_vk_create(const gputrace_vk_info *info, gputrace_vk **out, gputrace_error *error)
{
    struct task task = {0};
    gputrace_vk *debug = check_info(&task, info) ? allocate(&task, 1, sizeof *debug) : NULL;
    bool ready =
        debug && adopt_device(&task, info, &debug->link) &&
        debug_buffer_create(&task, &debug->link, info->max_entries ? info->max_entries : DEFAULT_ENTRIES, 0,
                            &debug->buffer) &&
        debug_buffer_clear(&task, &debug->link, &debug->buffer);
    gputrace_status status =
        ready ? gputrace_trace_create(debug->link.properties.deviceName, &debug->trace, error)
              : task_finish(&task, error);
    if (ready && status == GPUTRACE_OK) {
        debug->descriptor = (VkDescriptorBufferInfo){debug->buffer.gpu.buffer, 0, debug->buffer.gpu.size};
    } else {
        gputrace_vk_destroy(debug);
        debug = NULL;
    }
    *out = debug;
    return status;
}

void gputrace_vk_destroy(gputrace_vk *debug)
{
    if (!debug)
        return;
    buffer_destroy(&debug->link, &debug->buffer.gpu);
    link_close(&debug->link);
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
    debug_buffer_clear(&task, &debug->link, &debug->buffer);
    return task_finish(&task, error);
}

gputrace_status gputrace_vk_collect(gputrace_vk *debug, const char *kernel, gputrace_error *error)
{
    struct task task = {0};
    struct harvest harvest;
    gputrace_status status = debug_buffer_harvest(&task, &debug->link, &debug->buffer, &harvest)
                                 ? gputrace_trace_add(debug->trace, harvest.bytes, harvest.size, kernel,
                                                      debug->link.subgroup_size, error)
                                 : task_finish(&task, error);
    debug->hit_breakpoint |= harvest.hit_breakpoint;
    free(harvest.bytes);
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
    debug_buffer_clear(&task, &debug->link, &debug->buffer);
    return task_finish(&task, error);
}

gputrace_trace *gputrace_vk_trace(gputrace_vk *debug)
{
    return debug->trace;
}
