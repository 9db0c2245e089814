/* Finds a grid that holds all the threads of a draft. A log never states its grid. */
#pragma once

#include "trace/format/text/log.h"

/* It uses the sizes in the log's options, and otherwise the least that fit. */
bool find_grid(struct log *log, const struct draft *draft, struct geometry *geometry);

/* The number of the thread that a record of the draft came from. */
static inline uint64_t thread_of_record(const struct draft *draft, const struct geometry *geometry,
                                        const struct draft_record *record)
{
    if (draft->known == KNOWS_ALL)
        return record->outer[0];
    if (draft->known == KNOWS_NOTHING)
        return (uint64_t)(record - draft->records.items);

    uint64_t thread = 0;
    for (int axis = 2; axis >= 0; axis--) {
        uint64_t coordinate = record->outer[axis];
        if (is_by_group(draft->known))
            coordinate = coordinate * geometry->group_size[axis] + record->inner[axis];
        thread = thread * geometry->size[axis] + coordinate;
    }
    return thread;
}
