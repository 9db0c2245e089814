/* Makes and destroys the record of a dispatch command. dispatches.c fills it in. */
#include "gpu/capture/layer/commands/dispatch_command.h"

#include "gpu/capture/layer/base/session.h"

static void destroy_dispatch_command(struct layer_device *device, struct object *object)
{
    struct dispatch_command *command = (struct dispatch_command *)object;
    object_release(device, command->pipeline);
    object_release(device, command->readback);
    object_release(device, command->timer.pool);
    object_release(device, command->log);
    object_release(device, command->footprint);
    object_release(device, command->snapshot);
    text_free(&command->kernel_name);
    text_free(&command->metadata);
    text_free(&command->labels);
}

struct dispatch_command *dispatch_command_add(struct layer_device *device, struct shadow_commands *commands,
                                              struct shadow_pipeline *pipeline, const struct grid *grid)
{
    struct dispatch_command *command = object_create(sizeof *command, destroy_dispatch_command);
    if (!command)
        return NULL;
    struct task task = {0};
    if (!LIST_PUSH(&task, &commands->dispatches, command)) {
        session_check(&task);
        object_release(device, command);
        return NULL;
    }

    command->pipeline = object_retain(pipeline);
    command->grid = *grid;
    if (commands->labels.length > 0)
        text_add(&command->labels, commands->labels.bytes);
    return command;
}

struct brief dispatch_kernel_name(const struct dispatch_command *command)
{
    return pipeline_name(command->pipeline);
}
