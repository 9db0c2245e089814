/* Saying what a set of threads has in common, as a filter. */
#pragma once

#include "trace/explain/thread_set.h"
#include "trace/query/index.h"

struct explanation {
    char *where; /* selects exactly the affected threads of every dispatch; NULL if no short filter does */

    /* The rest is about the first affected dispatch. */
    char *pattern; /* NULL if there is none */
    bool exact;
    bool everywhere;         /* every thread */
    bool lanes_estimated;    /* the pattern speaks of lanes or subgroups */
    uint64_t covered, extra; /* if not exact: affected threads that it selects, and others that it does */
    const char *hint;        /* the usual cause of such a pattern, or NULL */

    char *elements;  /* the pattern along a tensor's axes, or NULL */
    char *by_thread; /* if that has become `pattern`: the one that it replaced, or NULL */
};

enum effort {
    EFFORT_RANGES,   /* only a few ranges of threads */
    EFFORT_PATTERNS, /* exact patterns in the coordinates too */
    EFFORT_FULL      /* logged integers and approximate patterns too */
};

/* Zero the rest. The trace must have been surveyed. */
struct explainer {
    struct task *task;
    struct trace *trace;
    const struct index *index; /* may be NULL */
    enum effort effort;

    const struct dispatch *measured;
    uint64_t extent[3];
};

bool explain(struct explainer *explainer, const affected_list *affected, struct explanation *explanation);

struct element_set {
    const struct axes *axes;
    bool indexed; /* see struct tensor_shape */
    const struct thread_set *cells;
    const char
        *lead; /* see tensor_filter_lead(); NULL unless the elements' writers are just the affected threads */
};

/* Adds to an explanation of threads. */
bool explain_elements(struct task *task, const struct element_set *set, struct explanation *explanation);
void explanation_free(struct explanation *explanation);

/* Appends the best filter there is, exact or not. Returns false if there is none. */
bool explanation_filter(const struct explanation *explanation, const affected_list *affected,
                        struct text *out);
