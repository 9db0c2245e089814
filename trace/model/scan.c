#include "trace/model/scan.h"

#include "trace/model/strip.h"
#include "trace/model/survey.h"

enum { BLOCKS_PER_ITEM = 32 };

bool block_load(struct trace *trace, uint32_t number, const uint64_t *selection, struct block *block)
{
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

    uint64_t *entries = trace->entries + block->position / 64, any = 0;
    if (!survey->done)
        survey_block(trace, block, survey);
    const uint64_t *selected = selection ? selection + block->position / 64 : entries;
    for (uint32_t word = 0; word < block->words; word++)
        any |= block->mask[word] = entries[word] & selected[word];

    return any;
}

VECTORISED static void narrow_threads(const struct block *block, size_t word, uint64_t *restrict threads)
{
    const struct geometry shape = block->dispatch->geometry;
    struct slot_columns columns;
    block_prefetch(block, word + PREFETCH_WORDS);
    block_split(block, word, &columns, 0);
    for (size_t i = 0; !shape.by_thread && i < 64; i++)
        columns.group[i] = narrow_thread(&shape, columns.group[i], columns.site[i] & GPUTRACE_LOCAL_MASK);
    for (size_t i = 0; i < 64; i++)
        threads[i] = columns.group[i];
}

void block_threads(const struct block *block, uint64_t threads[BLOCK_SLOTS])
{
    const struct dispatch *dispatch = block->dispatch;
    for (size_t word = 0; word < block->words; word++) {
        if (dispatch->geometry.narrow && count_bits(block->mask[word]) > 8) {
            narrow_threads(block, word, threads + 64 * word);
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
        if (!block_load(scan->trace, number, scan->selection, &block) || !scan->visit)
            continue;
        block.next_surveyed =
            number + 1 < end && survey[1].entries == BLOCK_SLOTS && survey[1].dispatch == survey->dispatch;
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
