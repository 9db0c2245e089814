/* The count, extremes and mean of a set of values. Sums are exact, so nothing depends on the order in which
 * the values are added, or on how workers share them. */
#pragma once

#include "trace/model/trace.h"

enum { SUM_LIMBS = 70 };

/* A fixed-point number wide enough for any sum of doubles. Limb i counts units of 2^(32i - 1074). A limb has
 * room for far more than 32 bits, so carries can wait. */
struct exact_sum {
    int64_t limbs[SUM_LIMBS];
    uint32_t additions; /* since the last carry */
};

/* All zeros is the empty set. */
struct moments {
    uint64_t count;    /* entries */
    uint64_t nan, inf; /* entries that have such a component */

    /* These are about the finite components. */
    uint64_t finite;
    struct scalar min, max; /* TYPE_NONE while there are none */
    struct exact_sum sum;

    bool sum_unknown;      /* some device's statistics had no sum */
    bool specials_unknown; /* some did not count NaNs and infinities */
};

/* Adds one entry's value. */
void moments_add(struct moments *moments, const struct value *value);

/* Adds what dbg_stats gathered. */
void moments_add_device(struct moments *moments, const struct device_stats *stats);

/* Adds the entries that `from` describes. Neither may hold statistics from the device. */
void moments_merge(struct moments *into, const struct moments *from);

/* These two are for a caller that counts for itself. The first adds only to the sum, and the second only
 * widens the extremes. */
void moments_add_sum(struct moments *moments, struct scalar finite);
void moments_include(struct moments *moments, struct scalar finite);

/* An f64, or TYPE_NONE if there are no finite components or their sum is unknown. */
struct scalar moments_mean(const struct moments *moments);
