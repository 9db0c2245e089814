#include "trace/model/survey.h"

#include "trace/base/checksum.h"
#include "trace/model/strip.h"

struct census {
    uint32_t min_group, max_group, max_local, types;
    bool all_simple;
};

VECTORISED static struct census take_census(const struct block *block, uint16_t *tag_hints)
{
    uint32_t min_group = UINT32_MAX, max_group = 0, max_local = 0, types = 0, odd = 0;
    struct slot_columns columns;
    for (size_t first = 0; first < block->words; first += STRIP_WORDS) {
        size_t words = MIN(block->words - first, STRIP_WORDS);
        for (size_t word = 0; word < words; word++) {
            block_prefetch(block, first + word + PREFETCH_WORDS);
            block_split(block, first + word, &columns, 64 * word);
            uint32_t hints = 0;
            for (size_t i = 0; i < 64; i++)
                hints |= tag_hint(columns.label[64 * word + i]) << (i < PIECE_SLOTS ? 0 : 16);
            tag_hints[2 * (first + word)] = (uint16_t)hints;
            tag_hints[2 * (first + word) + 1] = (uint16_t)(hints >> 16);
        }
        for (size_t i = 0; i < 64 * words; i++) {
            struct slot slot = column_slot(&columns, i);
            min_group = MIN(min_group, slot.group);
            max_group = MAX(max_group, slot.group);
            max_local = MAX(max_local, slot_local(slot));
            types |= 1u << slot_type(slot);
            odd |= slot.site >> GPUTRACE_COMPONENTS_SHIFT | (slot_tag(slot) + 1) >> GPUTRACE_TYPE_SHIFT |
                   (slot_kind(slot) - 1 >= KIND_COUNT - 1);
        }
    }
    return (struct census){min_group, max_group, max_local, types, !odd && types < 1u << TYPE_I64};
}

static bool checksum_holds(const struct block *block)
{
    const struct dispatch *dispatch = block->dispatch;
    size_t first = block->position - dispatch->base, number = first / BLOCK_SLOTS;
    if (number >= dispatch->checked_blocks)
        return true;
    uint64_t sum = checksum(dispatch->slots + first, block->count * sizeof(struct slot));
    return memcmp(&sum, dispatch->checksums + number * sizeof sum, sizeof sum) == 0;
}

/* The usual block holds nothing but simple records, which one vectorised pass can confirm. */
static bool survey_quickly(const struct block *block, struct census census, struct block_survey *survey,
                           uint64_t *entries)
{
    const struct geometry *geometry = &block->dispatch->geometry;
    if (!census.all_simple || !geometry->narrow || census.max_group >= group_limit(geometry) ||
        census.max_local >= local_limit(geometry))
        return false;

    survey->simple = true;
    survey->entries = (uint16_t)block->count;
    survey->types = (uint16_t)census.types;
    survey->first_thread = narrow_thread(geometry, census.min_group, 0);
    survey->last_thread = narrow_thread(geometry, census.max_group, census.max_local);
    memset(entries, 0xFF, block->count / 64 * sizeof *entries);
    if (block->count % 64)
        entries[block->count / 64] = (UINT64_C(1) << block->count % 64) - 1;
    return true;
}

/* Of the entry, only the thread and the type are sure to be set. */
static enum record_state check_record(const struct dispatch *dispatch, uint32_t position, struct entry *entry)
{
    const struct geometry *geometry = &dispatch->geometry;
    struct slot head = dispatch->slots[position - dispatch->base];
    if (!geometry->narrow || !usual_index(dispatch, position) || head.group >= group_limit(geometry) ||
        slot_local(head) >= local_limit(geometry))
        return entry_decode(dispatch, position, entry);
    entry->thread = narrow_thread(geometry, head.group, slot_local(head));
    entry->value.type = slot_type(head);
    return RECORD_WHOLE;
}

static void survey_slowly(const struct block *block, struct block_survey *survey, uint64_t *entries)
{
    const struct dispatch *dispatch = block->dispatch;
    survey->simple = dispatch->geometry.narrow;
    survey->first_thread = UINT64_MAX;
    for (uint32_t i = 0; i < block->count; i++) {
        struct slot slot = block_slot(block, i);
        survey->indexed |= slot_kind(slot) == KIND_MORE && slot_type(slot) == GPUTRACE_ROLE_INDEX;
        if (slot_kind(slot) == KIND_MORE)
            continue;
        struct entry entry;
        enum record_state state = check_record(dispatch, block->position + i, &entry);
        survey->torn += state == RECORD_TORN;
        survey->stray += state == RECORD_STRAY;
        if (state != RECORD_WHOLE)
            continue;
        bit_set(entries, i);
        survey->entries++;
        survey->simple &= slot_is_simple(slot);
        survey->types |= (uint16_t)(1u << entry.value.type);
        survey->first_thread = MIN(survey->first_thread, entry.thread);
        survey->last_thread = MAX(survey->last_thread, entry.thread);
    }
}

void survey_block(struct trace *trace, const struct block *block, struct block_survey *survey)
{
    /* The census comes first because it is the better at drawing the block into the cache. */
    struct census census = take_census(block, trace->tag_hints + block->position / PIECE_SLOTS);
    uint64_t *entries = trace->entries + block->position / 64;
    survey->done = true;
    survey->damaged = !checksum_holds(block);
    if (!survey->damaged && !survey_quickly(block, census, survey, entries))
        survey_slowly(block, survey, entries);
}
