/* Most threads of two runs usually agree bit for bit. One pass over each file finds them, by a 64-bit digest
 * of all that each thread logged, and then only the others need be sorted and paired. */
#pragma once

#include "trace/diff/ledger.h"

/* Sets `suspects` to a selection of each trace: whole threads, the same on both sides, among which lies every
 * difference. Enters the pairs that it leaves out in the ledger. A filter may test only tags. */
bool skim_identical_threads(const struct diff *diff, struct ledger *ledger, uint64_t *suspects[2]);
