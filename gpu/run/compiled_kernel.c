/* Builds a compute pipeline and its layouts, and keeps such pipelines by a hash of all that they depend on.
 */
#include "gpu/run/compiled_kernel.h"

enum { MAX_CACHED_KERNELS = 256 };

/* ---- Compiling ---- */

static bool create_set_layout(struct task *task, struct gpu_context *gpu, const descriptor_list *descriptors,
                              uint32_t set, VkDescriptorSetLayout *layout)
{
    VkDescriptorSetLayoutBinding *bindings = allocate(task, descriptors->count, sizeof *bindings);
    if (!bindings)
        return false;
    VkDescriptorSetLayoutCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .pBindings = bindings,
    };
    for (size_t i = 0; i < descriptors->count; i++) {
        const struct bound_descriptor *descriptor = &descriptors->items[i];
        if (descriptor->set != set || !starts_binding(descriptors, i))
            continue;
        bindings[info.bindingCount++] = (VkDescriptorSetLayoutBinding){
            .binding = descriptor->binding,
            .descriptorType = descriptor->type,
            .descriptorCount = descriptor->count,
            .stageFlags = VK_SHADER_STAGE_COMPUTE_BIT,
        };
    }

    VK_TRY(task, &gpu->vk, CreateDescriptorSetLayout, gpu->device, &info, NULL, layout);
    free(bindings);
    return task_running(task);
}

static bool create_set_layouts(struct task *task, struct gpu_context *gpu, const descriptor_list *descriptors,
                               struct compiled_kernel *compiled)
{
    for (size_t i = 0; i < descriptors->count; i++)
        compiled->set_count = MAX(compiled->set_count, descriptors->items[i].set + 1);
    for (uint32_t set = 0; set < compiled->set_count; set++)
        if (!create_set_layout(task, gpu, descriptors, set, &compiled->set_layouts[set]))
            return false;
    return true;
}

static bool create_layout(struct task *task, struct gpu_context *gpu, const struct job *job,
                          struct compiled_kernel *compiled)
{
    VkPushConstantRange push = {.stageFlags = VK_SHADER_STAGE_COMPUTE_BIT, .size = push_size(job)};
    VkPipelineLayoutCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = compiled->set_count,
        .pSetLayouts = compiled->set_layouts,
        .pushConstantRangeCount = push.size > 0 ? 1 : 0,
        .pPushConstantRanges = &push,
    };
    return VK_TRY(task, &gpu->vk, CreatePipelineLayout, gpu->device, &info, NULL, &compiled->layout);
}

/* The driver reads the values from where they lie in the list. `entries` needs room for all of them. */
static VkSpecializationInfo specialisation_info(const specialisation_list *constants,
                                                VkSpecializationMapEntry *entries)
{
    VkSpecializationInfo info = {
        .pMapEntries = entries,
        .dataSize = constants->count * sizeof *constants->items,
        .pData = constants->items,
    };
    for (size_t i = 0; i < constants->count; i++) {
        enum type type = constants->items[i].value.type;
        if (type == TYPE_NONE)
            continue; /* the kernel has no such constant */
        entries[info.mapEntryCount++] = (VkSpecializationMapEntry){
            .constantID = constants->items[i].id,
            .offset = (uint32_t)(i * sizeof *constants->items + offsetof(struct specialisation, value.bits)),
            .size = type == TYPE_BOOL ? sizeof(VkBool32) : type_infos[type].bits / 8u,
        };
    }
    return info;
}

static bool create_compute_pipeline(struct task *task, struct device *device, const char *entry_point,
                                    const struct job *job, struct compiled_kernel *compiled)
{
    VkSpecializationMapEntry *entries = allocate(task, job->constants.count, sizeof *entries);
    if (!entries)
        return false;
    VkSpecializationInfo constants = specialisation_info(&job->constants, entries);
    VkPipelineShaderStageCreateInfo stage = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
        .stage = VK_SHADER_STAGE_COMPUTE_BIT,
        .module = compiled->module,
        .pName = entry_point,
        .pSpecializationInfo = &constants,
    };

    VkPipelineShaderStageRequiredSubgroupSizeCreateInfo subgroups = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
        .requiredSubgroupSize = job->subgroup_size,
    };
    if (job->subgroup_size & device->features.subgroup_sizes)
        stage.pNext = &subgroups;
    if (job->full_subgroups && device->features.subgroup_sizes)
        stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;

    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .flags = job_has_base(job) ? VK_PIPELINE_CREATE_DISPATCH_BASE_BIT : 0,
        .stage = stage,
        .layout = compiled->layout,
    };
    struct gpu_context *gpu = &device->gpu;
    if (task_running(task)) /* a module that failed validation could crash the driver */
        VK_TRY(task, &gpu->vk, CreateComputePipelines, gpu->device, VK_NULL_HANDLE, 1, &info, NULL,
               &compiled->pipeline);
    free(entries);
    return task_running(task);
}

/* From SPIR-V 1.6 on, a driver may choose a size for each pipeline. Returns 0 if it does not say. */
static uint32_t ask_for_subgroup_size(const struct device *device, VkPipeline pipeline)
{
    const struct gpu_context *gpu = &device->gpu;
    if (!device->features.describes_pipelines)
        return 0;
    PFN_vkGetPipelineExecutablePropertiesKHR describe =
        (PFN_vkGetPipelineExecutablePropertiesKHR)gpu->vk.GetDeviceProcAddr(
            gpu->device, "vkGetPipelineExecutablePropertiesKHR");

    VkPipelineInfoKHR info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_INFO_KHR, .pipeline = pipeline};
    VkPipelineExecutablePropertiesKHR executable = {.sType =
                                                        VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_PROPERTIES_KHR};
    uint32_t count = 1;
    bool has_one = describe && describe(gpu->device, &info, &count, &executable) == VK_SUCCESS && count == 1;
    return has_one ? executable.subgroupSize : 0;
}

bool compile_on_device(struct task *task, struct device *device, const struct kernel_source *source,
                       struct compiled_kernel *compiled)
{
    struct gpu_context *gpu = &device->gpu;
    VkShaderModuleCreateInfo module = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
        .codeSize = source->spirv->size,
        .pCode = (const void *)source->spirv->bytes,
    };
    if (!VK_TRY(task, &gpu->vk, CreateShaderModule, gpu->device, &module, NULL, &compiled->module))
        return false;
    if (!create_set_layouts(task, gpu, source->descriptors, compiled) ||
        !create_layout(task, gpu, source->job, compiled))
        return false;
    if (!create_compute_pipeline(task, device, source->entry_point, source->job, compiled))
        return false;

    compiled->subgroup_size = source->job->subgroup_size;
    if (!compiled->subgroup_size)
        compiled->subgroup_size = ask_for_subgroup_size(device, compiled->pipeline);
    if (!compiled->subgroup_size)
        compiled->subgroup_size = gpu->subgroup_size;
    return true;
}

void compiled_kernel_destroy(struct gpu_context *gpu, struct compiled_kernel *compiled)
{
    if (!compiled->module) /* it is made first */
        return;
    gpu->vk.DestroyPipeline(gpu->device, compiled->pipeline, NULL);
    gpu->vk.DestroyPipelineLayout(gpu->device, compiled->layout, NULL);
    for (uint32_t set = 0; set < compiled->set_count; set++)
        gpu->vk.DestroyDescriptorSetLayout(gpu->device, compiled->set_layouts[set], NULL);
    gpu->vk.DestroyShaderModule(gpu->device, compiled->module, NULL);
    *compiled = (struct compiled_kernel){0};
}

/* ---- The cache ---- */

static uint64_t mix(uint64_t key, uint64_t a, uint64_t b)
{
    const uint64_t parts[] = {key, a, b};
    return bytes_key(parts, sizeof parts);
}

static uint64_t key_of(const struct kernel_source *source)
{
    const struct job *job = source->job;
    uint64_t key = mix(bytes_key(source->spirv->bytes, source->spirv->size), string_key(source->entry_point),
                       push_size(job));
    key = mix(key, job->subgroup_size, job->full_subgroups);
    key = mix(key, job_has_base(job), job->constants.count);
    for (size_t i = 0; i < job->constants.count; i++)
        key = mix(key, job->constants.items[i].id, job->constants.items[i].value.bits);
    for (size_t i = 0; i < source->descriptors->count; i++) {
        const struct bound_descriptor *descriptor = &source->descriptors->items[i];
        key = mix(key, descriptor->set, descriptor->binding);
        key = mix(key, descriptor->type, descriptor->count);
    }
    return key;
}

bool kernel_cache_get(struct task *task, struct device *device, struct kernel_cache *cache,
                      const struct kernel_source *source, struct compiled_kernel *compiled, bool *is_new)
{
    uint64_t key = key_of(source);
    *is_new = map_get(&cache->by_source, key) == MAP_ABSENT;
    if (*is_new) {
        if (cache->kernels.count == MAX_CACHED_KERNELS)
            kernel_cache_clear(&device->gpu, cache);
        if (!LIST_PUSH(task, &cache->kernels, (struct compiled_kernel){0}))
            return false;
        if (!compile_on_device(task, device, source, LIST_LAST(&cache->kernels)))
            return false;
        if (!map_put(task, &cache->by_source, key, (uint32_t)cache->kernels.count - 1))
            return false;
    }
    *compiled = cache->kernels.items[map_get(&cache->by_source, key)];
    return true;
}

void kernel_cache_clear(struct gpu_context *gpu, struct kernel_cache *cache)
{
    for (size_t i = 0; i < cache->kernels.count; i++)
        compiled_kernel_destroy(gpu, &cache->kernels.items[i]);
    free(cache->kernels.items);
    map_free(&cache->by_source);
    *cache = (struct kernel_cache){0};
}
