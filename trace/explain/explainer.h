/* What the searches for a pattern share: the trace, how hard to look, and what they have measured. */
#pragma once

#include "trace/explain/thread_set.h"
#include "trace/query/index.h"

/* How hard to look. Each tries all that the one before it does. */
enum effort {
    EFFORT_RANGES,   /* a few ranges of threads */
    EFFORT_PATTERNS, /* exact patterns in the coordinates */
    EFFORT_FULL      /* logged values, and approximate patterns */
};

/* Set the first five fields and zero the rest. One explainer can serve for many explanations. */
struct explainer {
    struct task *task;
    struct trace *trace;       /* it must have been surveyed */
    const struct index *index; /* of the whole trace; may be NULL */
    enum effort effort;

    /* If it is not NULL, a pattern that is only approximate must hold for this entry's thread. */
    const struct entry *seed;

    /* How far the threads that logged reach in the dispatch last measured: see padding.c. */
    const struct dispatch *measured;
    uint64_t extent[3];
};
