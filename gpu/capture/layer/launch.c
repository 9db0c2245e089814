#include "gpu/capture/layer/recorder.h"

static void destroy_launch(struct layer_device *device, struct object *object)
{
    struct launch *launch = (struct launch *)object;
    object_release(device, launch->pipeline);
    object_release(device, launch->log);
    object_release(device, launch->snapshot);
    text_free(&launch->facts);
    text_free(&launch->labels);
}

/* The command buffer holds the reference. */
static struct launch *add_launch(struct layer_device *device, struct shadow_commands *commands,
                                 struct shadow_pipeline *pipeline, const struct grid *grid)
{
    struct task task = {0};
    struct launch *launch = object_create(sizeof *launch, destroy_launch);
    if (!launch || !LIST_PUSH(&task, &commands->launches, launch)) {
        session_check(&task);
        object_release(device, launch);
        return NULL;
    }
    launch->pipeline = object_retain(pipeline);
    launch->grid = *grid;
    if (commands->labels.length)
        text_add(&launch->labels, commands->labels.bytes);
    return launch;
}

static bool uses_set(const struct kernel_interface *kernel, uint32_t set)
{
    for (size_t i = 0; i < kernel->bindings.count; i++)
        if (kernel->bindings.items[i].set == set && kernel->bindings.items[i].kind != BINDING_DEBUG)
            return true;
    return false;
}

static void push_again(const struct layer_device *device, VkCommandBuffer handle,
                       const struct bound_set *bound, uint32_t number)
{
    const struct shadow_set_layout *layout = bound->set->layout;
    for (const struct layout_binding *binding = layout->bindings;
         binding < layout->bindings + layout->binding_count; binding++) {
        for (uint32_t i = 0; i < shadowed_count(binding); i++) {
            const struct descriptor *descriptor = &bound->set->descriptors[binding->first + i];
            VkWriteDescriptorSet write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                          NULL,
                                          VK_NULL_HANDLE,
                                          binding->number,
                                          i,
                                          1,
                                          binding->type,
                                          &descriptor->image,
                                          &descriptor->buffer,
                                          &descriptor->texels};
            if (descriptor->written)
                device->next.CmdPushDescriptorSetKHR(handle, VK_PIPELINE_BIND_POINT_COMPUTE, bound->layout,
                                                     number, 1, &write);
        }
    }
}

/* Our set takes the place of whatever the program had bound there, and disturbs those above. They are bound
 * again only for a pipeline that has them: binding one that is stale would disturb the sets below it. */
static void restore_sets(const struct layer_device *device, VkCommandBuffer handle,
                         struct shadow_commands *commands)
{
    const struct shadow_pipeline_layout *layout = commands->pipeline->layout;
    for (uint32_t number = 0; number < layout->set_count; number++) {
        struct bound_set *bound = &commands->sets[number];
        if (!bound->set || !bound->displaced || !uses_set(&commands->pipeline->interface, number))
            continue;
        if (bound->handle)
            device->next.CmdBindDescriptorSets(handle, VK_PIPELINE_BIND_POINT_COMPUTE, bound->layout, number,
                                               1, &bound->handle,
                                               MIN(bound->set->layout->dynamic, MAX_DYNAMIC), bound->offsets);
        else
            push_again(device, handle, bound, number);
        bound->displaced = false;
    }
}

static bool has_snapshot(const struct launch *launch)
{
    return launch->snapshot && !launch->snapshot->job.skipped;
}

static void give_log(struct layer_device *device, const struct shadow_commands *commands,
                     struct launch *launch)
{
    if (session_records() && recorder_may_want(commands, launch))
        launch->snapshot = plan_snapshot(device, commands, &launch->grid);
    if (has_snapshot(launch) &&
        !(launch->log = log_for(device, launch->pipeline, launch->grid.groups, launch->snapshot->size)))
        skip_snapshot(launch->snapshot, "there was no memory for a copy of its %s bytes",
                      brief_count(launch->snapshot->size).text);
    if (!launch->log && launch->pipeline && launch->pipeline->logs)
        launch->log = log_for(device, launch->pipeline, launch->grid.groups, 0);
}

static struct launch *begin_launch(struct layer_device *device, VkCommandBuffer handle,
                                   struct shadow_commands *commands, const struct grid *grid)
{
    struct shadow_pipeline *pipeline = commands->pipeline;
    struct launch *launch = add_launch(device, commands, pipeline, grid);
    if (launch) {
        struct json json = {0};
        launch->past_limit = describe_launch(device, commands, grid, &json);
        launch->facts = json.text;
        give_log(device, commands, launch);
    }
    if (launch && has_snapshot(launch))
        record_snapshot(device, handle, launch->snapshot, grid, launch->log, BEFORE);
    if (pipeline)
        restore_sets(device, handle, commands);
    if (!pipeline || !pipeline->logs)
        return launch;
    for (uint32_t number = pipeline->layout->set_count; number < MAX_SETS; number++)
        commands->sets[number].displaced = true;
    device->next.CmdBindDescriptorSets(
        handle, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline->layout->extended, pipeline->layout->set_count, 1,
        &(launch && launch->log ? launch->log->memory : device->stub)->set, 0, NULL);
    return launch;
}

static void dispatch(VkCommandBuffer handle, const struct grid *grid, bool with_base)
{
    struct layer_device *device = lock_device(handle);
    struct shadow_commands *commands = find_commands(device, handle);
    const struct launch *launch = commands ? begin_launch(device, handle, commands, grid) : NULL;
    const uint32_t *base = grid->base, *groups = grid->groups;
    if (grid->indirect)
        device->next.CmdDispatchIndirect(handle, grid->indirect, grid->indirect_offset);
    else if (with_base)
        device->next.CmdDispatchBase(handle, base[0], base[1], base[2], groups[0], groups[1], groups[2]);
    else
        device->next.CmdDispatch(handle, groups[0], groups[1], groups[2]);
    if (launch && has_snapshot(launch))
        record_snapshot(device, handle, launch->snapshot, grid, launch->log, AFTER);
    if (launch && launch->log)
        record_done(device, handle, launch->log);
    unlock_device(device);
}

void hook_CmdDispatch(VkCommandBuffer handle, uint32_t x, uint32_t y, uint32_t z)
{
    dispatch(handle, &(struct grid){.groups = {x, y, z}}, false);
}

void hook_CmdDispatchBase(VkCommandBuffer handle, uint32_t base_x, uint32_t base_y, uint32_t base_z,
                          uint32_t x, uint32_t y, uint32_t z)
{
    dispatch(handle, &(struct grid){.base = {base_x, base_y, base_z}, .groups = {x, y, z}}, true);
}

void hook_CmdDispatchIndirect(VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset)
{
    dispatch(handle, &(struct grid){.indirect = buffer, .indirect_offset = offset}, false);
}

/* A secondary buffer that may run again before we could read its logs has them moved to the primary's own. */
static void adopt_launches(struct layer_device *device, VkCommandBuffer handle,
                           struct shadow_commands *primary, const struct shadow_commands *secondary)
{
    for (size_t i = 0; i < secondary->launches.count; i++) {
        const struct launch *theirs = secondary->launches.items[i];
        struct launch *ours = add_launch(device, primary, theirs->pipeline, &theirs->grid);
        if (!ours)
            return;
        ours->past_limit = theirs->past_limit;
        ours->snapshot = object_retain(theirs->snapshot);
        ours->kernel_key = theirs->kernel_key;
        text_add(&ours->facts, text_string(&theirs->facts));
        text_add(&ours->labels, text_string(&theirs->labels));
        ours->log = theirs->log && secondary->simultaneous ? log_like(device, theirs->log)
                                                           : object_retain(theirs->log);
        if (ours->log && ours->log != theirs->log)
            record_move(device, handle, theirs->log, ours->log);
    }
}

void hook_CmdExecuteCommands(VkCommandBuffer handle, uint32_t count, const VkCommandBuffer *secondaries)
{
    struct layer_device *device = lock_device(handle);
    struct shadow_commands *primary = find_commands(device, handle);
    for (uint32_t i = 0; i < count; i++) {
        const struct shadow_commands *secondary = find_commands(device, secondaries[i]);
        device->next.CmdExecuteCommands(handle, 1, &secondaries[i]);
        if (primary && secondary)
            adopt_launches(device, handle, primary, secondary);
    }
    if (primary)
        forget_bindings(device, primary);
    unlock_device(device);
}
