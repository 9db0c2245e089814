/* The search for a pattern that selects exactly a set of threads. */
#pragma once

#include "trace/explain/sample.h"

/* Replaces `best` if there is an exact pattern that costs less than best->cost. The samples grow. */
void search_exact(struct task *task, const struct space *space, struct sampled_set *sampled,
                  struct pattern *best);
