/* The client's scenarios that part two dispatches in every way, rightly or not. Each dispatches k.spv twice,
 * pushing 0 and then 1. */
#include "tests/client/client.h"

#define SHADERS VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT

static VkCommandBuffer begin_with_dispatch(struct gpu *gpu, uint32_t push)
{
    VkCommandBuffer commands = begin_primary(gpu);
    vkCmdBindPipeline(commands, COMPUTE, make_pipeline(gpu, "k.spv", gpu->layout));
    bind_set(commands, gpu->layout, 0, gpu->set);
    vkCmdPushConstants(commands, gpu->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof push, &push);
    vkCmdDispatch(commands, arguments.groups, 1, 1);
    return commands;
}

static void end_with_dispatch(struct gpu *gpu, VkCommandBuffer commands)
{
    const uint32_t push = 1;
    vkCmdPushConstants(commands, gpu->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof push, &push);
    vkCmdDispatch(commands, arguments.groups, 1, 1);
    submit_and_wait(gpu, end_commands(commands));
}

static void no_barrier(struct gpu *gpu)
{
    end_with_dispatch(gpu, begin_with_dispatch(gpu, 0));
}

static void execution_barrier(struct gpu *gpu)
{
    VkCommandBuffer commands = begin_with_dispatch(gpu, 0);
    vkCmdPipelineBarrier(commands, SHADERS, SHADERS, 0, 0, NULL, 0, NULL, 0, NULL);
    end_with_dispatch(gpu, commands);
}

static void part_by_buffer_barrier(struct gpu *gpu, VkBuffer buffer)
{
    VkBufferMemoryBarrier barrier = {TYPE(BUFFER_MEMORY_BARRIER),
                                     .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT,
                                     .dstAccessMask = VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT,
                                     .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                     .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                     .buffer = buffer,
                                     .size = VK_WHOLE_SIZE};
    VkCommandBuffer commands = begin_with_dispatch(gpu, 0);
    vkCmdPipelineBarrier(commands, SHADERS, SHADERS, 0, 0, NULL, 1, &barrier, 0, NULL);
    end_with_dispatch(gpu, commands);
}

static void buffer_barrier(struct gpu *gpu)
{
    part_by_buffer_barrier(gpu, gpu->data.handle);
}

static void other_buffer_barrier(struct gpu *gpu)
{
    part_by_buffer_barrier(gpu, make_buffer(gpu, DATA_BYTES).handle);
}

static void two_command_buffers(struct gpu *gpu)
{
    VkCommandBuffer both[] = {end_commands(begin_with_dispatch(gpu, 0)),
                              end_commands(begin_with_dispatch(gpu, 1))};
    VkSubmitInfo info = {TYPE(SUBMIT_INFO), .commandBufferCount = COUNT_OF(both), .pCommandBuffers = both};
    MUST(vkQueueSubmit(gpu->queue, 1, &info, VK_NULL_HANDLE));
    MUST(vkQueueWaitIdle(gpu->queue));
}

static void two_submissions(struct gpu *gpu)
{
    submit(gpu, end_commands(begin_with_dispatch(gpu, 0)));
    submit_and_wait(gpu, end_commands(begin_with_dispatch(gpu, 1)));
}

static void wait_between(struct gpu *gpu)
{
    submit_and_wait(gpu, end_commands(begin_with_dispatch(gpu, 0)));
    submit_and_wait(gpu, end_commands(begin_with_dispatch(gpu, 1)));
}

const struct scenario hazard_scenarios[] = {
    {"no-barrier", no_barrier},
    {"execution-barrier", execution_barrier},
    {"buffer-barrier", buffer_barrier},
    {"other-buffer-barrier", other_buffer_barrier},
    {"two-command-buffers", two_command_buffers},
    {"two-submissions", two_submissions},
    {"wait-between", wait_between},
    {0},
};
