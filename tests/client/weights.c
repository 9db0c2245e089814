/* The client's scenarios in which many dispatches of one command buffer read the same buffer, as the layers
 * of a network read their weights. k.spv has `data` at binding 0 and the weights at binding 1. */
#include "tests/client/client.h"

struct network {
    struct gpu *gpu;
    struct buffer weights;
    VkPipelineLayout layout;
    VkDescriptorSet set;
    VkPipeline pipeline;
    VkCommandBuffer commands;
};

/* Returns a second buffer over the same memory, which transfers can use too. */
static VkBuffer make_alias(struct gpu *gpu, struct buffer buffer, VkDeviceSize size)
{
    VkBufferCreateInfo info = {
        TYPE(BUFFER_CREATE_INFO),
        .size = size,
        .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                 VK_BUFFER_USAGE_TRANSFER_DST_BIT,
    };
    VkBuffer alias;
    MUST(vkCreateBuffer(gpu->device, &info, NULL, &alias));
    MUST(vkBindBufferMemory(gpu->device, alias, buffer.memory, 0));
    return own(gpu, VK_OBJECT_TYPE_BUFFER, alias);
}

static struct network start_network(struct gpu *gpu, VkDeviceSize weight_bytes)
{
    const VkDescriptorType storage = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    VkDescriptorSetLayout set_layout = make_set_layout(gpu, 0, storage, 2);
    struct network network = {
        .gpu = gpu,
        .weights = make_buffer(gpu, weight_bytes),
        .layout = make_layout(gpu, &set_layout, 1),
        .set = make_set(gpu, set_layout),
        .commands = begin_primary(gpu),
    };
    network.pipeline = make_pipeline(gpu, "k.spv", network.layout);
    network.weights.handle = make_alias(gpu, network.weights, weight_bytes);
    network.weights.words[0] = 1;

    VkDescriptorBufferInfo data = {gpu->data.handle, 0, VK_WHOLE_SIZE};
    VkDescriptorBufferInfo weights = {network.weights.handle, 0, VK_WHOLE_SIZE};
    write_set(gpu, buffer_write(network.set, 0, storage, &data));
    write_set(gpu, buffer_write(network.set, 1, storage, &weights));
    return network;
}

static void order_everything(VkCommandBuffer commands)
{
    VkMemoryBarrier barrier = {TYPE(MEMORY_BARRIER), .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                               .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0,
                         1, &barrier, 0, NULL, 0, NULL);
}

static void run_kernel(const struct network *network, VkPipeline pipeline)
{
    order_everything(network->commands);
    bind_pipeline(network->commands, pipeline, network->layout, 1);
    bind_set(network->commands, network->layout, 0, network->set);
    vkCmdDispatch(network->commands, 1, 1, 1);
    order_everything(network->commands);
}

/* REPEATS dispatches read GROUPS megabytes. */
static void constant_weights(struct gpu *gpu)
{
    struct network network = start_network(gpu, (VkDeviceSize)arguments.groups * 1000 * 1000);
    for (uint32_t i = 0; i < arguments.repeats; i++)
        run_kernel(&network, network.pipeline);
    submit_and_wait(gpu, end_commands(network.commands));
}

/* The first weight is 1 for the first dispatch of k.spv, and is changed in another way before each of the
 * next seven: to 2, 3 and so on. The last change is second.spv's. */
static void changing_weights(struct gpu *gpu)
{
    struct network network = start_network(gpu, DATA_BYTES);
    VkCommandBuffer commands = network.commands;
    VkBuffer weights = network.weights.handle;
    struct buffer source = make_buffer(gpu, DATA_BYTES);
    source.handle = make_alias(gpu, source, DATA_BYTES);
    source.words[0] = 4;
    source.words[1] = 5;
    run_kernel(&network, network.pipeline);

    vkCmdFillBuffer(commands, weights, 0, sizeof(uint32_t), 2);
    run_kernel(&network, network.pipeline);

    vkCmdUpdateBuffer(commands, weights, 0, sizeof(uint32_t), &(uint32_t){3});
    run_kernel(&network, network.pipeline);

    vkCmdCopyBuffer(commands, source.handle, weights, 1, &(VkBufferCopy){.size = sizeof(uint32_t)});
    run_kernel(&network, network.pipeline);

    VkBufferCopy2 second_word = {TYPE(BUFFER_COPY_2), .srcOffset = sizeof(uint32_t),
                                 .size = sizeof(uint32_t)};
    vkCmdCopyBuffer2(commands,
                     &(VkCopyBufferInfo2){TYPE(COPY_BUFFER_INFO_2), .srcBuffer = source.handle,
                                          .dstBuffer = weights, .regionCount = 1, .pRegions = &second_word});
    run_kernel(&network, network.pipeline);

    vkCmdFillBuffer(commands, make_alias(gpu, network.weights, DATA_BYTES), 0, sizeof(uint32_t), 6);
    run_kernel(&network, network.pipeline);

    VkCommandBuffer inner = begin_commands(gpu, VK_COMMAND_BUFFER_LEVEL_SECONDARY, 0);
    vkCmdFillBuffer(inner, weights, 0, sizeof(uint32_t), 7);
    vkCmdExecuteCommands(commands, 1, &(VkCommandBuffer){end_commands(inner)});
    run_kernel(&network, network.pipeline);

    run_kernel(&network, make_pipeline(gpu, "second.spv", network.layout));
    run_kernel(&network, network.pipeline);
    submit_and_wait(gpu, end_commands(commands));
}

/* After one dispatch of the usual k.spv, it loads its weights: it takes GROUPS MiB of the first type of
 * memory. */
static void allocate_late(struct gpu *gpu)
{
    VkCommandBuffer commands = begin_primary(gpu);
    bind_pipeline(commands, make_pipeline(gpu, "k.spv", gpu->layout), gpu->layout, 1);
    bind_set(commands, gpu->layout, 0, gpu->set);
    vkCmdDispatch(commands, 1, 1, 1);
    submit_and_wait(gpu, end_commands(commands));
    vkFreeCommandBuffers(gpu->device, gpu->commands, 1, &commands);

    VkMemoryAllocateInfo info = {TYPE(MEMORY_ALLOCATE_INFO),
                                 .allocationSize = (VkDeviceSize)arguments.groups << 20};
    VkDeviceMemory memory;
    MUST(vkAllocateMemory(gpu->device, &info, NULL, &memory));
    vkFreeMemory(gpu->device, memory, NULL);
}

const struct scenario weight_scenarios[] = {
    {"constant-weights", constant_weights},
    {"changing-weights", changing_weights},
    {"allocate-late", allocate_late},
    {0},
};
