/* Repeats on the shadow of a command buffer each command that binds or pushes something for compute. Most
 * come in two forms: the first names a bind point, and the second, of Vulkan 1.4, some stages. */
#include "gpu/capture/layer/commands/bindings.h"

#include "gpu/capture/layer/commands/commands.h"

/* ---- Pipelines and shader objects ---- */

static void remember_pipeline(struct layer_device *device, VkCommandBuffer handle, VkObjectType type,
                              uint64_t pipeline)
{
    lock_device(device);
    struct shadow_commands *commands = find_commands(device, handle);
    if (commands) {
        object_release(device, commands->pipeline);
        commands->pipeline = object_retain(object_find(device, type, pipeline));
    }
    unlock_device(device);
}

static void hook_CmdBindPipeline(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipeline pipeline)
{
    struct layer_device *device = device_of(handle);
    if (point == VK_PIPELINE_BIND_POINT_COMPUTE)
        remember_pipeline(device, handle, VK_OBJECT_TYPE_PIPELINE, HANDLE(pipeline));
    device->next.CmdBindPipeline(handle, point, pipeline);
}

static void hook_CmdBindShadersEXT(VkCommandBuffer handle, uint32_t count,
                                   const VkShaderStageFlagBits *stages, const VkShaderEXT *shaders)
{
    struct layer_device *device = device_of(handle);
    for (uint32_t i = 0; i < count; i++)
        if (stages[i] == VK_SHADER_STAGE_COMPUTE_BIT)
            remember_pipeline(device, handle, VK_OBJECT_TYPE_SHADER_EXT, shaders ? HANDLE(shaders[i]) : 0);
    device->next.CmdBindShadersEXT(handle, count, stages, shaders);
}

/* ---- Descriptor sets ---- */

static void remember_sets(struct layer_device *device, VkCommandBuffer handle,
                          const VkBindDescriptorSetsInfoKHR *info)
{
    lock_device(device);
    struct shadow_commands *commands = find_commands(device, handle);
    const struct shadow_pipeline_layout *layout = find_pipeline_layout(device, info->layout);
    uint32_t offsets_taken = 0;

    for (uint32_t i = 0; commands && i < info->descriptorSetCount && info->firstSet + i < MAX_SETS; i++) {
        struct bound_set *bound = &commands->sets[info->firstSet + i];
        object_release(device, bound->set);
        bound->set = object_retain(find_set(device, info->pDescriptorSets[i]));
        bound->handle = info->pDescriptorSets[i];
        bound->layout = info->layout;
        bound->key = layout ? layout->keys[info->firstSet + i] : 0;
        bound->displaced = false;

        uint32_t offsets_wanted = bound->set ? bound->set->layout->dynamic_descriptors : 0;
        for (uint32_t n = 0; n < offsets_wanted && offsets_taken < info->dynamicOffsetCount; n++)
            bound->dynamic_offsets[dynamic_offset_index(n)] = info->pDynamicOffsets[offsets_taken++];
    }
    unlock_device(device);
}

static void hook_CmdBindDescriptorSets(VkCommandBuffer handle, VkPipelineBindPoint point,
                                       VkPipelineLayout layout, uint32_t first, uint32_t count,
                                       const VkDescriptorSet *sets, uint32_t offset_count,
                                       const uint32_t *offsets)
{
    struct layer_device *device = device_of(handle);
    VkBindDescriptorSetsInfoKHR info = {
        .layout = layout,
        .firstSet = first,
        .descriptorSetCount = count,
        .pDescriptorSets = sets,
        .dynamicOffsetCount = offset_count,
        .pDynamicOffsets = offsets,
    };
    if (point == VK_PIPELINE_BIND_POINT_COMPUTE)
        remember_sets(device, handle, &info);
    device->next.CmdBindDescriptorSets(handle, point, layout, first, count, sets, offset_count, offsets);
}

static void hook_CmdBindDescriptorSets2KHR(VkCommandBuffer handle, const VkBindDescriptorSetsInfoKHR *info)
{
    struct layer_device *device = device_of(handle);
    if (info->stageFlags & VK_SHADER_STAGE_COMPUTE_BIT)
        remember_sets(device, handle, info);
    device->next.CmdBindDescriptorSets2KHR(handle, info);
}

/* ---- Pushed descriptors ---- */

/* Returns the shadow that a push should write to, or NULL. Pushes add up for as long as their layouts are
 * compatible, so a set that is displaced stays so: the driver has only the part that is pushed now. */
static struct shadow_set *set_for_push(struct layer_device *device, VkCommandBuffer handle,
                                       VkPipelineLayout layout, uint32_t number)
{
    struct shadow_commands *commands = find_commands(device, handle);
    const struct shadow_pipeline_layout *shadow = find_pipeline_layout(device, layout);
    if (!commands || !shadow || number >= shadow->set_count)
        return NULL;

    struct bound_set *bound = &commands->sets[number];
    bool adds_to_earlier_push = bound->set && !bound->handle && bound->key == shadow->keys[number];
    if (!adds_to_earlier_push) {
        object_release(device, bound->set);
        *bound = (struct bound_set){.set = set_create(shadow->sets[number]), .key = shadow->keys[number]};
    }
    bound->layout = layout;
    return bound->set;
}

static void remember_writes(struct layer_device *device, VkCommandBuffer handle, VkPipelineLayout layout,
                            uint32_t number, uint32_t count, const VkWriteDescriptorSet *writes)
{
    lock_device(device);
    struct shadow_set *set = set_for_push(device, handle, layout, number);
    for (uint32_t i = 0; i < count; i++)
        set_write(set, &writes[i]);
    unlock_device(device);
}

static void hook_CmdPushDescriptorSetKHR(VkCommandBuffer handle, VkPipelineBindPoint point,
                                         VkPipelineLayout layout, uint32_t number, uint32_t count,
                                         const VkWriteDescriptorSet *writes)
{
    struct layer_device *device = device_of(handle);
    if (point == VK_PIPELINE_BIND_POINT_COMPUTE)
        remember_writes(device, handle, layout, number, count, writes);
    device->next.CmdPushDescriptorSetKHR(handle, point, layout, number, count, writes);
}

static void hook_CmdPushDescriptorSet2KHR(VkCommandBuffer handle, const VkPushDescriptorSetInfoKHR *info)
{
    struct layer_device *device = device_of(handle);
    if (info->stageFlags & VK_SHADER_STAGE_COMPUTE_BIT)
        remember_writes(device, handle, info->layout, info->set, info->descriptorWriteCount,
                        info->pDescriptorWrites);
    device->next.CmdPushDescriptorSet2KHR(handle, info);
}

static void remember_template(struct layer_device *device, VkCommandBuffer handle,
                              VkDescriptorUpdateTemplate update, VkPipelineLayout layout, uint32_t number,
                              const void *data)
{
    lock_device(device);
    if (template_is_for_compute(device, update))
        set_write_by_template(device, set_for_push(device, handle, layout, number), update, data);
    unlock_device(device);
}

static void hook_CmdPushDescriptorSetWithTemplateKHR(VkCommandBuffer handle,
                                                     VkDescriptorUpdateTemplate update,
                                                     VkPipelineLayout layout, uint32_t number,
                                                     const void *data)
{
    struct layer_device *device = device_of(handle);
    remember_template(device, handle, update, layout, number, data);
    device->next.CmdPushDescriptorSetWithTemplateKHR(handle, update, layout, number, data);
}

static void hook_CmdPushDescriptorSetWithTemplate2KHR(VkCommandBuffer handle,
                                                      const VkPushDescriptorSetWithTemplateInfoKHR *info)
{
    struct layer_device *device = device_of(handle);
    remember_template(device, handle, info->descriptorUpdateTemplate, info->layout, info->set, info->pData);
    device->next.CmdPushDescriptorSetWithTemplate2KHR(handle, info);
}

/* ---- Push constants ---- */

static void remember_constants(struct layer_device *device, VkCommandBuffer handle, VkShaderStageFlags stages,
                               uint32_t offset, uint32_t size, const void *values)
{
    lock_device(device);
    struct shadow_commands *commands = find_commands(device, handle);
    if (commands && (stages & VK_SHADER_STAGE_COMPUTE_BIT) && offset < MAX_PUSH_BYTES)
        memcpy(commands->push + offset, values, MIN(size, MAX_PUSH_BYTES - offset));
    unlock_device(device);
}

static void hook_CmdPushConstants(VkCommandBuffer handle, VkPipelineLayout layout, VkShaderStageFlags stages,
                                  uint32_t offset, uint32_t size, const void *values)
{
    struct layer_device *device = device_of(handle);
    remember_constants(device, handle, stages, offset, size, values);
    device->next.CmdPushConstants(handle, layout, stages, offset, size, values);
}

static void hook_CmdPushConstants2KHR(VkCommandBuffer handle, const VkPushConstantsInfoKHR *info)
{
    struct layer_device *device = device_of(handle);
    remember_constants(device, handle, info->stageFlags, info->offset, info->size, info->pValues);
    device->next.CmdPushConstants2KHR(handle, info);
}

/* ---- Descriptor buffers and heaps ---- */

/* They are not shadowed. It is enough to know that binding a set of ours could undo them. Returns the next
 * layer's functions. */
static const struct next_functions *remember_other_descriptors(VkCommandBuffer handle)
{
    struct layer_device *device = lock_device_of(handle);
    struct shadow_commands *commands = find_commands(device, handle);
    if (commands)
        commands->has_other_descriptors = true;
    unlock_device(device);
    return &device->next;
}

static void hook_CmdBindDescriptorBuffersEXT(VkCommandBuffer handle, uint32_t count,
                                             const VkDescriptorBufferBindingInfoEXT *infos)
{
    remember_other_descriptors(handle)->CmdBindDescriptorBuffersEXT(handle, count, infos);
}

static void hook_CmdBindDescriptorBufferEmbeddedSamplersEXT(VkCommandBuffer handle, VkPipelineBindPoint point,
                                                            VkPipelineLayout layout, uint32_t number)
{
    remember_other_descriptors(handle)->CmdBindDescriptorBufferEmbeddedSamplersEXT(handle, point, layout,
                                                                                   number);
}

static void
hook_CmdBindDescriptorBufferEmbeddedSamplers2EXT(VkCommandBuffer handle,
                                                 const VkBindDescriptorBufferEmbeddedSamplersInfoEXT *info)
{
    remember_other_descriptors(handle)->CmdBindDescriptorBufferEmbeddedSamplers2EXT(handle, info);
}

static void hook_CmdBindResourceHeapEXT(VkCommandBuffer handle, const VkBindHeapInfoEXT *info)
{
    remember_other_descriptors(handle)->CmdBindResourceHeapEXT(handle, info);
}

static void hook_CmdBindSamplerHeapEXT(VkCommandBuffer handle, const VkBindHeapInfoEXT *info)
{
    remember_other_descriptors(handle)->CmdBindSamplerHeapEXT(handle, info);
}

static void hook_CmdPushDataEXT(VkCommandBuffer handle, const VkPushDataInfoEXT *info)
{
    remember_other_descriptors(handle)->CmdPushDataEXT(handle, info);
}

const struct hook binding_hooks[] = {
    HOOK(CmdBindPipeline),
    HOOK(CmdBindShadersEXT),
    HOOK(CmdBindDescriptorSets),
    HOOK(CmdBindDescriptorSets2KHR),
    HOOK(CmdPushDescriptorSetKHR),
    HOOK(CmdPushDescriptorSet2KHR),
    HOOK(CmdPushDescriptorSetWithTemplateKHR),
    HOOK(CmdPushDescriptorSetWithTemplate2KHR),
    HOOK(CmdPushConstants),
    HOOK(CmdPushConstants2KHR),
    HOOK(CmdBindDescriptorBuffersEXT),
    HOOK(CmdBindDescriptorBufferEmbeddedSamplersEXT),
    HOOK(CmdBindDescriptorBufferEmbeddedSamplers2EXT),
    HOOK(CmdBindResourceHeapEXT),
    HOOK(CmdBindSamplerHeapEXT),
    HOOK(CmdPushDataEXT),
    {0},
};
