/* Which of a thread's entries were logged in one pass of a loop. A trace does not record that, so it is
 * inferred from the order in which the thread reached its call sites. */
#pragma once

#include "trace/query/index.h"

/* The rows around `row` that are of its pass, or all of its thread's if that repeats no call site. Where the
 * order leaves doubt, the pass ends early. It reads `reach` rows at most: from the thread's start, and to
 * either side of `row`. */
struct row_range find_loop_pass(struct task *task, const struct index *index, uint32_t row, uint32_t reach);
