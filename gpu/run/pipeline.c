/* Builds a pipeline's layouts and sets from a list of descriptors, and dispatches it between two timestamps.
 */
#include "gpu/run/pipeline.h"

#include "trace/base/clock.h"

enum { TIMESTAMP_START, TIMESTAMP_END, TIMESTAMPS };

/* ---- Descriptor sets ---- */

/* Whether a descriptor is the first of its binding in the list. */
static bool starts_binding(const descriptor_list *descriptors, size_t i)
{
    if (i == 0)
        return true;
    const struct bound_descriptor *descriptor = &descriptors->items[i];
    const struct bound_descriptor *previous = &descriptors->items[i - 1];
    return previous->set != descriptor->set || previous->binding != descriptor->binding;
}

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

static bool create_pool(struct task *task, struct gpu_context *gpu, const descriptor_list *descriptors,
                        struct pipeline *pipeline)
{
    /* Vulkan allows no size of 0, so each type gets one to spare. */
    VkDescriptorPoolSize sizes[DESCRIPTOR_TYPES];
    for (size_t type = 0; type < DESCRIPTOR_TYPES; type++)
        sizes[type] = (VkDescriptorPoolSize){.type = (VkDescriptorType)type, .descriptorCount = 1};
    for (size_t i = 0; i < descriptors->count; i++)
        if (starts_binding(descriptors, i))
            sizes[descriptors->items[i].type].descriptorCount += descriptors->items[i].count;

    VkDescriptorPoolCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
        .maxSets = pipeline->set_count,
        .poolSizeCount = COUNT_OF(sizes),
        .pPoolSizes = sizes,
    };
    return VK_TRY(task, &gpu->vk, CreateDescriptorPool, gpu->device, &info, NULL, &pipeline->pool);
}

static void write_descriptor(struct gpu_context *gpu, const struct pipeline *pipeline,
                             const struct bound_descriptor *descriptor, uint32_t element)
{
    VkWriteDescriptorSet write = {
        .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
        .dstSet = pipeline->sets[descriptor->set],
        .dstBinding = descriptor->binding,
        .dstArrayElement = element,
        .descriptorCount = 1,
        .descriptorType = descriptor->type,
        .pImageInfo = &descriptor->image,
        .pBufferInfo = &descriptor->buffer,
        .pTexelBufferView = &descriptor->texels,
    };
    gpu->vk.UpdateDescriptorSets(gpu->device, 1, &write, 0, NULL);
}

/* The first descriptor of an array is written to all of it, to stand in for any that the program left
 * unbound.
 */
static void write_descriptors(struct gpu_context *gpu, const descriptor_list *descriptors,
                              const struct pipeline *pipeline)
{
    for (size_t i = 0; i < descriptors->count; i++) {
        const struct bound_descriptor *descriptor = &descriptors->items[i];
        if (starts_binding(descriptors, i)) {
            for (uint32_t element = 0; element < descriptor->count; element++)
                write_descriptor(gpu, pipeline, descriptor, element);
        } else {
            write_descriptor(gpu, pipeline, descriptor, descriptor->element);
        }
    }
}

static bool create_sets(struct task *task, struct gpu_context *gpu, const descriptor_list *descriptors,
                        struct pipeline *pipeline)
{
    if (descriptors->count == 0)
        return true;
    for (size_t i = 0; i < descriptors->count; i++)
        pipeline->set_count = MAX(pipeline->set_count, descriptors->items[i].set + 1);
    for (uint32_t set = 0; set < pipeline->set_count; set++)
        if (!create_set_layout(task, gpu, descriptors, set, &pipeline->set_layouts[set]))
            return false;
    if (!create_pool(task, gpu, descriptors, pipeline))
        return false;

    VkDescriptorSetAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
        .descriptorPool = pipeline->pool,
        .descriptorSetCount = pipeline->set_count,
        .pSetLayouts = pipeline->set_layouts,
    };
    if (VK_TRY(task, &gpu->vk, AllocateDescriptorSets, gpu->device, &info, pipeline->sets))
        write_descriptors(gpu, descriptors, pipeline);
    return task_running(task);
}

/* ---- The pipeline ---- */

static uint32_t push_size(const struct job *job)
{
    return (uint32_t)(job->push.count * sizeof *job->push.items);
}

static bool create_layout(struct task *task, struct gpu_context *gpu, const struct job *job,
                          struct pipeline *pipeline)
{
    VkPushConstantRange push = {.stageFlags = VK_SHADER_STAGE_COMPUTE_BIT, .size = push_size(job)};
    VkPipelineLayoutCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = pipeline->set_count,
        .pSetLayouts = pipeline->set_layouts,
        .pushConstantRangeCount = push.size > 0 ? 1 : 0,
        .pPushConstantRanges = &push,
    };
    return VK_TRY(task, &gpu->vk, CreatePipelineLayout, gpu->device, &info, NULL, &pipeline->layout);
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
                                    const struct job *job, struct pipeline *pipeline)
{
    VkSpecializationMapEntry *entries = allocate(task, job->constants.count, sizeof *entries);
    if (!entries)
        return false;
    VkSpecializationInfo constants = specialisation_info(&job->constants, entries);
    VkPipelineShaderStageCreateInfo stage = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
        .stage = VK_SHADER_STAGE_COMPUTE_BIT,
        .module = pipeline->module,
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
        .layout = pipeline->layout,
    };
    struct gpu_context *gpu = &device->gpu;
    if (task_running(task)) /* a module that failed validation could crash the driver */
        VK_TRY(task, &gpu->vk, CreateComputePipelines, gpu->device, VK_NULL_HANDLE, 1, &info, NULL,
               &pipeline->pipeline);
    free(entries);
    return task_running(task);
}

bool pipeline_create(struct task *task, struct device *device, const struct input *spirv,
                     const char *entry_point, const struct job *job, const descriptor_list *descriptors,
                     struct pipeline *pipeline)
{
    struct gpu_context *gpu = &device->gpu;
    VkShaderModuleCreateInfo module = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
        .codeSize = spirv->size,
        .pCode = (const void *)spirv->bytes,
    };
    if (!VK_TRY(task, &gpu->vk, CreateShaderModule, gpu->device, &module, NULL, &pipeline->module))
        return false;
    if (!create_sets(task, gpu, descriptors, pipeline) || !create_layout(task, gpu, job, pipeline))
        return false;
    if (!create_compute_pipeline(task, device, entry_point, job, pipeline))
        return false;
    if (device->timestamp_bits == 0)
        return true;

    VkQueryPoolCreateInfo timestamps = {
        .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
        .queryType = VK_QUERY_TYPE_TIMESTAMP,
        .queryCount = TIMESTAMPS,
    };
    return VK_TRY(task, &gpu->vk, CreateQueryPool, gpu->device, &timestamps, NULL, &pipeline->timestamps);
}

void pipeline_destroy(struct gpu_context *gpu, struct pipeline *pipeline)
{
    if (!pipeline->module) /* it is made first */
        return;
    gpu->vk.DestroyQueryPool(gpu->device, pipeline->timestamps, NULL);
    gpu->vk.DestroyPipeline(gpu->device, pipeline->pipeline, NULL);
    gpu->vk.DestroyPipelineLayout(gpu->device, pipeline->layout, NULL);
    gpu->vk.DestroyDescriptorPool(gpu->device, pipeline->pool, NULL);
    for (uint32_t set = 0; set < pipeline->set_count; set++)
        gpu->vk.DestroyDescriptorSetLayout(gpu->device, pipeline->set_layouts[set], NULL);
    gpu->vk.DestroyShaderModule(gpu->device, pipeline->module, NULL);
}

/* ---- Dispatching ---- */

static void record_timestamp(const struct gpu_context *gpu, const struct pipeline *pipeline, uint32_t which)
{
    if (pipeline->timestamps)
        gpu->vk.CmdWriteTimestamp(gpu->commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pipeline->timestamps,
                                  which);
}

static void record_dispatch(const struct gpu_context *gpu, const struct pipeline *pipeline,
                            const struct job *job)
{
    const struct vk_functions *vk = &gpu->vk;
    vk->CmdBindPipeline(gpu->commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline->pipeline);
    if (pipeline->set_count > 0)
        vk->CmdBindDescriptorSets(gpu->commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline->layout, 0,
                                  pipeline->set_count, pipeline->sets, 0, NULL);
    if (job->push.count > 0)
        vk->CmdPushConstants(gpu->commands, pipeline->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, push_size(job),
                             job->push.items);
    if (pipeline->timestamps)
        vk->CmdResetQueryPool(gpu->commands, pipeline->timestamps, 0, TIMESTAMPS);

    const uint32_t *base = job->base;
    const uint32_t *groups = job->groups;
    record_timestamp(gpu, pipeline, TIMESTAMP_START);
    if (job_has_base(job))
        vk->CmdDispatchBase(gpu->commands, base[0], base[1], base[2], groups[0], groups[1], groups[2]);
    else
        vk->CmdDispatch(gpu->commands, groups[0], groups[1], groups[2]);
    record_timestamp(gpu, pipeline, TIMESTAMP_END);
}

static void read_device_time(struct task *task, const struct device *device, const struct pipeline *pipeline,
                             double *seconds)
{
    const struct gpu_context *gpu = &device->gpu;
    uint64_t ticks[TIMESTAMPS];
    if (!VK_TRY(task, &gpu->vk, GetQueryPoolResults, gpu->device, pipeline->timestamps, 0, TIMESTAMPS,
                sizeof ticks, ticks, sizeof *ticks, VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT))
        return;

    /* The clock may have wrapped round. Its period is in nanoseconds. */
    uint64_t mask = UINT64_MAX >> (64 - device->timestamp_bits);
    uint64_t elapsed = (ticks[TIMESTAMP_END] - ticks[TIMESTAMP_START]) & mask;
    *seconds = 1e-9 * gpu->properties.limits.timestampPeriod * (double)elapsed;
}

bool pipeline_dispatch(struct task *task, struct device *device, const struct pipeline *pipeline,
                       const struct job *job, double *seconds)
{
    struct gpu_context *gpu = &device->gpu;
    if (!context_begin(task, gpu))
        return false;
    record_dispatch(gpu, pipeline, job);

    double start = seconds_now();
    if (!context_submit(task, gpu))
        return false;
    *seconds = seconds_now() - start;
    if (pipeline->timestamps)
        read_device_time(task, device, pipeline, seconds);
    return task_running(task);
}
