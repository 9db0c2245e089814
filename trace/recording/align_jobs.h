/* Pairs the jobs of two recordings, though one program may have made more dispatches or fused some. */
#pragma once

#include "trace/base/alignment.h"
#include "trace/recording/recording.h"

/* The items are indices into each recording's jobs. It loads no blob. */
bool align_jobs(struct task *task, const struct recording recordings[2], alignment *aligned);
