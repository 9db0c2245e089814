/* Surveys a block. The usual block holds nothing but simple records, which one vectorised pass over the
 * ranges of their fields can confirm. Any other is decoded record by record. */
#include "trace/model/survey.h"

#include "trace/base/checksum.h"
#include "trace/model/slot_columns.h"

/* The extremes of the fields of a block's slots. */
struct field_ranges {
    uint32_t min_group, max_group, max_local;
    uint32_t types;  /* bit t is set if type t occurs */
    bool all_simple; /* every slot is a whole record of a valid kind, and slot_is_simple() */
};

/* Sets the tag hints of the two zones that 64 labels make up. They are gathered in the halves of one word, so
 * that one vectorised loop does both. */
static ALWAYS_INLINE void set_tag_hints(const uint32_t labels[64], uint16_t hints[2])
{
    uint32_t both = 0;
    for (size_t i = 0; i < 64; i++)
        both |= tag_hint(labels[i]) << (i < ZONE_SLOTS ? 0 : 16);
    hints[0] = (uint16_t)both;
    hints[1] = (uint16_t)(both >> 16);
}

/* Nonzero if the slot is a vector, has its tag elsewhere, or has a kind that starts no record. It has no
 * branches, so that the loop around it vectorises. */
static ALWAYS_INLINE uint32_t irregular_bits(struct slot slot)
{
    uint32_t is_vector = slot.site >> GPUTRACE_COMPONENTS_SHIFT;
    uint32_t has_identity = (slot_tag(slot) + 1) >> GPUTRACE_TYPE_SHIFT; /* only all ones carries */
    uint32_t has_invalid_kind = slot_kind(slot) - 1 >= KIND_MORE - 1;    /* KIND_BLANK wraps round */
    return is_vector | has_identity | has_invalid_kind;
}

/* Also sets the block's tag hints. */
VECTORISED static struct field_ranges measure_fields(const struct block *block, uint16_t *tag_hints)
{
    uint32_t min_group = UINT32_MAX;
    uint32_t max_group = 0;
    uint32_t max_local = 0;
    uint32_t types = 0;
    uint32_t irregular = 0;

    struct slot_columns columns;
    for (size_t first = 0; first < block->words; first += STRIP_WORDS) {
        size_t words = MIN(block->words - first, STRIP_WORDS);
        for (size_t word = 0; word < words; word++) {
            block_prefetch(block, first + word + PREFETCH_WORDS);
            block_split(block, first + word, &columns, 64 * word);
            set_tag_hints(&columns.label[64 * word], &tag_hints[ZONES_PER_WORD * (first + word)]);
        }
        for (size_t i = 0; i < 64 * words; i++) {
            struct slot slot = column_slot(&columns, i);
            min_group = MIN(min_group, slot.group);
            max_group = MAX(max_group, slot.group);
            max_local = MAX(max_local, slot_local(slot));
            types |= 1u << slot_type(slot);
            irregular |= irregular_bits(slot);
        }
    }

    bool all_narrow = types >> NARROW_TYPE_COUNT == 0;
    return (struct field_ranges){
        .min_group = min_group,
        .max_group = max_group,
        .max_local = max_local,
        .types = types,
        .all_simple = !irregular && all_narrow,
    };
}

/* A block that has no checksum passes. */
static bool checksum_holds(const struct block *block)
{
    const struct dispatch *dispatch = block->dispatch;
    size_t number = (block->position - dispatch->base) / BLOCK_SLOTS;
    if (number >= dispatch->checked_blocks)
        return true;

    uint64_t sum = checksum(block->raw, block->count * sizeof(struct slot));
    return memcmp(&sum, dispatch->checksums + number * sizeof sum, sizeof sum) == 0;
}

/* Whether the ranges alone show that every slot is a whole record of a thread in the grid. */
static bool is_regular(const struct geometry *geometry, struct field_ranges ranges)
{
    return ranges.all_simple && geometry->narrow && ranges.max_group < group_limit(geometry) &&
           ranges.max_local < local_limit(geometry);
}

static void survey_regular_block(const struct block *block, struct field_ranges ranges,
                                 struct block_survey *survey, uint64_t *entries)
{
    const struct geometry *geometry = &block->dispatch->geometry;
    survey->simple = true;
    survey->entries = (uint16_t)block->count;
    survey->types = (uint16_t)ranges.types;
    survey->first_thread = narrow_thread(geometry, ranges.min_group, 0);
    survey->last_thread = narrow_thread(geometry, ranges.max_group, ranges.max_local);

    memset(entries, 0xFF, block->count / 64 * sizeof *entries);
    if (block->count % 64)
        entries[block->count / 64] = (UINT64_C(1) << block->count % 64) - 1;
}

/* As measure_fields(), of the first slots of records alone, which it marks in `entries`. A continuation
 * cannot spoil a simple record unless that has an index. */
VECTORISED static struct field_ranges measure_first_slots(const struct block *block, uint64_t *entries)
{
    struct field_ranges ranges = {.min_group = UINT32_MAX};
    uint32_t irregular = 0;
    struct slot_columns columns;
    for (size_t word = 0; word < block->words; word++) {
        block_split(block, word, &columns, 0);
        uint64_t firsts = 0;
        for (size_t i = 0; i < 64; i++) {
            struct slot slot = column_slot(&columns, i);
            uint32_t if_first = -(uint32_t)(slot_kind(slot) != KIND_MORE);
            ranges.min_group = MIN(ranges.min_group, slot.group | ~if_first);
            ranges.max_group = MAX(ranges.max_group, slot.group & if_first);
            ranges.max_local = MAX(ranges.max_local, slot_local(slot) & if_first);
            ranges.types |= 1u << slot_type(slot) & if_first;
            irregular |= (irregular_bits(slot) | (slot_kind(slot) == KIND_TENSOR)) & if_first;
            irregular |= (slot_type(slot) == GPUTRACE_ROLE_INDEX) & ~if_first;
            firsts |= (uint64_t)(if_first & 1) << i;
        }
        entries[word] = firsts;
    }
    ranges.all_simple = !irregular && ranges.types != 0 && ranges.types >> NARROW_TYPE_COUNT == 0;
    return ranges;
}

/* Returns false, with nothing set, unless every record is simple and in the grid. */
static bool survey_simple_records(const struct block *block, struct block_survey *survey, uint64_t *entries)
{
    uint64_t firsts[BLOCK_WORDS];
    if (block->dispatch->metal || block->count % 64 != 0)
        return false;
    struct field_ranges ranges = measure_first_slots(block, firsts);
    if (!is_regular(&block->dispatch->geometry, ranges))
        return false;
    survey_regular_block(block, ranges, survey, entries);
    memcpy(entries, firsts, block->words * sizeof *entries);
    survey->entries = (uint16_t)count_set_bits(entries, block->words);
    return true;
}

/* Whether a record is whole if its thread is in the grid. Those that are not of the usual forms may be too.
 */
static inline bool has_usual_form(const struct dispatch *dispatch, uint32_t position)
{
    struct slot head = dispatch->slots[position - dispatch->base];
    if (slot_kind(head) == KIND_TENSOR)
        return usual_index(dispatch, position) != NULL;
    if (slot_is_simple(head))
        return kind_is_valid(slot_kind(head));
    struct usual_access access;
    return read_usual_access(dispatch, position, &access);
}

/* As entry_decode(), with a short cut for those. Of the entry, only the thread and the type are sure to be
 * set.
 */
static enum record_state check_record(const struct dispatch *dispatch, uint32_t position, struct entry *entry)
{
    const struct geometry *geometry = &dispatch->geometry;
    if (!geometry->narrow || dispatch->metal || !has_usual_form(dispatch, position))
        return entry_decode(dispatch, position, entry);

    struct slot head = dispatch->slots[position - dispatch->base];
    if (head.group >= group_limit(geometry) || slot_local(head) >= local_limit(geometry))
        return entry_decode(dispatch, position, entry);
    entry->thread = narrow_thread(geometry, head.group, slot_local(head));
    entry->value.type = slot_type(head);
    return RECORD_WHOLE;
}

static void survey_each_record(const struct block *block, struct block_survey *survey, uint64_t *entries)
{
    const struct dispatch *dispatch = block->dispatch;
    survey->simple = dispatch->geometry.narrow;
    survey->first_thread = UINT64_MAX;

    for (uint32_t i = 0; i < block->count; i++) {
        struct slot slot = block_slot(block, i);
        if (slot_kind(slot) == KIND_MORE) {
            if (slot_type(slot) == GPUTRACE_ROLE_INDEX)
                survey->indexed = true;
            continue;
        }

        struct entry entry;
        switch (check_record(dispatch, block->position + i, &entry)) {
        case RECORD_TORN: survey->torn++; continue;
        case RECORD_OUTSIDE_GRID: survey->outside_grid++; continue;
        case RECORD_WHOLE: break;
        }

        bit_set(entries, i);
        survey->entries++;
        if (!slot_is_simple(slot))
            survey->simple = false;
        survey->types |= (uint16_t)(1u << entry.value.type);
        survey->first_thread = MIN(survey->first_thread, entry.thread);
        survey->last_thread = MAX(survey->last_thread, entry.thread);
    }
}

void survey_block(struct trace *trace, const struct block *block, struct block_survey *survey)
{
    assert(!survey->done && block->count > 0 && block->position % 64 == 0);

    /* This comes before the checksum because it prefetches, and so draws the block into the cache faster. */
    struct field_ranges ranges = measure_fields(block, trace->tag_hints + block->position / ZONE_SLOTS);
    survey->done = true;
    survey->damaged = !checksum_holds(block);
    if (survey->damaged)
        return;

    uint64_t *entries = trace->entries + block->position / 64;
    if (is_regular(&block->dispatch->geometry, ranges))
        survey_regular_block(block, ranges, survey, entries);
    else if (!survey_simple_records(block, survey, entries))
        survey_each_record(block, survey, entries);
}
