/* `gputrace bisect`: the first dispatch of a recording on which two devices disagree, and the instruction
 * that is to blame. This header needs no Vulkan headers. */
#pragma once

#include "gpu/run/replay_steps.h"
#include "trace/report/bisect_report.h"

struct bisect_options {
    const char *devices[2]; /* see device_open() */
    bool validate;
    uint64_t first, last; /* the numbers of the dispatches to compare, both included */
    struct tolerance tolerance;
    struct step_request limits; /* the room for steps */
    const char *new_recording;  /* a folder for that dispatch alone, with A's results; or NULL */
};

/* The result points into the recording, and into `stepped`. Free both of those even on failure. */
bool bisect_recording(struct task *task, const struct recording *recording,
                      const struct bisect_options *options, struct bisection *bisection,
                      struct stepped_job stepped[2]);
