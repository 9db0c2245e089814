/* What the trace keeps about each dispatch besides its entries: its kernel, grid, constants and bindings. */
#pragma once

#include "gpu/capture/layer/commands.h"
#include "trace/base/json.h"

/* Writes the members of a JSON object, with no braces, for a dispatch of `grid` with what is now bound.
 * Returns whether the dispatch is past a limit of the device. Needs the device's lock. */
bool describe_dispatch_command(const struct layer_device *device, const struct shadow_commands *commands,
                               const struct grid *grid, struct json *json);
