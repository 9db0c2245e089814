/* Compares the steps of two runs, whose kernels may differ. A thread's assignments pair up by function,
 * variable and element, and then in order. */
#pragma once

#include "trace/diff/tolerance.h"
#include "trace/steps/values.h"

/* All zeros is one that has compared nothing. */
struct step_diff {
    uint64_t threads, differing_threads; /* that both have */
    uint64_t
        threads_left_out; /* that only one has, or that are cut in either and so compared only up to there */
    uint64_t compared, differing; /* pairs of assignments */
    uint64_t unpaired[2];         /* assignments with no partner, to a variable that both kernels have */

    /* The earliest by barriers and then by steps, so that a cause comes before the threads that read it. */
    struct value_ref first[2];
    struct step first_unpaired;
    size_t unpaired_side;
};

/* The result points into the steps. */
bool diff_steps(struct task *task, struct steps *const steps[2], const struct tolerance *tolerance,
                struct step_diff *diff);

static inline bool steps_differ(const struct step_diff *diff)
{
    return diff->differing || diff->unpaired[0] || diff->unpaired[1];
}

/* It takes that nothing was left out, too. */
static inline bool steps_are_equal(const struct step_diff *diff)
{
    return !steps_differ(diff) && diff->threads_left_out == 0;
}
