/* Folding shortens a dump: consecutive threads that logged the same value, at the same tag, line and
 * iteration, are shown as one run. */
#pragma once

#include "trace/query/index.h"

/* Returns, for each row of the index, the number of threads in the run that starts there, or 0 if none does.
 * Only selected entries count. The caller frees the array. NULL on failure. */
uint32_t *fold_runs(struct task *task, const struct index *index, const uint64_t *selection);
