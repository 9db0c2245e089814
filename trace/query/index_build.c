/* A stable counting sort by thread. Arrival order is program order within a thread, so stability is all that
 * the rest of the order needs. Where threads are too many to count one by one, neighbours share a bin, and
 * each bin is then sorted on its own. */
#include "trace/query/index.h"

enum { MIN_BLOCKS_PER_PART = 8, MIN_BINS = 256, SMALL_BIN = 48, BINS_PER_ITEM = 1 << 14 };

struct sorter {
    struct task *task;
    struct trace *trace;
    const struct dispatch *dispatch;
    const uint64_t *selection;
    uint32_t *positions; /* this dispatch's stretch of the index */
    uint64_t first_thread;
    unsigned shift;
    size_t bins, parts;
    uint32_t *cursors; /* `bins` for each part: counts at first, then where its next entry goes */
    bool placing;
};

static ALWAYS_INLINE void bin_entry(const struct sorter *sorter, uint32_t *cursors, bool placing,
                                    uint64_t thread, uint32_t position)
{
    uint32_t at = cursors[(thread - sorter->first_thread) >> sorter->shift]++;
    if (placing)
        sorter->positions[at] = position;
}

static ALWAYS_INLINE void bin_block(const struct sorter sorter, uint32_t *cursors, bool placing,
                                    const struct block *block)
{
    uint64_t threads[BLOCK_SLOTS];
    block_threads(block, threads);
    uint32_t position = block->position;
    FOR_EACH_ENTRY (i, block)
        bin_entry(&sorter, cursors, placing, threads[i], position + i);
}

static void bin_part(void *context, size_t part, unsigned worker)
{
    (void)worker;
    const struct sorter *sorter = context;
    uint32_t *cursors = sorter->cursors + part * sorter->bins;
    size_t blocks = dispatch_blocks(sorter->dispatch);
    struct block block;
    for (size_t i = blocks * part / sorter->parts; i < blocks * (part + 1) / sorter->parts; i++) {
        if (!task_running(sorter->task))
            return;
        task_advance(sorter->task, 1);
        if (!block_load(sorter->trace, sorter->dispatch->first_block + (uint32_t)i, sorter->selection,
                        &block))
            continue;
        if (sorter->placing)
            bin_block(*sorter, cursors, true, &block);
        else
            bin_block(*sorter, cursors, false, &block);
    }
}

/* Turns counts into starting places, and returns their sum. */
static uint32_t lay_out_bins(const struct sorter *sorter)
{
    uint32_t total = 0;
    for (size_t bin = 0; bin < sorter->bins; bin++) {
        for (size_t part = 0; part < sorter->parts; part++) {
            uint32_t *cursor = &sorter->cursors[part * sorter->bins + bin], count = *cursor;
            *cursor = total;
            total += count;
        }
    }
    return total;
}

static void insertion_sort(const struct dispatch *dispatch, uint32_t *positions, size_t count)
{
    uint64_t threads[SMALL_BIN];
    for (size_t i = 0; i < count; i++) {
        uint32_t position = positions[i];
        uint64_t thread = thread_at(dispatch, position);
        size_t at = i;
        for (; at > 0 && threads[at - 1] > thread; at--) {
            threads[at] = threads[at - 1];
            positions[at] = positions[at - 1];
        }
        threads[at] = thread;
        positions[at] = position;
    }
}

static bool is_sorted(const struct dispatch *dispatch, const uint32_t *positions, size_t count)
{
    for (size_t i = 1; i < count; i++)
        if (thread_at(dispatch, positions[i - 1]) > thread_at(dispatch, positions[i]))
            return false;
    return true;
}

static void radix_sort(const struct sorter *sorter, uint32_t *positions, size_t count)
{
    uint32_t *spare = allocate(sorter->task, count, sizeof *spare);
    for (unsigned shift = 0; spare && shift < sorter->shift && task_running(sorter->task); shift += 8) {
        uint32_t starts[257] = {0};
        for (size_t i = 0; i < count; i++)
            starts[1 +
                   (uint8_t)((thread_at(sorter->dispatch, positions[i]) - sorter->first_thread) >> shift)]++;
        for (size_t digit = 1; digit < 256; digit++)
            starts[digit] += starts[digit - 1];
        for (size_t i = 0; i < count; i++)
            spare[starts[(uint8_t)((thread_at(sorter->dispatch, positions[i]) - sorter->first_thread) >>
                                   shift)]++] = positions[i];
        memcpy(positions, spare, count * sizeof *spare);
    }
    free(spare);
}

static void sort_bins(void *context, size_t item, unsigned worker)
{
    (void)worker;
    const struct sorter *sorter = context;
    const uint32_t *ends = sorter->cursors + (sorter->parts - 1) * sorter->bins;
    for (size_t bin = item * BINS_PER_ITEM; bin < MIN((item + 1) * BINS_PER_ITEM, sorter->bins); bin++) {
        uint32_t first = bin ? ends[bin - 1] : 0, count = ends[bin] - first;
        if (count > 1 && count <= SMALL_BIN)
            insertion_sort(sorter->dispatch, sorter->positions + first, count);
        else if (!is_sorted(sorter->dispatch, sorter->positions + first, count))
            radix_sort(sorter, sorter->positions + first, count);
    }
}

static void survey_part(void *context, size_t item, unsigned worker)
{
    (void)worker;
    const struct sorter *sorter = context;
    size_t blocks = dispatch_blocks(sorter->dispatch);
    struct block block;
    for (size_t i = blocks * item / sorter->parts; i < blocks * (item + 1) / sorter->parts; i++) {
        uint32_t number = sorter->dispatch->first_block + (uint32_t)i;
        if (!sorter->trace->surveys[number].done && task_running(sorter->task))
            block_load(sorter->trace, number, NULL, &block);
    }
}

static bool choose_bins(struct sorter *sorter)
{
    const struct dispatch *dispatch = sorter->dispatch;
    uint64_t budget = dispatch->slot_count / (2 * sorter->parts), last = dispatch->geometry.threads - 1;
    if (sorter->selection)
        budget = MIN(budget, 4 * count_set_bits(sorter->selection + dispatch->base / 64,
                                                divide_up(dispatch->slot_count, 64)));
    budget = MAX(budget, MIN_BINS);

    /* Learning which threads logged takes a pass of its own, so go by the grid if that will do. */
    if (last >= budget) {
        if (!parallel_for(sorter->task, sorter->parts, survey_part, sorter))
            return false;
        if (!dispatch_thread_bounds(sorter->trace, dispatch, &sorter->first_thread, &last))
            sorter->first_thread = 0;
    }
    while ((last - sorter->first_thread) >> sorter->shift >= budget)
        sorter->shift++;
    sorter->bins = ((last - sorter->first_thread) >> sorter->shift) + 1;
    sorter->cursors = allocate_dense(sorter->task, sorter->parts * sorter->bins, sizeof *sorter->cursors);
    return sorter->cursors;
}

/* Returns the number of rows. */
static uint32_t sort_dispatch(struct sorter *sorter)
{
    uint32_t count = 0;
    sorter->parts = MIN(dispatch_blocks(sorter->dispatch) / MIN_BLOCKS_PER_PART + 1, worker_count());
    if (choose_bins(sorter) && parallel_for(sorter->task, sorter->parts, bin_part, sorter)) {
        count = lay_out_bins(sorter);
        sorter->placing = true;
        if (parallel_for(sorter->task, sorter->parts, bin_part, sorter) && sorter->shift)
            parallel_for(sorter->task, divide_up(sorter->bins, BINS_PER_ITEM), sort_bins, sorter);
    }
    free(sorter->cursors);
    return count;
}

bool index_build(struct task *task, struct trace *trace, const uint64_t *selection, struct index *index)
{
    size_t dispatches = trace->dispatches.count;
    uint64_t most_rows = selection ? selection_count(trace, selection) : trace->position_count;
    *index = (struct index){
        .trace = trace,
        .positions = allocate_dense(task, most_rows, sizeof *index->positions),
        .dispatch_rows = allocate(task, dispatches + 1, sizeof *index->dispatch_rows),
    };
    task_begin_phase(task, "indexing", 2 * (uint64_t)trace->block_count);
    for (size_t i = 0; i < dispatches && task_running(task); i++) {
        struct sorter sorter = {task, trace, &trace->dispatches.items[i], selection,
                                .positions = index->positions + index->count};
        index->count += sorter.dispatch->slot_count ? sort_dispatch(&sorter) : 0;
        index->dispatch_rows[i + 1] = index->count;
    }
    return task_running(task);
}

void index_free(struct index *index)
{
    free(index->positions);
    free(index->dispatch_rows);
    free(index->long_iters);
    *index = (struct index){0};
}
