/* A block: the stretch of slots that a scan hands to a worker at a time, and how to read what is in it. */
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
