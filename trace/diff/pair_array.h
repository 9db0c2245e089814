/* Comparing a trace with an array, such as a reference result from NumPy. */
#pragma once

#include "trace/diff/tensor_diff.h"

/* Compares the array with one tag of the diff's subject, in the last dispatch that has it, and nothing else.
 * It fails if the scope leaves a choice of tags, or if the shapes do not fit. */
bool pair_with_array(struct tensor_diff *state);
