/* Splits the differences into clusters, so that two bugs are explained apart. Threads are first told apart by
 * the call at which they first differ, and threads and elements alike by their patterns. */
#pragma once

#include "trace/diff/tensor_diff.h"

/* The threads of the first affected dispatch, by the call at which each first differs, the earliest first. */
struct site_groups {
    struct site_group {
        struct affected affected;
        struct ranked_difference first;
    } items[MAX_CLUSTERS];
    size_t count;
    uint64_t threads; /* in all groups, whether they were kept or not */
};

/* Call it once the threads are paired, and before any tensor is. Free the groups even on failure. */
bool group_by_site(struct task *task, const struct diff *diff, const struct ranked_difference *first,
                   struct site_groups *groups);
void site_groups_free(struct site_groups *groups);

/* These give an explained diff its clusters, if they say more than its one pattern does. */
bool cluster_threads(struct explainer *explainer, const struct site_groups *groups, struct diff *diff);
bool cluster_elements(struct task *task, struct tensor_diff *state, const struct element_set *elements);
