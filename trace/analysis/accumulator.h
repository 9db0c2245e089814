/* Collects finite values of one type of at most 32 bits, so that their extremes and exact sum can be taken
 * many at a time with vector instructions. */
#pragma once

#include "trace/analysis/moments.h"

enum {
    ACCUMULATOR_FULL = 192,    /* it must be flushed once it holds this many */
    ACCUMULATOR_MAX_ADD = 64,  /* values in one call */
    ACCUMULATOR_COPY_STEP = 8, /* values are copied this many at a time, since a fixed size needs no call */
    ACCUMULATOR_ROOM = ACCUMULATOR_FULL + ACCUMULATOR_MAX_ADD + ACCUMULATOR_COPY_STEP
};

/* Zero it and set the type. */
struct accumulator {
    uint32_t count;
    enum type type;
    uint32_t bits[ACCUMULATOR_ROOM];
};

/* Adds some values, and returns whether it must now be flushed. It reads `bits` in whole steps, so up to
 * seven words past the last value. */
static inline bool accumulator_add(struct accumulator *accumulator, const uint32_t *bits, size_t count)
{
    uint32_t *end = accumulator->bits + accumulator->count;
    memcpy(end, bits, ACCUMULATOR_COPY_STEP * sizeof *bits);
    for (size_t i = ACCUMULATOR_COPY_STEP; i < count; i += ACCUMULATOR_COPY_STEP)
        memcpy(end + i, bits + i, ACCUMULATOR_COPY_STEP * sizeof *bits);
    accumulator->count += (uint32_t)count;
    return accumulator->count >= ACCUMULATOR_FULL;
}

/* Adds its values to the moments, and empties it. */
void accumulator_flush(struct accumulator *accumulator, struct moments *into);
