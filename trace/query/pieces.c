#include "trace/query/pieces.h"

/* A null mask selects everything. */
static ALWAYS_INLINE void list_hinted(const uint16_t *held, size_t total, uint16_t hints,
                                      const uint64_t *mask, struct pieces *pieces)
{
    uint8_t flags[BLOCK_PIECES] = {0};
    size_t count = 0;
    for (size_t piece = 0; piece < total; piece++)
        flags[piece] = (held[piece] & hints) != 0;
    for (size_t first = 0; first < BLOCK_PIECES; first += 64)
        FOR_EACH_BIT (bit, pack_flags(flags + first))
            if (!mask || piece_of(mask, first + bit))
                pieces->numbers[count++] = (uint8_t)(first + bit);
    pieces->count = count;
}

void list_pieces(const struct trace *trace, const struct block *block, uint32_t hints, struct pieces *own,
                 struct pieces *next)
{
    const uint16_t *held = trace->tag_hints + block->position / ZONE_SLOTS;
    list_hinted(held, 2 * (size_t)block->words, (uint16_t)hints, block->mask, own);
    if (own->count % 2) {
        own->numbers[own->count] = own->numbers[own->count - 1];
        own->count++;
    }
    next->count = 0;
    if (block->next_surveyed)
        list_hinted(held + BLOCK_PIECES, BLOCK_PIECES, (uint16_t)hints, NULL, next);
}
