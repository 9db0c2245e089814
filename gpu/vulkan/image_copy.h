/* Helpers for copying an image to or from a buffer, in the packing that a recording uses. The layer copies
 * images out with them, and the runner copies them back in. */
#pragma once

#include "gpu/vulkan/functions.h"
#include "trace/recording/image_shape.h"

/* Describes the copy of one mip level. `range` says which subresources of the image `shape` stands for, and
 * `offset` is where the first level starts in the buffer. */
static inline VkBufferImageCopy level_copy(const struct image_shape *shape, VkImageSubresourceRange range,
                                           uint32_t level, VkDeviceSize offset)
{
    VkImageSubresourceLayers layers = {
        .aspectMask = range.aspectMask,
        .mipLevel = range.baseMipLevel + level,
        .baseArrayLayer = range.baseArrayLayer,
        .layerCount = shape->layers,
    };
    VkExtent3D extent = {
        .width = level_extent(shape, level, 0),
        .height = level_extent(shape, level, 1),
        .depth = level_extent(shape, level, 2),
    };
    return (VkBufferImageCopy){
        .bufferOffset = offset + level_offset(shape, level),
        .imageSubresource = layers,
        .imageExtent = extent,
    };
}

/* Records a change of an image's layout, ordered after all earlier commands and before all later ones. */
static inline void change_layout(PFN_vkCmdPipelineBarrier record, VkCommandBuffer commands, VkImage image,
                                 VkImageSubresourceRange range, VkImageLayout from, VkImageLayout to)
{
    VkImageMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
        .oldLayout = from,
        .newLayout = to,
        .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .image = image,
        .subresourceRange = range,
    };
    record(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0,
           NULL, 1, &barrier);
}
