/* Comparing two recordings, job by job, to find the first whose inputs agree and whose outputs do not. */
#pragma once

#include "trace/recording/compare.h"
#include "trace/recording/recording.h"

enum verdict_on_pair { PAIR_EQUAL, PAIR_OUTPUTS_DIFFER, PAIR_INPUTS_DIFFER, PAIR_UNMATCHED };

/* The jobs of one number. They are unmatched if a recording lacks its own, or skipped it. */
struct job_pair {
    const struct job *of[2]; /* either may be NULL */
    enum verdict_on_pair verdict;
    const char *unlike;       /* what differs, if that is not memory; or NULL */
    struct mismatch mismatch; /* of the inputs if they differ, and otherwise of the outputs */
};

struct recording_diff {
    const struct recording *of[2];
    LIST(struct job_pair) pairs;
    const struct job_pair *culprit;    /* the first whose inputs agree and whose outputs differ, or NULL */
    size_t counts[PAIR_UNMATCHED + 1]; /* by verdict */
    bool complete;                     /* both recordings are */
    bool equal;                        /* they are complete, and every pair is equal */
};

/* Loads one pair of jobs at a time. Free `diff->pairs.items` even on failure. */
bool diff_recordings(struct task *task, struct recording recordings[2], const struct tolerance *tolerance,
                     struct recording_diff *diff);
