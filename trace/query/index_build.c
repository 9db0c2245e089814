/* A stable counting sort by thread. Arrival order is program order within a thread, so stability is all that
 * the rest of the order needs. Where threads are too many to count one by one, neighbours share a bin, and
 * each bin is then sorted on its own. */
#include "trace/model/strip.h"
#include "trace/query/index.h"

enum {
    MIN_BLOCKS_PER_PART = 8,
    MIN_BINS = 256,
    SMALL_BIN = 48,
    BINS_PER_ITEM = 1 << 14,
    PREFETCH_ENTRIES = 48
};

struct sorter {
    struct task *task;
    struct trace *trace;
    const struct dispatch *dispatch;
    const uint64_t *selection;
    uint32_t *positions; /* this dispatch's stretch of the index */
    uint64_t first_thread;
    unsigned shift;
    bool by_key; /* there is a bin for each thread_key() of the grid */
    size_t bins, parts;
    uint32_t *cursors;    /* `bins` for each part: counts at first, then where its next entry goes */
    uint32_t *remembered; /* the bin of each entry of a sparse selection, which spares reading it again */
    bool placing;
};

static uint32_t first_block_of(const struct sorter *sorter, size_t part)
{
    return (uint32_t)(dispatch_blocks(sorter->dispatch) * part / sorter->parts);
}

static uint64_t selected_before(const struct sorter *sorter, uint32_t block)
{
    size_t words = MIN((size_t)block * BLOCK_WORDS, divide_up(sorter->dispatch->slot_count, 64));
    return count_set_bits(sorter->selection + sorter->dispatch->base / 64, words);
}

/* Lists the bin of each selected entry of the block, and returns how many there are. */
VECTORISED static size_t find_bins(const struct sorter *sorter, const struct block *block,
                                   uint32_t *restrict bins)
{
    const struct thread_keys keys = thread_keys_of(&block->dispatch->geometry);
    size_t count = 0;
    if (sorter->selection)
        block_prefetch_selected(block);
    if (!sorter->by_key) {
        uint64_t threads[BLOCK_SLOTS];
        block_threads(block, threads);
        FOR_EACH_ENTRY (i, block)
            bins[count++] = (uint32_t)((threads[i] - sorter->first_thread) >> sorter->shift);
        return count;
    }
    struct slot_columns columns;
    for (size_t word = 0; word < block->words; word++) {
        if (block->mask[word] != UINT64_MAX) {
            FOR_EACH_BIT (i, block->mask[word])
                bins[count++] = thread_key(keys, block->raw[64 * word + i]);
            continue;
        }
        block_prefetch(block, word + PREFETCH_WORDS);
        block_split(block, word, &columns, 0);
        for (size_t i = 0; i < 64; i++)
            bins[count++] = thread_key(keys, column_slot(&columns, i));
    }
    return count;
}

static void place_entries(const struct sorter *sorter, const struct block *block, const uint32_t *bins,
                          size_t count, uint32_t *cursors)
{
    uint32_t *positions = sorter->positions, first = block->position;
    size_t n = 0;
    FOR_EACH_ENTRY (i, block) {
        if (n + PREFETCH_ENTRIES < count)
            __builtin_prefetch(&positions[cursors[bins[n + PREFETCH_ENTRIES]]], true);
        positions[cursors[bins[n++]]++] = first + i;
    }
}

static void bin_part(void *context, size_t part, unsigned worker)
{
    (void)worker;
    const struct sorter *sorter = context;
    uint32_t *cursors = sorter->cursors + part * sorter->bins, spare[BLOCK_SLOTS];
    uint32_t first = first_block_of(sorter, part),
             *bins = sorter->remembered ? sorter->remembered + selected_before(sorter, first) : spare;
    struct block block;
    for (uint32_t i = first; i < first_block_of(sorter, part + 1) && task_running(sorter->task); i++) {
        task_advance(sorter->task, 1);
        if (!block_load(sorter->trace, sorter->dispatch->first_block + i, sorter->selection, &block))
            continue;
        size_t count = sorter->placing && sorter->remembered ? count_set_bits(block.mask, block.words)
                                                             : find_bins(sorter, &block, bins);
        if (sorter->placing)
            place_entries(sorter, &block, bins, count, cursors);
        else
            for (size_t n = 0; n < count; n++)
                cursors[bins[n]]++;
        bins += sorter->remembered ? count : 0;
    }
}

static uint32_t lay_out_run(const struct sorter *sorter, size_t first_bin, size_t bins, uint32_t total)
{
    const size_t end = sorter->parts * sorter->bins, stride = sorter->bins;
    for (size_t bin = first_bin; bin < first_bin + bins; bin++) {
        for (size_t at = bin; at < end; at += stride) {
            uint32_t count = sorter->cursors[at];
            sorter->cursors[at] = total;
            total += count;
        }
    }
    return total;
}

/* Turns counts into starting places, in thread order, and returns their sum. */
static uint32_t lay_out_bins(const struct sorter *sorter)
{
    const struct geometry *g = &sorter->dispatch->geometry;
    if (!sorter->by_key || g->by_thread)
        return lay_out_run(sorter, 0, sorter->bins, 0);
    uint32_t total = 0;
    for (uint64_t row = 0; row < g->threads; row += g->size[0]) {
        size_t key =
            coordinate_of(g, row, COORD_GROUP) * g->group_threads + coordinate_of(g, row, COORD_LOCAL);
        for (size_t group = 0; group < g->groups[0]; group++)
            total = lay_out_run(sorter, key + group * g->group_threads, g->group_size[0], total);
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
    struct block block;
    for (uint32_t i = first_block_of(sorter, item); i < first_block_of(sorter, item + 1); i++) {
        uint32_t number = sorter->dispatch->first_block + i;
        if (!sorter->trace->surveys[number].done && task_running(sorter->task))
            block_load(sorter->trace, number, NULL, &block);
    }
}

static bool choose_bins(struct sorter *sorter)
{
    const struct dispatch *dispatch = sorter->dispatch;
    uint64_t budget = dispatch->slot_count / (2 * sorter->parts), last = dispatch->geometry.threads - 1;
    uint64_t selected =
        sorter->selection ? selected_before(sorter, dispatch_blocks(dispatch)) : dispatch->slot_count;
    if (sorter->selection && selected < dispatch->slot_count / 2)
        sorter->remembered = allocate_dense(sorter->task, selected, sizeof *sorter->remembered);
    budget = MIN(budget, 4 * selected);
    budget = MAX(budget, MIN_BINS);

    /* Learning which threads logged takes a pass of its own, so go by the grid if that will do. */
    sorter->by_key = last < budget && dispatch->geometry.narrow;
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
    return task_running(sorter->task);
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
    free(sorter->remembered);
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
