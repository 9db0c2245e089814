/* Says what a set of threads has in common, as a filter that selects them, such as `local.x == 15 && y >=
 * 48`. explain.c does this for threads, and elements.c for the elements of a tensor. */
#pragma once

#include "trace/explain/cover.h"
#include "trace/explain/explainer.h"
#include "trace/explain/hint.h"

/* What a pattern of elements starts with if it is not exact. */
#define APPROXIMATELY "approximately "

/* It owns its strings, but for `hint`. All zeros is safe to free. */
struct explanation {
    char *where; /* selects exactly the affected threads of every dispatch; NULL if no short filter does */

    /* These are about the first affected dispatch. */
    char *pattern;        /* a filter; NULL if none was found */
    bool exact;           /* the pattern selects the affected threads and no others */
    bool everywhere;      /* every thread is affected */
    bool lanes_estimated; /* the pattern speaks of lanes or subgroups */
    uint64_t covered,
        extra;        /* if it is not exact: how many affected threads it selects, and how many others */
    unsigned shapes;  /* of the pattern: see hint.h */
    const char *hint; /* its likely cause, or NULL */

    /* These are set by explain_elements(). */
    char *elements;  /* the pattern along a tensor's axes, or NULL */
    char *by_thread; /* if that has become `pattern`: the one that it replaced, or NULL */
};

bool explain(struct explainer *explainer, const affected_list *affected, struct explanation *explanation);

/* Gives the explanation a hint, if the evidence bears out what its pattern suggests. */
void add_hint(struct task *task, const struct evidence *evidence, struct explanation *explanation);

/* Some elements of a tensor. */
struct element_set {
    const struct axes *axes;
    bool indexed;                   /* a filter can name the axes: see struct tensor_shape */
    const struct thread_set *cells; /* the elements, by their row-major numbers */

    /* What a filter needs before a pattern of axes: see tensor_filter_prefix(). It is NULL unless the threads
     * that wrote the elements are exactly the affected ones. */
    const char *lead;

    uint64_t seed; /* a cell for which any pattern must hold, or UINT64_MAX */
};

/* Adds the pattern of the elements to an explanation of threads. If it is exact, and the set has a `lead`, it
 * replaces `where` and `pattern`. */
bool explain_elements(struct task *task, const struct element_set *set, struct explanation *explanation);

/* A set that is split into patterns: see cover.h. All zeros to begin with. The caller frees each pattern. */
struct parts {
    struct part {
        char *pattern;
        uint64_t count, first;
    } items[MAX_COVER_PARTS];
    size_t count;
};

/* See find_cover_of() for `allowed`. */
bool split_threads(struct explainer *explainer, const struct affected *affected,
                   const struct thread_set *allowed, uint64_t seed, struct parts *parts);
bool split_elements(struct task *task, const struct element_set *set, struct parts *parts);

/* For those two. It takes the text over. */
void add_part(struct task *task, const struct cover_part *part, struct text *pattern, struct parts *parts);

void explanation_free(struct explanation *explanation);

/* Appends the best filter that there is, exact or not. Returns false if there is none. */
bool explanation_filter(const struct explanation *explanation, const affected_list *affected,
                        struct text *out);
