/* Comparing what dbg_stats and dbg_histogram gathered on the device. */
#pragma once

#include "trace/diff/result.h"

/* Adds to `diff->device` the first figure that differs, for each tag in each pair of dispatches. */
bool compare_device_figures(struct task *task, struct diff *diff);
