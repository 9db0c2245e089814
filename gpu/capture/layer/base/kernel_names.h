/* Tells apart kernels that share a name, across all the processes of a capture. */
#pragma once

#include "trace/base/text.h"

/* Returns `name` for the first code that asks for it, and "name#2", "name#3" and so on for others. `code` is
 * a hash of the kernel. Its lock is held alone, so it may be called under any other. */
struct brief distinct_name(const char *name, uint64_t code);
