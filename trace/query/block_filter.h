/* Applies a filter to a whole block with vector instructions. It decides most entries, and leaves the rest to
 * node_holds(), with which it must always agree. */
#pragma once

#include "trace/model/scan.h"
#include "trace/query/filter.h"

/* A filter that is prepared for one trace. It borrows both, and has separate state for each worker. */
struct block_filter;

struct block_filter *block_filter_create(struct task *task, const struct trace *trace,
                                         const struct filter *filter);
void block_filter_free(struct block_filter *prepared);

/* Fills two bitmaps over the block. The selected entries that are in neither fail the filter. */
void block_filter_apply(struct block_filter *prepared, const struct block *block, unsigned worker,
                        uint64_t *passed, uint64_t *undecided);
