/* Runs of neighbouring threads that logged the same thing, at the same tag, line and iteration. */
#pragma once

#include "trace/query/index.h"

/* For each row of the index: how many threads share the run that starts there, or 0 if none starts there.
 * The caller frees it. */
uint32_t *fold_runs(struct task *task, const struct index *index, const uint64_t *selection);
