#pragma once

#include "gpu/vulkan/functions.h"
#include "trace/recording/job.h"

/* Between one level of an image's subresources and its place in a region that starts at `offset`. */
static inline VkBufferImageCopy level_copy(const struct image_shape *shape, VkImageSubresourceRange range,
                                           uint32_t level, VkDeviceSize offset)
{
    return (VkBufferImageCopy){.bufferOffset = offset + level_offset(shape, level),
                               .imageSubresource = {range.aspectMask, range.baseMipLevel + level,
                                                    range.baseArrayLayer, shape->layers},
                               .imageExtent = {level_extent(shape, level, 0), level_extent(shape, level, 1),
                                               level_extent(shape, level, 2)}};
}

static inline void change_layout(PFN_vkCmdPipelineBarrier record, VkCommandBuffer commands, VkImage image,
                                 VkImageSubresourceRange range, VkImageLayout from, VkImageLayout to)
{
    VkImageMemoryBarrier barrier = {VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                    NULL,
                                    VK_ACCESS_MEMORY_WRITE_BIT,
                                    VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
                                    from,
                                    to,
                                    VK_QUEUE_FAMILY_IGNORED,
                                    VK_QUEUE_FAMILY_IGNORED,
                                    image,
                                    range};
    record(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0,
           NULL, 1, &barrier);
}
