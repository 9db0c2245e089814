/* Running a job for a trace: the part that `run` and `replay` share. */
#pragma once

#include "gpu/run/runner.h"

/* Opens a prepared runner on the device, and dispatches it as often as the plan says. Each dispatch is added
 * to the trace, and so are the findings about the outputs. Returns the results of the first dispatch, as
 * runner_results() does. */
uint8_t **run_traced(struct runner *runner, struct device *device, const struct run_plan *plan,
                     struct trace *trace, struct run_report *report);
