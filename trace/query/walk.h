/* A walk goes through an index in order, and keeps track of what the current thread has logged so far. That
 * gives each entry its `iter` and its step, and finds the entries that `@` refers to. */
#pragma once

#include "trace/model/tag_table.h"
#include "trace/query/index.h"

/* What a thread has logged under one tag. */
struct tag_state {
    uint32_t thread_serial; /* the rest is stale unless this is the walk's, which spares clearing it */
    uint32_t count;
    uint32_t latest; /* a position */
};

struct walk {
    struct task *task;
    const struct index *index;
    struct tag_table tags;
    LIST(struct tag_state) states; /* by tag id */
    struct row_range remaining;
    const struct dispatch *dispatch;
    uint32_t dispatch_end; /* the row after the dispatch's last */
    uint64_t thread;
    uint32_t thread_serial;  /* rises with each new thread */
    uint32_t before_current; /* the thread's previous position under the current entry's tag */

    /* The current entry. */
    struct entry entry;
    uint32_t row;
    uint32_t tag;  /* its id in `tags` */
    uint32_t iter; /* how many earlier entries its thread wrote under this tag */
    uint64_t step; /* the calls that its thread made before it: as recorded, or else at least its entries */
};

/* The new walk covers the whole index, and stands before its first row. */
struct walk walk_begin(struct task *task, const struct index *index);
void walk_free(struct walk *walk);

/* Makes the walk cover other rows, the first of which must start a thread. */
void walk_seek(struct walk *walk, struct row_range rows);

/* Moves to the next selected entry. Those passed over still count as history. Returns false at the end, or if
 * the task has stopped. */
bool walk_next_in(struct walk *walk, const uint64_t *selection);

static inline bool walk_next(struct walk *walk)
{
    return walk_next_in(walk, NULL);
}

/* Where the current thread last logged a tag, given by its id, before the current entry; or NO_POSITION. */
uint32_t walk_latest(const struct walk *walk, uint32_t tag);

/* Splits the index, between threads, into worker_count() parts or fewer. Calls `visit` for all of them at
 * once, each with a walk of its own. Parts are numbered in index order. */
bool walk_in_parallel(struct task *task, const struct index *index, const char *phase,
                      void (*visit)(void *context, struct walk *walk, size_t part), void *context);
