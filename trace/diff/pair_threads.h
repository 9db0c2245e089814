/* Pairing entries by thread, tag name and iteration. This covers everything but the elements of tensors. */
#pragma once

#include "trace/diff/totals.h"

/* Compares the entries in the indexes of the diff's scopes, whose dispatches must have been aligned. It adds
 * to the totals, and gives the diff its threads and up to `max_listed` differences. */
bool pair_threads(struct task *task, struct diff *diff, size_t max_listed, struct diff_totals *totals);
