/* Sets of threads, built in rising order and stored as runs of a few bytes each. */
#pragma once

#include "trace/model/trace.h"

struct run {
    uint64_t first, end;
};

/* All zeros is the empty set. */
struct thread_set {
    LIST(uint8_t) bytes; /* the gap before each run and its length, as base-128 numbers */
    uint64_t encoded_end;
    struct run last; /* still growing, so not in `bytes` */
    uint64_t count, runs;
};

/* The run must not begin before the last one added. */
bool thread_set_add(struct task *task, struct thread_set *set, struct run run);
bool thread_sets_equal(const struct thread_set *a, const struct thread_set *b);

/* The least member that is at least `thread`, or NO_THREAD. */
uint64_t thread_set_next(const struct thread_set *set, uint64_t thread);

/* "3, 10-19, 40 and 7 more" */
struct brief thread_set_text(const struct thread_set *set);

/* Begin with {.set = set}. With `complement_end`, it visits the threads below that which are not members. */
struct run_cursor {
    const struct thread_set *set;
    uint64_t complement_end;
    struct run run;
    size_t offset;
    uint64_t member_end;
};

bool run_next(struct run_cursor *cursor);

/* The threads of one dispatch that something happened to. */
struct affected {
    const struct dispatch *dispatch;
    struct thread_set threads;
    LIST(float) errors; /* in a diff: each thread's greatest, in order */
};

typedef LIST(struct affected) affected_list;

/* Both add after all that is there already. */
bool affected_add(struct task *task, affected_list *list, const struct dispatch *dispatch, uint64_t thread);
bool affected_append(struct task *task, affected_list *list, const affected_list *later);
void affected_free(affected_list *list);
