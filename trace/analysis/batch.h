/* Values of one narrow type, set aside so that their extremes and exact sum can be taken with vector
 * instructions. */
#pragma once

#include "trace/analysis/moments.h"

enum { BATCH_FULL = 192, BATCH_STEP = 8, BATCH_ROOM = BATCH_FULL + 64 + BATCH_STEP };

struct batch {
    uint32_t count;
    enum type type;
    uint32_t bits[BATCH_ROOM];
};

/* Adds up to 64 finite values, reading a little past them. Returns whether the batch must now be emptied. */
static inline bool batch_add(struct batch *batch, const uint32_t *bits, size_t count)
{
    uint32_t *end = batch->bits + batch->count;
    memcpy(end, bits, BATCH_STEP * sizeof *bits);
    for (size_t i = BATCH_STEP; i < count; i += BATCH_STEP)
        memcpy(end + i, bits + i, BATCH_STEP * sizeof *bits);
    batch->count += (uint32_t)count;
    return batch->count >= BATCH_FULL;
}

void batch_empty(struct batch *batch, struct moments *into);
