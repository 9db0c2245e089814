/* Which steps to record of a dispatch. It needs no Vulkan headers. */
#pragma once

#include "trace/query/filter.h"

enum { DEFAULT_MAX_STEPS = 20 << 20 };

/* Some bytes of a job's memory. */
struct region_span {
    uint32_t region;
    uint32_t size;
    uint64_t offset;
};

/* All zeros asks for none. */
struct step_request {
    const struct filter *threads; /* the groups that hold one of these */
    struct region_span element;   /* or else, if it has a size, the group that gives it its value */

    uint64_t max_steps; /* of all threads; 0 for the default */
    bool has_window; /* a thread that does not fit keeps its steps from `window` on, and not its last ones */
    uint64_t window;
};

static inline bool asks_for_steps(const struct step_request *request)
{
    return request->threads || request->element.size;
}
