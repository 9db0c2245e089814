/* The life of a snapshot, and the commands that take it. snapshot_plan.c works out what it must hold. */
#include "gpu/capture/layer/snapshot.h"

#include "gpu/capture/layer/session.h"
#include "gpu/vulkan/image_copy.h"

static void destroy_snapshot(struct layer_device *device, struct object *object)
{
    (void)device;
    struct snapshot *snapshot = (struct snapshot *)object;
    job_free(&snapshot->job);
    free(snapshot->copies.items);
    free(snapshot->offsets);
}

struct snapshot *snapshot_create(void)
{
    return object_create(sizeof(struct snapshot), destroy_snapshot);
}

void snapshot_skip(struct snapshot *snapshot, const char *format, ...)
{
    if (snapshot->job.skipped)
        return;

    char reason[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);

    struct task task = {0};
    snapshot->job.skipped = copy_string(&task, reason);
    session_check(&task);
}

/* An image that is not in the general layout is changed to one that can be copied, and then changed back. */
static void record_image_copy(const struct layer_device *device, VkCommandBuffer commands,
                              const struct region_copy *copy, const struct image_shape *shape,
                              VkBuffer target, VkDeviceSize offset)
{
    PFN_vkCmdPipelineBarrier barrier = device->next.CmdPipelineBarrier;
    bool changes_layout = copy->layout != VK_IMAGE_LAYOUT_GENERAL;
    VkImageLayout layout = changes_layout ? VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL : copy->layout;

    VkImageSubresourceRange changed = copy->subresources;
    changed.aspectMask = copy->changed_aspects;

    if (changes_layout)
        change_layout(barrier, commands, copy->image, changed, copy->layout, layout);
    for (uint32_t level = 0; level < shape->levels; level++) {
        VkBufferImageCopy one_level = level_copy(shape, copy->subresources, level, offset);
        device->next.CmdCopyImageToBuffer(commands, copy->image, layout, target, 1, &one_level);
    }
    if (changes_layout)
        change_layout(barrier, commands, copy->image, changed, layout, copy->layout);
}

static void record_buffer_copy(const struct layer_device *device, VkCommandBuffer commands,
                               VkDescriptorBufferInfo source, VkBuffer target, VkDeviceSize offset)
{
    VkBufferCopy copy = {.srcOffset = source.offset, .dstOffset = offset, .size = source.range};
    device->next.CmdCopyBuffer(commands, source.buffer, target, 1, &copy);
}

void record_snapshot(const struct layer_device *device, VkCommandBuffer commands,
                     const struct snapshot *snapshot, const struct grid *grid, const struct log *log,
                     enum moment moment)
{
    assert(log->snapshot_bytes == snapshot->size);
    VkBuffer target = log_buffer(log);
    VkDeviceSize start = snapshot_start(log);
    record_barrier(device, commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT);

    if (grid->indirect && moment == BEFORE) {
        VkDescriptorBufferInfo groups = {
            .buffer = grid->indirect,
            .offset = grid->indirect_offset,
            .range = sizeof grid->groups,
        };
        record_buffer_copy(device, commands, groups, target, start);
    }

    for (size_t i = 0; i < snapshot->copies.count; i++) {
        const struct region_copy *copy = &snapshot->copies.items[i];
        const struct region *region = &snapshot->job.regions.items[copy->region];
        VkDeviceSize offset = snapshot->offsets[copy->region].at[moment];
        if (offset == NOT_COPIED)
            continue;
        if (copy->image)
            record_image_copy(device, commands, copy, &region->image, target, start + offset);
        else
            record_buffer_copy(device, commands, copy->source, target,
                               start + offset + copy->offset_in_region);
    }

    record_barrier(device, commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
}
