/* The pieces of a block that a filter has to read, going by their tag hints. */
#pragma once

#include "trace/model/strip.h"

enum { BLOCK_PIECES = BLOCK_SLOTS / ZONE_SLOTS };

struct pieces {
    uint8_t numbers[BLOCK_PIECES];
    size_t count;
};

/* Lists those of the block that hold selected entries and one of the hints. Tests take whole words, so the
 * last may be listed twice to make the count even. `next` gets those of the following block, if they are
 * known. */
void list_pieces(const struct trace *trace, const struct block *block, uint32_t hints, struct pieces *own,
                 struct pieces *next);

static inline void prefetch_next_block(const struct block *block, const struct pieces *next, size_t first,
                                       size_t end)
{
    for (size_t i = first; i < MIN(end, next->count); i++)
        block_prefetch_slots(block, BLOCK_SLOTS + (size_t)ZONE_SLOTS * next->numbers[i], ZONE_SLOTS);
}

static inline uint32_t piece_of(const uint64_t *bits, size_t piece)
{
    return (uint32_t)(bits[piece / 2] >> piece % 2 * ZONE_SLOTS);
}

static inline void add_to_piece(uint64_t *bits, size_t piece, uint32_t more)
{
    bits[piece / 2] |= (uint64_t)more << piece % 2 * ZONE_SLOTS;
}
