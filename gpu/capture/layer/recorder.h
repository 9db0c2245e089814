/* Which dispatches a recording keeps. Their copies must be added as commands are recorded, but their numbers
 * are known only once they are submitted. So the first choice errs towards copying, and the second decides.
 */
#pragma once

#include "gpu/capture/layer/harvest.h"

/* For the last launch of a command buffer. It sets the launch's `kernel_key`. */
bool recorder_may_want(const struct shadow_commands *commands, struct launch *launch);
bool recorder_wants(const struct launch *launch, uint32_t number);

/* Stores those that are wanted. The caller holds the session's lock. */
void recorder_store(struct spool *spool, struct layer_device *device, struct execution *const *executions,
                    size_t count);
