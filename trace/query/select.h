/* Making selections: bitmaps over a trace's positions, which the caller frees. */
#pragma once

#include "trace/query/filter.h"
#include "trace/query/index.h"

/* `index`, if not NULL, covers the whole trace, and saves building one for `iter` and `@`. */
uint64_t *select_matching(struct task *task, struct trace *trace, const struct filter *filter,
                          const struct index *index);

/* As select_matching(), from a filter's text. */
uint64_t *select_where(struct task *task, struct trace *trace, const char *text, const struct index *index);

/* Every entry of each thread that has an entry in `selection`, and perhaps of a few other threads. */
uint64_t *select_whole_threads(struct task *task, struct trace *trace, const uint64_t *selection);

/* An index of those threads, or of the whole trace if `selection` is NULL. */
bool index_whole_threads(struct task *task, struct trace *trace, const uint64_t *selection,
                         struct index *index);

/* The entries that an analysis looks at. */
struct scope {
    struct trace *trace;
    const struct filter *filter; /* NULL for all */
    const uint64_t *selection;   /* the filter's matches; NULL for all */
    const struct index *index;   /* of the whole trace, if there is one already */
};

/* Those under one tag. */
uint64_t *select_tag(struct task *task, const struct scope *scope, const char *name);

static inline bool scope_has(const struct scope *scope, uint32_t position)
{
    return !scope->selection || bit_test(scope->selection, position);
}
