/* Checks a pattern against a set of threads over the whole space. */
#pragma once

#include "trace/explain/fit.h"

/* Compares the conjunction of the pattern's terms, ignoring `negated`, with the threads that `members`
 * visits. Unless `exhaustive`, it stops once it has enough counterexamples. Returns false if it gave up
 * because the check was taking too long. */
bool check_pattern(struct task *task, const struct space *space, const struct pattern *pattern,
                   struct run_cursor members, bool exhaustive, struct fit *fit);
