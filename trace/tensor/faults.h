/* The two failures that only a tensor can have: an index that is out of range, and a conflict, in which two
 * threads leave different values in one element. */
#pragma once

#include "trace/tensor/tensor.h"

/* Marks the entries of each sort in a selection. The tensor must have been filled. */
bool tensor_mark_faults(struct task *task, const struct tensor *tensor, uint64_t *out_of_range,
                        uint64_t *conflicts);
