/* The hooks that dispatch, and that run secondary command buffers. */
#pragma once

#include "gpu/capture/layer/commands/dispatch_command.h"

/* Adds a dispatch to a command buffer's shadow, and decides what is to be done with it. `pipeline` is the
 * bound one, or NULL if that does not tell what runs. Returns NULL if memory is short. Needs the device's
 * lock, which it releases while a kernel is compiled. */
const struct dispatch_command *remember_dispatch(struct layer_device *device,
                                                 struct shadow_commands *commands,
                                                 struct shadow_pipeline *pipeline, const struct grid *grid);

extern const struct hook dispatch_hooks[];
