/* A command buffer may be submitted again while it is still running. Its next run would then write over
 * readbacks that have not been read. So the layer puts a command buffer of its own in between, a mover, which
 * moves their bytes to new ones. */
#pragma once

#include "gpu/capture/layer/commands/commands.h"

/* Returns a mover that must be submitted just before `commands`, or null if none is needed. Needs the
 * device's lock; and the session's too, if any of the buffer's readbacks is unread. */
VkCommandBuffer create_mover(struct layer_device *device, const struct shadow_commands *commands);
