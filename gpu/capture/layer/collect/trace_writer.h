/* Where executions end up under `gputrace capture`: in the trace. */
#pragma once

#include "gpu/capture/layer/collect/execution.h"
#include "gpu/capture/session/spool.h"

/* Appends a dispatch for each. Those in flight stay only until the next write replaces them. Needs the
 * session's lock. */
void write_to_trace(struct spool *spool, struct layer_device *device, struct execution *const *executions,
                    size_t count, enum execution_state state);
