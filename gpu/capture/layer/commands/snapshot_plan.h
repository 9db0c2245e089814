/* Planning the snapshot of a dispatch. */
#pragma once

#include "gpu/capture/layer/commands/snapshot.h"

/* Returns a reference to the snapshot of a dispatch of `grid` with what is now bound, or NULL if memory is
 * short. If the dispatch cannot be recorded, the snapshot says why. Needs the device's lock. */
struct snapshot *plan_snapshot(struct layer_device *device, struct shadow_commands *commands,
                               const struct grid *grid);
