/* Lining threads up. A moment is a site together with the calls and the passes of loops that led to it. Two
 * threads of one kernel, or two runs of one thread, are at the same point when their moments are equal. */
#pragma once

#include "trace/steps/values.h"

enum { MAX_MOMENT_LEVELS = 48 };

/* A call, or a pass of a loop. */
struct moment_level {
    uint32_t segment; /* that ends in the call, or that starts the loop's header */
    uint32_t pass;    /* from 0 */
    bool is_loop;
};

struct step_moment {
    bool is_known; /* it is not, if steps that it depends on were left out */
    uint32_t site, number;
    uint32_t depth;
    struct moment_level levels[MAX_MOMENT_LEVELS]; /* the outermost first */
};

struct step_moment moment_of(struct step step);

/* The thread's step at that moment, or none. The thread may be of other steps, if they have the same program.
 * Where the moment is unknown, it takes a step that has the same number and site. */
struct step step_at_moment(struct thread_steps *thread, const struct step_moment *moment);

static inline struct step aligned_step(struct step step, struct thread_steps *thread)
{
    struct step_moment moment = moment_of(step);
    return step_at_moment(thread, &moment);
}

/* Whether two steps at one branch went different ways. */
bool branches_differ(struct step a, struct step b);

/* For a step that another thread did not reach: the latest branch before it that both executed, if they went
 * different ways there. Otherwise none. */
struct step parting_before(struct step step, struct thread_steps *other);

/* The first branch after a step where another thread goes another way. None if they never part again. */
struct step next_parting(struct step step, struct thread_steps *other);

/* Whether two logs were recorded from one module by one plan, so that their sites are the same. */
bool have_same_program(const struct dispatch *a, const struct dispatch *b);
