/* Sets of threads. They are built in rising order, and stored as runs of a few bytes each. */
#pragma once

#include "trace/model/trace.h"

/* Threads `first` to `end` - 1. */
struct run {
    uint64_t first, end;
};

/* All zeros is the empty set. Free `bytes.items` when done. */
struct thread_set {
    LIST(uint8_t) bytes;  /* for each run but the last: the gap before it and its length, as LEB128 */
    uint64_t encoded_end; /* the end of the last run in `bytes` */
    struct run last;      /* it may still grow, so it is not in `bytes` */
    uint64_t count;       /* of threads */
    uint64_t runs;
    bool is_bitmap; /* `bytes` has a bit for each thread instead, and nothing can be added */
};

/* Takes over a bitmap of `count` bits, from bits_allocate(). It suits a set with very many runs. */
struct thread_set thread_set_of_bits(uint64_t *bits, uint64_t count);

/* Sets the bit of each member. */
void thread_set_to_bits(const struct thread_set *set, uint64_t *bits);

/* The run must not begin before the last one added. It may overlap it. */
bool thread_set_add(struct task *task, struct thread_set *set, struct run run);

bool thread_sets_equal(const struct thread_set *a, const struct thread_set *b);

/* The least member that is at least `thread`, or NO_THREAD. */
uint64_t thread_set_next(const struct thread_set *set, uint64_t thread);

/* "3, 10-19, 40 and 7 more" */
struct brief thread_set_text(const struct thread_set *set);

/* Visits the runs of a set in order. Begin with {.set = set}, and call run_next() for each. */
struct run_cursor {
    const struct thread_set *set;
    uint64_t complement_end; /* if not 0, it visits instead the threads below this that are not members */
    struct run run;          /* the current one */

    size_t offset;       /* in the set's bytes */
    uint64_t member_end; /* the end of the last run of members that has been read */
};

bool run_next(struct run_cursor *cursor);

/* In a set that is a bitmap, passes over at most `most` of the threads that the cursor would visit, a word at
 * a time. Returns how many that was. It does nothing in any other set. */
uint64_t run_skip(struct run_cursor *cursor, uint64_t most);

/* Where a thread of a diff first differs. */
struct thread_difference {
    uint32_t positions[2]; /* as in struct difference */
    uint32_t step;
    uint32_t site; /* a hash of the call */
};

/* The threads of one dispatch that have some finding or difference. */
struct affected {
    const struct dispatch *dispatch;
    struct thread_set threads;
    LIST(float) errors;                    /* in a diff: the greatest error of each thread, in order */
    LIST(struct thread_difference) firsts; /* likewise, until tensors have been compared */
};

/* In the order of the dispatches. */
typedef LIST(struct affected) affected_list;

/* What these two add must not come before anything that is in the list already. */
bool affected_add(struct task *task, affected_list *list, const struct dispatch *dispatch, uint64_t thread);
bool affected_append(struct task *task, affected_list *list, const affected_list *later);

void affected_free(affected_list *list);
