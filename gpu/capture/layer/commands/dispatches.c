/* Hooks of the commands that dispatch. Each dispatch is remembered, and gets the commands of added_commands.h
 * around it. One that is to log runs the twin of its pipeline, with our descriptor set bound. */
#include "gpu/capture/layer/commands/dispatches.h"

#include "gpu/capture/layer/base/session.h"
#include "gpu/capture/layer/commands/added_commands.h"
#include "gpu/capture/layer/commands/dispatch_choice.h"
#include "gpu/capture/layer/commands/displaced_sets.h"
#include "gpu/capture/layer/commands/metadata.h"
#include "gpu/capture/layer/commands/pipeline_barriers.h"
#include "gpu/capture/layer/kernels/twins.h"

/* ---- One dispatch ---- */

/* Returns why a dispatch cannot log what its kernel has to log, or NULL. If it has something and can, the
 * twin is ready. */
static const char *prepare_to_log(struct layer_device *device, struct shadow_commands *commands,
                                  struct shadow_pipeline *pipeline, const struct grid *grid)
{
    const char *obstacle = why_off_limits(device, commands, grid);
    if (obstacle)
        return obstacle;
    if (!pipeline)
        return HAS_NO_SHADOW;
    if (!pipeline_logs(pipeline))
        return pipeline->why_untouched;
    obstacle = why_cannot_displace(commands);
    return obstacle ? obstacle : pipeline_make_twin(device, pipeline);
}

const struct dispatch_command *remember_dispatch(struct layer_device *device,
                                                 struct shadow_commands *commands,
                                                 struct shadow_pipeline *pipeline, const struct grid *grid)
{
    if (pipeline)
        pipeline_read(device, pipeline);
    struct brief name = pipeline_name(pipeline);
    bool is_chosen = session_chooses_kernel(name.text) && next_dispatch_may_be_chosen(commands);
    bool wants_log = is_chosen && session_reads_logs();
    const char *why_untouched = wants_log ? prepare_to_log(device, commands, pipeline, grid) : NULL;

    struct dispatch_command *command = dispatch_command_add(device, commands, pipeline, grid);
    if (!command)
        return NULL;
    command->logs = wants_log && !why_untouched && pipeline_logs(pipeline);
    if (command->logs && session_state()->watches)
        text_add(&command->kernel_name, name.text);
    command->is_left_out = !is_chosen;
    command->is_off_limits = why_off_limits(device, commands, grid);
    command->why_untouched = why_untouched;
    describe_dispatch_command(device, commands, name.text, command);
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

    const struct dispatch_command *command = remember_dispatch(device, commands, commands->pipeline, grid);
    record_before_dispatch(device, commands, command);
    restore_sets_of_kernel(device, commands);
    if (command && command->logs) {
        bind_twin(device, handle, command->pipeline);
        bind_our_set(device, commands, log_set_for(device, command));
    } else {
        bind_stub_if_needed(device, commands);
    }
    return command;
}

static void after_dispatch(struct layer_device *device, VkCommandBuffer handle,
                           const struct dispatch_command *command)
{
    if (!command)
        return;
    bool has_bound_pipeline = record_after_dispatch(device, find_commands(device, handle), command);
    if (command->logs || has_bound_pipeline)
        bind_original(device, handle, command->pipeline);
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
        if (primary && secondary) {
            inherit_dependencies(primary, secondary);
            inherit_dispatches(device, primary, secondary);
        }
    }

    /* Vulkan leaves the primary's bindings undefined from here on. */
    if (primary)
        forget_bindings(device, primary);
    unlock_device(device);
}

const struct hook dispatch_hooks[] = {
    HOOK(CmdDispatch), HOOK(CmdDispatchBase), HOOK(CmdDispatchIndirect), HOOK(CmdExecuteCommands), {0},
};
