/* What the race watch found. Its entries have kind race, unwritten or bounds, the variable for a tag, and the
 * index for a value. Their operands are the other thread's local index, what each thread did, and the array's
 * size or its other indices. */
#pragma once

#include "trace/model/message.h"

/* runtime_races.glsl has these numbers too. */
enum access_kind { ACCESS_READ, ACCESS_WRITE, ACCESS_ATOMIC, ACCESS_BARRIER, ACCESS_END, ACCESS_KINDS };
enum { OTHER_ACCESS_SHIFT = 20, OWN_ACCESS_SHIFT = 24 };

struct hazard {
    enum access_kind access, other_access;
    uint64_t other_thread; /* of a race; NO_THREAD otherwise */
    uint32_t other_location;
    uint32_t size;               /* for an index out of range */
    uint32_t rank, second_index; /* for the rest: 0 for a variable that is no array, and at most 2 */
};

static inline bool entry_hazard(const struct entry *entry, struct hazard *hazard)
{
    uint32_t words[3];
    if (entry->kind < KIND_RACE || entry->position == NO_POSITION ||
        !entry_payload(entry, GPUTRACE_ROLE_OPERANDS, words))
        return false;
    const struct geometry *g = &entry->dispatch->geometry;
    bool has_other = entry->kind == KIND_RACE && !g->by_thread && words[0] < g->group_threads;
    *hazard = (struct hazard){
        (words[1] >> OWN_ACCESS_SHIFT) % ACCESS_KINDS,
        (words[1] >> OTHER_ACCESS_SHIFT & 15) % ACCESS_KINDS,
        has_other ? geometry_thread(g, coordinate_of(g, entry->thread, COORD_GROUP), words[0]) : NO_THREAD,
        words[1] & GPUTRACE_LOCATION_MASK,
        words[2],
        words[2] & 3,
        words[2] >> 2};
    return true;
}
