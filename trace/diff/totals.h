/* The running totals of a diff, with the first and the worst difference so far. Each worker keeps its own,
 * and they are merged at the end. */
#pragma once

#include "trace/diff/result.h"
#include "trace/model/tag_table.h"

/* Zero it and set the task. */
struct diff_totals {
    struct task *task;
    struct tag_table table;
    LIST(struct tag_diff) tags; /* by id; their names are still in the table */
    uint64_t error_bins[ERROR_BINS];
    struct ranked_difference first, worst;
    struct fork fork; /* its tag is borrowed from the table */
    uint64_t forked_threads;
};

void totals_free(struct diff_totals *totals);

/* The totals of a tag, which start at zero. NULL on failure. The pointer lasts until a tag is added. */
static inline struct tag_diff *totals_by_id(struct diff_totals *totals, uint32_t id)
{
    return LIST_COVER(totals->task, &totals->tags, id) ? &totals->tags.items[id] : NULL;
}

struct tag_diff *totals_by_name(struct diff_totals *totals, const char *name);

/* The bin of an absolute error that is above zero. */
size_t error_bin(double absolute);

/* Counts one pair of entries under one of the totals' tags. */
static inline void totals_count_pair(struct diff_totals *totals, struct tag_diff *tag, bool agree,
                                     const struct error *error)
{
    tag->compared++;
    error_include(&tag->largest, error);
    if (error->absolute > 0 && !error->incomparable)
        totals->error_bins[error_bin(error->absolute)]++;
    if (!agree)
        tag->differing++;
    if (error->incomparable)
        tag->incomparable++;
}

void totals_merge(struct diff_totals *into, const struct diff_totals *from);

/* Gives the diff its tags, its error histogram and its first, worst and fork. Free the totals afterwards. */
void totals_move_to_diff(struct diff_totals *totals, struct diff *diff);

/* Whether `a` comes before `b`, and whether it is worse. One that is present beats one that is not. Of two
 * that are equally bad, the earlier counts as worse. */
bool comes_first(const struct ranked_difference *a, const struct ranked_difference *b);
bool is_worse(const struct ranked_difference *a, const struct ranked_difference *b);
