/* Records the steps of a job, in a run of their own after the one that was traced. */
#pragma once

#include "gpu/run/runner.h"

/* `traced` is open, and has dispatched the job. Returns what the run left in the regions, as runner_results()
 * does; or NULL, with no log, if no group was chosen. */
uint8_t **record_steps(const struct runner *traced, const struct step_request *request,
                       bool keeps_loops_rolled, struct step_log *log);
