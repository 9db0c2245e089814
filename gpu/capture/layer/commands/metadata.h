/* What the trace keeps about each dispatch besides its entries: its kernel, grid, constants and bindings. */
#pragma once

#include "gpu/capture/layer/commands/dispatch_command.h"

/* Fills in a command's `metadata`, which is the members of a JSON object with no braces, and `is_past_limit`,
 * from what is now bound. `name` is that of its kernel. Needs the device's lock. */
void describe_dispatch_command(const struct layer_device *device, const struct shadow_commands *commands,
                               const char *name, struct dispatch_command *command);
