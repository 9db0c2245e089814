/* Hooks of the commands that dispatch. Each dispatch is remembered, and gets our descriptor set bound for it
 * and the commands of added_commands.h around it. */
#include "gpu/capture/layer/dispatches.h"

#include "gpu/capture/layer/added_commands.h"
#include "gpu/capture/layer/metadata.h"
#include "gpu/capture/layer/session.h"

/* ---- Our descriptor set, and the program's that it displaces ---- */

static bool uses_set(const struct kernel_interface *kernel, uint32_t set)
{
    for (size_t i = 0; i < kernel->bindings.count; i++) {
        const struct binding *binding = &kernel->bindings.items[i];
        if (binding->set == set && binding->kind != BINDING_DEBUG)
            return true;
    }
    return false;
}

static void push_again(const struct layer_device *device, VkCommandBuffer handle,
                       const struct bound_set *bound, uint32_t number)
{
    const struct shadow_set_layout *layout = bound->set->layout;
    for (uint32_t i = 0; i < layout->binding_count; i++) {
        const struct layout_binding *binding = &layout->bindings[i];
        for (uint32_t element = 0; element < shadowed_count(binding); element++) {
            const struct descriptor *descriptor = &bound->set->descriptors[binding->first + element];
            if (!descriptor->written)
                continue;
            VkWriteDescriptorSet write = {
                .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                .dstBinding = binding->number,
                .dstArrayElement = element,
                .descriptorCount = 1,
                .descriptorType = binding->type,
                .pImageInfo = &descriptor->image,
                .pBufferInfo = &descriptor->buffer,
                .pTexelBufferView = &descriptor->texels,
            };
            device->next.CmdPushDescriptorSetKHR(handle, VK_PIPELINE_BIND_POINT_COMPUTE, bound->layout,
                                                 number, 1, &write);
        }
    }
}

static void bind_again(const struct layer_device *device, VkCommandBuffer handle,
                       const struct bound_set *bound, uint32_t number)
{
    uint32_t offset_count = MIN(bound->set->layout->dynamic_descriptors, MAX_DYNAMIC_OFFSETS);
    device->next.CmdBindDescriptorSets(handle, VK_PIPELINE_BIND_POINT_COMPUTE, bound->layout, number, 1,
                                       &bound->handle, offset_count, bound->dynamic_offsets);
}

/* Brings back the displaced sets that the bound pipeline uses. The others are left: one of them may be stale,
 * and binding it would then disturb the sets below it. */
static void restore_displaced_sets(const struct layer_device *device, VkCommandBuffer handle,
                                   struct shadow_commands *commands)
{
    const struct shadow_pipeline *pipeline = commands->pipeline;
    for (uint32_t number = 0; number < pipeline->layout->set_count; number++) {
        struct bound_set *bound = &commands->sets[number];
        if (!bound->set || !bound->displaced || !uses_set(&pipeline->interface, number))
            continue;
        if (bound->handle)
            bind_again(device, handle, bound, number);
        else
            push_again(device, handle, bound, number);
        bound->displaced = false;
    }
}

/* Binds our set, which replaces whatever the program had bound at its number and disturbs the sets above.
 * Without a log, it binds the stub. */
static void bind_log(const struct layer_device *device, VkCommandBuffer handle,
                     struct shadow_commands *commands, const struct dispatch_command *command)
{
    const struct shadow_pipeline_layout *layout = commands->pipeline->layout;
    VkDescriptorSet set = log_set_for(device, command);
    device->next.CmdBindDescriptorSets(handle, VK_PIPELINE_BIND_POINT_COMPUTE, layout->extended,
                                       layout->set_count, 1, &set, 0, NULL);
    for (uint32_t number = layout->set_count; number < MAX_SETS; number++)
        commands->sets[number].displaced = true;
}

/* ---- One dispatch ---- */

/* Adds a dispatch command to the shadow, complete with its log. Returns NULL if memory is short. */
static struct dispatch_command *remember_dispatch(struct layer_device *device,
                                                  struct shadow_commands *commands, const struct grid *grid)
{
    struct dispatch_command *command = dispatch_command_add(device, commands, commands->pipeline, grid);
    if (!command)
        return NULL;

    struct json json = {0};
    command->is_past_limit = describe_dispatch_command(device, commands, grid, &json);
    command->metadata = json.text;
    command->logs = pipeline_logs(commands->pipeline);
    command->why_untouched = commands->pipeline ? commands->pipeline->why_untouched : NULL;
    plan_added_commands(device, commands, command);
    return command;
}

/* Records what must come before a dispatch. Pass what it returns, which may be NULL, to after_dispatch(), and
 * hold the device's lock from here to there. */
static const struct dispatch_command *before_dispatch(struct layer_device *device, VkCommandBuffer handle,
                                                      const struct grid *grid)
{
    struct shadow_commands *commands = find_commands(device, handle);
    if (!commands)
        return NULL;

    const struct dispatch_command *command = remember_dispatch(device, commands, grid);
    record_before_dispatch(device, commands, command);
    if (commands->pipeline)
        restore_displaced_sets(device, handle, commands);
    if (command && command->logs)
        bind_log(device, handle, commands, command);
    return command;
}

static void after_dispatch(struct layer_device *device, VkCommandBuffer handle,
                           const struct dispatch_command *command)
{
    struct shadow_commands *commands = find_commands(device, handle);
    bool pipeline_displaced = record_after_dispatch(device, commands, command);
    if (pipeline_displaced)
        device->next.CmdBindPipeline(handle, VK_PIPELINE_BIND_POINT_COMPUTE,
                                     (VkPipeline)commands->pipeline->object.handle);
}

static void hook_CmdDispatch(VkCommandBuffer handle, uint32_t x, uint32_t y, uint32_t z)
{
    struct grid grid = {.groups = {x, y, z}};
    struct layer_device *device = lock_device_of(handle);
    const struct dispatch_command *command = before_dispatch(device, handle, &grid);
    device->next.CmdDispatch(handle, x, y, z);
    after_dispatch(device, handle, command);
    unlock_device(device);
}

static void hook_CmdDispatchBase(VkCommandBuffer handle, uint32_t base_x, uint32_t base_y, uint32_t base_z,
                                 uint32_t x, uint32_t y, uint32_t z)
{
    struct grid grid = {.base = {base_x, base_y, base_z}, .groups = {x, y, z}};
    struct layer_device *device = lock_device_of(handle);
    const struct dispatch_command *command = before_dispatch(device, handle, &grid);
    device->next.CmdDispatchBase(handle, base_x, base_y, base_z, x, y, z);
    after_dispatch(device, handle, command);
    unlock_device(device);
}

static void hook_CmdDispatchIndirect(VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset)
{
    struct grid grid = {.indirect = buffer, .indirect_offset = offset};
    struct layer_device *device = lock_device_of(handle);
    const struct dispatch_command *command = before_dispatch(device, handle, &grid);
    device->next.CmdDispatchIndirect(handle, buffer, offset);
    after_dispatch(device, handle, command);
    unlock_device(device);
}

/* ---- Secondary command buffers ---- */

/* The secondaries are run one by one, so that logs can be moved between two runs of the same one. */
static void hook_CmdExecuteCommands(VkCommandBuffer handle, uint32_t count,
                                    const VkCommandBuffer *secondaries)
{
    struct layer_device *device = lock_device_of(handle);
    struct shadow_commands *primary = find_commands(device, handle);
    for (uint32_t i = 0; i < count; i++) {
        const struct shadow_commands *secondary = find_commands(device, secondaries[i]);
        device->next.CmdExecuteCommands(handle, 1, &secondaries[i]);
        if (primary && secondary)
            inherit_dispatches(device, primary, secondary);
    }

    /* Vulkan leaves the primary's bindings undefined from here on. */
    if (primary)
        forget_bindings(device, primary);
    unlock_device(device);
}

const struct hook dispatch_hooks[] = {
    HOOK(CmdDispatch), HOOK(CmdDispatchBase), HOOK(CmdDispatchIndirect), HOOK(CmdExecuteCommands), {0},
};
