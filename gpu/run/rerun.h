/* Running a recorded job as its program did, on a device that stays open for the next. */
#pragma once

#include "gpu/run/runner.h"

/* Gives the device the robustness that the job's program asked for. That may empty the cache. */
bool match_robustness(struct task *task, struct device *device, struct kernel_cache *cache,
                      const struct job *job);

/* Runs a loaded job with no logging, and returns what runner_results() does. If the device cannot run it,
 * that is no failure: it says why in `refusal`, and returns NULL. */
uint8_t **rerun_job(struct task *task, struct device *device, struct kernel_cache *cache, struct job *job,
                    gputrace_error *refusal);
