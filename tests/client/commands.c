/* The client's scenarios that bind, push and dispatch with newer commands. */
#include "tests/client/client.h"

#define STAGE VK_SHADER_STAGE_COMPUTE_BIT

/* Returns a set whose buffer starts at a word of the data. */
static VkDescriptorSet set_at(struct gpu *gpu, uint32_t word)
{
    VkDescriptorSet set = make_set(gpu, gpu->set_layout);
    write_set(gpu, buffer_write(set, 0, STORAGE, RANGE(gpu, word * sizeof(uint32_t), 128)));
    return set;
}

/* Prints the first word of each 64 of the data, for as many as `count`. */
static void print_parts(const struct gpu *gpu, size_t count)
{
    for (size_t i = 0; i < count; i++)
        printf("%u%c", gpu->data.words[64 * i], i + 1 < count ? ' ' : '\n');
}

static void dispatch_2(struct gpu *gpu, VkCommandBuffer commands, VkPipeline pipeline,
                       VkPipelineLayout layout, uint32_t push)
{
    VkPushConstantsInfoKHR info = {TYPE(PUSH_CONSTANTS_INFO_KHR), .layout = layout, .stageFlags = STAGE,
                                   .size = sizeof push, .pValues = &push};
    wait_for_dispatches(commands);
    vkCmdBindPipeline(commands, COMPUTE, pipeline);
    EXTENSION(gpu, CmdPushConstants2KHR)(commands, &info);
    vkCmdDispatch(commands, 1, 1, 1);
}

static void bind_2(struct gpu *gpu, VkCommandBuffer commands, VkPipelineLayout layout, uint32_t number,
                   VkDescriptorSet set)
{
    VkBindDescriptorSetsInfoKHR info = {TYPE(BIND_DESCRIPTOR_SETS_INFO_KHR),
                                        .stageFlags = STAGE,
                                        .layout = layout,
                                        .firstSet = number,
                                        .descriptorSetCount = 1,
                                        .pDescriptorSets = &set};
    EXTENSION(gpu, CmdBindDescriptorSets2KHR)(commands, &info);
}

/* Parts 3 and 4 of the data get a push each. */
static void push_2(struct gpu *gpu, VkCommandBuffer commands)
{
    VkDescriptorSetLayout pushed = make_set_layout(gpu, PUSHED, STORAGE, 1);
    VkPipelineLayout layout = make_layout(gpu, &pushed, 1);
    VkPipeline pipeline = make_pipeline(gpu, "k.spv", layout);
    VkWriteDescriptorSet write = buffer_write(VK_NULL_HANDLE, 0, STORAGE, RANGE(gpu, 768, 128));
    VkPushDescriptorSetInfoKHR plain = {TYPE(PUSH_DESCRIPTOR_SET_INFO_KHR), .stageFlags = STAGE,
                                        .layout = layout, .descriptorWriteCount = 1,
                                        .pDescriptorWrites = &write};
    EXTENSION(gpu, CmdPushDescriptorSet2KHR)(commands, &plain);
    dispatch_2(gpu, commands, pipeline, layout, 5);

    VkPushDescriptorSetWithTemplateInfoKHR by_template = {
        TYPE(PUSH_DESCRIPTOR_SET_WITH_TEMPLATE_INFO_KHR),
        .descriptorUpdateTemplate =
            make_template(gpu, VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_PUSH_DESCRIPTORS_KHR, layout),
        .layout = layout,
        .pData = RANGE(gpu, 1024, 128),
    };
    EXTENSION(gpu, CmdPushDescriptorSetWithTemplate2KHR)(commands, &by_template);
    dispatch_2(gpu, commands, pipeline, layout, 6);
}

/* Six dispatches, which push 1 to 6, with the commands whose names end in 2. Set 1 lasts across the first,
 * and is replaced after the third. */
static void second_forms(struct gpu *gpu)
{
    VkPipelineLayout wide = make_layout(gpu, (VkDescriptorSetLayout[]){gpu->set_layout, gpu->set_layout}, 2);
    VkPipeline first = make_pipeline(gpu, "k.spv", gpu->layout);
    VkPipeline second = make_pipeline(gpu, "second.spv", wide);
    VkCommandBuffer commands = begin_primary(gpu);

    bind_2(gpu, commands, wide, 0, set_at(gpu, 0));
    bind_2(gpu, commands, wide, 1, set_at(gpu, 64));
    dispatch_2(gpu, commands, first, gpu->layout, 1);
    dispatch_2(gpu, commands, second, wide, 2);
    dispatch_2(gpu, commands, first, gpu->layout, 3);
    bind_2(gpu, commands, wide, 1, set_at(gpu, 128));
    dispatch_2(gpu, commands, second, wide, 4);
    push_2(gpu, commands);
    submit_and_wait(gpu, end_commands(commands));
    print_parts(gpu, 5);
}

/* Binding 0 of set 1 is pushed before k.spv, and binding 1 after it. Then second.spv uses the first. */
static void split_push(struct gpu *gpu)
{
    VkDescriptorSetLayout sets[] = {gpu->set_layout, make_set_layout(gpu, PUSHED, STORAGE, 2)};
    VkPipelineLayout wide = make_layout(gpu, sets, 2);
    VkWriteDescriptorSet early = buffer_write(VK_NULL_HANDLE, 0, STORAGE, RANGE(gpu, 256, 128));
    VkWriteDescriptorSet late = buffer_write(VK_NULL_HANDLE, 1, STORAGE, RANGE(gpu, 512, 128));
    VkCommandBuffer commands = begin_primary(gpu);

    bind_set(commands, wide, 0, gpu->set);
    EXTENSION(gpu, CmdPushDescriptorSetKHR)(commands, COMPUTE, wide, 1, 1, &early);
    bind_pipeline(commands, make_pipeline(gpu, "k.spv", gpu->layout), gpu->layout, 1);
    vkCmdDispatch(commands, 1, 1, 1);
    EXTENSION(gpu, CmdPushDescriptorSetKHR)(commands, COMPUTE, wide, 1, 1, &late);
    bind_pipeline(commands, make_pipeline(gpu, "second.spv", wide), wide, 2);
    vkCmdDispatch(commands, 1, 1, 1);
    submit_and_wait(gpu, end_commands(commands));
    print_parts(gpu, 2);
}

/* Of three dispatches, which push 1, 2 and 4, the second is discarded. */
static void conditional(struct gpu *gpu)
{
    struct buffer zero =
        own_buffer(gpu, make_unowned_buffer(gpu, 4, VK_BUFFER_USAGE_CONDITIONAL_RENDERING_BIT_EXT, NULL));
    VkConditionalRenderingBeginInfoEXT condition = {TYPE(CONDITIONAL_RENDERING_BEGIN_INFO_EXT),
                                                    .buffer = zero.handle};
    VkPipeline pipeline = make_pipeline(gpu, "k.spv", gpu->layout);
    VkCommandBuffer commands = begin_primary(gpu);

    record_dispatch(gpu, commands, pipeline, 1);
    EXTENSION(gpu, CmdBeginConditionalRenderingEXT)(commands, &condition);
    record_dispatch(gpu, commands, pipeline, 2);
    EXTENSION(gpu, CmdEndConditionalRenderingEXT)(commands);
    record_dispatch(gpu, commands, pipeline, 4);
    submit_and_wait(gpu, end_commands(commands));
}

/* ---- Generated commands ---- */

static VkIndirectCommandsLayoutEXT make_commands_layout(struct gpu *gpu)
{
    VkIndirectCommandsLayoutTokenEXT token = {TYPE(INDIRECT_COMMANDS_LAYOUT_TOKEN_EXT),
                                              .type = VK_INDIRECT_COMMANDS_TOKEN_TYPE_DISPATCH_EXT};
    VkIndirectCommandsLayoutCreateInfoEXT info = {
        TYPE(INDIRECT_COMMANDS_LAYOUT_CREATE_INFO_EXT),
        .shaderStages = STAGE,
        .indirectStride = sizeof(VkDispatchIndirectCommand),
        .tokenCount = 1,
        .pTokens = &token,
    };
    VkIndirectCommandsLayoutEXT layout;
    MUST(EXTENSION(gpu, CreateIndirectCommandsLayoutEXT)(gpu->device, &info, NULL, &layout));
    return layout;
}

static void generate_dispatch(struct gpu *gpu, VkCommandBuffer commands, VkIndirectCommandsLayoutEXT layout,
                              VkPipeline pipeline)
{
    VkGeneratedCommandsPipelineInfoEXT kernel = {TYPE(GENERATED_COMMANDS_PIPELINE_INFO_EXT),
                                                 .pipeline = pipeline};
    VkGeneratedCommandsMemoryRequirementsInfoEXT question = {
        TYPE(GENERATED_COMMANDS_MEMORY_REQUIREMENTS_INFO_EXT), .pNext = &kernel,
        .indirectCommandsLayout = layout, .maxSequenceCount = 1};
    VkMemoryRequirements2 needs = {TYPE(MEMORY_REQUIREMENTS_2)};
    EXTENSION(gpu, GetGeneratedCommandsMemoryRequirementsEXT)(gpu->device, &question, &needs);

    VkBufferUsageFlags2CreateInfoKHR usage = {
        TYPE(BUFFER_USAGE_FLAGS_2_CREATE_INFO_KHR),
        .usage = VK_BUFFER_USAGE_2_PREPROCESS_BUFFER_BIT_EXT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT,
    };
    VkDeviceSize size = needs.memoryRequirements.size;
    struct buffer scratch = own_buffer(gpu, make_unowned_buffer(gpu, size + 256, 0, &usage));
    struct buffer grid = make_buffer(gpu, sizeof(VkDispatchIndirectCommand));
    *(VkDispatchIndirectCommand *)grid.words = (VkDispatchIndirectCommand){1, 1, 1};

    VkGeneratedCommandsInfoEXT info = {
        TYPE(GENERATED_COMMANDS_INFO_EXT),
        .pNext = &kernel,
        .shaderStages = STAGE,
        .indirectCommandsLayout = layout,
        .indirectAddress = address_of(gpu, grid),
        .indirectAddressSize = sizeof(VkDispatchIndirectCommand),
        .preprocessAddress = address_of(gpu, scratch),
        .preprocessSize = size,
        .maxSequenceCount = 1,
    };
    EXTENSION(gpu, CmdExecuteGeneratedCommandsEXT)(commands, VK_FALSE, &info);
}

/* After a plain dispatch of k.spv, generated commands run it again, and then second.spv on a lasting set 1.
 */
static void generated(struct gpu *gpu)
{
    VkPipelineLayout wide = make_layout(gpu, (VkDescriptorSetLayout[]){gpu->set_layout, gpu->set_layout}, 2);
    VkPipeline first = make_pipeline(gpu, "k.spv", gpu->layout);
    VkPipeline second = make_pipeline(gpu, "second.spv", wide);
    VkIndirectCommandsLayoutEXT layout = make_commands_layout(gpu);
    VkCommandBuffer commands = begin_primary(gpu);

    bind_set(commands, wide, 0, gpu->set);
    bind_set(commands, wide, 1, set_at(gpu, 64));
    bind_pipeline(commands, first, gpu->layout, 1);
    vkCmdDispatch(commands, 1, 1, 1);
    wait_for_dispatches(commands);
    generate_dispatch(gpu, commands, layout, first);
    bind_pipeline(commands, second, wide, 3);
    generate_dispatch(gpu, commands, layout, second);
    submit_and_wait(gpu, end_commands(commands));
    EXTENSION(gpu, DestroyIndirectCommandsLayoutEXT)(gpu->device, layout, NULL);
    print_parts(gpu, 2);
}

const struct extended_scenario command_scenarios[] = {
    {"second-forms", second_forms, {"VK_KHR_maintenance6"}},
    {"second-forms-1.4", second_forms, {VULKAN_1_4}},
    {"split-push", split_push, {NULL}},
    {"conditional", conditional, {"VK_EXT_conditional_rendering"}},
    {"generated", generated, {"VK_EXT_device_generated_commands", "VK_KHR_maintenance5"}},
    {0},
};
