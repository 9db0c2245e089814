/* Short ways to record the barriers, copies and fills that the layer adds to command buffers. */
#pragma once

#include "gpu/capture/layer/memory/chunks.h"

/* A command buffer that is being recorded. */
struct recorder {
    const struct layer_device *device;
    VkCommandBuffer commands;
};

#define STAGE_TRANSFER VK_PIPELINE_STAGE_TRANSFER_BIT
#define STAGE_COMPUTE  VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT
#define STAGE_ALL      VK_PIPELINE_STAGE_ALL_COMMANDS_BIT

/* Orders all writes in the stages `earlier` before all accesses in the stages `later`, and the host's. */
static inline void record_barrier(struct recorder to, VkPipelineStageFlags earlier,
                                  VkPipelineStageFlags later)
{
    VkMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
    };
    to.device->next.CmdPipelineBarrier(to.commands, earlier, later | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                                       &barrier, 0, NULL, 0, NULL);
}

struct buffer_position {
    VkBuffer buffer;
    VkDeviceSize offset;
};

static inline struct buffer_position in_chunk(const struct chunk *chunk, VkDeviceSize offset)
{
    return (struct buffer_position){chunk->buffer, chunk->offset + offset};
}

static inline void record_copy(struct recorder to, struct buffer_position source,
                               struct buffer_position target, VkDeviceSize size)
{
    VkBufferCopy copy = {.srcOffset = source.offset, .dstOffset = target.offset, .size = size};
    to.device->next.CmdCopyBuffer(to.commands, source.buffer, target.buffer, 1, &copy);
}

/* Copies several parts of one chunk to another. Their offsets are within the chunks, and are changed. */
static inline void record_copies(struct recorder to, const struct chunk *source, const struct chunk *target,
                                 VkBufferCopy *parts, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        parts[i].srcOffset += source->offset;
        parts[i].dstOffset += target->offset;
    }
    to.device->next.CmdCopyBuffer(to.commands, source->buffer, target->buffer, count, parts);
}

static inline void record_fill(struct recorder to, struct buffer_position target, VkDeviceSize size,
                               uint32_t word)
{
    if (size > 0)
        to.device->next.CmdFillBuffer(to.commands, target.buffer, target.offset, size, word);
}
