/* The jobs behind the panes that show source, and what was logged on its lines. */
#pragma once

#include "trace/analysis/call_sites.h"
#include "trace/diff/source_diff.h"
#include "tui/jobs/trace_jobs.h"
#include "tui/widgets/thread_strips.h"

/* A struct code of the key's side. */
extern const struct job_type code_job;
struct code_choice {
    const struct symbols *own, *other; /* the second may be NULL */
    uint64_t
        as_instructions; /* it is taken so too if there is no source. Not a bool, which would leave padding */
};

/* The struct call_sites of a dispatch. It needs the selection. */
extern const struct job_type call_sites_job;
struct dispatch_choice {
    const struct dispatch *dispatch;
};

/* The struct thread_strips of some affected threads. */
extern const struct job_type strips_job;
struct strips_choice {
    const struct affected *affected;
};
