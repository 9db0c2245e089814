/* Which guards to add to a module, and what they need to know of the host. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct guard_options {
    uint32_t set, binding; /* where the host will bind the guard buffer */

    /* The length of the table of ranges, a power of two; or 0 to leave device addresses alone. The kernel
     * keeps computing with the addresses that it is given, and each is translated only as it is used. So it
     * makes no difference where it found them. */
    uint32_t range_count;

    /* The address of GUARD_SINK_BYTES that any stray access may use. It is compiled in, since lavapipe may
     * make an access with no lane active, and then reads the table as zeros. */
    uint64_t sink;

    /* Counts the accesses that index past an array, but lets them go ahead. It also marks the ranges that are
     * read. */
    bool checks_indices;
};
