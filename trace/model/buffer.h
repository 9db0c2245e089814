/* The debug buffer, from the host's side. */
#pragma once

#include "trace/base/common.h"
#include "trace/model/layout.h"

enum { HEADER_BYTES = 4 * GPUTRACE_HEADER_WORDS, SLOT_BYTES = 16 };

#define MAX_BUFFER_BYTES (UINT32_MAX / SLOT_BYTES * SLOT_BYTES)

/* Where things lie in one buffer, worked out as the kernel does. */
struct buffer_plan {
    uint32_t scale;
    uint32_t capacity; /* slots in the log */
    uint64_t log_offset;
    uint64_t least_size;
};

static inline struct buffer_plan buffer_plan(const uint32_t header[GPUTRACE_HEADER_WORDS])
{
    uint32_t size = header[GPUTRACE_AT_SIZE], scale = header[GPUTRACE_AT_SCALE];
    if (scale == 0)
        while (size >> GPUTRACE_SCALE_BELOW_SIZE >> scale > 1)
            scale++;
    scale = MIN(MAX(scale, GPUTRACE_MIN_SCALE), GPUTRACE_MAX_SCALE);
    uint32_t overhead = GPUTRACE_OVERHEAD_SLOTS(scale), slots = size / SLOT_BYTES;
    return (struct buffer_plan){scale, slots - MIN(slots, overhead), (uint64_t)GPUTRACE_LOG_AT(scale) * 4,
                                (uint64_t)overhead * SLOT_BYTES};
}

/* The slots that were claimed, in the log and then in the reserve. */
static inline uint32_t buffer_used_slots(const uint32_t header[GPUTRACE_HEADER_WORDS])
{
    struct buffer_plan plan = buffer_plan(header);
    if (header[GPUTRACE_AT_NEXT_SLOT] < plan.capacity)
        return header[GPUTRACE_AT_NEXT_SLOT];
    return plan.capacity + MIN(header[GPUTRACE_AT_NEXT_RESERVE], GPUTRACE_RESERVE_SLOTS(plan.scale));
}

/* All that a kernel wrote lies in this many bytes from the start. */
static inline uint64_t buffer_used_bytes(const uint32_t header[GPUTRACE_HEADER_WORDS])
{
    return buffer_plan(header).log_offset + (uint64_t)buffer_used_slots(header) * SLOT_BYTES;
}
