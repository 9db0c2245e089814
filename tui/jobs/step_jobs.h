/* The job that gets a group's steps: from the trace on show, or by running its demo or its recording again.
 */
#pragma once

#include "demo/demo.h"
#include "gpu/run/replay_steps.h"
#include "trace/base/path.h"
#include "tui/jobs/worker.h"

/* The job's settings. Zero it first, since it is compared byte for byte. */
struct steps_choice {
    const struct demo *demo; /* to run, or NULL */
    uint64_t dispatch;       /* of the trace, or of the recording */
    uint64_t thread;         /* the first of the group; or the element, in a recording */

    /* All "" unless it is of a recording. */
    struct path folder;
    struct brief binding, layout;
};

struct stepped_group {
    struct stepped_job job; /* it has no trace of its own if the steps are those of the one on show */
    struct value_ref store; /* of the element */
    unsigned serial;        /* tells it from every earlier result */
};

extern const struct job_type steps_job;
