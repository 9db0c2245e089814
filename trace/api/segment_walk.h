/* A walk over a scope's entries in order of dispatch, thread and program, in little memory.
 *
 * That order needs an index, which takes four bytes an entry. So the trace is cut into segments, and only one
 * is indexed at a time. A segment is a run of whole dispatches, or a range of the threads of a large one. */
#pragma once

#include "trace/query/select.h"
#include "trace/query/walk.h"

/* Both ranges include their ends. */
struct segment {
    uint32_t first_dispatch, last_dispatch;
    uint64_t first_thread, last_thread;
};

/* All zeros is safe to free. It must not move once it has been opened. */
struct segment_walk {
    struct scope scope;
    uint64_t *whole_threads; /* selects the threads that have an entry in scope; NULL for all */
    LIST(struct segment) segments;
    size_t next_segment;

    struct index index; /* of the current segment */
    struct walk walk;   /* over that index; it holds the current entry */
};

/* Aims at segments of `segment_slots` slots. The scope's filter and selection must outlive the walk. */
bool segment_walk_open(struct task *task, const struct scope *scope, uint64_t segment_slots,
                       struct segment_walk *walk);
void segment_walk_free(struct segment_walk *walk);

/* Moves to the next entry in scope. Returns false after the last, and on failure. Each call may have a task
 * of its own. */
bool segment_walk_next(struct task *task, struct segment_walk *walk);
