/* Compares a job and its kernel with each limit of the device. The checks all run, and the task keeps the
 * first failure. */
#include "gpu/run/limits.h"

#include "gpu/run/job_memory.h"
#include "trace/base/bits.h"

enum { SPIRV_1_3 = 0x10300, SPIRV_1_5 = 0x10500, SPIRV_1_6 = 0x10600 };

static void check_limit(struct task *task, const struct gpu_context *gpu, const char *what, uint64_t wanted,
                        uint64_t limit)
{
    if (wanted > limit)
        task_fail(task, GPUTRACE_E_LIMIT, "%s is %s, over the limit of %s on %s", what,
                  brief_count(wanted).text, brief_count(limit).text, gpu->properties.deviceName);
}

static void check_grid(struct task *task, const struct gpu_context *gpu,
                       const struct kernel_interface *kernel, const struct job *job)
{
    const VkPhysicalDeviceLimits *limits = &gpu->properties.limits;
    const uint32_t *size = kernel->group_size;
    for (size_t axis = 0; axis < 3; axis++) {
        char letter = "xyz"[axis];
        check_limit(task, gpu, brief("the number of groups along %c", letter).text,
                    (uint64_t)job->base[axis] + job->groups[axis], limits->maxComputeWorkGroupCount[axis]);
        check_limit(task, gpu, brief("local_size_%c", letter).text, size[axis],
                    limits->maxComputeWorkGroupSize[axis]);
    }
    check_limit(task, gpu, "the number of threads in a group", (uint64_t)size[0] * size[1] * size[2],
                limits->maxComputeWorkGroupInvocations);
}

static void check_buffer_size(struct task *task, const struct gpu_context *gpu,
                              const struct resource *resource)
{
    const VkPhysicalDeviceLimits *limits = &gpu->properties.limits;
    if (resource_is_plain_buffer(resource->type)) {
        uint64_t limit = resource->type == RESOURCE_UNIFORM ? limits->maxUniformBufferRange
                                                            : limits->maxStorageBufferRange;
        check_limit(task, gpu, brief("the size in bytes of buffer %" PRIu32, resource->binding).text,
                    resource->range, limit);
    } else if (resource_is_texel_buffer(resource->type)) {
        check_limit(task, gpu, "the number of texels in a buffer",
                    resource->range / texel_of(resource->format).bytes, limits->maxTexelBufferElements);
    }
}

/* An array counts in full, even if only some of its elements are bound. */
static void count_descriptors(const struct kernel_interface *kernel, const struct job *job,
                              uint64_t counts[RESOURCE_TYPES])
{
    const struct resource *previous = NULL;
    FOR_EACH_RESOURCE (resource, job) {
        if (!previous || previous->set != resource->set || previous->binding != resource->binding)
            counts[resource->type] += resource->count;
        previous = resource;
    }
    if (find_debug_binding(kernel))
        counts[RESOURCE_STORAGE]++;
    if (uses_addresses(kernel->addresses))
        counts[RESOURCE_STORAGE]++; /* the guard buffer */
}

static void check_bindings(struct task *task, const struct gpu_context *gpu,
                           const struct kernel_interface *kernel, const struct job *job)
{
    const VkPhysicalDeviceLimits *limits = &gpu->properties.limits;
    for (size_t i = 0; i < kernel->bindings.count; i++)
        check_limit(task, gpu, "the number of descriptor sets", (uint64_t)kernel->bindings.items[i].set + 1,
                    MIN(limits->maxBoundDescriptorSets, MAX_SETS));
    FOR_EACH_RESOURCE (resource, job)
        check_buffer_size(task, gpu, resource);

    uint64_t counts[RESOURCE_TYPES] = {0};
    count_descriptors(kernel, job, counts);
    check_limit(task, gpu, "the number of uniform buffers", counts[RESOURCE_UNIFORM],
                limits->maxPerStageDescriptorUniformBuffers);
    check_limit(task, gpu, "the number of storage buffers", counts[RESOURCE_STORAGE],
                limits->maxPerStageDescriptorStorageBuffers);
    check_limit(task, gpu, "the number of samplers", counts[RESOURCE_SAMPLER] + counts[RESOURCE_COMBINED],
                limits->maxPerStageDescriptorSamplers);
    check_limit(task, gpu, "the number of sampled images",
                counts[RESOURCE_COMBINED] + counts[RESOURCE_SAMPLED_IMAGE] + counts[RESOURCE_UNIFORM_TEXELS],
                limits->maxPerStageDescriptorSampledImages);
    check_limit(task, gpu, "the number of storage images",
                counts[RESOURCE_STORAGE_IMAGE] + counts[RESOURCE_STORAGE_TEXELS],
                limits->maxPerStageDescriptorStorageImages);
}

static void check_subgroups(struct task *task, const struct device *device,
                            const struct kernel_interface *kernel, const struct job *job)
{
    const struct gpu_context *gpu = &device->gpu;
    uint32_t size = job->subgroup_size ? job->subgroup_size : gpu->subgroup_size;
    bool can_be_asked_for = is_power_of_two(size) && (size & device->features.subgroup_sizes);
    if (size != gpu->subgroup_size && !can_be_asked_for)
        task_fail(task, GPUTRACE_E_LIMIT, "the kernel needs subgroups of %" PRIu32 ", which %s lacks", size,
                  gpu->properties.deviceName);
    if (job->full_subgroups && kernel->group_size[0] % MAX(size, 1) != 0)
        task_fail(task, GPUTRACE_E_LIMIT,
                  "the kernel needs full subgroups, but its width is no multiple of %" PRIu32, size);
}

static uint32_t newest_spirv(uint32_t api_version)
{
    if (api_version >= VK_API_VERSION_1_3)
        return SPIRV_1_6;
    if (api_version >= VK_API_VERSION_1_2)
        return SPIRV_1_5;
    return SPIRV_1_3;
}

bool check_limits(struct task *task, const struct device *device, const struct kernel_interface *kernel,
                  const struct job *job)
{
    const struct gpu_context *gpu = &device->gpu;
    const VkPhysicalDeviceLimits *limits = &gpu->properties.limits;
    const uint32_t *size = kernel->group_size;
    if (kernel->version > newest_spirv(gpu->properties.apiVersion))
        return task_fail(task, GPUTRACE_E_LIMIT,
                         "the SPIR-V is too new for %s: compile for an earlier --target-env",
                         gpu->properties.deviceName);
    if (size[0] == 0 || size[1] == 0 || size[2] == 0)
        return task_fail(task, GPUTRACE_E_INVALID,
                         "the kernel's local size is 0: check its layout and --spec");

    check_grid(task, gpu, kernel, job);
    check_limit(task, gpu, "the kernel's shared memory, in bytes,", kernel->shared_size,
                limits->maxComputeSharedMemorySize);
    check_limit(task, gpu, "the size in bytes of the push constants",
                job->push.count * sizeof *job->push.items, limits->maxPushConstantsSize);
    check_bindings(task, gpu, kernel, job);
    check_subgroups(task, device, kernel, job);
    if (!task_running(task) || !check_capabilities(task, gpu, &device->features, kernel))
        return false;
    return job_memory_check(task, gpu, job);
}
