#include "gpu/run/pipeline.h"

#include "trace/base/clock.h"

static bool starts_binding(const bound_list *bounds, size_t i)
{
    const struct bound *bound = &bounds->items[i];
    return i == 0 || bound[-1].set != bound->set || bound[-1].binding != bound->binding;
}

static bool create_set_layouts(struct task *task, struct link *link, const bound_list *bounds,
                               struct pipeline *pipeline)
{
    VkDescriptorSetLayoutBinding *members = allocate(task, bounds->count, sizeof *members);
    for (size_t i = 0; i < bounds->count; i++)
        pipeline->set_count = MAX(pipeline->set_count, bounds->items[i].set + 1);
    for (uint32_t set = 0; members && set < pipeline->set_count && task_running(task); set++) {
        VkDescriptorSetLayoutCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                .pBindings = members};
        for (size_t i = 0; i < bounds->count; i++) {
            const struct bound *bound = &bounds->items[i];
            if (bound->set == set && starts_binding(bounds, i))
                members[info.bindingCount++] = (VkDescriptorSetLayoutBinding){
                    bound->binding, bound->type, bound->count, VK_SHADER_STAGE_COMPUTE_BIT, NULL};
        }
        VK_TRY(task, &link->vk, CreateDescriptorSetLayout, link->device, &info, NULL,
               &pipeline->set_layouts[set]);
    }
    free(members);
    return task_running(task);
}

/* The first of an array also stands in for those that the program left unbound. */
static void write_descriptors(struct link *link, const bound_list *bounds, const struct pipeline *pipeline)
{
    for (size_t i = 0; i < bounds->count; i++) {
        const struct bound *bound = &bounds->items[i];
        bool is_first = starts_binding(bounds, i);
        for (uint32_t element = is_first ? 0 : bound->element;
             element < (is_first ? bound->count : bound->element + 1); element++) {
            VkWriteDescriptorSet write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                          NULL,
                                          pipeline->sets[bound->set],
                                          bound->binding,
                                          element,
                                          1,
                                          bound->type,
                                          &bound->image,
                                          &bound->buffer,
                                          &bound->texels};
            link->vk.UpdateDescriptorSets(link->device, 1, &write, 0, NULL);
        }
    }
}

static bool create_sets(struct task *task, struct link *link, const bound_list *bounds,
                        struct pipeline *pipeline)
{
    VkDescriptorPoolSize sizes[RESOURCE_TYPES];
    for (size_t type = 0; type < RESOURCE_TYPES; type++)
        sizes[type] = (VkDescriptorPoolSize){(VkDescriptorType)type, 1};
    for (size_t i = 0; i < bounds->count; i++)
        sizes[bounds->items[i].type].descriptorCount +=
            starts_binding(bounds, i) ? bounds->items[i].count : 0;
    VkDescriptorPoolCreateInfo pool = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, NULL, 0, pipeline->set_count, COUNT_OF(sizes), sizes};
    if (!bounds->count ||
        !VK_TRY(task, &link->vk, CreateDescriptorPool, link->device, &pool, NULL, &pipeline->pool))
        return !bounds->count;
    VkDescriptorSetAllocateInfo sets = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL, pipeline->pool,
                                        pipeline->set_count, pipeline->set_layouts};
    if (VK_TRY(task, &link->vk, AllocateDescriptorSets, link->device, &sets, pipeline->sets))
        write_descriptors(link, bounds, pipeline);
    return task_running(task);
}

static uint32_t push_size(const struct job *job)
{
    return (uint32_t)(job->push.count * sizeof *job->push.items);
}

static bool create_layout(struct task *task, struct link *link, const struct job *job,
                          struct pipeline *pipeline)
{
    VkPushConstantRange push = {VK_SHADER_STAGE_COMPUTE_BIT, 0, push_size(job)};
    VkPipelineLayoutCreateInfo info = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                       NULL,
                                       0,
                                       pipeline->set_count,
                                       pipeline->set_layouts,
                                       push.size > 0,
                                       &push};
    return VK_TRY(task, &link->vk, CreatePipelineLayout, link->device, &info, NULL, &pipeline->layout);
}

static bool has_base(const struct job *job)
{
    return job->base[0] | job->base[1] | job->base[2];
}

/* The constants are read from where they lie in the list. */
static bool create_compute_pipeline(struct task *task, struct device *device, const char *entry_point,
                                    const struct job *job, struct pipeline *pipeline)
{
    const specialisation_list *given = &job->constants;
    VkSpecializationMapEntry *entries = allocate(task, given->count, sizeof *entries);
    VkSpecializationInfo constants = {0, entries, given->count * sizeof *given->items, given->items};
    for (size_t i = 0; entries && i < given->count; i++) {
        enum type type = given->items[i].value.type;
        if (type != TYPE_NONE)
            entries[constants.mapEntryCount++] = (VkSpecializationMapEntry){
                given->items[i].id,
                (uint32_t)(i * sizeof *given->items + offsetof(struct specialisation, value.bits)),
                type == TYPE_BOOL ? sizeof(VkBool32) : type_infos[type].bits / 8u};
    }
    VkPipelineShaderStageRequiredSubgroupSizeCreateInfo subgroups = {
        VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO, NULL, job->subgroup_size};
    bool full = job->full_subgroups && device->subgroup_sizes;
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .flags = has_base(job) ? VK_PIPELINE_CREATE_DISPATCH_BASE_BIT : 0,
        .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  job->subgroup_size & device->subgroup_sizes ? &subgroups : NULL,
                  full ? VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT : 0,
                  VK_SHADER_STAGE_COMPUTE_BIT, pipeline->module, entry_point, &constants},
        .layout = pipeline->layout,
    };
    bool ok =
        task_running(task) && VK_TRY(task, &device->link.vk, CreateComputePipelines, device->link.device,
                                     VK_NULL_HANDLE, 1, &info, NULL, &pipeline->pipeline);
    free(entries);
    return ok && task_running(task);
}

bool pipeline_create(struct task *task, struct device *device, const struct input *spirv,
                     const char *entry_point, const struct job *job, const bound_list *bounds,
                     struct pipeline *pipeline)
{
    struct link *link = &device->link;
    VkShaderModuleCreateInfo module = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, NULL, 0, spirv->size,
                                       (const void *)spirv->bytes};
    VkQueryPoolCreateInfo clock = {
        VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, NULL, 0, VK_QUERY_TYPE_TIMESTAMP, 2, 0};
    return VK_TRY(task, &link->vk, CreateShaderModule, link->device, &module, NULL, &pipeline->module) &&
           create_set_layouts(task, link, bounds, pipeline) && create_sets(task, link, bounds, pipeline) &&
           create_layout(task, link, job, pipeline) &&
           create_compute_pipeline(task, device, entry_point, job, pipeline) &&
           (!device->timestamp_bits ||
            VK_TRY(task, &link->vk, CreateQueryPool, link->device, &clock, NULL, &pipeline->clock));
}

static void record_dispatch(const struct link *link, const struct pipeline *pipeline, const struct job *job)
{
    const struct vk_functions *vk = &link->vk;
    const uint32_t *base = job->base, *groups = job->groups;
    vk->CmdBindPipeline(link->commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline->pipeline);
    if (pipeline->set_count)
        vk->CmdBindDescriptorSets(link->commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline->layout, 0,
                                  pipeline->set_count, pipeline->sets, 0, NULL);
    if (job->push.count)
        vk->CmdPushConstants(link->commands, pipeline->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, push_size(job),
                             job->push.items);
    if (pipeline->clock) {
        vk->CmdResetQueryPool(link->commands, pipeline->clock, 0, 2);
        vk->CmdWriteTimestamp(link->commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pipeline->clock, 0);
    }
    if (has_base(job))
        vk->CmdDispatchBase(link->commands, base[0], base[1], base[2], groups[0], groups[1], groups[2]);
    else
        vk->CmdDispatch(link->commands, groups[0], groups[1], groups[2]);
    if (pipeline->clock)
        vk->CmdWriteTimestamp(link->commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pipeline->clock, 1);
}

bool pipeline_dispatch(struct task *task, struct device *device, const struct pipeline *pipeline,
                       const struct job *job, double *seconds)
{
    struct link *link = &device->link;
    uint64_t ticks[2];
    if (!link_begin(task, link))
        return false;
    record_dispatch(link, pipeline, job);
    double start = seconds_now();
    bool ok = link_submit(task, link);
    *seconds = seconds_now() - start;
    if (ok && pipeline->clock &&
        VK_TRY(task, &link->vk, GetQueryPoolResults, link->device, pipeline->clock, 0, 2, sizeof ticks, ticks,
               sizeof *ticks, VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT))
        *seconds = 1e-9 * link->properties.limits.timestampPeriod *
                   (double)((ticks[1] - ticks[0]) & UINT64_MAX >> (64 - device->timestamp_bits));
    return task_running(task);
}

void pipeline_destroy(struct link *link, struct pipeline *pipeline)
{
    if (!pipeline->module)
        return;
    link->vk.DestroyQueryPool(link->device, pipeline->clock, NULL);
    link->vk.DestroyPipeline(link->device, pipeline->pipeline, NULL);
    link->vk.DestroyPipelineLayout(link->device, pipeline->layout, NULL);
    link->vk.DestroyDescriptorPool(link->device, pipeline->pool, NULL);
    for (uint32_t set = 0; set < pipeline->set_count; set++)
        link->vk.DestroyDescriptorSetLayout(link->device, pipeline->set_layouts[set], NULL);
    link->vk.DestroyShaderModule(link->device, pipeline->module, NULL);
}
