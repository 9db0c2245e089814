/* `gputrace tune`: searching for the fastest variant of a recorded dispatch that still gives its results. See
 * docs/replay.md. */
#pragma once

#include "gpu/tune/tuning.h"

/* The job must be loaded, and `tuning` zero. The process must have no other threads, since trials fork it. */
bool tune_job(struct task *task, struct job *job, const struct tune_options *options, struct tuning *tuning);
