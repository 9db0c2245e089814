/* Finds the zones of a block that a filter has to read, going by their tag hints: see ZONE_SLOTS. */
#pragma once

#include "trace/model/slot_columns.h"

enum { BLOCK_ZONES = BLOCK_SLOTS / ZONE_SLOTS };

/* Some zones of one block. */
struct zone_list {
    uint8_t numbers[BLOCK_ZONES];
    size_t count;
};

/* Lists in `own` the block's zones that hold a selected entry and one of the `hints`. Tests work on whole
 * words of a bitmap, so the last zone may be listed twice to make the count even. `next` gets the zones of
 * the following block that hold one of the hints, if those are known, for prefetching. */
void list_zones(const struct trace *trace, const struct block *block, uint32_t hints, struct zone_list *own,
                struct zone_list *next);

/* Prefetches items `first` to `end` - 1 of the list for the block that follows this one. */
static inline void prefetch_next_block(const struct block *block, const struct zone_list *next, size_t first,
                                       size_t end)
{
    for (size_t i = first; i < MIN(end, next->count); i++)
        block_prefetch_slots(block, BLOCK_SLOTS + (size_t)ZONE_SLOTS * next->numbers[i], ZONE_SLOTS);
}

/* The bits of a bitmap that stand for one zone. */
static inline uint32_t zone_bits(const uint64_t *bits, size_t zone)
{
    return (uint32_t)(bits[zone / ZONES_PER_WORD] >> zone % ZONES_PER_WORD * ZONE_SLOTS);
}

static inline void set_zone_bits(uint64_t *bits, size_t zone, uint32_t more)
{
    bits[zone / ZONES_PER_WORD] |= (uint64_t)more << zone % ZONES_PER_WORD * ZONE_SLOTS;
}
