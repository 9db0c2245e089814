#include "gpu/run/job_memory.h"
#include "trace/base/bits.h"

static bool within(struct task *task, const struct link *link, const char *what, uint64_t wanted,
                   uint64_t limit)
{
    return wanted <= limit ||
           task_fail(task, GPUTRACE_E_LIMIT, "%s is %s, over the limit of %s on %s", what,
                     brief_count(wanted).text, brief_count(limit).text, link->properties.deviceName);
}

static void check_bindings(struct task *task, const struct link *link, const struct kernel_interface *kernel,
                           const struct job *job)
{
    const VkPhysicalDeviceLimits *limits = &link->properties.limits;
    uint64_t counts[RESOURCE_TYPES] = {[RESOURCE_STORAGE] = find_debug_binding(kernel) != NULL};
    for (size_t i = 0; i < kernel->bindings.count; i++)
        within(task, link, "the number of descriptor sets", kernel->bindings.items[i].set + UINT64_C(1),
               MIN(limits->maxBoundDescriptorSets, MAX_SETS));
    for (size_t i = 0; i < job->resources.count; i++) {
        const struct resource *resource = &job->resources.items[i];
        bool starts_array =
            i == 0 || resource[-1].set != resource->set || resource[-1].binding != resource->binding;
        counts[resource->type] += starts_array ? resource->count : 0;
        if (resource->type >= RESOURCE_UNIFORM)
            within(task, link, brief("the size in bytes of buffer %" PRIu32, resource->binding).text,
                   resource->range,
                   resource->type == RESOURCE_UNIFORM ? limits->maxUniformBufferRange
                                                      : limits->maxStorageBufferRange);
        else if (resource->type >= RESOURCE_UNIFORM_TEXELS)
            within(task, link, "the number of texels in a buffer",
                   resource->range / texel_of(resource->format).bytes, limits->maxTexelBufferElements);
    }
    within(task, link, "the number of uniform buffers", counts[RESOURCE_UNIFORM],
           limits->maxPerStageDescriptorUniformBuffers);
    within(task, link, "the number of storage buffers", counts[RESOURCE_STORAGE],
           limits->maxPerStageDescriptorStorageBuffers);
    within(task, link, "the number of samplers", counts[RESOURCE_SAMPLER] + counts[RESOURCE_COMBINED],
           limits->maxPerStageDescriptorSamplers);
    within(task, link, "the number of sampled images",
           counts[RESOURCE_COMBINED] + counts[RESOURCE_SAMPLED_IMAGE] + counts[RESOURCE_UNIFORM_TEXELS],
           limits->maxPerStageDescriptorSampledImages);
    within(task, link, "the number of storage images",
           counts[RESOURCE_STORAGE_IMAGE] + counts[RESOURCE_STORAGE_TEXELS],
           limits->maxPerStageDescriptorStorageImages);
}

static void check_subgroups(struct task *task, const struct device *device,
                            const struct kernel_interface *kernel, const struct job *job)
{
    uint32_t size = job->subgroup_size ? job->subgroup_size : device->link.subgroup_size;
    if (size != device->link.subgroup_size && !(is_power_of_two(size) && size & device->subgroup_sizes))
        task_fail(task, GPUTRACE_E_LIMIT, "the kernel needs subgroups of %" PRIu32 ", which %s lacks", size,
                  device->link.properties.deviceName);
    if (job->full_subgroups && kernel->group_size[0] % MAX(size, 1))
        task_fail(task, GPUTRACE_E_LIMIT,
                  "the kernel needs full subgroups, but its width is no multiple of %" PRIu32, size);
}

static uint32_t newest_spirv(uint32_t api_version)
{
    return api_version >= VK_API_VERSION_1_3   ? 0x10600
           : api_version >= VK_API_VERSION_1_2 ? 0x10500
                                               : 0x10300;
}

bool check_limits(struct task *task, const struct device *device, const struct kernel_interface *kernel,
                  const struct job *job)
{
    const struct link *link = &device->link;
    const VkPhysicalDeviceLimits *limits = &link->properties.limits;
    const uint32_t *size = kernel->group_size;
    if (kernel->version > newest_spirv(link->properties.apiVersion))
        return task_fail(task, GPUTRACE_E_LIMIT,
                         "the SPIR-V is too new for %s: compile for an earlier --target-env",
                         link->properties.deviceName);
    if (!size[0] || !size[1] || !size[2])
        return task_fail(task, GPUTRACE_E_INVALID,
                         "the kernel's local size is 0: check its layout and --spec");
    for (size_t axis = 0; axis < 3; axis++) {
        within(task, link, brief("the number of groups along %c", "xyz"[axis]).text,
               (uint64_t)job->base[axis] + job->groups[axis], limits->maxComputeWorkGroupCount[axis]);
        within(task, link, brief("local_size_%c", "xyz"[axis]).text, size[axis],
               limits->maxComputeWorkGroupSize[axis]);
    }
    within(task, link, "the number of threads in a group", (uint64_t)size[0] * size[1] * size[2],
           limits->maxComputeWorkGroupInvocations);
    within(task, link, "the kernel's shared memory, in bytes,", kernel->shared_size,
           limits->maxComputeSharedMemorySize);
    within(task, link, "the size in bytes of the push constants", job->push.count * sizeof *job->push.items,
           limits->maxPushConstantsSize);
    check_bindings(task, link, kernel, job);
    check_subgroups(task, device, kernel, job);
    return task_running(task) && check_capabilities(task, device, kernel) &&
           job_memory_check(task, link, job);
}
