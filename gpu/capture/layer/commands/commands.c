/* Hooks that follow the life of command buffers, their labels and their conditional rendering. They only
 * watch. The commands that bind are in bindings.c, and those that dispatch in dispatches.c. */
#include "gpu/capture/layer/commands/commands.h"

#include "gpu/capture/layer/base/labels.h"
#include "gpu/capture/layer/base/session.h"

struct shadow_command_pool {
    struct object object;
    uint32_t queue_family;
    bool is_protected;
};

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

const char *why_off_limits(const struct layer_device *device, const struct shadow_commands *commands,
                           const struct grid *grid)
{
    if (device_is_left_alone(device))
        return device->setup.why_left_alone.text;
    if (commands->is_protected)
        return "it is in a protected command buffer";
    return grid->why_unknown;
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
        pool->is_protected = info->flags & VK_COMMAND_POOL_CREATE_PROTECTED_BIT;
        add_shadow(device, pool, VK_OBJECT_TYPE_COMMAND_POOL, HANDLE(*made));
    }
    return result;
}

DEFINE_DESTROY_HOOK(CommandPool, VK_OBJECT_TYPE_COMMAND_POOL)

void forget_bindings(struct layer_device *device, struct shadow_commands *commands)
{
    for (size_t i = 0; i < MAX_SETS; i++) {
        object_release(device, commands->sets[i].set);
        commands->sets[i] = (struct bound_set){0};
    }
    object_release(device, commands->pipeline);
    commands->pipeline = NULL;
}

static void reset_commands(struct layer_device *device, struct shadow_commands *commands)
{
    for (size_t i = commands->dispatches.count; i-- > 0;)
        object_release(device, commands->dispatches.items[i]);
    commands->dispatches.count = 0;
    commands->dependencies.count = 0;
    object_release(device, commands->added);
    commands->added = NULL;
    forget_bindings(device, commands);
    text_clear(&commands->labels);
    commands->has_marker = false;
    commands->is_conditional = false;
    commands->has_other_descriptors = false;
    release_kept_buffers(device, &commands->kept);
}

static void destroy_commands(struct layer_device *device, struct object *object)
{
    struct shadow_commands *commands = (struct shadow_commands *)object;
    reset_commands(device, commands);
    text_free(&commands->labels);
    free(commands->dispatches.items);
    free(commands->dependencies.items);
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
        commands->is_protected = pool->is_protected;
        commands->is_secondary = info->level == VK_COMMAND_BUFFER_LEVEL_SECONDARY;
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

static VkResult hook_ResetCommandBuffer(VkCommandBuffer handle, VkCommandBufferResetFlags flags)
{
    struct layer_device *device = device_of(handle);
    VkResult result = device->next.ResetCommandBuffer(handle, flags);
    lock_device(device);
    struct shadow_commands *commands = find_commands(device, handle);
    if (commands)
        reset_commands(device, commands);
    unlock_device(device);
    return result;
}

static VkResult hook_ResetCommandPool(VkDevice handle, VkCommandPool pool, VkCommandPoolResetFlags flags)
{
    struct layer_device *device = device_of(handle);
    VkResult result = device->next.ResetCommandPool(handle, pool, flags);
    lock_device(device);
    const struct object *shadow = object_find(device, VK_OBJECT_TYPE_COMMAND_POOL, HANDLE(pool));
    for (struct object *member = shadow ? shadow->first_member : NULL; member; member = member->next_member)
        reset_commands(device, (struct shadow_commands *)member);
    unlock_device(device);
    return result;
}

static void inherit_state(struct shadow_commands *commands, const void *chain)
{
    const VkCommandBufferInheritanceConditionalRenderingInfoEXT *conditional =
        find_in_chain(chain, VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_CONDITIONAL_RENDERING_INFO_EXT);
    commands->is_conditional = conditional && conditional->conditionalRenderingEnable;
    commands->has_other_descriptors =
        find_in_chain(chain, VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_DESCRIPTOR_HEAP_INFO_EXT);
}

static VkResult hook_BeginCommandBuffer(VkCommandBuffer handle, const VkCommandBufferBeginInfo *info)
{
    struct layer_device *device = lock_device_of(handle);
    struct shadow_commands *commands = find_commands(device, handle);
    if (commands) {
        reset_commands(device, commands);
        commands->is_one_time = info->flags & VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT;
        commands->is_simultaneous = info->flags & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT;
        if (commands->is_secondary && info->pInheritanceInfo) /* a primary's may be garbage */
            inherit_state(commands, info->pInheritanceInfo->pNext);
    }
    unlock_device(device);
    return device->next.BeginCommandBuffer(handle, info);
}

/* ---- Conditional rendering ---- */

static void set_conditional(struct layer_device *device, VkCommandBuffer handle, bool is_conditional)
{
    lock_device(device);
    struct shadow_commands *commands = find_commands(device, handle);
    if (commands)
        commands->is_conditional = is_conditional;
    unlock_device(device);
}

static void hook_CmdBeginConditionalRenderingEXT(VkCommandBuffer handle,
                                                 const VkConditionalRenderingBeginInfoEXT *info)
{
    struct layer_device *device = device_of(handle);
    set_conditional(device, handle, true);
    device->next.CmdBeginConditionalRenderingEXT(handle, info);
}

static void hook_CmdEndConditionalRenderingEXT(VkCommandBuffer handle)
{
    struct layer_device *device = device_of(handle);
    set_conditional(device, handle, false);
    device->next.CmdEndConditionalRenderingEXT(handle);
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
    HOOK(ResetCommandBuffer),
    HOOK(ResetCommandPool),
    HOOK(BeginCommandBuffer),
    HOOK(CmdBeginConditionalRenderingEXT),
    HOOK(CmdEndConditionalRenderingEXT),
    HOOK(CmdBeginDebugUtilsLabelEXT),
    HOOK(CmdInsertDebugUtilsLabelEXT),
    HOOK(CmdEndDebugUtilsLabelEXT),
    {0},
};
