/* Decides whether one access of a dispatch happens before another, by Vulkan's memory model.
 *
 * Within a thread it always does. Within a group or a subgroup it does if the first thread then runs a fence
 * for that class of memory, and both pass a barrier. Between any two threads it does after a *hand-over*: the
 * first releases by an atomic, and the second acquires by an atomic on the same word, perhaps by way of
 * others. */
#pragma once

#include "gpu/races/access_log.h"

/* A record's number, under a key. A list of them is sorted by the key and then the number. */
struct keyed_record {
    uint64_t key;
    uint32_t number;
};

typedef LIST(struct keyed_record) record_index;

/* Sorts such a list. */
void sort_record_index(record_index *index);

struct orderer {
    struct task *task;
    const struct access_log *log;
    record_index syncs;              /* by thread */
    record_index releases, acquires; /* the atomics that may do those, by group */
    record_index acquires_by_word;
    LIST(struct keyed_record)
    frontier;            /* of a search: the words that have been released to, each with its release */
    uint64_t steps_left; /* that all searches may take together */
};

/* Free it even on failure. */
bool orderer_open(struct task *task, const struct access_log *log, struct orderer *orderer);
void orderer_free(struct orderer *orderer);

/* Counts a step of work. False once too many have been taken. */
static inline bool take_step(struct orderer *orderer)
{
    if (orderer->steps_left == 0)
        return false;
    orderer->steps_left--;
    return true;
}

/* Whether either happens before the other. Once the steps have run out, it says that one does. */
bool are_ordered(struct orderer *orderer, const struct record *a, const struct record *b);
