/* What it takes to fit a histogram's bins to values that are all whole numbers. */
#pragma once

#include "trace/analysis/tags.h"

/* The greatest number that divides every difference between the selected finite values, which `tag` must
 * summarise; 1 if they are all equal. It is 0 if one is not whole, or too large to be counted in a double. */
uint64_t integer_step(struct task *task, struct trace *trace, const uint64_t *selection,
                      const struct tag_summary *tag);

/* How many of so many evenly spaced values to put in each of at most `most_bins` bins. */
uint64_t values_per_bin(uint64_t values, uint64_t most_bins);
