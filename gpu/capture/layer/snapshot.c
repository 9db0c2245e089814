#include "gpu/capture/layer/snapshot.h"

#include "gpu/vulkan/image_copy.h"

static void copy_image(const struct layer_device *device, VkCommandBuffer commands, const struct piece *piece,
                       const struct image_shape *shape, VkBuffer target, VkDeviceSize offset)
{
    bool as_it_is = piece->layout == VK_IMAGE_LAYOUT_GENERAL;
    VkImageLayout layout = as_it_is ? piece->layout : VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
    VkImageSubresourceRange whole = piece->subresources;
    whole.aspectMask =
        piece->is_disjoint ? whole.aspectMask : VK_IMAGE_ASPECT_COLOR_BIT; /* planes change together */
    if (!as_it_is)
        change_layout(device->next.CmdPipelineBarrier, commands, piece->image, whole, piece->layout, layout);
    for (uint32_t level = 0; level < shape->levels; level++) {
        VkBufferImageCopy copy = level_copy(shape, piece->subresources, level, offset);
        device->next.CmdCopyImageToBuffer(commands, piece->image, layout, target, 1, &copy);
    }
    if (!as_it_is)
        change_layout(device->next.CmdPipelineBarrier, commands, piece->image, whole, layout, piece->layout);
}

void record_snapshot(const struct layer_device *device, VkCommandBuffer commands,
                     const struct snapshot *snapshot, const struct grid *grid, const struct log *log,
                     enum moment moment)
{
    VkBuffer target = log->memory->buffer;
    VkDeviceSize start = snapshot_start(log);
    record_barrier(device, commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT);
    if (grid->indirect && moment == BEFORE)
        device->next.CmdCopyBuffer(commands, grid->indirect, target, 1,
                                   &(VkBufferCopy){grid->indirect_offset, start, sizeof grid->groups});
    for (size_t i = 0; i < snapshot->pieces.count; i++) {
        const struct piece *piece = &snapshot->pieces.items[i];
        VkDeviceSize place = snapshot->places[piece->region].at[moment];
        if (place && piece->image)
            copy_image(device, commands, piece, &snapshot->job.regions.items[piece->region].image, target,
                       start + place);
        else if (place)
            device->next.CmdCopyBuffer(
                commands, piece->source.buffer, target, 1,
                &(VkBufferCopy){piece->source.offset, start + place + piece->at, piece->source.range});
    }
    record_barrier(device, commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
}
