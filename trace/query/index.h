/* An index lists entries in the order that users see: by dispatch, then thread, then program order. A row is
 * an entry's number in that order. index_build.c does the sorting, and index.c the searches. */
#pragma once

#include "trace/model/scan.h"

/* All zeros is safe to free. */
struct index {
    struct trace *trace;
    uint32_t *positions;     /* by row */
    uint32_t count;          /* of rows */
    uint32_t *dispatch_rows; /* the first row of each dispatch, then `count` */
    uint32_t *long_iters;    /* by row, or NULL: see index_count_long_threads() */
};

/* Rows `first` to `end` - 1. */
struct row_range {
    uint32_t first, end;
};

/* Indexes the selected entries. It takes four bytes for each, and up to two more while it runs. */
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

/* The first row of the dispatch whose thread is at least `thread`, or else the dispatch's end. */
uint32_t index_seek(const struct index *index, const struct dispatch *dispatch, uint64_t thread);

/* The same, and faster if the answer is `near`, a row of the dispatch or its end, or soon after that. */
uint32_t index_seek_from(const struct index *index, const struct dispatch *dispatch, uint32_t near,
                         uint64_t thread);

/* All the rows of the thread that `row` belongs to. */
struct row_range index_thread_rows(const struct index *index, uint32_t row);

/* The first row of the thread that `row` belongs to. A row past the end gives index->count. */
uint32_t index_align(const struct index *index, uint32_t row);

/* The first row at or after `row` that starts a thread, or else index->count. */
uint32_t index_next_start(const struct index *index, uint64_t row);

/* The row of an entry, which the index must hold. */
uint32_t index_row_of(const struct index *index, uint32_t position);
