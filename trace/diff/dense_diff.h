/* Compares two arrays where they lie in their files, with no entry for each element. It needs one bit of
 * memory for each, and gives the same results as tensor_diff.h does. */
#pragma once

#include "trace/diff/tensor_diff.h"

/* The dispatches of the diff's pair must be arrays that have no slots yet, and have equally many elements.
 * The few elements that a report needs become entries: see array_entry(). */
bool compare_dense_arrays(struct tensor_diff *state, size_t pair, const char *name);
