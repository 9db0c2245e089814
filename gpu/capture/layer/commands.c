/* Hooks that follow the life of command buffers, and the commands that set state for a dispatch: binding,
 * pushing and labels. They only watch. The commands that dispatch are in dispatches.c. */
#include "gpu/capture/layer/commands.h"

#include "gpu/capture/layer/labels.h"
#include "gpu/capture/layer/session.h"

struct shadow_command_pool {
    struct object object;
    uint32_t queue_family;
};

/* Offsets beyond those that we have room for share the last index. */
static uint32_t dynamic_offset_index(uint32_t n)
{
    return MIN(n, MAX_DYNAMIC_OFFSETS - 1);
}

const struct layout_binding *bound_binding(const struct bound_set *bound, uint32_t number)
{
    return bound->set ? find_binding(bound->set->layout, number) : NULL;
}

VkDescriptorBufferInfo bound_range(const struct bound_set *bound, const struct layout_binding *binding,
                                   uint32_t element)
{
    assert(element < shadowed_count(binding));
    VkDescriptorBufferInfo range = bound->set->descriptors[binding->first + element].buffer;
    if (is_dynamic(binding->type))
        range.offset += bound->dynamic_offsets[dynamic_offset_index(binding->first_dynamic + element)];
    return range;
}

/* ---- Lifetime ---- */

static VkResult hook_CreateCommandPool(VkDevice handle, const VkCommandPoolCreateInfo *info,
                                       const VkAllocationCallbacks *allocator, VkCommandPool *made)
{
    struct layer_device *device = device_of(handle);
    VkResult result = device->next.CreateCommandPool(handle, info, allocator, made);
    if (result != VK_SUCCESS)
        return result;

    struct shadow_command_pool *pool = object_create(sizeof *pool, NULL);
    if (pool) {
        pool->queue_family = info->queueFamilyIndex;
        add_shadow(device, pool, VK_OBJECT_TYPE_COMMAND_POOL, HANDLE(*made));
    }
    return result;
}

DEFINE_DESTROY_HOOK(CommandPool, VK_OBJECT_TYPE_COMMAND_POOL)

void forget_bindings(struct layer_device *device, struct shadow_commands *commands)
{
    for (size_t i = 0; i < MAX_SETS; i++) {
        object_release(device, commands->sets[i].set);
        commands->sets[i].set = NULL;
    }
    object_release(device, commands->pipeline);
    commands->pipeline = NULL;
}

static void reset_commands(struct layer_device *device, struct shadow_commands *commands)
{
    for (size_t i = commands->dispatches.count; i-- > 0;)
        object_release(device, commands->dispatches.items[i]);
    commands->dispatches.count = 0;
    object_release(device, commands->added);
    commands->added = NULL;
    forget_bindings(device, commands);
    text_clear(&commands->labels);
    commands->has_marker = false;
}

static void destroy_commands(struct layer_device *device, struct object *object)
{
    struct shadow_commands *commands = (struct shadow_commands *)object;
    reset_commands(device, commands);
    text_free(&commands->labels);
    free(commands->dispatches.items);
}

static VkResult hook_AllocateCommandBuffers(VkDevice handle, const VkCommandBufferAllocateInfo *info,
                                            VkCommandBuffer *made)
{
    struct layer_device *device = device_of(handle);
    VkResult result = device->next.AllocateCommandBuffers(handle, info, made);
    if (result != VK_SUCCESS)
        return result;

    lock_device(device);
    struct shadow_command_pool *pool =
        object_find(device, VK_OBJECT_TYPE_COMMAND_POOL, HANDLE(info->commandPool));
    for (uint32_t i = 0; pool && i < info->commandBufferCount; i++) {
        struct shadow_commands *commands = object_create(sizeof *commands, destroy_commands);
        if (!commands)
            continue;
        commands->queue_family = pool->queue_family;
        object_register(device, commands, VK_OBJECT_TYPE_COMMAND_BUFFER, POINTER_HANDLE(made[i]),
                        &pool->object);
    }
    unlock_device(device);
    return result;
}

static void hook_FreeCommandBuffers(VkDevice handle, VkCommandPool pool, uint32_t count,
                                    const VkCommandBuffer *buffers)
{
    struct layer_device *device = lock_device_of(handle);
    for (uint32_t i = 0; i < count; i++)
        object_forget(device, VK_OBJECT_TYPE_COMMAND_BUFFER, POINTER_HANDLE(buffers[i]));
    unlock_device(device);
    device->next.FreeCommandBuffers(handle, pool, count, buffers);
}

/* However a command buffer is reset, it is begun before it is used again. So resetting needs no hooks. */
static VkResult hook_BeginCommandBuffer(VkCommandBuffer handle, const VkCommandBufferBeginInfo *info)
{
    struct layer_device *device = lock_device_of(handle);
    struct shadow_commands *commands = find_commands(device, handle);
    if (commands) {
        reset_commands(device, commands);
        commands->is_one_time = info->flags & VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT;
        commands->is_simultaneous = info->flags & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT;
    }
    unlock_device(device);
    return device->next.BeginCommandBuffer(handle, info);
}

/* ---- Pipelines ---- */

static void remember_pipeline(struct layer_device *device, VkCommandBuffer handle, VkPipeline pipeline)
{
    lock_device(device);
    struct shadow_commands *commands = find_commands(device, handle);
    if (commands) {
        object_release(device, commands->pipeline);
        commands->pipeline = object_retain(object_find(device, VK_OBJECT_TYPE_PIPELINE, HANDLE(pipeline)));
    }
    unlock_device(device);
}

static void hook_CmdBindPipeline(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipeline pipeline)
{
    struct layer_device *device = device_of(handle);
    if (point == VK_PIPELINE_BIND_POINT_COMPUTE)
        remember_pipeline(device, handle, pipeline);
    device->next.CmdBindPipeline(handle, point, pipeline);
}

static void hook_CmdBindShadersEXT(VkCommandBuffer handle, uint32_t count,
                                   const VkShaderStageFlagBits *stages, const VkShaderEXT *shaders)
{
    struct layer_device *device = device_of(handle);
    for (uint32_t i = 0; i < count; i++)
        if (stages[i] == VK_SHADER_STAGE_COMPUTE_BIT)
            remember_pipeline(device, handle, VK_NULL_HANDLE);
    session_note("shader objects ran untouched: only compute pipelines are instrumented");
    device->next.CmdBindShadersEXT(handle, count, stages, shaders);
}

/* ---- Descriptors and push constants ---- */

/* The dynamic offsets of a bind command that no set has taken yet. */
struct offsets_left {
    const uint32_t *next;
    uint32_t count;
};

static void remember_set(struct layer_device *device, struct bound_set *bound, VkDescriptorSet handle,
                         VkPipelineLayout layout, struct offsets_left *offsets)
{
    object_release(device, bound->set);
    bound->set = object_retain(find_set(device, handle));
    bound->handle = handle;
    bound->layout = layout;
    bound->displaced = false;
    if (!bound->set)
        return;

    for (uint32_t n = 0; n < bound->set->layout->dynamic_descriptors && offsets->count > 0; n++) {
        bound->dynamic_offsets[dynamic_offset_index(n)] = *offsets->next++;
        offsets->count--;
    }
}

static void hook_CmdBindDescriptorSets(VkCommandBuffer handle, VkPipelineBindPoint point,
                                       VkPipelineLayout layout, uint32_t first, uint32_t count,
                                       const VkDescriptorSet *sets, uint32_t offset_count,
                                       const uint32_t *offsets)
{
    struct layer_device *device = lock_device_of(handle);
    struct shadow_commands *commands = find_commands(device, handle);
    if (commands && point == VK_PIPELINE_BIND_POINT_COMPUTE) {
        struct offsets_left left = {.next = offsets, .count = offset_count};
        for (uint32_t i = 0; i < count && first + i < MAX_SETS; i++)
            remember_set(device, &commands->sets[first + i], sets[i], layout, &left);
    }
    unlock_device(device);
    device->next.CmdBindDescriptorSets(handle, point, layout, first, count, sets, offset_count, offsets);
}

/* Returns the shadow that a push should write to, or NULL. Pushes add up for as long as they are to the same
 * layout of set. */
static struct shadow_set *set_for_push(struct layer_device *device, VkCommandBuffer handle,
                                       VkPipelineLayout layout, uint32_t number)
{
    struct shadow_commands *commands = find_commands(device, handle);
    const struct shadow_pipeline_layout *shadow = find_pipeline_layout(device, layout);
    if (!commands || !shadow || number >= shadow->set_count)
        return NULL;

    struct bound_set *bound = &commands->sets[number];
    bool adds_to_earlier_push = bound->set && !bound->handle && bound->set->layout == shadow->sets[number];
    if (!adds_to_earlier_push) {
        object_release(device, bound->set);
        *bound = (struct bound_set){.set = set_create(shadow->sets[number]), .layout = layout};
    }
    bound->displaced = false;
    return bound->set;
}

static void hook_CmdPushDescriptorSetKHR(VkCommandBuffer handle, VkPipelineBindPoint point,
                                         VkPipelineLayout layout, uint32_t number, uint32_t count,
                                         const VkWriteDescriptorSet *writes)
{
    struct layer_device *device = lock_device_of(handle);
    if (point == VK_PIPELINE_BIND_POINT_COMPUTE) {
        for (uint32_t i = 0; i < count; i++)
            set_write(set_for_push(device, handle, layout, number), &writes[i]);
    }
    unlock_device(device);
    device->next.CmdPushDescriptorSetKHR(handle, point, layout, number, count, writes);
}

static void hook_CmdPushDescriptorSetWithTemplateKHR(VkCommandBuffer handle,
                                                     VkDescriptorUpdateTemplate update,
                                                     VkPipelineLayout layout, uint32_t number,
                                                     const void *data)
{
    struct layer_device *device = lock_device_of(handle);
    if (template_is_for_compute(device, update))
        set_write_by_template(device, set_for_push(device, handle, layout, number), update, data);
    unlock_device(device);
    device->next.CmdPushDescriptorSetWithTemplateKHR(handle, update, layout, number, data);
}

static void hook_CmdPushConstants(VkCommandBuffer handle, VkPipelineLayout layout, VkShaderStageFlags stages,
                                  uint32_t offset, uint32_t size, const void *values)
{
    struct layer_device *device = lock_device_of(handle);
    struct shadow_commands *commands = find_commands(device, handle);
    if (commands && (stages & VK_SHADER_STAGE_COMPUTE_BIT) && offset < MAX_PUSH_BYTES)
        memcpy(commands->push + offset, values, MIN(size, MAX_PUSH_BYTES - offset));
    unlock_device(device);
    device->next.CmdPushConstants(handle, layout, stages, offset, size, values);
}

/* ---- Labels ---- */

enum label_change { LABEL_BEGIN, LABEL_INSERT, LABEL_END };

static void change_labels(struct layer_device *device, VkCommandBuffer handle, enum label_change change,
                          const char *name)
{
    lock_device(device);
    struct shadow_commands *commands = find_commands(device, handle);
    if (commands) {
        if (commands->has_marker)
            labels_close(&commands->labels);
        if (change == LABEL_END)
            labels_close(&commands->labels);
        else
            labels_open(&commands->labels, name);
        commands->has_marker = change == LABEL_INSERT;
    }
    unlock_device(device);
}

static void hook_CmdBeginDebugUtilsLabelEXT(VkCommandBuffer handle, const VkDebugUtilsLabelEXT *label)
{
    struct layer_device *device = device_of(handle);
    change_labels(device, handle, LABEL_BEGIN, label->pLabelName);
    if (device->next.CmdBeginDebugUtilsLabelEXT)
        device->next.CmdBeginDebugUtilsLabelEXT(handle, label);
}

static void hook_CmdInsertDebugUtilsLabelEXT(VkCommandBuffer handle, const VkDebugUtilsLabelEXT *label)
{
    struct layer_device *device = device_of(handle);
    change_labels(device, handle, LABEL_INSERT, label->pLabelName);
    if (device->next.CmdInsertDebugUtilsLabelEXT)
        device->next.CmdInsertDebugUtilsLabelEXT(handle, label);
}

static void hook_CmdEndDebugUtilsLabelEXT(VkCommandBuffer handle)
{
    struct layer_device *device = device_of(handle);
    change_labels(device, handle, LABEL_END, NULL);
    if (device->next.CmdEndDebugUtilsLabelEXT)
        device->next.CmdEndDebugUtilsLabelEXT(handle);
}

const struct hook command_buffer_hooks[] = {
    HOOK(CreateCommandPool),
    HOOK(DestroyCommandPool),
    HOOK(AllocateCommandBuffers),
    HOOK(FreeCommandBuffers),
    HOOK(BeginCommandBuffer),
    HOOK(CmdBindPipeline),
    HOOK(CmdBindShadersEXT),
    HOOK(CmdBindDescriptorSets),
    HOOK(CmdPushDescriptorSetKHR),
    HOOK(CmdPushDescriptorSetWithTemplateKHR),
    HOOK(CmdPushConstants),
    HOOK(CmdBeginDebugUtilsLabelEXT),
    HOOK(CmdInsertDebugUtilsLabelEXT),
    HOOK(CmdEndDebugUtilsLabelEXT),
    {0},
};
