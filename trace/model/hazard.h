/* Decodes what the race watch found. Its entries have the kind race, unwritten or bounds. Their tag is the
 * variable and their value is the index. Their three operands are the other thread's local index, what each
 * thread did, and the array's size or its second index. */
#pragma once

#include "trace/model/hazard_layout.h"
#include "trace/model/message.h"

enum access_kind {
    ACCESS_READ = GPUTRACE_ACCESS_READ,
    ACCESS_WRITE = GPUTRACE_ACCESS_WRITE,
    ACCESS_ATOMIC = GPUTRACE_ACCESS_ATOMIC,
    ACCESS_BARRIER = GPUTRACE_ACCESS_BARRIER,
    ACCESS_END = GPUTRACE_ACCESS_END, /* the thread had returned */
    ACCESS_KINDS
};

struct hazard {
    enum access_kind access; /* what the entry's own thread did */

    /* Of a race. */
    enum access_kind other_access;
    uint64_t other_thread; /* NO_THREAD for the other kinds */
    uint32_t other_location;

    /* Of an index out of range: the number of elements. */
    uint32_t size;

    /* Of the other kinds. */
    uint32_t rank; /* how many indices are known: 0 for a variable that is no array, and at most 2 */
    uint32_t second_index;
};

/* Any bits yield a valid kind, since they come from a file. */
static inline enum access_kind access_kind_in(uint32_t bits)
{
    return (enum access_kind)(bits % ACCESS_KINDS);
}

/* False if the entry is not one of the race watch's. */
static inline bool entry_hazard(const struct entry *entry, struct hazard *hazard)
{
    uint32_t operands[3];
    if (!kind_is_hazard(entry->kind) || entry->position == NO_POSITION)
        return false;
    if (!entry_payload(entry, GPUTRACE_ROLE_OPERANDS, operands))
        return false;

    uint32_t other_local_index = operands[0];
    uint32_t accesses = operands[1];
    uint32_t detail = operands[2];
    *hazard = (struct hazard){
        .access = access_kind_in(accesses >> GPUTRACE_OWN_ACCESS_SHIFT),
        .other_access = access_kind_in(accesses >> GPUTRACE_OTHER_ACCESS_SHIFT & GPUTRACE_ACCESS_MASK),
        .other_thread = NO_THREAD,
        .other_location = accesses & GPUTRACE_LOCATION_MASK,
        .size = detail,
        .rank = detail & GPUTRACE_RANK_MASK,
        .second_index = detail >> GPUTRACE_SECOND_INDEX_SHIFT,
    };

    const struct geometry *geometry = &entry->dispatch->geometry;
    if (entry->kind == KIND_RACE && !geometry->by_thread && other_local_index < geometry->group_threads) {
        uint64_t group = coordinate_of(geometry, entry->thread, COORD_GROUP);
        hazard->other_thread = geometry_thread(geometry, group, other_local_index);
    }
    return true;
}
