/* Comparing two recordings, job by job, to find the first whose inputs agree and whose outputs do not. */
#pragma once

#include "trace/recording/compare.h"
#include "trace/recording/recording.h"

enum verdict_on_pair { PAIR_EQUAL, PAIR_OUTPUTS_DIFFER, PAIR_INPUTS_DIFFER, PAIR_UNMATCHED };

/* Why a pair may differ: the first of these that applies. */
enum cause {
    CAUSE_NONE,      /* it agrees, or is unmatched */
    CAUSE_CODE,      /* the kernels are not the same */
    CAUSE_CONSTANTS, /* push constants, specialisation constants or the grid */
    CAUSE_INPUTS,    /* some bit of them, even within the tolerance */
    CAUSE_KERNEL     /* nothing else, so it is the device, a race or undefined behaviour */
};

/* Two jobs that were aligned. They are unmatched if a recording lacks its own, or skipped it. */
struct job_pair {
    struct job *of[2]; /* either may be NULL */
    enum verdict_on_pair verdict;
    enum cause cause;
    const char *unlike;          /* what keeps the inputs from agreeing, if that is not memory; or NULL */
    const char *other_constants; /* which differ, or NULL */
    bool has_same_bindings;
    struct mismatch inputs, outputs;

    /* What B's kernel makes of A's inputs, against what A's made of them. */
    bool knows_added;
    struct mismatch added;
    char *why_not_replayed; /* or NULL */
};

struct recording_diff_options {
    struct tolerance tolerance;
    const char *layout;  /* a type for bindings that do not hold floats, or NULL */
    const char *binding; /* the only one that it is for, or NULL */
    bool (*infer_types)(struct task *task, struct job *job); /* sets a loaded job's `held_as`; or NULL */
};

struct recording_diff {
    struct recording *of[2];
    struct recording_diff_options options;
    LIST(struct job_pair) pairs;
    const struct job_pair *culprit;    /* see find_culprit(); NULL if there is none */
    size_t counts[PAIR_UNMATCHED + 1]; /* by verdict */
    bool complete;                     /* both recordings are */
    bool equal;                        /* they are complete, and every pair is equal */

    /* From rank_added_errors(). */
    bool was_replayed;
    char replay_device[256];               /* "" if nothing had to run */
    LIST(const struct job_pair *) ranking; /* those that add an error, the largest first */

    LIST(struct array) layouts; /* from the options, for the resources of the job that is loaded */
};

/* Loads one pair of jobs at a time, and runs nothing. Free the diff even on failure. */
bool diff_recordings(struct task *task, struct recording recordings[2],
                     const struct recording_diff_options *options, struct recording_diff *diff);
void recording_diff_free(struct recording_diff *diff);

/* The mismatch to report: of the inputs if they disagree, and otherwise of the outputs. */
static inline const struct mismatch *pair_mismatch(const struct job_pair *pair)
{
    return pair->verdict == PAIR_INPUTS_DIFFER ? &pair->inputs : &pair->outputs;
}

/* ---- The error that each dispatch adds ---- */

/* Whether only a run of B's kernel can tell what the pair adds. */
static inline bool needs_replay(const struct job_pair *pair)
{
    return pair->has_same_bindings && !pair->knows_added;
}

/* Gives B's job, which must be loaded, A's inputs and A's outputs. A replay of it then measures what it adds.
 */
bool give_memory_of_a(struct task *task, struct recording_diff *diff, const struct job_pair *pair);

/* Call it once each pair that needs_replay() has had one. It may choose another culprit. */
bool rank_added_errors(struct task *task, struct recording_diff *diff);

/* The largest error of a mismatch, as a share of the largest value that is off. */
double error_share(const struct mismatch *mismatch);
