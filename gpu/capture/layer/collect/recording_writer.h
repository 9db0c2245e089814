/* Where executions end up under `gputrace record`: in the recording. */
#pragma once

#include "gpu/capture/layer/collect/execution.h"
#include "gpu/capture/session/spool.h"

/* Stores those of the completed executions that are wanted. Needs the session's lock, and takes the device's.
 */
void write_to_recording(struct spool *spool, struct layer_device *device, struct execution *const *executions,
                        size_t count);
