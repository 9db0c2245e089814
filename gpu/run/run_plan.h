/* What `run` and `replay` have in common: how a job is to be run, and what is reported besides the trace. It
 * needs no Vulkan headers. */
#pragma once

#include "gpu/run/step_request.h"
#include "gpu/spirv/passes/watches.h"

enum { DEFAULT_RUN_ENTRIES = 1 << 22 };

struct rescue;

struct logging {
    bool off; /* the kernel is not rewritten, and gputrace.glsl gets a buffer that takes nothing */
    unsigned watches;
    uint32_t loop_limit; /* for WATCH_LOOPS */
    uint64_t max_entries;
    const struct filter *only; /* or NULL */
    struct rescue *rescue; /* or NULL. With one, the log lies in memory that the host can read at any time */
};

struct run_plan {
    struct logging logging;
    struct step_request steps;    /* they go with the first dispatch. Logging must be on */
    uint32_t repeat;              /* how many dispatches. Each starts from the same inputs */
    bool warms_up;                /* runs that are only timed come first, so that the times are warm ones */
    const struct input *unlogged; /* SPIR-V to run without logging, for comparing outputs; or NULL */
};

struct run_report {
    uint64_t max_entries;     /* lower than was asked for, if the device could not bind so many */
    size_t only_error_offset; /* where the error lies in the text of `only`; SIZE_MAX if it does not */
    double first_seconds;     /* to build the pipeline and finish the first dispatch */
    double best_seconds;      /* of the fastest dispatch, on the device */
    bool logging_changed;     /* logging changed the outputs, and a note in the trace says how */
};

/* Returns the report of a run that has not started. */
static inline struct run_report initial_run_report(const struct logging *logging)
{
    return (struct run_report){.max_entries = logging->max_entries, .only_error_offset = SIZE_MAX};
}
