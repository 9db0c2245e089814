/* Gives a compiled kernel its descriptor sets, and dispatches it between two timestamps. */
#include "gpu/run/pipeline.h"

#include "trace/base/clock.h"

enum { TIMESTAMP_START, TIMESTAMP_END, TIMESTAMPS };

/* ---- Descriptor sets ---- */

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
        .maxSets = pipeline->compiled.set_count,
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
    if (!create_pool(task, gpu, descriptors, pipeline))
        return false;

    VkDescriptorSetAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
        .descriptorPool = pipeline->pool,
        .descriptorSetCount = pipeline->compiled.set_count,
        .pSetLayouts = pipeline->compiled.set_layouts,
    };
    if (VK_TRY(task, &gpu->vk, AllocateDescriptorSets, gpu->device, &info, pipeline->sets))
        write_descriptors(gpu, descriptors, pipeline);
    return task_running(task);
}

/* ---- The pipeline ---- */

static bool compile(struct task *task, struct device *device, const struct kernel_source *source,
                    struct pipeline *pipeline)
{
    if (pipeline->cache)
        return kernel_cache_get(task, device, pipeline->cache, source, &pipeline->compiled,
                                &pipeline->is_new);
    pipeline->is_new = true;
    return compile_on_device(task, device, source, &pipeline->compiled);
}

bool pipeline_create(struct task *task, struct device *device, const struct input *spirv,
                     const char *entry_point, const struct job *job, const descriptor_list *descriptors,
                     struct pipeline *pipeline)
{
    struct gpu_context *gpu = &device->gpu;
    struct kernel_source source = {spirv, entry_point, job, descriptors};
    if (!compile(task, device, &source, pipeline) || !create_sets(task, gpu, descriptors, pipeline))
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
    if (!pipeline->compiled.module) /* it is made first */
        return;
    gpu->vk.DestroyQueryPool(gpu->device, pipeline->timestamps, NULL);
    gpu->vk.DestroyDescriptorPool(gpu->device, pipeline->pool, NULL);
    if (!pipeline->cache)
        compiled_kernel_destroy(gpu, &pipeline->compiled);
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
    vk->CmdBindPipeline(gpu->commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline->compiled.pipeline);
    if (pipeline->compiled.set_count > 0)
        vk->CmdBindDescriptorSets(gpu->commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline->compiled.layout, 0,
                                  pipeline->compiled.set_count, pipeline->sets, 0, NULL);
    if (job->push.count > 0)
        vk->CmdPushConstants(gpu->commands, pipeline->compiled.layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                             push_size(job), job->push.items);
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
