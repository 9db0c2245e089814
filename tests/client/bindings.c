/* The client's scenarios that bind descriptors in every way, name things, and make what the layer leaves
 * alone. */
#include "tests/client/client.h"

#define DYNAMIC VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC

/* Dispatches k.spv once. `offset` is the set's dynamic offset, or NULL if it has none. */
static void run_with_set(struct gpu *gpu, VkPipelineLayout layout, VkDescriptorSet set,
                         const uint32_t *offset)
{
    VkCommandBuffer commands = begin_primary(gpu);
    bind_pipeline(commands, make_pipeline(gpu, "k.spv", layout), layout, 1);
    vkCmdBindDescriptorSets(commands, COMPUTE, layout, 0, 1, &set, offset ? 1 : 0, offset);
    vkCmdDispatch(commands, arguments.groups, 1, 1);
    submit_and_wait(gpu, end_commands(commands));
}

/* Two dispatches: one after a plain push of its descriptor, and one after a push by template. */
static void by_pushing(struct gpu *gpu)
{
    VkDescriptorSetLayout pushed = make_set_layout(gpu, PUSHED, STORAGE, 1);
    VkPipelineLayout layout = make_layout(gpu, &pushed, 1);
    VkPipeline pipeline = make_pipeline(gpu, "k.spv", layout);
    VkWriteDescriptorSet write = buffer_write(VK_NULL_HANDLE, 0, STORAGE, RANGE(gpu, 1024, 128));
    VkCommandBuffer commands = begin_primary(gpu);
    bind_pipeline(commands, pipeline, layout, 1);
    EXTENSION(gpu, CmdPushDescriptorSetKHR)(commands, COMPUTE, layout, 0, 1, &write);
    vkCmdDispatch(commands, 1, 1, 1);

    VkDescriptorUpdateTemplate update =
        make_template(gpu, VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_PUSH_DESCRIPTORS_KHR, layout);
    EXTENSION(gpu, CmdPushDescriptorSetWithTemplateKHR)(commands, update, layout, 0, RANGE(gpu, 1280, 128));
    vkCmdDispatch(commands, 1, 1, 1);
    submit_and_wait(gpu, end_commands(commands));
}

/* Five dispatches, each with 128 bytes bound in another way, at 256, 512 and so on. */
static void descriptors(struct gpu *gpu)
{
    VkDescriptorSetLayout dynamic = make_set_layout(gpu, 0, DYNAMIC, 1);
    VkDescriptorSet set = make_set(gpu, dynamic);
    write_set(gpu, buffer_write(set, 0, DYNAMIC, RANGE(gpu, 0, 128)));
    run_with_set(gpu, make_layout(gpu, &dynamic, 1), set, &(uint32_t){256});

    /* One write spills into binding 1, which is then copied. Binding 2 is never written. */
    VkDescriptorBufferInfo pair[] = {*RANGE(gpu, 0, 64), *RANGE(gpu, 512, 128)};
    VkWriteDescriptorSet spill =
        buffer_write(make_set(gpu, make_set_layout(gpu, 0, STORAGE, 3)), 0, STORAGE, pair);
    VkCopyDescriptorSet copy = {TYPE(COPY_DESCRIPTOR_SET), .srcSet = spill.dstSet, .srcBinding = 1,
                                .dstSet = gpu->set, .descriptorCount = 1};
    spill.descriptorCount = 2;
    vkUpdateDescriptorSets(gpu->device, 1, &spill, 1, &copy);
    run_with_set(gpu, gpu->layout, gpu->set, NULL);

    vkUpdateDescriptorSetWithTemplate(
        gpu->device, gpu->set,
        make_template(gpu, VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_DESCRIPTOR_SET, gpu->layout),
        RANGE(gpu, 768, 128));
    run_with_set(gpu, gpu->layout, gpu->set, NULL);
    by_pushing(gpu);
}

/* Set 1 is bound before k.spv, which has no such set, and used after it by second.spv. */
static void run_around(struct gpu *gpu, VkDescriptorSetLayoutCreateFlags flags)
{
    VkDescriptorSetLayout sets[] = {gpu->set_layout, make_set_layout(gpu, flags, STORAGE, 1)};
    VkPipelineLayout wide = make_layout(gpu, sets, 2);
    bool is_pushed = flags & PUSHED;
    VkDescriptorSet second = is_pushed ? VK_NULL_HANDLE : make_set(gpu, sets[1]);
    VkWriteDescriptorSet write = buffer_write(second, 0, STORAGE, RANGE(gpu, 0, 128));

    VkCommandBuffer commands = begin_primary(gpu);
    bind_set(commands, wide, 0, gpu->set);
    if (is_pushed) {
        EXTENSION(gpu, CmdPushDescriptorSetKHR)(commands, COMPUTE, wide, 1, 1, &write);
    } else {
        write_set(gpu, write);
        bind_set(commands, wide, 1, second);
    }

    bind_pipeline(commands, make_pipeline(gpu, "k.spv", gpu->layout), gpu->layout, 1);
    vkCmdDispatch(commands, 1, 1, 1);
    bind_pipeline(commands, make_pipeline(gpu, "second.spv", wide), wide, 10);
    vkCmdDispatch(commands, 1, 1, 1);
    submit_and_wait(gpu, end_commands(commands));
}

static void lasting_sets(struct gpu *gpu)
{
    run_around(gpu, 0);
    run_around(gpu, PUSHED);
}

/* Its layout has as many sets as the device can bind. */
static void no_free_set(struct gpu *gpu)
{
    VkDescriptorSetLayout empty = make_set_layout(gpu, 0, STORAGE, 0);
    VkDescriptorSetLayout sets[64] = {gpu->set_layout};
    for (size_t i = 1; i < COUNT_OF(sets); i++)
        sets[i] = empty;
    run_with_set(gpu, make_layout(gpu, sets, gpu->limits.maxBoundDescriptorSets), gpu->set, NULL);
}

/* It binds a debug buffer at binding 1, and saves that as own.bin. */
static void own_debug_buffer(struct gpu *gpu)
{
    enum { BYTES = 1 << 16 };
    struct buffer debug = make_buffer(gpu, BYTES);
    VkDescriptorSetLayout both = make_set_layout(gpu, 0, STORAGE, 2);
    VkDescriptorSet set = make_set(gpu, both);
    write_set(gpu, buffer_write(set, 0, STORAGE, RANGE(gpu, 0, 128)));
    write_set(gpu, buffer_write(set, 1, STORAGE, &(VkDescriptorBufferInfo){debug.handle, 0, BYTES}));
    run_with_set(gpu, make_layout(gpu, &both, 1), set, NULL);

    FILE *file = fopen("own.bin", "wb");
    require(file != NULL, "open own.bin");
    require(fwrite(debug.words, BYTES, 1, file) == 1, "write own.bin");
    require(fclose(file) == 0, "close own.bin");
}

#define LABEL(text) (&(VkDebugUtilsLabelEXT){TYPE(DEBUG_UTILS_LABEL_EXT), .pLabelName = (text)})

/* Two dispatches of a named pipeline, within a label of the queue. The first has a label of its own too. */
static void named(struct gpu *gpu)
{
    VkPipeline pipeline = make_pipeline(gpu, "k.spv", gpu->layout);
    VkCommandBuffer commands = begin_primary(gpu);
    give_name(gpu, VK_OBJECT_TYPE_PIPELINE, pipeline, "attention");
    give_name(gpu, VK_OBJECT_TYPE_BUFFER, gpu->data.handle, "scores");
    EXTENSION(gpu, CmdBeginDebugUtilsLabelEXT)(commands, LABEL("layer \"3\"\033[2J"));
    record_dispatch(gpu, commands, pipeline, 11);
    EXTENSION(gpu, CmdEndDebugUtilsLabelEXT)(commands);
    record_dispatch(gpu, commands, pipeline, 12);
    EXTENSION(gpu, QueueBeginDebugUtilsLabelEXT)(gpu->queue, LABEL("token 1"));
    submit_and_wait(gpu, end_commands(commands));
    EXTENSION(gpu, QueueEndDebugUtilsLabelEXT)(gpu->queue);
}

/* It makes a pipeline from vertex.spv, but draws nothing. */
static void graphics(struct gpu *gpu)
{
    VkPipelineRenderingCreateInfo rendering = {TYPE(PIPELINE_RENDERING_CREATE_INFO)};
    VkPipelineShaderStageCreateInfo stage = {
        TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO),
        .stage = VK_SHADER_STAGE_VERTEX_BIT,
        .module = make_module(gpu, "vertex.spv"),
        .pName = "main",
    };
    VkPipelineVertexInputStateCreateInfo vertices = {TYPE(PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO)};
    VkPipelineInputAssemblyStateCreateInfo assembly = {
        TYPE(PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO),
        .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
    };
    VkPipelineRasterizationStateCreateInfo rasteriser = {
        TYPE(PIPELINE_RASTERIZATION_STATE_CREATE_INFO),
        .rasterizerDiscardEnable = true,
        .lineWidth = 1,
    };
    VkGraphicsPipelineCreateInfo info = {
        TYPE(GRAPHICS_PIPELINE_CREATE_INFO),
        .pNext = &rendering,
        .stageCount = 1,
        .pStages = &stage,
        .pVertexInputState = &vertices,
        .pInputAssemblyState = &assembly,
        .pRasterizationState = &rasteriser,
        .layout = gpu->layout,
    };

    VkPipeline pipeline;
    MUST(vkCreateGraphicsPipelines(gpu->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    own(gpu, VK_OBJECT_TYPE_PIPELINE, pipeline);
    run_with_set(gpu, gpu->layout, gpu->set, NULL);
}

const struct scenario binding_scenarios[] = {
    {"descriptors", descriptors},
    {"lasting-sets", lasting_sets},
    {"no-free-set", no_free_set},
    {"own-buffer", own_debug_buffer},
    {"named", named},
    {"graphics", graphics},
    {0},
};
