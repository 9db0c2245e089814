/* Decodes a watch's finding about memory: a race, an uninitialised read, an index out of range, or two
 * atomics in no order. The entry's tag is the variable, and its value is the index. */
#pragma once

#include "trace/model/hazard_layout.h"
#include "trace/model/message.h"

enum access_kind {
    ACCESS_READ = GPUTRACE_ACCESS_READ,
    ACCESS_WRITE = GPUTRACE_ACCESS_WRITE,
    ACCESS_ATOMIC = GPUTRACE_ACCESS_ATOMIC,
    ACCESS_BARRIER = GPUTRACE_ACCESS_BARRIER,
    ACCESS_END = GPUTRACE_ACCESS_END, /* the thread had returned */
    ACCESS_ATOMIC_READ = GPUTRACE_ACCESS_ATOMIC_READ,
    ACCESS_ATOMIC_STORE = GPUTRACE_ACCESS_ATOMIC_STORE,
    ACCESS_KINDS
};

static inline bool access_is_atomic(enum access_kind kind)
{
    return kind == ACCESS_ATOMIC || kind == ACCESS_ATOMIC_READ || kind == ACCESS_ATOMIC_STORE;
}

static inline bool access_writes(enum access_kind kind)
{
    return kind == ACCESS_WRITE || kind == ACCESS_ATOMIC || kind == ACCESS_ATOMIC_STORE;
}

struct hazard {
    enum access_kind access; /* what the entry's own thread did */
    uint32_t cause;          /* a GPUTRACE_CAUSE_, or any number from a damaged file */

    /* Of two threads. */
    enum access_kind other_access;
    const struct dispatch *other_dispatch; /* NULL if it is an earlier one that the trace does not have */
    uint64_t other_thread;                 /* NO_THREAD if there is none, or its dispatch is unknown */
    struct source_line other_source;
    bool has_other_line; /* it is known, if only as an instruction, and is not the entry's own */

    /* Of an index out of range: the number of elements, or as the cause says. */
    uint32_t size;

    /* Of the others. */
    uint32_t rank; /* how many indices are known: 0 for a variable that is no array, and at most 2 */
    uint32_t second_index;
};

/* False if the entry is no such finding. */
bool entry_hazard(const struct entry *entry, struct hazard *hazard);

/* Whether it is a barrier that some threads of a group reach and others do not. */
static inline bool is_divergent_barrier(const struct hazard *hazard)
{
    return hazard->access == ACCESS_BARRIER || hazard->access == ACCESS_END;
}

/* Appends what was accessed, as in "tile[3][15]" or "pairs[7].spare". */
void hazard_element(const struct entry *entry, const struct hazard *hazard, struct text *out);
