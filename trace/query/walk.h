/* Going through an index in order while keeping track of what the current thread has done. */
#pragma once

#include "trace/model/tag_table.h"
#include "trace/query/index.h"

struct tag_state {
    uint32_t thread_serial; /* the rest is stale unless this is the walk's */
    uint32_t count, latest;
};

struct walk {
    struct task *task;
    const struct index *index;
    struct tag_table tags;
    LIST(struct tag_state) states;
    struct row_range remaining;
    const struct dispatch *dispatch;
    uint32_t dispatch_end;
    uint64_t thread;
    uint32_t thread_serial;
    uint32_t before_current; /* the latest position of the current entry's tag, before it */

    /* The current entry. */
    struct entry entry;
    uint32_t row, tag, iter;
    uint64_t step; /* calls made before it: recorded, or else at least the entries before it */
};

struct walk walk_begin(struct task *task, const struct index *index);
void walk_free(struct walk *walk);

/* `rows` must start a thread. A new walk covers the whole index. */
void walk_seek(struct walk *walk, struct row_range rows);

/* Moves to the next selected entry. The ones passed over still count as history. */
bool walk_next_in(struct walk *walk, const uint64_t *selection);

static inline bool walk_next(struct walk *walk)
{
    return walk_next_in(walk, NULL);
}

/* Where the current thread last logged a tag before the current entry, or NO_POSITION. */
uint32_t walk_latest(const struct walk *walk, uint32_t tag);

/* Splits the index between threads into worker_count() parts or fewer, and walks them at once. */
bool walk_in_parallel(struct task *task, const struct index *index, const char *phase,
                      void (*visit)(void *context, struct walk *walk, size_t part), void *context);
