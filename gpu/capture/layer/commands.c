#include "gpu/capture/layer/commands.h"

/* ---- Lifetime ---- */

VkResult hook_CreateCommandPool(VkDevice handle, const VkCommandPoolCreateInfo *info,
                                const VkAllocationCallbacks *allocator, VkCommandPool *made)
{
    VkResult result = device_of(handle)->next.CreateCommandPool(handle, info, allocator, made);
    struct shadow_command_pool *pool = result == VK_SUCCESS ? object_create(sizeof *pool, NULL) : NULL;
    if (pool) {
        pool->family = info->queueFamilyIndex;
        add_shadow(handle, pool, VK_OBJECT_TYPE_COMMAND_POOL, HANDLE(*made));
    }
    return result;
}

DESTROY_HOOK(CommandPool, COMMAND_POOL)

void forget_bindings(struct layer_device *device, struct shadow_commands *commands)
{
    for (struct bound_set *bound = commands->sets; bound < commands->sets + MAX_SETS; bound++) {
        object_release(device, bound->set);
        bound->set = NULL;
    }
    object_release(device, commands->pipeline);
    commands->pipeline = NULL;
}

static void clear(struct layer_device *device, struct shadow_commands *commands)
{
    while (commands->launches.count)
        object_release(device, commands->launches.items[--commands->launches.count]);
    forget_bindings(device, commands);
    commands->has_marker = false;
    text_clear(&commands->labels);
}

static void destroy_commands(struct layer_device *device, struct object *object)
{
    struct shadow_commands *commands = (struct shadow_commands *)object;
    clear(device, commands);
    text_free(&commands->labels);
    free(commands->launches.items);
}

VkResult hook_AllocateCommandBuffers(VkDevice handle, const VkCommandBufferAllocateInfo *info,
                                     VkCommandBuffer *made)
{
    VkResult result = device_of(handle)->next.AllocateCommandBuffers(handle, info, made);
    struct layer_device *device = lock_device(handle);
    struct shadow_command_pool *pool =
        object_find(device, VK_OBJECT_TYPE_COMMAND_POOL, HANDLE(info->commandPool));
    for (uint32_t i = 0; result == VK_SUCCESS && pool && i < info->commandBufferCount; i++) {
        struct shadow_commands *commands = object_create(sizeof *commands, destroy_commands);
        if (commands)
            commands->family = pool->family;
        object_register(device, commands, VK_OBJECT_TYPE_COMMAND_BUFFER, HANDLE((uintptr_t)made[i]),
                        &pool->object);
    }
    unlock_device(device);
    return result;
}

void hook_FreeCommandBuffers(VkDevice handle, VkCommandPool pool, uint32_t count,
                             const VkCommandBuffer *buffers)
{
    struct layer_device *device = lock_device(handle);
    for (uint32_t i = 0; i < count; i++)
        object_forget(device, VK_OBJECT_TYPE_COMMAND_BUFFER, HANDLE((uintptr_t)buffers[i]));
    unlock_device(device);
    device->next.FreeCommandBuffers(handle, pool, count, buffers);
}

/* However a buffer was reset, it is begun before it is used again. */
VkResult hook_BeginCommandBuffer(VkCommandBuffer handle, const VkCommandBufferBeginInfo *info)
{
    struct layer_device *device = lock_device(handle);
    struct shadow_commands *commands = find_commands(device, handle);
    if (commands) {
        clear(device, commands);
        commands->submitted_once = info->flags & VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT;
        commands->simultaneous = info->flags & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT;
    }
    unlock_device(device);
    return device->next.BeginCommandBuffer(handle, info);
}

/* ---- Binding ---- */

static struct layer_device *bind_pipeline(VkCommandBuffer handle, VkPipeline pipeline)
{
    struct layer_device *device = lock_device(handle);
    struct shadow_commands *commands = find_commands(device, handle);
    if (commands) {
        object_release(device, commands->pipeline);
        commands->pipeline = object_retain(object_find(device, VK_OBJECT_TYPE_PIPELINE, HANDLE(pipeline)));
    }
    unlock_device(device);
    return device;
}

void hook_CmdBindPipeline(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipeline pipeline)
{
    struct layer_device *device =
        point == VK_PIPELINE_BIND_POINT_COMPUTE ? bind_pipeline(handle, pipeline) : device_of(handle);
    device->next.CmdBindPipeline(handle, point, pipeline);
}

void hook_CmdBindShadersEXT(VkCommandBuffer handle, uint32_t count, const VkShaderStageFlagBits *stages,
                            const VkShaderEXT *shaders)
{
    for (uint32_t i = 0; i < count; i++)
        if (stages[i] == VK_SHADER_STAGE_COMPUTE_BIT)
            bind_pipeline(handle, VK_NULL_HANDLE);
    session_note("shader objects ran untouched: only compute pipelines are instrumented");
    device_of(handle)->next.CmdBindShadersEXT(handle, count, stages, shaders);
}

void hook_CmdBindDescriptorSets(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipelineLayout layout,
                                uint32_t first, uint32_t count, const VkDescriptorSet *sets,
                                uint32_t offset_count, const uint32_t *offsets)
{
    struct layer_device *device = lock_device(handle);
    struct shadow_commands *commands =
        point == VK_PIPELINE_BIND_POINT_COMPUTE ? find_commands(device, handle) : NULL;
    for (uint32_t i = 0, taken = 0; commands && i < count && first + i < MAX_SETS; i++) {
        struct bound_set *bound = &commands->sets[first + i];
        object_release(device, bound->set);
        bound->set = object_retain(object_find(device, VK_OBJECT_TYPE_DESCRIPTOR_SET, HANDLE(sets[i])));
        bound->handle = sets[i];
        bound->layout = layout;
        bound->displaced = false;
        for (uint32_t n = 0; bound->set && n < bound->set->layout->dynamic && taken < offset_count;
             n++, taken++)
            bound->offsets[MIN(n, MAX_DYNAMIC - 1)] = offsets[taken];
    }
    unlock_device(device);
    device->next.CmdBindDescriptorSets(handle, point, layout, first, count, sets, offset_count, offsets);
}

/* Pushes add up, for as long as they are to the same layout. */
static struct shadow_set *pushed_set(struct layer_device *device, VkCommandBuffer handle,
                                     VkPipelineLayout layout, uint32_t number)
{
    struct shadow_commands *commands = find_commands(device, handle);
    const struct shadow_pipeline_layout *shadow =
        object_find(device, VK_OBJECT_TYPE_PIPELINE_LAYOUT, HANDLE(layout));
    if (!commands || !shadow || number >= shadow->set_count)
        return NULL;
    struct bound_set *bound = &commands->sets[number];
    if (!bound->set || bound->handle || bound->set->layout != shadow->sets[number]) {
        object_release(device, bound->set);
        *bound = (struct bound_set){.set = set_create(shadow->sets[number]), .layout = layout};
    }
    bound->displaced = false;
    return bound->set;
}

void hook_CmdPushDescriptorSetKHR(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipelineLayout layout,
                                  uint32_t number, uint32_t count, const VkWriteDescriptorSet *writes)
{
    struct layer_device *device = lock_device(handle);
    for (uint32_t i = 0; point == VK_PIPELINE_BIND_POINT_COMPUTE && i < count; i++)
        set_write(pushed_set(device, handle, layout, number), &writes[i]);
    unlock_device(device);
    device->next.CmdPushDescriptorSetKHR(handle, point, layout, number, count, writes);
}

void hook_CmdPushDescriptorSetWithTemplateKHR(VkCommandBuffer handle, VkDescriptorUpdateTemplate update,
                                              VkPipelineLayout layout, uint32_t number, const void *data)
{
    struct layer_device *device = lock_device(handle);
    if (template_is_for_compute(device, update))
        set_write_by_template(device, pushed_set(device, handle, layout, number), update, data);
    unlock_device(device);
    device->next.CmdPushDescriptorSetWithTemplateKHR(handle, update, layout, number, data);
}

void hook_CmdPushConstants(VkCommandBuffer handle, VkPipelineLayout layout, VkShaderStageFlags stages,
                           uint32_t offset, uint32_t size, const void *values)
{
    struct layer_device *device = lock_device(handle);
    struct shadow_commands *commands = find_commands(device, handle);
    if (commands && stages & VK_SHADER_STAGE_COMPUTE_BIT && offset < MAX_PUSH_BYTES)
        memcpy(commands->push + offset, values, MIN(size, MAX_PUSH_BYTES - offset));
    unlock_device(device);
    device->next.CmdPushConstants(handle, layout, stages, offset, size, values);
}

/* ---- Labels ---- */

void labels_open(struct text *labels, const char *name)
{
    size_t start = labels->length;
    text_format(labels, "%s\n", name);
    for (size_t i = start; i + 1 < labels->length; i++)
        labels->bytes[i] = (char)(labels->bytes[i] == '\n' ? ' ' : labels->bytes[i]);
}

/* A label may have been opened in an earlier command buffer, so there may be none. */
void labels_close(struct text *labels)
{
    for (labels->length -= labels->length > 0;
         labels->length > 0 && labels->bytes[labels->length - 1] != '\n';)
        labels->length--;
    text_add(labels, "");
}

static struct layer_device *change_labels(VkCommandBuffer handle, const VkDebugUtilsLabelEXT *opened,
                                          bool is_marker)
{
    struct layer_device *device = lock_device(handle);
    struct shadow_commands *commands = find_commands(device, handle);
    if (commands) {
        if (commands->has_marker)
            labels_close(&commands->labels);
        opened ? labels_open(&commands->labels, opened->pLabelName) : labels_close(&commands->labels);
        commands->has_marker = is_marker;
    }
    unlock_device(device);
    return device;
}

/* The loader offers these even where nothing below us has them. */
void hook_CmdBeginDebugUtilsLabelEXT(VkCommandBuffer handle, const VkDebugUtilsLabelEXT *label)
{
    PFN_vkCmdBeginDebugUtilsLabelEXT next =
        change_labels(handle, label, false)->next.CmdBeginDebugUtilsLabelEXT;
    if (next)
        next(handle, label);
}

void hook_CmdInsertDebugUtilsLabelEXT(VkCommandBuffer handle, const VkDebugUtilsLabelEXT *label)
{
    PFN_vkCmdInsertDebugUtilsLabelEXT next =
        change_labels(handle, label, true)->next.CmdInsertDebugUtilsLabelEXT;
    if (next)
        next(handle, label);
}

void hook_CmdEndDebugUtilsLabelEXT(VkCommandBuffer handle)
{
    PFN_vkCmdEndDebugUtilsLabelEXT next = change_labels(handle, NULL, false)->next.CmdEndDebugUtilsLabelEXT;
    if (next)
        next(handle);
}
