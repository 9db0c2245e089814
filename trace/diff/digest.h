/* Most threads of two runs usually agree bit for bit. One pass over each trace finds those, by a 64-bit
 * digest of all that each thread logged. Only the others then need to be sorted and paired. */
#pragma once

#include "trace/diff/totals.h"

/* Selects, in each trace, the threads that may have changed. They are whole threads, the same on both sides,
 * and every difference lies among them. The pairs of all other threads are counted in the totals. The diff's
 * filter may test only tags. The caller frees the selections, even on failure. */
bool select_changed_threads(const struct diff *diff, struct diff_totals *totals, uint64_t *selections[2]);
