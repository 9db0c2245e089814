/* Records the steps of a job, in a run of their own after the one that was traced. */
#pragma once

#include "gpu/run/runner.h"

/* `traced` is open, and has dispatched the job. The log goes to `dispatch`, and notes on what it lacks to the
 * trace. Returns what the run left in the regions, as runner_results() does; or NULL if no group was chosen.
 */
uint8_t **record_steps(const struct runner *traced, const struct step_request *request, struct trace *trace,
                       struct dispatch *dispatch);
