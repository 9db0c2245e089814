/* Walking back through two executions at once, along what differs between them: a bad thread and a good one,
 * or one thread on two devices. Both have the same program. */
#pragma once

#include "trace/causes/causes.h"

/* Two steps at one site. */
struct value_pair {
    struct value_ref of[2];
};

enum pair_outcome {
    FOLLOWED_DIFFERENCE,
    CAUSES_AGREE,
    CAUSES_UNKNOWN /* none that is known differs, but some are not known */
};

/* Free it with pair_walker_free(). */
struct pair_walker {
    struct task *task;
    struct step_causes causes[2]; /* of the pair that was last left */
    enum via via;                 /* by which it was left */
    bool has_parted;              /* for a branch at which the two went different ways */
};

/* Moves the pair to the cause that differs most. If only the first has a step for that, the second becomes
 * none. */
enum pair_outcome follow_difference(struct pair_walker *walker, struct value_pair *pair);

/* Moves the pair to the index that sent its two accesses to different places. */
enum pair_outcome follow_address(struct pair_walker *walker, struct value_pair *pair);

/* Sets the pair to the branch that kept one of two steps from running in the other's thread. Either step may
 * be none. Returns false if there is no such branch. */
bool find_parting(const struct step steps[2], struct thread_steps *const threads[2], struct value_pair *pair);

void pair_walker_free(struct pair_walker *walker);
