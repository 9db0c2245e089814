/* The iteration of the entry in a row of an index. */
#pragma once

#include "trace/query/index.h"

/* A row's `iter`: how many earlier entries its thread wrote under its tag. This counts them, unless
 * index_count_long_threads() has stored the answer. */
uint32_t index_iter(const struct index *index, uint32_t row);

/* Stores the `iter` of every row of each long thread, so that index_iter() is quick for any row. */
bool index_count_long_threads(struct task *task, struct index *index);
