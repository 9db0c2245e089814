/* Slots taken apart into a column for each word, so that plain loops over them vectorise. */
#pragma once

#include "trace/model/scan.h"

enum { STRIP_WORDS = 8, STRIP_SLOTS = 64 * STRIP_WORDS };

/* Small enough for all four to stay in the first-level cache. */
typedef uint32_t column[STRIP_SLOTS];

struct slot_columns {
    _Alignas(32) column group, value, site, label;
};

static inline struct slot column_slot(const struct slot_columns *columns, size_t i)
{
    return (struct slot){columns->group[i], columns->value[i], columns->site[i], columns->label[i]};
}

/* Puts slots, a multiple of eight, into the columns from `at` on, in our layout. The end of the block is
 * padded with its last slot. */
void block_split_slots(const struct block *block, size_t first, size_t count, struct slot_columns *columns,
                       size_t at);

/* The 64 under one word of the block's mask. */
static inline void block_split(const struct block *block, size_t word, struct slot_columns *columns,
                               size_t at)
{
    block_split_slots(block, 64 * word, 64, columns, at);
}

/* Asks for slots, which may lie in a later block or past the end. A scan that did not ask ahead would wait
 * for memory at every page. */
static inline void block_prefetch_slots(const struct block *block, size_t first, size_t count)
{
    enum { CACHE_LINE = 64 };
    uintptr_t start = (uintptr_t)block->raw + first * sizeof(struct slot);
    for (size_t offset = 0; offset < count * sizeof(struct slot); offset += CACHE_LINE)
        __builtin_prefetch((const void *)(start + offset)); // NOLINT(performance-no-int-to-ptr)
}

static inline void block_prefetch(const struct block *block, size_t word)
{
    block_prefetch_slots(block, 64 * word, 64);
}

enum { PREFETCH_WORDS = 4 };

/* Neighbouring threads log together, so a call site's entries come in runs. */
struct site_runs {
    uint64_t starts, ends;
};

/* Among the `wanted` of the first 64 slots of the columns. */
static ALWAYS_INLINE struct site_runs find_site_runs(struct slot_columns *columns, uint64_t wanted)
{
    uint8_t changes[64];
    columns->site[64] = columns->label[64] = 0;
    for (size_t i = 0; i < 64; i++)
        changes[i] = ((columns->label[i] ^ columns->label[i + 1]) |
                      (columns->site[i] ^ columns->site[i + 1]) >> GPUTRACE_LOCATION_SHIFT) != 0;
    uint64_t ends = (pack_flags(changes) | ~(wanted >> 1)) & wanted;
    return (struct site_runs){(ends << 1 | ~(wanted << 1)) & wanted, ends};
}

static inline size_t run_length(struct site_runs runs, size_t start)
{
    return lowest_bit(runs.ends >> start) + 1;
}

/* Selects, in a bitmap of the block alone, the entries for which bit (thread_key() + offset) & wrap is
 * marked. */
void block_select_marked(const struct block *block, const uint64_t *marks, uint32_t offset, uint32_t wrap,
                         uint64_t *selected);
