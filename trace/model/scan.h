/* Reading a trace in arrival order, a block at a time, on every core.
 *
 * A selection is a bitmap over positions; NULL selects every entry. The first scan to reach a block verifies
 * its checksum and finds its whole records, so no analysis has to doubt a slot or read the file twice. */
#pragma once

#include "trace/model/entry.h"

enum { BLOCK_WORDS = BLOCK_SLOTS / 64 };

struct block {
    const struct dispatch *dispatch;
    const struct block_survey *survey;
    uint32_t position, count;
    uint32_t words;             /* of `mask` in use */
    uint64_t mask[BLOCK_WORDS]; /* the selected entries */
    const struct slot *raw;     /* in the file's layout */
    bool next_surveyed; /* a whole block follows in this dispatch, and no worker is writing its survey */
};

static inline struct slot block_slot(const struct block *block, size_t i)
{
    return block->dispatch->metal ? slot_from_metal(block->raw[i]) : block->raw[i];
}

/* Runs the next statement with `i` at each selected slot of the block. */
#define FOR_EACH_ENTRY(i, block)                                                                             \
    for (uint32_t i##_word = 0, i = 0; i##_word < (block)->words; i##_word++)                                \
        for (uint64_t i##_rest = (block)->mask[i##_word];                                                    \
             i##_rest && ((i) = 64 * i##_word + lowest_bit(i##_rest), true); i##_rest &= i##_rest - 1)

static inline struct value block_value(const struct block *block, uint32_t i)
{
    struct slot slot = block_slot(block, i);
    struct entry entry;
    if (block->survey->simple)
        return (struct value){
            {slot.value & type_mask(slot_type(slot))}, slot_type(slot), slot_type(slot) != TYPE_NONE};
    entry_read(block->dispatch, block->position + i, &entry);
    return entry.value;
}

/* Asks for all the selected slots at once, so that a sparse selection does not wait for each in turn. */
static inline void block_prefetch_selected(const struct block *block)
{
    for (size_t word = 0; word < block->words; word++)
        for (uint64_t rest = block->mask[word]; rest;
             rest &= ~(UINT64_C(15) << lowest_bit(rest))) /* four to a line */
            __builtin_prefetch(&block->raw[64 * word + lowest_bit(rest)]);
}

struct scan {
    struct trace *trace;
    const struct dispatch *dispatch; /* NULL for all */
    const uint64_t *selection;
    const char *phase;
    void *context;
    void (*visit)(void *context, const struct block *block, unsigned worker);

    /* Optional: passes over a surveyed block without reading it. */
    bool (*wants)(void *context, const struct block_survey *survey);
};

bool scan_blocks(struct task *task, const struct scan *scan);

/* Returns false if the block has no selected entry. */
bool block_load(struct trace *trace, uint32_t number, const uint64_t *selection, struct block *block);

/* A number for a slot's thread that takes no division: threads are counted group by group. It is the thread's
 * alone if the geometry is narrow. */
struct thread_keys {
    uint32_t per_group, local_mask;
};

static inline struct thread_keys thread_keys_of(const struct geometry *geometry)
{
    return geometry->by_thread ? (struct thread_keys){1, 0}
                               : (struct thread_keys){(uint32_t)geometry->group_threads, GPUTRACE_LOCAL_MASK};
}

static inline uint32_t thread_key(struct thread_keys keys, struct slot raw)
{
    return raw.group * keys.per_group + (raw.site & keys.local_mask);
}

/* Sets the thread of every selected slot; the rest of `threads` is left in any state. */
void block_threads(const struct block *block, uint64_t threads[BLOCK_SLOTS]);

/* Makes sure that every block of the dispatch, or of the trace if that is NULL, has been surveyed. */
bool trace_survey(struct task *task, struct trace *trace, const struct dispatch *dispatch);

/* Bounds on the threads that logged, from a surveyed dispatch. False if none did. */
bool dispatch_thread_bounds(const struct trace *trace, const struct dispatch *dispatch, uint64_t *first,
                            uint64_t *last);

/* The threads of a surveyed dispatch: its grid, or up to the last that logged if the grid is unknown. */
uint64_t dispatch_thread_count(const struct trace *trace, const struct dispatch *dispatch);

static inline uint64_t *selection_allocate(struct task *task, const struct trace *trace)
{
    return allocate_dense(task, trace->position_count / 64 + 1, sizeof(uint64_t));
}

static inline uint64_t selection_count(const struct trace *trace, const uint64_t *selection)
{
    return count_set_bits(selection ? selection : trace->entries, trace->position_count / 64);
}
