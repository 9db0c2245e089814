/* Comparing two files of arrays. */
#pragma once

#include "trace/diff/tensor_diff.h"

/* Pairs their arrays by name, or the only ones that the filter leaves, and compares each pair. It may make A
 * the diff's subject. */
bool pair_arrays(struct tensor_diff *state);
