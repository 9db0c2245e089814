/* The branches that decide a value without being operands of it. */
#pragma once

#include "trace/steps/values.h"

/* The branch of the innermost `if` or `switch` around a step, or none. */
struct step controlling_branch(struct step step);

/* A branch that kept a thread from storing to a variable again. */
struct skipped_store {
    struct step branch; /* none if there is no such branch */
    uint32_t site;      /* of the store that did not run */
    bool is_sure;       /* it would have gone to the same place. If not, its index was never worked out */
};

/* The latest between a store and a load that read it. */
struct skipped_store find_skipped_store(struct step store, struct step load);

/* Whether a thread that did make a skipped store overwrote with it what it had written at the moment of
 * `store`. */
bool others_overwrite(struct step store, struct skipped_store skipped);

/* Of the threads of its group that reached a branch at the same moment, itself included. */
struct branch_counts {
    uint32_t reached, went_otherwise;
};

struct branch_counts count_at_branch(struct step branch);

/* Whether nearly all the others went the other way. */
static inline bool is_odd_one_out(struct branch_counts counts)
{
    return counts.went_otherwise * 4 > counts.reached * 3;
}

/* The branch that ended the outermost loop around `step` that `later` is not in. None if there is no such
 * loop. */
struct step loop_exit_between(struct step step, struct step later);
