/* Applies filters to a whole trace. The result is a selection: a bitmap over its positions, which the caller
 * frees. */
#pragma once

#include "trace/query/filter.h"
#include "trace/query/index.h"

/* The entries that an analysis looks at. Everything in it is borrowed. */
struct scope {
    struct trace *trace;
    const struct filter *filter; /* NULL for all */
    const uint64_t *selection;   /* the filter's matches; NULL for all */
    const struct index *index;   /* of the whole trace, if there is one already */
    const uint64_t *expected;    /* the entries whose findings the user expects; NULL for none */
    const char *role;            /* what a diff calls it, such as "actual"; NULL for "A" or "B" */
};

static inline bool scope_has(const struct scope *scope, uint32_t position)
{
    return !scope->selection || bit_test(scope->selection, position);
}

/* Selects the entries that pass a filter, which it binds to the trace unless it is bound. `index` may be
 * NULL. If it is not, it must cover the whole trace, and saves building one for `iter` and `@`. */
uint64_t *select_matching(struct task *task, struct trace *trace, struct filter *filter,
                          const struct index *index);

/* As select_matching(), from a filter's text. */
uint64_t *select_where(struct task *task, struct trace *trace, const char *text, const struct index *index);

/* Selects the entries of the scope that have one tag. */
uint64_t *select_tag(struct task *task, const struct scope *scope, const char *name);

/* Selects every entry of each thread that has an entry in `selection`, and perhaps of a few other threads.
 * That is the history which `iter`, `@` and steps need. */
uint64_t *select_whole_threads(struct task *task, struct trace *trace, const uint64_t *selection);

/* Indexes those entries, or the whole trace if `selection` is NULL. */
bool index_whole_threads(struct task *task, struct trace *trace, const uint64_t *selection,
                         struct index *index);
