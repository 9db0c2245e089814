/* Entries in the order that users see: by dispatch, thread and program order. A place in it is a row. */
#pragma once

#include "trace/model/scan.h"

struct index {
    struct trace *trace;
    uint32_t *positions; /* by row */
    uint32_t count;
    uint32_t *dispatch_rows; /* the first row of each dispatch, then `count` */
    uint32_t *long_iters;    /* see index_count_long_threads() */
};

/* Rows first to end - 1. */
struct row_range {
    uint32_t first, end;
};

/* Takes four bytes an entry, and up to two more while it runs. */
bool index_build(struct task *task, struct trace *trace, const uint64_t *selection, struct index *index);
void index_free(struct index *index);

static inline struct row_range dispatch_rows(const struct index *index, const struct dispatch *dispatch)
{
    return (struct row_range){index->dispatch_rows[dispatch->number],
                              index->dispatch_rows[dispatch->number + 1]};
}

static inline struct entry entry_in_row(const struct index *index, uint32_t row)
{
    return entry_at(index->trace, index->positions[row]);
}

/* The first row of the dispatch whose thread is at least `thread`, or the dispatch's end. */
uint32_t index_seek(const struct index *index, const struct dispatch *dispatch, uint64_t thread);

/* All the rows of the thread that `row` belongs to. */
struct row_range index_thread_rows(const struct index *index, uint32_t row);

/* Moves back to the start of a thread. `row` may be index->count. */
uint32_t index_align(const struct index *index, uint32_t row);

/* The row of an entry that the index holds. */
uint32_t index_row_of(const struct index *index, uint32_t position);

/* How many earlier entries the row's thread wrote under its tag. This counts them, unless the thread is long
 * and index_count_long_threads() has stored the answers. */
uint32_t index_iter(const struct index *index, uint32_t row);
bool index_count_long_threads(struct task *task, struct index *index);
