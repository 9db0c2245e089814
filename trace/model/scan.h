/* A scan reads a trace in arrival order, a block at a time, on every core.
 *
 * The first scan to reach a block surveys it: verifies its checksum and finds its whole records. No analysis
 * therefore has to doubt a slot, and the file is not read twice.
 *
 * A selection is a bitmap over positions, with a bit at each chosen entry. NULL selects every entry. */
#pragma once

#include "trace/model/entry.h"

enum { BLOCK_WORDS = BLOCK_SLOTS / 64 };

/* Up to BLOCK_SLOTS slots of one dispatch. A record belongs to the block that holds its first slot. */
struct block {
    const struct dispatch *dispatch;
    const struct block_survey *survey;
    uint32_t position;          /* of its first slot */
    uint32_t count;             /* of slots */
    uint32_t words;             /* of `mask` that are in use */
    uint64_t mask[BLOCK_WORDS]; /* the selected entries */
    const struct slot *raw;     /* the slots, in the file's layout */
    bool next_surveyed; /* a whole block follows in this dispatch, and no worker is writing its survey */
};

/* ---- Scanning ---- */

struct scan {
    struct trace *trace;
    const struct dispatch *dispatch; /* NULL for all */
    const uint64_t *selection;
    const char *phase; /* see task_begin_phase() */
    void *context;

    /* Is called for each block that has a selected entry, from several workers at once. */
    void (*visit)(void *context, const struct block *block, unsigned worker);

    /* May be NULL. If it returns false, a block that has been surveyed is passed over unread. */
    bool (*wants)(void *context, const struct block_survey *survey);
};

bool scan_blocks(struct task *task, const struct scan *scan);

/* Loads one block, by its number in the trace, and surveys it if need be. Returns false if it has no selected
 * entry. Two workers must not load the same block at once unless it has been surveyed. */
bool block_load(struct trace *trace, uint32_t number, const uint64_t *selection, struct block *block);

/* Makes sure that every block of the dispatch, or of the trace if that is NULL, has been surveyed. */
bool trace_survey(struct task *task, struct trace *trace, const struct dispatch *dispatch);

/* Gets bounds on the threads that logged in a surveyed dispatch. Returns false if none did. */
bool dispatch_thread_bounds(const struct trace *trace, const struct dispatch *dispatch, uint64_t *first,
                            uint64_t *last);

/* The threads of a surveyed dispatch: its grid, or up to the last that logged if the grid is unknown. */
uint64_t dispatch_thread_count(const struct trace *trace, const struct dispatch *dispatch);

/* ---- Inside a block ---- */

/* Runs the next statement with `i` at each selected slot of the block. It is two loops, so `break` does not
 * end it. */
#define FOR_EACH_ENTRY(i, block)                                                                             \
    for (uint32_t i##_word = 0, i = 0; i##_word < (block)->words; i##_word++)                                \
        for (uint64_t i##_rest = (block)->mask[i##_word];                                                    \
             i##_rest && ((i) = 64 * i##_word + lowest_bit(i##_rest), true); i##_rest &= i##_rest - 1)

/* One slot, in our layout. */
static inline struct slot block_slot(const struct block *block, size_t i)
{
    return block->dispatch->metal ? slot_from_metal(block->raw[i]) : block->raw[i];
}

/* The value of the entry that starts at slot `i`. */
static inline struct value block_value(const struct block *block, uint32_t i)
{
    struct slot slot = block_slot(block, i);
    if (block->survey->simple) {
        enum type type = slot_type(slot);
        return (struct value){
            .bits = {slot.value & type_mask(type)}, .type = type, .count = type == TYPE_NONE ? 0 : 1};
    }

    struct entry entry;
    entry_read(block->dispatch, block->position + i, &entry);
    return entry.value;
}

/* Sets the thread of every selected slot. The rest of `threads` is left in any state. */
void block_threads(const struct block *block, uint64_t threads[BLOCK_SLOTS]);

/* Prefetches all the selected slots at once, so that a sparse selection does not wait for each in turn. */
static inline void block_prefetch_selected(const struct block *block)
{
    const uint64_t line_of_slots = 0xF; /* a cache line holds four */
    for (size_t word = 0; word < block->words; word++) {
        uint64_t rest = block->mask[word];
        while (rest) {
            __builtin_prefetch(&block->raw[64 * word + lowest_bit(rest)]);
            rest &= ~(line_of_slots << lowest_bit(rest));
        }
    }
}

/* A thread key is a number for a slot's thread that takes no division, because it counts threads group by
 * group and not row by row. If the geometry is narrow, no two threads share a key. */
struct thread_keys {
    uint32_t per_group, local_mask;
};

static inline struct thread_keys thread_keys_of(const struct geometry *geometry)
{
    if (geometry->by_thread)
        return (struct thread_keys){.per_group = 1, .local_mask = 0};
    return (struct thread_keys){.per_group = (uint32_t)geometry->group_threads,
                                .local_mask = GPUTRACE_LOCAL_MASK};
}

/* The slot may be in the file's layout or in ours. */
static inline uint32_t thread_key(struct thread_keys keys, struct slot raw)
{
    return raw.group * keys.per_group + (raw.site & keys.local_mask);
}

/* ---- Selections ---- */

/* An empty selection, which the caller frees. */
static inline uint64_t *selection_allocate(struct task *task, const struct trace *trace)
{
    return allocate_dense(task, trace->position_count / 64 + 1, sizeof(uint64_t));
}

/* How many entries are selected. For a selection of NULL, the trace must have been surveyed. */
static inline uint64_t selection_count(const struct trace *trace, const uint64_t *selection)
{
    return count_set_bits(selection ? selection : trace->entries, trace->position_count / 64);
}
