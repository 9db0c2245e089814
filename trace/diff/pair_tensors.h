/* Pairing the tensors of two traces, by dispatch and name. */
#pragma once

#include "trace/diff/tensor_diff.h"

/* Compares every tensor in every pair of dispatches. Call it after pairing by thread: it adds the threads
 * that wrote differing elements to those that the diff has already. */
bool pair_tensors(struct tensor_diff *state);
