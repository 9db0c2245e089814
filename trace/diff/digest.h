/* Most threads of two runs usually agree bit for bit. One pass over each trace finds those, by a 64-bit
 * digest of all that each thread logged. Only the others then need to be sorted and paired. */
#pragma once

#include "trace/diff/totals.h"

/* Selects, in each trace, the threads that may have changed. They are whole threads, the same on both sides,
 * and every difference lies among them. It also counts all B's entries, as the `compared` of `of_b`. The
 * diff's filter may test only tags. The caller frees the selections, even on failure. */
bool select_changed_threads(const struct diff *diff, struct diff_totals *of_b, uint64_t *selections[2]);

/* Once those threads have been paired, makes the totals count the pairs of the others too: each of B's
 * entries is in a pair, unless it is only in B. */
void count_all_pairs(const struct diff_totals *of_b, struct diff_totals *totals);
