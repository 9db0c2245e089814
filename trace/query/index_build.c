/* Builds an index with a stable counting sort by thread, one dispatch at a time. Arrival order is program
 * order within a thread, so stability gives the rest of the order.
 *
 * The dispatch's blocks are split into one part for each worker. Each part counts its entries into bins of
 * its own; the counts are turned into offsets; and each part goes through its entries again to scatter their
 * positions. Where threads are too many for a bin each, neighbours share one, which is then sorted. */
#include "trace/model/slot_columns.h"
#include "trace/query/index.h"

enum {
    MIN_BLOCKS_PER_PART = 8,
    MIN_BINS = 256,
    SMALL_BIN = 48, /* entries; up to this many are sorted by insertion */
    BINS_PER_ITEM = 1 << 14,
    PREFETCH_ENTRIES = 48,
    RADIX_BITS = 8,
    RADIX = 1 << RADIX_BITS
};

/* The sort of one dispatch. */
struct sorter {
    struct task *task;
    struct trace *trace;
    const struct dispatch *dispatch;
    const uint64_t *selection;
    uint32_t *positions; /* this dispatch's part of the index */

    /* An entry's bin is its thread_key() if `by_key`, and otherwise (thread - first_thread) >> shift. */
    bool by_key;
    uint64_t first_thread;
    unsigned shift;

    size_t bins, parts;
    uint32_t *cursors;    /* `bins` for each part: at first counts, and then where its next entry goes */
    uint32_t *saved_bins; /* for a sparse selection, each entry's bin, to spare reading its slot twice */
    bool scattering;      /* this is the second pass */
};

static uint32_t first_block_of(const struct sorter *sorter, size_t part)
{
    return (uint32_t)(dispatch_blocks(sorter->dispatch) * part / sorter->parts);
}

/* How many of the dispatch's entries before this block are selected. There must be a selection. */
static uint64_t selected_before(const struct sorter *sorter, uint32_t block)
{
    size_t words = MIN((size_t)block * BLOCK_WORDS, divide_up(sorter->dispatch->slot_count, 64));
    return count_set_bits(sorter->selection + sorter->dispatch->base / 64, words);
}

/* ---- Choosing the bins ---- */

static void survey_part(void *context, size_t part, unsigned worker)
{
    (void)worker;
    const struct sorter *sorter = context;
    struct block block;
    for (uint32_t i = first_block_of(sorter, part); i < first_block_of(sorter, part + 1); i++) {
        uint32_t number = sorter->dispatch->first_block + i;
        if (!sorter->trace->surveys[number].done && task_running(sorter->task))
            block_load(sorter->trace, number, NULL, &block);
    }
}

/* Spreads at most `most_bins` over the threads that logged. */
static bool choose_shared_bins(struct sorter *sorter, uint64_t most_bins)
{
    if (!parallel_for(sorter->task, sorter->parts, survey_part, sorter))
        return false;
    uint64_t last_thread;
    if (!dispatch_thread_bounds(sorter->trace, sorter->dispatch, &sorter->first_thread, &last_thread))
        sorter->first_thread = 0;

    uint64_t span = last_thread - sorter->first_thread;
    while (span >> sorter->shift >= most_bins)
        sorter->shift++;
    sorter->bins = (span >> sorter->shift) + 1;
    return true;
}

static bool choose_bins(struct sorter *sorter)
{
    const struct dispatch *dispatch = sorter->dispatch;
    uint64_t selected = dispatch->slot_count;
    if (sorter->selection)
        selected = selected_before(sorter, dispatch_blocks(dispatch));
    if (selected < dispatch->slot_count / 2)
        sorter->saved_bins = allocate_dense(sorter->task, selected, sizeof *sorter->saved_bins);

    /* All the parts' cursors together take at most two bytes for each slot. */
    uint64_t most_bins = MIN(dispatch->slot_count / (2 * sorter->parts), 4 * selected);
    most_bins = MAX(most_bins, MIN_BINS);

    /* Learning which threads logged takes a pass of its own, so go by the grid if that will do. */
    uint64_t threads = dispatch->geometry.threads;
    if (threads > 0 && threads <= most_bins) {
        sorter->by_key = dispatch->geometry.narrow;
        sorter->bins = threads;
    } else if (!choose_shared_bins(sorter, most_bins)) {
        return false;
    }

    sorter->cursors = allocate_dense(sorter->task, sorter->parts * sorter->bins, sizeof *sorter->cursors);
    return task_running(sorter->task);
}

/* ---- Counting and scattering ---- */

/* Lists the bin of each selected entry of the block, and returns how many there are. */
VECTORISED static size_t find_bins(const struct sorter *sorter, const struct block *block,
                                   uint32_t *restrict bins)
{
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

    const struct thread_keys keys = thread_keys_of(&block->dispatch->geometry);
    struct slot_columns columns;
    for (size_t word = 0; word < block->words; word++) {
        if (block->mask[word] == UINT64_MAX) {
            block_prefetch(block, word + PREFETCH_WORDS);
            block_split(block, word, &columns, 0);
            for (size_t i = 0; i < 64; i++)
                bins[count++] = thread_key(keys, column_slot(&columns, i));
        } else {
            if (!sorter->selection) /* the gaps are only continuations */
                block_prefetch(block, word + PREFETCH_WORDS);
            FOR_EACH_BIT (i, block->mask[word])
                bins[count++] = thread_key(keys, block->raw[64 * word + i]);
        }
    }
    return count;
}

/* Writes the position of each of the block's `count` entries to the next free row of its bin. */
static void scatter_entries(const struct sorter *sorter, const struct block *block, const uint32_t *bins,
                            size_t count, uint32_t *cursors)
{
    uint32_t *positions = sorter->positions;
    uint32_t first = block->position;
    size_t n = 0;
    FOR_EACH_ENTRY (i, block) {
        if (n + PREFETCH_ENTRIES < count)
            __builtin_prefetch(&positions[cursors[bins[n + PREFETCH_ENTRIES]]], true);
        uint32_t row = cursors[bins[n]]++;
        positions[row] = first + i;
        n++;
    }
}

/* Makes one pass over a part's blocks: the first counts, and the second scatters. */
static void bin_part(void *context, size_t part, unsigned worker)
{
    (void)worker;
    const struct sorter *sorter = context;
    uint32_t *cursors = sorter->cursors + part * sorter->bins;
    uint32_t first = first_block_of(sorter, part);
    uint32_t end = first_block_of(sorter, part + 1);

    uint32_t block_bins[BLOCK_SLOTS];
    uint32_t *bins = sorter->saved_bins ? sorter->saved_bins + selected_before(sorter, first) : block_bins;
    bool bins_known = sorter->scattering && sorter->saved_bins;

    for (uint32_t i = first; i < end && task_running(sorter->task); i++) {
        task_advance(sorter->task, 1);
        struct block block;
        if (!block_load(sorter->trace, sorter->dispatch->first_block + i, sorter->selection, &block))
            continue;

        size_t count = bins_known ? count_set_bits(block.mask, block.words) : find_bins(sorter, &block, bins);
        if (sorter->scattering) {
            scatter_entries(sorter, &block, bins, count, cursors);
        } else {
            for (size_t n = 0; n < count; n++)
                cursors[bins[n]]++;
        }
        if (sorter->saved_bins)
            bins += count;
    }
}

/* Turns the counts of some neighbouring bins into the rows where they start, from `row` on. Within a bin,
 * earlier parts come first, which keeps the sort stable. Returns the row after the last. */
static uint32_t assign_rows(const struct sorter *sorter, size_t first_bin, size_t bins, uint32_t row)
{
    const size_t stride = sorter->bins;
    const size_t end = sorter->parts * stride;
    for (size_t bin = first_bin; bin < first_bin + bins; bin++) {
        for (size_t at = bin; at < end; at += stride) {
            uint32_t count = sorter->cursors[at];
            sorter->cursors[at] = row;
            row += count;
        }
    }
    return row;
}

/* Assigns rows to all the bins, in thread order. Returns the number of rows. */
static uint32_t assign_all_rows(const struct sorter *sorter)
{
    const struct geometry *g = &sorter->dispatch->geometry;
    if (!sorter->by_key || g->by_thread)
        return assign_rows(sorter, 0, sorter->bins, 0);

    /* Keys go group by group, so each line of the grid along x takes a few keys from each group it crosses.
     */
    uint32_t row = 0;
    for (uint64_t thread = 0; thread < g->threads; thread += g->size[0]) {
        size_t key =
            coordinate_of(g, thread, COORD_GROUP) * g->group_threads + coordinate_of(g, thread, COORD_LOCAL);
        for (size_t group = 0; group < g->groups[0]; group++)
            row = assign_rows(sorter, key + group * g->group_threads, g->group_size[0], row);
    }
    return row;
}

/* ---- Sorting bins that several threads share ---- */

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

static size_t thread_digit(const struct sorter *sorter, uint32_t position, unsigned shift)
{
    return ((thread_at(sorter->dispatch, position) - sorter->first_thread) >> shift) % RADIX;
}

/* Sorts a bin by the low bits of its threads, which are the only ones that differ. */
static void radix_sort(const struct sorter *sorter, uint32_t *positions, size_t count)
{
    uint32_t *sorted = allocate(sorter->task, count, sizeof *sorted);
    if (!sorted)
        return;

    for (unsigned shift = 0; shift < sorter->shift && task_running(sorter->task); shift += RADIX_BITS) {
        uint32_t starts[RADIX + 1] = {0};
        for (size_t i = 0; i < count; i++)
            starts[thread_digit(sorter, positions[i], shift) + 1]++;
        for (size_t digit = 1; digit < RADIX; digit++)
            starts[digit] += starts[digit - 1];
        for (size_t i = 0; i < count; i++)
            sorted[starts[thread_digit(sorter, positions[i], shift)]++] = positions[i];
        memcpy(positions, sorted, count * sizeof *sorted);
    }
    free(sorted);
}

static void sort_bins(void *context, size_t item, unsigned worker)
{
    (void)worker;
    const struct sorter *sorter = context;

    /* After scattering, the last part's cursors stand at the ends of the bins. */
    const uint32_t *ends = sorter->cursors + (sorter->parts - 1) * sorter->bins;
    size_t end_bin = MIN((item + 1) * BINS_PER_ITEM, sorter->bins);
    for (size_t bin = item * BINS_PER_ITEM; bin < end_bin; bin++) {
        uint32_t first = bin > 0 ? ends[bin - 1] : 0;
        uint32_t count = ends[bin] - first;
        if (count > 1 && count <= SMALL_BIN)
            insertion_sort(sorter->dispatch, sorter->positions + first, count);
        else if (!is_sorted(sorter->dispatch, sorter->positions + first, count))
            radix_sort(sorter, sorter->positions + first, count);
    }
}

/* ---- The whole ---- */

/* Returns the number of rows. */
static uint32_t sort_dispatch(struct sorter *sorter)
{
    struct task *task = sorter->task;
    if (sorter->dispatch->slot_count == 0)
        return 0;
    sorter->parts = MIN(dispatch_blocks(sorter->dispatch) / MIN_BLOCKS_PER_PART + 1, worker_count());
    if (!choose_bins(sorter) || !parallel_for(task, sorter->parts, bin_part, sorter))
        return 0;

    uint32_t rows = assign_all_rows(sorter);
    assert(rows <= sorter->dispatch->slot_count);
    sorter->scattering = true;
    if (parallel_for(task, sorter->parts, bin_part, sorter) && sorter->shift > 0)
        parallel_for(task, divide_up(sorter->bins, BINS_PER_ITEM), sort_bins, sorter);
    return rows;
}

bool index_build(struct task *task, struct trace *trace, const uint64_t *selection, struct index *index)
{
    size_t dispatches = trace->dispatches.count;
    uint64_t most_rows = selection ? selection_count(trace, selection) : trace->position_count;
    *index = (struct index){.trace = trace};
    index->positions = allocate_dense(task, most_rows, sizeof *index->positions);
    index->dispatch_rows = allocate(task, dispatches + 1, sizeof *index->dispatch_rows);

    task_begin_phase(task, "indexing", 2 * (uint64_t)trace->block_count);
    for (size_t i = 0; i < dispatches && task_running(task); i++) {
        struct sorter sorter = {
            .task = task,
            .trace = trace,
            .dispatch = &trace->dispatches.items[i],
            .selection = selection,
            .positions = index->positions + index->count,
        };
        index->count += sort_dispatch(&sorter);
        index->dispatch_rows[i + 1] = index->count;
        free(sorter.cursors);
        free(sorter.saved_bins);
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
