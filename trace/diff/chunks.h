/* The units in which workers pair entries by thread. A chunk is the same range of threads in both indexes.
 * What must come out in thread order is collected in the chunk, and the chunks are joined at the end. */
#pragma once

#include "trace/diff/result.h"

struct chunk {
    size_t pair;              /* the number of its pair of dispatches */
    struct row_range rows[2]; /* whole threads of each side's index */

    /* What was found in it. Threads are numbered as in B. */
    affected_list affected;
    bool beyond_b;          /* some thread that differs is outside B's grid */
    uint64_t earliest_step; /* of its differences, or UINT64_MAX */
    affected_list earliest; /* the threads whose first difference is at that step */
    difference_list differences;
};

typedef LIST(struct chunk) chunk_list;

/* Cuts the indexes of the diff's scopes into chunks, in order. Join them even on failure. */
bool make_chunks(struct task *task, const struct diff *diff, chunk_list *chunks);

/* Moves what the chunks found into the diff, and frees them. `first` is the first difference of them all. */
bool join_chunks(struct task *task, chunk_list *chunks, size_t max_listed,
                 const struct ranked_difference *first, struct diff *diff);
