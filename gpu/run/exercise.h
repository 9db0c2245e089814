/* What to do with a job beyond running it once. */
#pragma once

#include "gpu/spirv/passes/watches.h"
#include "trace/query/filter.h"

enum { DEFAULT_RUN_ENTRIES = 1 << 22 };

struct logging {
    bool off; /* printfs stay as they are, and gputrace.glsl gets a buffer that takes nothing */
    unsigned watches;
    uint64_t max_entries;
    const struct filter *only;
};

struct exercise {
    struct logging logging;
    uint32_t repeat;              /* each dispatch starts from the same inputs */
    const struct input *unlogged; /* SPIR-V to run without logging, for comparing outputs; or NULL */
};

struct run_report {
    uint64_t max_entries;     /* lowered, if the device could not bind so many */
    size_t only_error_offset; /* SIZE_MAX unless the error lies in that filter */
    double first_seconds;     /* to build the pipeline and finish the first dispatch */
    double best_seconds;      /* of the fastest dispatch, on the device */
    bool logging_changed;     /* the outputs; a note in the trace says how */
};
