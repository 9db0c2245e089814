/* The search for a pattern that fits a set of threads roughly, for when none fits exactly. */
#pragma once

#include "trace/explain/check.h"
#include "trace/explain/sample.h"

/* Sets `best`, and how well it fits. Returns false if no pattern fits well enough to be worth showing,
 * or if the best leaves out `seed`, which may be NO_THREAD. */
bool search_approximate(struct task *task, const struct space *space, const struct sampled_set *sampled,
                        uint64_t seed, struct pattern *best, struct fit *fit);
