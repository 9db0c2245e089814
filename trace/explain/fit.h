/* What checking a pattern against a set of threads finds. */
#pragma once

#include "trace/explain/pattern.h"
#include "trace/explain/thread_set.h"

enum { MAX_COUNTEREXAMPLES = 24 };

/* The threads that a pattern gets wrong in one way. */
struct mistakes {
    uint64_t count;
    uint64_t examples[MAX_COUNTEREXAMPLES];
    size_t example_count;
};

/* How well a pattern fits a set. */
struct fit {
    uint64_t covered;       /* members that it selects */
    struct mistakes missed; /* members that it does not */
    struct mistakes extra;  /* other threads that it selects */
};
