#include "gpu/run/pipeline.h"

static bool within(struct task *task, const struct link *link, const char *what, uint64_t wanted,
                   uint64_t limit)
{
    return wanted <= limit ||
           task_fail(task, GPUTRACE_E_LIMIT, "%s is %s, over the limit of %s on %s", what,
                     brief_count(wanted).text, brief_count(limit).text, link->properties.deviceName);
}

static void check_bindings(struct task *task, const struct link *link, const struct kernel_interface *kernel,
                           const struct run_options *options)
{
    const VkPhysicalDeviceLimits *limits = &link->properties.limits;
    uint64_t uniforms = 0;
    for (size_t i = 0; i < kernel->bindings.count; i++) {
        const struct binding *binding = &kernel->bindings.items[i];
        bool is_uniform = binding->kind == BINDING_UNIFORM;
        uniforms += is_uniform;
        within(task, link, "the number of descriptor sets", binding->set + UINT64_C(1),
               MIN(limits->maxBoundDescriptorSets, MAX_SETS));
        if (binding->kind != BINDING_DEBUG)
            within(task, link, brief("the size in bytes of buffer %" PRIu32, binding->number).text,
                   buffer_for(options, binding)->size,
                   is_uniform ? limits->maxUniformBufferRange : limits->maxStorageBufferRange);
    }
    within(task, link, "the number of uniform buffers", uniforms,
           limits->maxPerStageDescriptorUniformBuffers);
    within(task, link, "the number of storage buffers", kernel->bindings.count - uniforms,
           limits->maxPerStageDescriptorStorageBuffers);
}

static uint32_t newest_spirv(uint32_t api_version)
{
    return api_version >= VK_API_VERSION_1_3   ? 0x10600
           : api_version >= VK_API_VERSION_1_2 ? 0x10500
                                               : 0x10300;
}

bool check_limits(struct task *task, const struct link *link, const struct kernel_interface *kernel,
                  const struct run_options *options)
{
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
        within(task, link, brief("the number of groups along %c", "xyz"[axis]).text, options->groups[axis],
               limits->maxComputeWorkGroupCount[axis]);
        within(task, link, brief("local_size_%c", "xyz"[axis]).text, size[axis],
               limits->maxComputeWorkGroupSize[axis]);
    }
    within(task, link, "the number of threads in a group", (uint64_t)size[0] * size[1] * size[2],
           limits->maxComputeWorkGroupInvocations);
    within(task, link, "the kernel's shared memory, in bytes,", kernel->shared_size,
           limits->maxComputeSharedMemorySize);
    within(task, link, "the size in bytes of the push constants", options->push_size,
           limits->maxPushConstantsSize);
    check_bindings(task, link, kernel, options);
    return task_running(task);
}
