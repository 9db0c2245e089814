/* Loads blocks, and hands batches of them to the workers of a scan. */
#include "trace/model/scan.h"

#include "trace/model/slot_columns.h"
#include "trace/model/survey.h"

enum {
    BLOCKS_PER_ITEM = 32, /* that a worker takes at a time */
    SPARSE_ENTRIES = 8    /* with no more than this of 64 slots selected, vectorising does not pay */
};

bool block_load(struct trace *trace, uint32_t number, const uint64_t *selection, struct block *block)
{
    assert(number < trace->block_count);
    struct block_survey *survey = &trace->surveys[number];
    const struct dispatch *dispatch = &trace->dispatches.items[survey->dispatch];
    uint32_t first = (number - dispatch->first_block) * BLOCK_SLOTS;

    block->dispatch = dispatch;
    block->survey = survey;
    block->position = dispatch->base + first;
    block->raw = dispatch->slots + first;
    block->next_surveyed = false;
    block->count = MIN(dispatch->slot_count - first, BLOCK_SLOTS);
    block->words = (block->count + 63) / 64;
    if (!survey->done)
        survey_block(trace, block, survey);

    const uint64_t *entries = trace->entries + block->position / 64;
    const uint64_t *selected = selection ? selection + block->position / 64 : entries;
    uint64_t any = 0;
    for (uint32_t word = 0; word < block->words; word++) {
        uint64_t mask = entries[word] & selected[word];
        block->mask[word] = mask;
        any |= mask;
    }
    return any != 0;
}

/* Works out the threads of all 64 slots under one word of the mask. The geometry must be narrow. */
VECTORISED static void narrow_threads(const struct block *block, size_t word, uint64_t *restrict threads)
{
    /* With a copy, the compiler knows that the stores below cannot change it. */
    const struct geometry geometry = block->dispatch->geometry;
    struct slot_columns columns;
    block_prefetch(block, word + PREFETCH_WORDS);
    block_split(block, word, &columns, 0);

    if (!geometry.by_thread)
        for (size_t i = 0; i < 64; i++)
            columns.group[i] =
                narrow_thread(&geometry, columns.group[i], columns.site[i] & GPUTRACE_LOCAL_MASK);
    for (size_t i = 0; i < 64; i++)
        threads[i] = columns.group[i];
}

void block_threads(const struct block *block, uint64_t threads[BLOCK_SLOTS])
{
    const struct dispatch *dispatch = block->dispatch;
    for (size_t word = 0; word < block->words; word++) {
        if (dispatch->geometry.narrow && count_bits(block->mask[word]) > SPARSE_ENTRIES) {
            narrow_threads(block, word, threads + 64 * word);
            continue;
        }
        FOR_EACH_BIT (bit, block->mask[word])
            threads[64 * word + bit] = thread_at(dispatch, (uint32_t)(block->position + 64 * word + bit));
    }
}

/* What the workers of one scan share. */
struct scanner {
    struct task *task;
    const struct scan *scan;
    uint32_t first, end; /* numbers of blocks */
};

static bool needs_loading(const struct scan *scan, const struct block_survey *survey)
{
    if (!survey->done)
        return true;
    if (!scan->visit)
        return false;
    return !scan->wants || scan->wants(scan->context, survey);
}

static void scan_item(void *context, size_t item, unsigned worker)
{
    const struct scanner *scanner = context;
    const struct scan *scan = scanner->scan;
    uint32_t first = scanner->first + (uint32_t)item * BLOCKS_PER_ITEM;
    uint32_t end = MIN(first + BLOCKS_PER_ITEM, scanner->end);

    for (uint32_t number = first; number < end && task_running(scanner->task); number++) {
        const struct block_survey *survey = &scan->trace->surveys[number];
        if (!needs_loading(scan, survey))
            continue;
        struct block block;
        bool has_entries = block_load(scan->trace, number, scan->selection, &block);
        if (!has_entries || !scan->visit)
            continue;

        /* The block after `end` is another worker's, so its survey must not even be read. */
        const struct block_survey *next = number + 1 < end ? survey + 1 : NULL;
        block.next_surveyed = next && next->entries == BLOCK_SLOTS && next->dispatch == survey->dispatch;
        scan->visit(scan->context, &block, worker);
    }
    task_advance(scanner->task, end - first);
}

bool scan_blocks(struct task *task, const struct scan *scan)
{
    struct scanner scanner = {.task = task, .scan = scan, .first = 0, .end = scan->trace->block_count};
    if (scan->dispatch) {
        scanner.first = scan->dispatch->first_block;
        scanner.end = scanner.first + dispatch_blocks(scan->dispatch);
    }

    uint32_t count = scanner.end - scanner.first;
    task_begin_phase(task, scan->phase, count);
    return parallel_for(task, divide_up(count, BLOCKS_PER_ITEM), scan_item, &scanner);
}

bool trace_survey(struct task *task, struct trace *trace, const struct dispatch *dispatch)
{
    struct scan scan = {.trace = trace, .dispatch = dispatch, .phase = "reading"};
    return scan_blocks(task, &scan);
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
    if (dispatch->geometry.threads)
        return dispatch->geometry.threads;
    uint64_t first, last;
    return dispatch_thread_bounds(trace, dispatch, &first, &last) ? last + 1 : 0;
}
