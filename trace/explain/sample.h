/* Samples of a set of threads, on which patterns are tried before they are checked against the whole grid. */
#pragma once

#include "trace/explain/pattern.h"
#include "trace/explain/thread_set.h"

/* All zeros is an empty one. */
struct sample {
    point_list points;
    size_t uniform; /* the first so many are spread evenly; the rest are ends of runs, and counterexamples */
};

/* A set of threads, with a sample of its members and one of the rest of the space. */
struct sampled_set {
    const struct thread_set *set;
    struct sample inside, outside;
};

/* Takes both samples, which are the same for the same set. Free the result even on failure. */
bool sample_set(struct task *task, const struct space *space, const struct thread_set *set,
                struct sampled_set *sampled);
void sampled_set_free(struct sampled_set *sampled);

struct point point_of(const struct space *space, uint64_t thread);

/* Adds one thread, unless it is padding. */
bool sample_add(struct task *task, const struct space *space, struct sample *sample, uint64_t thread);
