/* Finds the races between two dispatches that no pipeline barrier has parted, from the bytes that each
 * touched. */
#pragma once

#include "gpu/races/race_list.h"

/* How far barriers have taken what a dispatch did through one descriptor. Each includes those before it. */
enum flush {
    FLUSH_NONE,
    FLUSH_ORDERED,   /* a later dispatch may overwrite what it read */
    FLUSH_AVAILABLE, /* and what it wrote */
    FLUSH_VISIBLE,   /* and may read that too */
};

/* Whether an access of a later dispatch would race with one so far flushed, if they touched the same bytes.
 */
static inline bool is_exposed(enum flush flush, bool earlier_writes, bool later_writes)
{
    if (!earlier_writes)
        return later_writes && flush < FLUSH_ORDERED;
    return flush < (later_writes ? FLUSH_AVAILABLE : FLUSH_VISIBLE);
}

/* `flushes` has an enum flush for each descriptor of the earlier dispatch. The later is that of the list's
 * log. */
void find_races_between(struct task *task, struct race_list *list, struct earlier_dispatch earlier,
                        const uint8_t *flushes);
