/* Aligns two sequences as a text diff aligns lines: in order, leaving out what only one of them has. It
 * serves for the dispatches of two traces and for those of two recordings. */
#pragma once

#include "trace/base/memory.h"

#define NOT_ALIGNED SIZE_MAX

/* Hashes of one item. */
struct item_keys {
    uint64_t shape;    /* equal for items that do the same work */
    uint64_t contents; /* equal only if they have the same shape and the same data too */
};

struct sequences {
    size_t counts[2];
    const struct item_keys *keys[2];

    /* How alike item a of the first and item b of the second are, up to a few thousand. 0 means that they
     * must not pair. */
    unsigned (*likeness)(const void *context, size_t a, size_t b);
    const void *context;
};

/* An item of each sequence, or of one alone and NOT_ALIGNED. */
struct aligned_items {
    size_t of[2];
};

typedef LIST(struct aligned_items) alignment;

/* Lists every item once, in order. It fails if two long sequences have too little in common: see
 * docs/limits.md. */
bool align_sequences(struct task *task, const struct sequences *sequences, alignment *result);
