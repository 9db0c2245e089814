/* Hooks that tell a command buffer's cache of copies what may have been written. A transfer names its
 * buffer. A render pass may write anywhere, and so may the host before it sets an event. */
#include "gpu/capture/layer/commands/buffer_writes.h"

#include "gpu/capture/layer/base/session.h"
#include "gpu/capture/layer/commands/added_state.h"
#include "gpu/capture/layer/commands/pipeline_barriers.h"

/* A null buffer stands for any memory. Returns the device. */
static struct layer_device *note_write(VkCommandBuffer handle, VkBuffer buffer)
{
    struct layer_device *device = device_of(handle);
    if (!session_records())
        return device;

    lock_device(device);
    const struct shadow_commands *commands = find_commands(device, handle);
    if (commands && commands->added)
        copy_cache_forget(device, &commands->added->copies,
                          range_of_buffer(device, buffer, 0, VK_WHOLE_SIZE));
    unlock_device(device);
    return device;
}

/* ---- Transfers ---- */

static void hook_CmdCopyBuffer(VkCommandBuffer handle, VkBuffer source, VkBuffer target, uint32_t count,
                               const VkBufferCopy *regions)
{
    note_write(handle, target)->next.CmdCopyBuffer(handle, source, target, count, regions);
}

static void hook_CmdCopyBuffer2(VkCommandBuffer handle, const VkCopyBufferInfo2 *info)
{
    note_write(handle, info->dstBuffer)->next.CmdCopyBuffer2(handle, info);
}

static void hook_CmdCopyImageToBuffer(VkCommandBuffer handle, VkImage source, VkImageLayout layout,
                                      VkBuffer target, uint32_t count, const VkBufferImageCopy *regions)
{
    note_write(handle, target)->next.CmdCopyImageToBuffer(handle, source, layout, target, count, regions);
}

static void hook_CmdCopyImageToBuffer2(VkCommandBuffer handle, const VkCopyImageToBufferInfo2 *info)
{
    note_write(handle, info->dstBuffer)->next.CmdCopyImageToBuffer2(handle, info);
}

static void hook_CmdFillBuffer(VkCommandBuffer handle, VkBuffer target, VkDeviceSize offset,
                               VkDeviceSize size, uint32_t word)
{
    note_write(handle, target)->next.CmdFillBuffer(handle, target, offset, size, word);
}

static void hook_CmdUpdateBuffer(VkCommandBuffer handle, VkBuffer target, VkDeviceSize offset,
                                 VkDeviceSize size, const void *data)
{
    note_write(handle, target)->next.CmdUpdateBuffer(handle, target, offset, size, data);
}

static void hook_CmdCopyQueryPoolResults(VkCommandBuffer handle, VkQueryPool pool, uint32_t first,
                                         uint32_t count, VkBuffer target, VkDeviceSize offset,
                                         VkDeviceSize stride, VkQueryResultFlags flags)
{
    note_write(handle, target)
        ->next.CmdCopyQueryPoolResults(handle, pool, first, count, target, offset, stride, flags);
}

/* ---- Render passes and events. They order dispatches too. ---- */

static struct layer_device *note_render_pass(VkCommandBuffer handle)
{
    struct layer_device *device = note_write(handle, VK_NULL_HANDLE);
    note_full_dependency(device, handle);
    return device;
}

static void hook_CmdBeginRenderPass(VkCommandBuffer handle, const VkRenderPassBeginInfo *info,
                                    VkSubpassContents contents)
{
    note_render_pass(handle)->next.CmdBeginRenderPass(handle, info, contents);
}

static void hook_CmdBeginRenderPass2(VkCommandBuffer handle, const VkRenderPassBeginInfo *info,
                                     const VkSubpassBeginInfo *subpass)
{
    note_render_pass(handle)->next.CmdBeginRenderPass2(handle, info, subpass);
}

static void hook_CmdBeginRendering(VkCommandBuffer handle, const VkRenderingInfo *info)
{
    note_write(handle, VK_NULL_HANDLE)->next.CmdBeginRendering(handle, info);
}

static void hook_CmdWaitEvents(VkCommandBuffer handle, uint32_t count, const VkEvent *events,
                               VkPipelineStageFlags earlier, VkPipelineStageFlags later,
                               uint32_t memory_count, const VkMemoryBarrier *memory, uint32_t buffer_count,
                               const VkBufferMemoryBarrier *buffers, uint32_t image_count,
                               const VkImageMemoryBarrier *images)
{
    struct layer_device *device = note_write(handle, VK_NULL_HANDLE);
    note_plain_barrier(device, handle,
                       &(struct plain_barrier){earlier, later, memory_count, buffer_count, image_count,
                                               memory, buffers, images});
    device->next.CmdWaitEvents(handle, count, events, earlier, later, memory_count, memory, buffer_count,
                               buffers, image_count, images);
}

static void hook_CmdWaitEvents2(VkCommandBuffer handle, uint32_t count, const VkEvent *events,
                                const VkDependencyInfo *dependencies)
{
    struct layer_device *device = note_write(handle, VK_NULL_HANDLE);
    for (uint32_t i = 0; i < count; i++)
        note_dependencies(device, handle, &dependencies[i]);
    device->next.CmdWaitEvents2(handle, count, events, dependencies);
}

const struct hook buffer_write_hooks[] = {
    HOOK(CmdCopyBuffer),
    HOOK(CmdCopyBuffer2),
    HOOK(CmdCopyImageToBuffer),
    HOOK(CmdCopyImageToBuffer2),
    HOOK(CmdFillBuffer),
    HOOK(CmdUpdateBuffer),
    HOOK(CmdCopyQueryPoolResults),
    HOOK(CmdBeginRenderPass),
    HOOK(CmdBeginRenderPass2),
    HOOK(CmdBeginRendering),
    HOOK(CmdWaitEvents),
    HOOK(CmdWaitEvents2),
    {0},
};
