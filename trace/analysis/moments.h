/* Count, extremes and mean. Sums are exact, so they do not depend on the order of the entries. */
#pragma once

#include "trace/model/trace.h"

enum { SUM_LIMBS = 70 };

/* A fixed-point number wide enough for any sum of doubles. Limb i counts units of 2^(32i - 1074). */
struct exact_sum {
    int64_t limbs[SUM_LIMBS];
    uint32_t additions; /* since the last carry */
};

/* All zeros is empty. */
struct moments {
    uint64_t count, nan, inf; /* entries: all, with a NaN component, with an infinite one */
    uint64_t finite;          /* components, which the rest describes */
    struct scalar min, max;   /* TYPE_NONE while there are none */
    struct exact_sum sum;
    bool sum_unknown, specials_unknown;
};

void moments_add(struct moments *moments, const struct value *value);
void moments_add_device(struct moments *moments, const struct device_stats *stats);
void moments_merge(struct moments *into, const struct moments *from);

/* For callers that count and sum on their own: these add to the sum, and widen the extremes. */
void moments_add_sum(struct moments *moments, struct scalar finite);
void moments_include(struct moments *moments, struct scalar finite);

/* TYPE_NONE if unknown. */
struct scalar moments_mean(const struct moments *moments);
