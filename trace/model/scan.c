#include "trace/model/scan.h"

#include "trace/base/checksum.h"

enum { BLOCKS_PER_ITEM = 32 };

struct census {
    uint32_t min_group, max_group, max_local, types;
    bool all_simple;
};

VECTORISED static struct census take_census(const struct slot *slots, uint32_t count)
{
    uint32_t min_group = UINT32_MAX, max_group = 0, max_local = 0, types = 0, odd = 0;
    for (size_t i = 0; i < count; i++) {
        struct slot slot = {slots[i].group, slots[i].value, slots[i].site, slots[i].label};
        min_group = MIN(min_group, slot.group);
        max_group = MAX(max_group, slot.group);
        max_local = MAX(max_local, slot_local(slot));
        types |= 1u << slot_type(slot);
        odd |= (uint32_t)!slot_is_simple(slot) | (slot_kind(slot) - 1 >= KIND_COUNT - 1);
    }
    return (struct census){min_group, max_group, max_local, types, !odd};
}

VECTORISED static void convert_metal(const struct slot *restrict raw, struct slot *restrict slots,
                                     uint32_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct slot slot =
            slot_from_metal((struct slot){raw[i].group, raw[i].value, raw[i].site, raw[i].label});
        slots[i].group = slot.group;
        slots[i].value = slot.value;
        slots[i].site = slot.site;
        slots[i].label = slot.label;
    }
}

VECTORISED uint64_t count_set_bits(const uint64_t *bits, size_t words)
{
    uint64_t count = 0;
    for (size_t i = 0; i < words; i++)
        count += count_bits(bits[i]);
    return count;
}

/* Converts or pads the block where it must; otherwise it is read where it lies. */
static void fetch_slots(struct block *block)
{
    const struct dispatch *dispatch = block->dispatch;
    const struct slot *source = dispatch->slots + (block->position - dispatch->base);
    bool in_place = !dispatch->metal && block->count % 64 == 0;
    block->slots = in_place ? source : block->scratch;
    for (uint32_t at = 0; !in_place && at < block->count; at += 64) {
        uint32_t count = MIN(block->count - at, 64);
        if (block->mask[at / 64] && dispatch->metal)
            convert_metal(source + at, block->scratch + at, count);
        else if (block->mask[at / 64])
            memcpy(block->scratch + at, source + at, count * sizeof *source);
        if (count < 64)
            memset(block->scratch + block->count, 0, (64 - count) * sizeof *source);
    }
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
static bool survey_quickly(const struct block *block, struct block_survey *survey, uint64_t *entries)
{
    const struct geometry *geometry = &block->dispatch->geometry;
    struct census census = take_census(block->slots, block->count);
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

static void survey_slowly(const struct block *block, struct block_survey *survey, uint64_t *entries)
{
    const struct dispatch *dispatch = block->dispatch;
    survey->simple = dispatch->geometry.narrow;
    survey->first_thread = UINT64_MAX;
    for (uint32_t i = 0; i < block->count; i++) {
        if (slot_kind(block->slots[i]) == KIND_MORE)
            continue;
        struct entry entry;
        enum record_state state = entry_decode(dispatch, block->position + i, &entry);
        survey->torn += state == RECORD_TORN;
        survey->stray += state == RECORD_STRAY;
        if (state != RECORD_WHOLE)
            continue;
        bit_set(entries, i);
        survey->entries++;
        survey->simple &= slot_is_simple(block->slots[i]);
        survey->types |= (uint16_t)(1u << entry.value.type);
        survey->first_thread = MIN(survey->first_thread, entry.thread);
        survey->last_thread = MAX(survey->last_thread, entry.thread);
    }
}

static void survey_block(struct block *block, struct block_survey *survey, uint64_t *entries)
{
    survey->done = true;
    survey->damaged = !checksum_holds(block);
    memset(block->mask, 0xFF, sizeof block->mask);
    fetch_slots(block);
    if (!survey->damaged && !survey_quickly(block, survey, entries))
        survey_slowly(block, survey, entries);
}

bool block_load(struct trace *trace, uint32_t number, const uint64_t *selection, struct block *block)
{
    struct block_survey *survey = &trace->surveys[number];
    const struct dispatch *dispatch = &trace->dispatches.items[survey->dispatch];
    uint32_t first = (number - dispatch->first_block) * BLOCK_SLOTS;
    block->dispatch = dispatch;
    block->survey = survey;
    block->position = dispatch->base + first;
    block->count = MIN(dispatch->slot_count - first, BLOCK_SLOTS);
    block->words = (block->count + 63) / 64;

    uint64_t *entries = trace->entries + block->position / 64, any = 0;
    bool fetched = !survey->done;
    if (!survey->done)
        survey_block(block, survey, entries);
    const uint64_t *selected = selection ? selection + block->position / 64 : entries;
    for (uint32_t word = 0; word < block->words; word++)
        any |= block->mask[word] = entries[word] & selected[word];
    if (any && !fetched)
        fetch_slots(block);
    return any;
}

VECTORISED static void narrow_threads(const struct geometry *geometry, const struct slot *restrict slots,
                                      uint64_t *restrict threads)
{
    const struct geometry shape = *geometry;
    if (shape.by_thread)
        for (size_t i = 0; i < 64; i++)
            threads[i] = slots[i].group;
    else
        for (size_t i = 0; i < 64; i++)
            threads[i] = narrow_thread(&shape, slots[i].group, slots[i].site & GPUTRACE_LOCAL_MASK);
}

void block_threads(const struct block *block, uint64_t threads[BLOCK_SLOTS])
{
    const struct dispatch *dispatch = block->dispatch;
    for (size_t word = 0; word < block->words; word++) {
        if (dispatch->geometry.narrow && count_bits(block->mask[word]) > 8) {
            narrow_threads(&dispatch->geometry, block->slots + 64 * word, threads + 64 * word);
            continue;
        }
        FOR_EACH_BIT (bit, block->mask[word])
            threads[64 * word + bit] = thread_at(dispatch, (uint32_t)(block->position + 64 * word + bit));
    }
}

struct scanner {
    struct task *task;
    const struct scan *scan;
    uint32_t first, end;
};

static void scan_item(void *context, size_t item, unsigned worker)
{
    const struct scanner *scanner = context;
    const struct scan *scan = scanner->scan;
    uint32_t first = scanner->first + (uint32_t)item * BLOCKS_PER_ITEM;
    uint32_t end = MIN(first + BLOCKS_PER_ITEM, scanner->end);
    struct block block;
    for (uint32_t number = first; number < end && task_running(scanner->task); number++) {
        const struct block_survey *survey = &scan->trace->surveys[number];
        if (survey->done && (!scan->visit || (scan->wants && !scan->wants(scan->context, survey))))
            continue;
        if (block_load(scan->trace, number, scan->selection, &block) && scan->visit)
            scan->visit(scan->context, &block, worker);
    }
    task_advance(scanner->task, end - first);
}

bool scan_blocks(struct task *task, const struct scan *scan)
{
    uint32_t first = scan->dispatch ? scan->dispatch->first_block : 0;
    uint32_t count = scan->dispatch ? dispatch_blocks(scan->dispatch) : scan->trace->block_count;
    struct scanner scanner = {task, scan, first, first + count};
    task_begin_phase(task, scan->phase, count);
    return parallel_for(task, divide_up(count, BLOCKS_PER_ITEM), scan_item, &scanner);
}

bool trace_survey(struct task *task, struct trace *trace, const struct dispatch *dispatch)
{
    return scan_blocks(task, &(struct scan){.trace = trace, .dispatch = dispatch, .phase = "reading"});
}

bool dispatch_thread_bounds(const struct trace *trace, const struct dispatch *dispatch, uint64_t *first,
                            uint64_t *last)
{
    *first = UINT64_MAX;
    *last = 0;
    for (uint32_t i = 0; i < dispatch_blocks(dispatch); i++) {
        const struct block_survey *survey = &trace->surveys[dispatch->first_block + i];
        if (survey->entries) {
            *first = MIN(*first, survey->first_thread);
            *last = MAX(*last, survey->last_thread);
        }
    }
    return *first <= *last;
}

uint64_t dispatch_thread_count(const struct trace *trace, const struct dispatch *dispatch)
{
    uint64_t first, last;
    if (dispatch->geometry.threads)
        return dispatch->geometry.threads;
    return dispatch_thread_bounds(trace, dispatch, &first, &last) ? last + 1 : 0;
}
