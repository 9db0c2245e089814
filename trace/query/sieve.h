/* Applies a filter to whole blocks with vector instructions, leaving undecided what needs a closer look. */
#pragma once

#include "trace/model/scan.h"
#include "trace/query/filter.h"

struct sieve;

struct sieve *sieve_create(struct task *task, const struct trace *trace, const struct filter *filter);
void sieve_free(struct sieve *sieve);

/* Sorts the block's entries. Those in neither bitmap fail the filter. */
void sieve_block(struct sieve *sieve, const struct block *block, unsigned worker, uint64_t *passed,
                 uint64_t *undecided);
