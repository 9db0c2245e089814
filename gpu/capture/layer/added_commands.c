/* Decides which dispatches get a log and a snapshot, and records the commands for those. */
#include "gpu/capture/layer/added_commands.h"

#include "gpu/capture/layer/record_choice.h"
#include "gpu/capture/layer/session.h"
#include "gpu/capture/layer/snapshot_plan.h"

static struct log *create_log_for(struct layer_device *device, const struct dispatch_command *command,
                                  VkDeviceSize snapshot_bytes)
{
    const struct shadow_pipeline *pipeline = command->pipeline;
    return log_create(device, &pipeline->log_needs, pipeline->interface.group_size, command->grid.groups,
                      snapshot_bytes);
}

/* If a recording may want the command, plans its snapshot and gives it a log with room for that. */
static void prepare_snapshot(struct layer_device *device, const struct shadow_commands *commands,
                             struct dispatch_command *command)
{
    command->kernel_key = record_kernel_key(command);
    if (recording_may_want(commands))
        command->snapshot = plan_snapshot(device, commands, &command->grid);
    if (!command->snapshot || command->snapshot->job.skipped)
        return;

    command->log = create_log_for(device, command, command->snapshot->size);
    if (!command->log)
        snapshot_skip(command->snapshot, "there was no memory for a copy of its %s bytes",
                      brief_count(command->snapshot->size).text);
}

void plan_added_commands(struct layer_device *device, struct shadow_commands *commands,
                         struct dispatch_command *command)
{
    if (session_records())
        prepare_snapshot(device, commands, command);
    if (!command->log && command->logs)
        command->log = create_log_for(device, command, 0);
}

void record_before_dispatch(struct layer_device *device, struct shadow_commands *commands,
                            const struct dispatch_command *command)
{
    if (command && dispatch_takes_snapshot(command))
        record_snapshot(device, commands_handle(commands), command->snapshot, &command->grid, command->log,
                        BEFORE);
}

VkDescriptorSet log_set_for(const struct layer_device *device, const struct dispatch_command *command)
{
    return command && command->log ? command->log->memory->set : log_stub_set(device);
}

bool record_after_dispatch(struct layer_device *device, struct shadow_commands *commands,
                           const struct dispatch_command *command)
{
    if (!command || !command->log)
        return false;
    if (dispatch_takes_snapshot(command))
        record_snapshot(device, commands_handle(commands), command->snapshot, &command->grid, command->log,
                        AFTER);
    record_log_done(device, commands_handle(commands), command->log);
    return false;
}

/* Gives a primary buffer a copy of each dispatch of a secondary that it has just run. The two share the logs,
 * unless the secondary may run again before they can be read. Then they are moved to logs of the primary's.
 */
void inherit_dispatches(struct layer_device *device, struct shadow_commands *primary,
                        const struct shadow_commands *secondary)
{
    for (size_t i = 0; i < secondary->dispatches.count; i++) {
        const struct dispatch_command *original = secondary->dispatches.items[i];
        struct dispatch_command *copy =
            dispatch_command_add(device, primary, original->pipeline, &original->grid);
        if (!copy)
            return;
        text_add(&copy->labels, text_string(&original->labels));
        text_add(&copy->metadata, text_string(&original->metadata));
        copy->is_past_limit = original->is_past_limit;
        copy->logs = original->logs;
        copy->is_left_out = original->is_left_out;
        copy->is_off_limits = original->is_off_limits;
        copy->why_untouched = original->why_untouched;
        copy->snapshot = object_retain(original->snapshot);
        copy->kernel_key = original->kernel_key;

        if (original->log && secondary->is_simultaneous) {
            copy->log = log_create_like(device, original->log);
            if (copy->log)
                record_log_move(device, commands_handle(primary), original->log, copy->log);
        } else {
            copy->log = object_retain(original->log);
        }
    }
}

const struct hook added_command_hooks[] = {{0}};
