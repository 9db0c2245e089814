/* The arithmetic that a host needs to find things in a debug buffer, whose constants are in layout.h. */
#pragma once

#include "trace/base/common.h"
#include "trace/model/layout.h"

enum { HEADER_BYTES = 4 * GPUTRACE_HEADER_WORDS, SLOT_BYTES = 16 };

/* A buffer's size must fit the first word of its header. */
#define MAX_BUFFER_BYTES (UINT32_MAX / SLOT_BYTES * SLOT_BYTES)

/* Where things lie in one buffer. */
struct buffer_plan {
    uint32_t scale;      /* log2 of the cells in a count table; it sets the size of every table */
    uint32_t capacity;   /* slots in the log, not counting the reserve */
    uint64_t log_offset; /* in bytes */
    uint64_t least_size; /* in bytes, of a buffer of this scale whose log has no slots */
};

/* Works the plan out from the header, as the kernel does. */
static inline struct buffer_plan buffer_plan(const uint32_t header[GPUTRACE_HEADER_WORDS])
{
    uint32_t size = header[GPUTRACE_AT_SIZE];
    uint32_t scale = header[GPUTRACE_AT_SCALE];
    if (scale == 0)
        while (size >> GPUTRACE_SCALE_BELOW_SIZE >> scale > 1)
            scale++;
    scale = MAX(scale, GPUTRACE_MIN_SCALE);
    scale = MIN(scale, GPUTRACE_MAX_SCALE);

    uint32_t slots = size / SLOT_BYTES;
    uint32_t overhead = GPUTRACE_OVERHEAD_SLOTS(scale);
    return (struct buffer_plan){
        .scale = scale,
        .capacity = slots - MIN(slots, overhead),
        .log_offset = (uint64_t)GPUTRACE_LOG_AT(scale) * sizeof(uint32_t),
        .least_size = (uint64_t)overhead * SLOT_BYTES,
    };
}

/* How many slots the kernel claimed, in the log and then in the reserve. */
static inline uint32_t buffer_used_slots(const uint32_t header[GPUTRACE_HEADER_WORDS])
{
    struct buffer_plan plan = buffer_plan(header);
    if (header[GPUTRACE_AT_NEXT_SLOT] < plan.capacity)
        return header[GPUTRACE_AT_NEXT_SLOT];
    return plan.capacity + MIN(header[GPUTRACE_AT_NEXT_RESERVE], GPUTRACE_RESERVE_SLOTS(plan.scale));
}

/* All that the kernel wrote lies in this many bytes from the start. */
static inline uint64_t buffer_used_bytes(const uint32_t header[GPUTRACE_HEADER_WORDS])
{
    return buffer_plan(header).log_offset + (uint64_t)buffer_used_slots(header) * SLOT_BYTES;
}
