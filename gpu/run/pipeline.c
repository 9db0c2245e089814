#include "gpu/run/pipeline.h"

static VkDescriptorType descriptor_type(const struct binding *binding)
{
    return binding->kind == BINDING_UNIFORM ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER
                                            : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
}

static bool create_set_layouts(struct task *task, struct link *link, const struct kernel_interface *kernel,
                               struct pipeline *pipeline)
{
    VkDescriptorSetLayoutBinding *members = allocate(task, kernel->bindings.count, sizeof *members);
    for (size_t i = 0; i < kernel->bindings.count; i++)
        pipeline->set_count = MAX(pipeline->set_count, kernel->bindings.items[i].set + 1);
    for (uint32_t set = 0; members && set < pipeline->set_count && task_running(task); set++) {
        VkDescriptorSetLayoutCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                .pBindings = members};
        for (size_t i = 0; i < kernel->bindings.count; i++) {
            const struct binding *binding = &kernel->bindings.items[i];
            if (binding->set == set)
                members[info.bindingCount++] = (VkDescriptorSetLayoutBinding){
                    binding->number, descriptor_type(binding), 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL};
        }
        VK_TRY(task, &link->vk, CreateDescriptorSetLayout, link->device, &info, NULL,
               &pipeline->set_layouts[set]);
    }
    free(members);
    return task_running(task);
}

static bool create_sets(struct task *task, struct link *link, const struct kernel_interface *kernel,
                        const struct gpu_buffer *buffers, struct pipeline *pipeline)
{
    uint32_t count = (uint32_t)kernel->bindings.count;
    VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, count},
                                    {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, count}};
    VkDescriptorPoolCreateInfo pool = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, NULL, 0, pipeline->set_count, COUNT_OF(sizes), sizes};
    if (count == 0 ||
        !VK_TRY(task, &link->vk, CreateDescriptorPool, link->device, &pool, NULL, &pipeline->pool))
        return count == 0;
    VkDescriptorSetAllocateInfo sets = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL, pipeline->pool,
                                        pipeline->set_count, pipeline->set_layouts};
    if (!VK_TRY(task, &link->vk, AllocateDescriptorSets, link->device, &sets, pipeline->sets))
        return false;
    for (size_t i = 0; i < count; i++) {
        const struct binding *binding = &kernel->bindings.items[i];
        VkWriteDescriptorSet write = {
            .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
            .dstSet = pipeline->sets[binding->set],
            .dstBinding = binding->number,
            .descriptorCount = 1,
            .descriptorType = descriptor_type(binding),
            .pBufferInfo = &(VkDescriptorBufferInfo){buffers[i].buffer, 0, VK_WHOLE_SIZE},
        };
        link->vk.UpdateDescriptorSets(link->device, 1, &write, 0, NULL);
    }
    return true;
}

static bool create_layout(struct task *task, struct link *link, const struct run_options *options,
                          struct pipeline *pipeline)
{
    VkPushConstantRange push = {VK_SHADER_STAGE_COMPUTE_BIT, 0, (uint32_t)options->push_size};
    VkPipelineLayoutCreateInfo info = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                       NULL,
                                       0,
                                       pipeline->set_count,
                                       pipeline->set_layouts,
                                       push.size > 0,
                                       &push};
    return VK_TRY(task, &link->vk, CreatePipelineLayout, link->device, &info, NULL, &pipeline->layout);
}

/* The constants are read from where they lie in the list. */
static bool create_compute_pipeline(struct task *task, struct link *link, const char *entry_point,
                                    const specialisation_list *given, struct pipeline *pipeline)
{
    VkSpecializationMapEntry *entries = allocate(task, given->count, sizeof *entries);
    for (size_t i = 0; entries && i < given->count; i++) {
        enum type type = given->items[i].value.type;
        entries[i] = (VkSpecializationMapEntry){
            given->items[i].id,
            (uint32_t)(i * sizeof *given->items + offsetof(struct specialisation, value.bits)),
            type == TYPE_BOOL ? sizeof(VkBool32) : type_infos[type].bits / 8u};
    }
    VkSpecializationInfo constants = {(uint32_t)given->count, entries, given->count * sizeof *given->items,
                                      given->items};
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, NULL, 0, VK_SHADER_STAGE_COMPUTE_BIT,
                  pipeline->module, entry_point, &constants},
        .layout = pipeline->layout,
    };
    bool ok = task_running(task) && VK_TRY(task, &link->vk, CreateComputePipelines, link->device,
                                           VK_NULL_HANDLE, 1, &info, NULL, &pipeline->pipeline);
    free(entries);
    return ok && task_running(task);
}

bool pipeline_create(struct task *task, struct link *link, const struct input *spirv,
                     const struct kernel_interface *kernel, const struct run_options *options,
                     const struct gpu_buffer *buffers, struct pipeline *pipeline)
{
    VkShaderModuleCreateInfo module = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, NULL, 0, spirv->size,
                                       (const void *)spirv->bytes};
    return VK_TRY(task, &link->vk, CreateShaderModule, link->device, &module, NULL, &pipeline->module) &&
           create_set_layouts(task, link, kernel, pipeline) &&
           create_sets(task, link, kernel, buffers, pipeline) &&
           create_layout(task, link, options, pipeline) &&
           create_compute_pipeline(task, link, kernel->entry_point, &options->specialisations, pipeline);
}

bool pipeline_dispatch(struct task *task, struct link *link, const struct pipeline *pipeline,
                       const struct run_options *options)
{
    const struct vk_functions *vk = &link->vk;
    if (!link_begin(task, link))
        return false;
    vk->CmdBindPipeline(link->commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline->pipeline);
    if (pipeline->set_count)
        vk->CmdBindDescriptorSets(link->commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline->layout, 0,
                                  pipeline->set_count, pipeline->sets, 0, NULL);
    if (options->push_size)
        vk->CmdPushConstants(link->commands, pipeline->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                             (uint32_t)options->push_size, options->push);
    vk->CmdDispatch(link->commands, options->groups[0], options->groups[1], options->groups[2]);
    return link_submit(task, link);
}

void pipeline_destroy(struct link *link, struct pipeline *pipeline)
{
    if (!pipeline->module)
        return;
    link->vk.DestroyPipeline(link->device, pipeline->pipeline, NULL);
    link->vk.DestroyPipelineLayout(link->device, pipeline->layout, NULL);
    link->vk.DestroyDescriptorPool(link->device, pipeline->pool, NULL);
    for (uint32_t set = 0; set < pipeline->set_count; set++)
        link->vk.DestroyDescriptorSetLayout(link->device, pipeline->set_layouts[set], NULL);
    link->vk.DestroyShaderModule(link->device, pipeline->module, NULL);
}
