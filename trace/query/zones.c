/* Lists the zones (32 slots each) of a block that may hold a filter's tags, by testing each zone's bit mask
 * of tags, its "tag hints". */
#include "trace/query/zones.h"

/* Lists those of `total` zones whose hints meet `wanted`, and which have a bit in `mask` unless that is NULL.
 */
static ALWAYS_INLINE void list_matching(const uint16_t *hints, size_t total, uint16_t wanted,
                                        const uint64_t *mask, struct zone_list *list)
{
    uint8_t matches[BLOCK_ZONES] = {0};
    for (size_t zone = 0; zone < total; zone++)
        matches[zone] = (hints[zone] & wanted) != 0;

    size_t count = 0;
    for (size_t first = 0; first < BLOCK_ZONES; first += 64)
        FOR_EACH_BIT (bit, pack_flags(matches + first))
            if (!mask || zone_bits(mask, first + bit))
                list->numbers[count++] = (uint8_t)(first + bit);
    list->count = count;
}

void list_zones(const struct trace *trace, const struct block *block, uint32_t hints, struct zone_list *own,
                struct zone_list *next)
{
    const uint16_t *block_hints = trace->tag_hints + block->position / ZONE_SLOTS;
    list_matching(block_hints, ZONES_PER_WORD * (size_t)block->words, (uint16_t)hints, block->mask, own);
    if (own->count % ZONES_PER_WORD) {
        own->numbers[own->count] = own->numbers[own->count - 1];
        own->count++;
    }

    next->count = 0;
    if (block->next_surveyed)
        list_matching(block_hints + BLOCK_ZONES, BLOCK_ZONES, (uint16_t)hints, NULL, next);
}
