/* Marks the sets that ours displaces, and binds or pushes them again from their shadows. Only those that a
 * kernel may use come back. Another could be left over from an earlier layout, and would disturb the rest. */
#include "gpu/capture/layer/commands/displaced_sets.h"

#include "gpu/capture/layer/memory/log_memory.h"

static bool fits(const struct bound_set *bound, const struct shadow_pipeline_layout *layout, uint32_t number)
{
    return number < layout->set_count && bound->key == layout->keys[number];
}

/* ---- Displacing ---- */

static bool uses_any_set(const struct kernel_interface *kernel)
{
    for (size_t i = 0; i < kernel->bindings.count; i++)
        if (kernel->bindings.items[i].kind != BINDING_DEBUG)
            return true;
    return false;
}

static bool can_be_restored(const struct bound_set *bound)
{
    const struct shadow_set_layout *layout = bound->set->layout;
    if (bound->handle)
        return layout->dynamic_descriptors <= MAX_DYNAMIC_OFFSETS;
    for (uint32_t i = 0; i < layout->binding_count; i++)
        if (shadowed_count(&layout->bindings[i]) < layout->bindings[i].count)
            return false;
    return !layout->in_descriptor_buffer;
}

const char *why_cannot_displace(const struct shadow_commands *commands)
{
    /* A kernel that uses a set shows that the program has itself turned from buffers and heaps to sets. */
    const struct shadow_pipeline *pipeline = commands->pipeline;
    if (commands->has_other_descriptors && !uses_any_set(&pipeline->interface))
        return "its command buffer has descriptor buffers or heaps bound";

    for (uint32_t number = 0; number < MAX_SETS; number++) {
        const struct bound_set *bound = &commands->sets[number];
        if (bound->set && !fits(bound, pipeline->layout, number) && !can_be_restored(bound))
            return "a descriptor set that is bound for a later kernel could not be bound again";
    }
    return NULL;
}

void bind_our_set(const struct layer_device *device, struct shadow_commands *commands, VkDescriptorSet set)
{
    const struct shadow_pipeline_layout *layout = commands->pipeline->layout;
    device->next.CmdBindDescriptorSets(commands_handle(commands), VK_PIPELINE_BIND_POINT_COMPUTE,
                                       layout->extended, layout->set_count, 1, &set, 0, NULL);
    for (uint32_t number = 0; number < MAX_SETS; number++)
        if (!fits(&commands->sets[number], layout, number))
            commands->sets[number].displaced = true;
}

void bind_stub_if_needed(const struct layer_device *device, struct shadow_commands *commands)
{
    if (commands->pipeline && commands->pipeline->is_own_twin)
        bind_our_set(device, commands, log_stub_set(device));
}

/* ---- Restoring ---- */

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

/* Go through the sets in order, since each that comes back disturbs those above it. */
static void restore(const struct layer_device *device, struct shadow_commands *commands, uint32_t number)
{
    struct bound_set *bound = &commands->sets[number];
    if (!bound->set || !bound->displaced)
        return;
    if (bound->handle)
        bind_again(device, commands_handle(commands), bound, number);
    else
        push_again(device, commands_handle(commands), bound, number);

    bound->displaced = false;
    for (uint32_t above = number + 1; above < MAX_SETS; above++)
        commands->sets[above].displaced = true;
}

/* The buffer of gputrace.glsl counts only if the program binds it itself. */
static bool needs_set(const struct shadow_pipeline *pipeline, const struct binding *binding)
{
    if (binding->set >= pipeline->layout->set_count)
        return false;
    return binding->kind != BINDING_DEBUG ||
           find_binding(pipeline->layout->sets[binding->set], binding->number);
}

void restore_sets_of_kernel(const struct layer_device *device, struct shadow_commands *commands)
{
    const struct shadow_pipeline *pipeline = commands->pipeline;
    if (!pipeline || !pipeline->layout || !pipeline->interface.entry_point) {
        restore_sets_of_layout(device, commands);
        return;
    }

    /* The bindings are in the order of their sets. */
    for (size_t i = 0; i < pipeline->interface.bindings.count && !pipeline->uses_no_sets; i++) {
        const struct binding *binding = &pipeline->interface.bindings.items[i];
        if (needs_set(pipeline, binding))
            restore(device, commands, binding->set);
    }
}

void restore_sets_of_layout(const struct layer_device *device, struct shadow_commands *commands)
{
    const struct shadow_pipeline *pipeline = commands->pipeline;
    if (pipeline && pipeline->uses_no_sets)
        return;
    for (uint32_t number = 0; number < MAX_SETS; number++)
        if (!pipeline || !pipeline->layout || fits(&commands->sets[number], pipeline->layout, number))
            restore(device, commands, number);
}
