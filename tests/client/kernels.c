/* The client's scenarios that make a kernel, or its buffer, in other ways than the plainest. */
#include "tests/client/client.h"

static void run_once(struct gpu *gpu, VkPipeline pipeline)
{
    VkCommandBuffer commands = begin_primary(gpu);
    record_dispatch(gpu, commands, pipeline, 1);
    submit_and_wait(gpu, end_commands(commands));
}

static void run_with_chain(struct gpu *gpu, const void *chain)
{
    VkComputePipelineCreateInfo info = pipeline_info(make_module(gpu, "k.spv"), gpu->layout);
    info.pNext = chain;
    run_once(gpu, make_pipeline_from(gpu, &info));
}

/* ---- Pipelines ---- */

/* The stage carries its code, after a name and the least size of subgroup, which is printed. The usage of the
 * buffer is second in its chain, and cannot be written. */
static void chained(struct gpu *gpu)
{
    VkPhysicalDeviceVulkan13Properties limits = {TYPE(PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES)};
    vkGetPhysicalDeviceProperties2(
        gpu->physical, &(VkPhysicalDeviceProperties2){TYPE(PHYSICAL_DEVICE_PROPERTIES_2), .pNext = &limits});
    printf("%u\n", limits.minSubgroupSize);

    VkShaderModuleCreateInfo code = load_code("k.spv");
    VkPipelineShaderStageRequiredSubgroupSizeCreateInfo subgroups = {
        TYPE(PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO), .pNext = &code,
        .requiredSubgroupSize = limits.minSubgroupSize};
    VkDebugUtilsObjectNameInfoEXT name = {TYPE(DEBUG_UTILS_OBJECT_NAME_INFO_EXT), .pNext = &subgroups,
                                          .objectType = VK_OBJECT_TYPE_SHADER_MODULE,
                                          .pObjectName = "carried"};
    VkComputePipelineCreateInfo info = pipeline_info(VK_NULL_HANDLE, gpu->layout);
    info.stage.pNext = &name;

    static const VkBufferUsageFlags2CreateInfoKHR usage = {TYPE(BUFFER_USAGE_FLAGS_2_CREATE_INFO_KHR),
                                                           .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT};
    static const VkExternalMemoryBufferCreateInfo external = {TYPE(EXTERNAL_MEMORY_BUFFER_CREATE_INFO),
                                                              .pNext = &usage};
    gpu->data = own_buffer(gpu, make_unowned_buffer(gpu, DATA_BYTES, 0, &external));
    write_set(gpu, buffer_write(gpu->set, 0, STORAGE, RANGE(gpu, 0, VK_WHOLE_SIZE)));
    run_once(gpu, make_pipeline_from(gpu, &info));
}

/* The pipeline's module and layouts are destroyed before its first dispatch. */
static void tidy(struct gpu *gpu)
{
    size_t count = gpu->object_count;
    VkDescriptorSetLayout set_layout = make_set_layout(gpu, 0, STORAGE, 1);
    VkPipeline pipeline = make_pipeline(gpu, "k.spv", make_layout(gpu, &set_layout, 1));
    destroy_since(gpu, count);
    run_once(gpu, pipeline);
}

/* It first asks for a pipeline only if that needs no compiling, and prints what comes of that. */
static void only_if_cached(struct gpu *gpu)
{
    VkComputePipelineCreateInfo info = pipeline_info(make_module(gpu, "k.spv"), gpu->layout);
    VkComputePipelineCreateInfo quick = info;
    quick.flags |= VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;
    VkPipeline pipeline;
    VkResult result = vkCreateComputePipelines(gpu->device, VK_NULL_HANDLE, 1, &quick, NULL, &pipeline);
    printf("%d\n", result);
    run_once(gpu, result == VK_SUCCESS ? own(gpu, VK_OBJECT_TYPE_PIPELINE, pipeline)
                                       : make_pipeline_from(gpu, &info));
}

/* The first pipeline has the device's robustness. The second asks for none. */
static void robustness(struct gpu *gpu)
{
    VkPipelineRobustnessCreateInfoEXT none = {
        TYPE(PIPELINE_ROBUSTNESS_CREATE_INFO_EXT),
        .storageBuffers = VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DISABLED_EXT,
        .uniformBuffers = VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DISABLED_EXT,
        .images = VK_PIPELINE_ROBUSTNESS_IMAGE_BEHAVIOR_DISABLED_EXT,
    };
    run_with_chain(gpu, NULL);
    run_with_chain(gpu, &none);
}

/* These two are not valid, but a driver skips a structure whose extension is off. So they show what the layer
 * does on a driver that has it. */
static void from_binaries(struct gpu *gpu)
{
    run_with_chain(gpu, &(VkPipelineBinaryInfoKHR){TYPE(PIPELINE_BINARY_INFO_KHR), .binaryCount = 1});
}

static void unknown_structure(struct gpu *gpu)
{
    run_with_chain(gpu, &(VkBaseInStructure){.sType = (VkStructureType)1000999000});
}

/* It runs k.spv, second.spv, k.spv from a second module, and the entry point "softmax" of entry.spv. The
 * first three are named "layer" once they are made. Last comes k.spv under such a name as Slang gives. */
static void shared_names(struct gpu *gpu)
{
    static const char *const paths[] = {"k.spv", "second.spv", "k.spv"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        VkPipeline pipeline = make_pipeline(gpu, paths[i], gpu->layout);
        give_name(gpu, VK_OBJECT_TYPE_PIPELINE, pipeline, "layer");
        run_once(gpu, pipeline);
    }
    VkComputePipelineCreateInfo info = pipeline_info(make_module(gpu, "entry.spv"), gpu->layout);
    info.stage.pName = "softmax";
    run_once(gpu, make_pipeline_from(gpu, &info));

    VkPipeline unnamed = make_pipeline(gpu, "k.spv", gpu->layout);
    give_name(gpu, VK_OBJECT_TYPE_PIPELINE, unnamed, "Unnamed compute pipeline (program=\"k.slang:add\")");
    run_once(gpu, unnamed);
}

/* ---- Shader objects ---- */

/* The layout of its set is destroyed at once. */
static VkShaderEXT make_shader(struct gpu *gpu, VkShaderCodeTypeEXT type, const void *code, size_t size)
{
    size_t count = gpu->object_count;
    VkDescriptorSetLayout set_layout = make_set_layout(gpu, 0, STORAGE, 1);
    VkShaderCreateInfoEXT info = {
        TYPE(SHADER_CREATE_INFO_EXT),
        .stage = VK_SHADER_STAGE_COMPUTE_BIT,
        .codeType = type,
        .codeSize = size,
        .pCode = code,
        .pName = "main",
        .setLayoutCount = 1,
        .pSetLayouts = &set_layout,
        .pushConstantRangeCount = 1,
        .pPushConstantRanges = &push_range,
        .pSpecializationInfo = &constants,
    };
    VkShaderEXT shader;
    MUST(EXTENSION(gpu, CreateShadersEXT)(gpu->device, 1, &info, NULL, &shader));
    own(gpu, VK_OBJECT_TYPE_SHADER_EXT, shader);
    destroy_since(gpu, count);
    return shader;
}

/* A pipeline pushes 1, the shader 2 twice, and the pipeline 4. */
static void run_between_pipelines(struct gpu *gpu, VkShaderEXT shader)
{
    const VkShaderStageFlagBits stage = VK_SHADER_STAGE_COMPUTE_BIT;
    VkPipeline pipeline = make_pipeline(gpu, "k.spv", gpu->layout);
    VkCommandBuffer commands = begin_primary(gpu);
    record_dispatch(gpu, commands, pipeline, 1);

    EXTENSION(gpu, CmdBindShadersEXT)(commands, 1, &stage, &shader);
    vkCmdPushConstants(commands, gpu->layout, stage, 0, sizeof(uint32_t), &(uint32_t){2});
    for (int i = 0; i < 2; i++) {
        wait_for_dispatches(commands);
        vkCmdDispatch(commands, 1, 1, 1);
    }
    record_dispatch(gpu, commands, pipeline, 4);
    submit_and_wait(gpu, end_commands(commands));
}

static VkShaderEXT shader_from_spirv(struct gpu *gpu)
{
    VkShaderModuleCreateInfo code = load_code("k.spv");
    return make_shader(gpu, VK_SHADER_CODE_TYPE_SPIRV_EXT, code.pCode, code.codeSize);
}

static void shader_object(struct gpu *gpu)
{
    run_between_pipelines(gpu, shader_from_spirv(gpu));
}

static void binary_shader(struct gpu *gpu)
{
    VkShaderEXT model = shader_from_spirv(gpu);
    size_t size;
    MUST(EXTENSION(gpu, GetShaderBinaryDataEXT)(gpu->device, model, &size, NULL));
    void *binary = malloc(size);
    MUST(EXTENSION(gpu, GetShaderBinaryDataEXT)(gpu->device, model, &size, binary));
    run_between_pipelines(gpu, make_shader(gpu, VK_SHADER_CODE_TYPE_BINARY_EXT, binary, size));
    free(binary);
}

const struct extended_scenario kernel_scenarios[] = {
    {"chained", chained, {"VK_KHR_maintenance5"}},
    {"tidy", tidy, {NULL}},
    {"only-if-cached", only_if_cached, {NULL}},
    {"robustness", robustness, {"VK_EXT_pipeline_robustness", "VK_EXT_robustness2"}},
    {"from-binaries", from_binaries, {NULL}},
    {"unknown-structure", unknown_structure, {NULL}},
    {"shared-names", shared_names, {NULL}},
    {"shader-object", shader_object, {"VK_EXT_shader_object"}},
    {"binary-shader", binary_shader, {"VK_EXT_shader_object"}},
    {0},
};
