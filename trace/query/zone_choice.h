/* Chooses the zones of a block that a filter has to read. It works one block ahead, so that those can be
 * prefetched. */
#pragma once

#include "trace/query/zone_filter.h"

struct zone_choice {
    const struct block_survey *survey; /* of its block */
    struct zone_outcome outcome;
    struct zone_list to_read; /* the open zones that may hold the filter's tags */
};

/* One worker's state. Begin with the first three members, which it borrows, and zeros. */
struct zone_chooser {
    const struct trace *trace;
    const struct filter *filter;
    const struct test_plan *plans;

    const struct symbols *symbols; /* of the last block */
    uint32_t tag_hints;            /* of the tags there that could pass the filter */
    struct zone_choice choices[2]; /* for the last block and the one after it, in turn */
    unsigned next;                 /* the index of the latter */
};

/* The choice lasts until the next call. Tests work on whole words of a bitmap, so the last zone to read may
 * be listed twice to make the count even. */
const struct zone_choice *choose_zones(struct zone_chooser *chooser, const struct block *block);

/* The zones to read in the block that follows that one, or none if they are not known. */
static inline const struct zone_list *zones_of_next_block(const struct zone_chooser *chooser)
{
    return &chooser->choices[chooser->next].to_read;
}
