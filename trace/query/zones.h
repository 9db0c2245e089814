/* Lists and bitmaps of the zones of a block: see ZONE_SLOTS. */
#pragma once

#include "trace/model/slot_columns.h"

enum {
    BLOCK_ZONES = BLOCK_SLOTS / ZONE_SLOTS,
    STRIP_ZONES = STRIP_SLOTS / ZONE_SLOTS,
    ZONE_WORDS = BLOCK_ZONES / 64 /* in a bitmap of a block's zones */
};

/* Some zones of one block. */
struct zone_list {
    uint8_t numbers[BLOCK_ZONES];
    size_t count;
};

/* Prefetches items `first` to `end` - 1 of the list for the block that follows this one. The slots of a file
 * need not start on a cache line, so a zone may reach into one more. */
static inline void prefetch_next_block(const struct block *block, const struct zone_list *next, size_t first,
                                       size_t end)
{
    for (size_t i = first; i < MIN(end, next->count); i++)
        block_prefetch_slots(block, BLOCK_SLOTS + (size_t)ZONE_SLOTS * next->numbers[i], ZONE_SLOTS + 1);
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
