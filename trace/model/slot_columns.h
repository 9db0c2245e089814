/* Slots taken apart into one column for each of their four words, so that plain loops over them vectorise.
 * A block is worked through in strips: as many slots at a time as keep the columns in the first-level cache.
 */
#pragma once

#include "trace/model/block.h"

/* The size of a strip, in words of a bitmap and in slots. */
enum { STRIP_WORDS = 8, STRIP_SLOTS = 64 * STRIP_WORDS };

/* How far ahead of itself a loop over a block prefetches, in words of the block's mask. */
enum { PREFETCH_WORDS = 4 };

typedef uint32_t column[STRIP_SLOTS];

struct slot_columns {
    _Alignas(32) column group, value, site, label;
};

/* Puts one slot back together. */
static inline struct slot column_slot(const struct slot_columns *columns, size_t i)
{
    return (struct slot){
        .group = columns->group[i],
        .value = columns->value[i],
        .site = columns->site[i],
        .label = columns->label[i],
    };
}

/* Splits `count` slots of the block, from `first` on, into the columns from `at` on, in our layout. `count`
 * and `at` are multiples of eight. Past the end of the block, its last slot is repeated. */
void block_split_slots(const struct block *block, size_t first, size_t count, struct slot_columns *columns,
                       size_t at);

/* Splits the 64 slots under one word of the block's mask. */
static inline void block_split(const struct block *block, size_t word, struct slot_columns *columns,
                               size_t at)
{
    block_split_slots(block, 64 * word, 64, columns, at);
}

/* Prefetches slots, which may lie in a later block or past the end of the file. The processor does not
 * prefetch across pages, so a scan that left it to that would wait for memory at every page. */
static inline void block_prefetch_slots(const struct block *block, size_t first, size_t count)
{
    enum { CACHE_LINE = 64 };
    uintptr_t start = (uintptr_t)block->raw + first * sizeof(struct slot);
    for (size_t offset = 0; offset < count * sizeof(struct slot); offset += CACHE_LINE)
        __builtin_prefetch((const void *)(start + offset)); // NOLINT(performance-no-int-to-ptr)
}

/* Prefetches the 64 slots under one word of the block's mask. */
static inline void block_prefetch(const struct block *block, size_t word)
{
    block_prefetch_slots(block, 64 * word, 64);
}

/* Neighbouring threads log together, so the entries of a call site come in runs. These have a bit at the
 * first and at the last slot of each run. */
struct site_runs {
    uint64_t starts, ends;
};

/* Finds the runs among the `wanted` of the first 64 slots of the columns. It overwrites the 65th. */
static ALWAYS_INLINE struct site_runs find_site_runs(struct slot_columns *columns, uint64_t wanted)
{
    columns->site[64] = 0;
    columns->label[64] = 0;

    /* This has no branches, so that it vectorises. Slots of one site differ only in their local index. */
    uint8_t differs_from_next[64];
    for (size_t i = 0; i < 64; i++) {
        uint32_t label_change = columns->label[i] ^ columns->label[i + 1];
        uint32_t site_change = (columns->site[i] ^ columns->site[i + 1]) >> GPUTRACE_LOCATION_SHIFT;
        differs_from_next[i] = (label_change | site_change) != 0;
    }

    /* A run also ends before a slot that is not wanted, and starts after one. */
    uint64_t ends = (pack_flags(differs_from_next) | ~(wanted >> 1)) & wanted;
    uint64_t starts = (ends << 1 | ~(wanted << 1)) & wanted;
    return (struct site_runs){.starts = starts, .ends = ends};
}

/* The length of the run that begins at slot `start`. */
static inline size_t run_length(struct site_runs runs, size_t start)
{
    return lowest_bit(runs.ends >> start) + 1;
}

/* Selects the block's entries whose threads are marked: those for which `marks` has the bit
 * (thread_key() + offset) & wrap. `selected` is a bitmap of this block alone, and must start clear. */
void block_select_marked(const struct block *block, const uint64_t *marks, uint32_t offset, uint32_t wrap,
                         uint64_t *selected);
