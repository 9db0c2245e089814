/* What a search for a faster kernel is asked, and what it finds.
 *
 * A setting is one thing that can be varied, such as group_size. A configuration is a JSON object that gives
 * values to some settings; those that it leaves out stay as they were recorded. A variant is the kernel built
 * to a configuration, and a trial is one run of a variant, to verify it and time it. */
#pragma once

#include "trace/diff/tolerance.h"
#include "trace/recording/job.h"

enum trial_status { TRIAL_VERIFIED, TRIAL_WRONG, TRIAL_FAILED, TRIAL_TIMEOUT, TRIAL_STATUSES };

static inline const char *trial_status_name(enum trial_status status)
{
    static const char *const names[TRIAL_STATUSES] = {
        [TRIAL_VERIFIED] = "verified",
        [TRIAL_WRONG] = "wrong",
        [TRIAL_FAILED] = "failed",
        [TRIAL_TIMEOUT] = "timeout",
    };
    return names[status];
}

struct trial {
    char *config;
    enum trial_status status;
    double ms;      /* the median time; 0 if it was not timed */
    char note[256]; /* why it is not verified */
};

/* A value that the search stopped trying. */
struct given_up {
    char *setting, *value; /* the value as JSON; NULL for all but the recorded one */
    size_t trial;          /* the index of the one in which it failed alone */
};

struct tuning {
    LIST(struct trial) trials; /* the first is the baseline, which is the kernel as it was recorded */
    size_t resumed;            /* how many of them were read from the journal of an earlier search */
    double space_size;         /* the number of configurations, before constraints */
    char device[256];
    LIST(struct given_up) given_up;
    uint32_t recorded_bad_indices; /* accesses out of bounds that the recorded kernel itself makes */
    bool is_blind;                 /* a variant that did nothing would be verified too */

    /* These come from the final. The best is the baseline, unless another beat it beyond doubt. */
    size_t best; /* an index in `trials` */
    double baseline_ms, best_ms;
    double doubtful_speedup; /* of a finalist whose lead was within the noise, or 0 */
};

static inline void tuning_free(struct tuning *tuning)
{
    for (size_t i = 0; i < tuning->trials.count; i++)
        free(tuning->trials.items[i].config);
    free(tuning->trials.items);
    for (size_t i = 0; i < tuning->given_up.count; i++) {
        free(tuning->given_up.items[i].setting);
        free(tuning->given_up.items[i].value);
    }
    free(tuning->given_up.items);
}

struct tune_options {
    const char *device; /* see device_open() */
    bool validate;
    struct tolerance tolerance;
    double timeout; /* of one trial, in seconds */

    /* A configuration for a single trial, in place of a search with the options below; or NULL. */
    const char *config;

    const char *space; /* JSON, or NULL for the default space */
    bool exhaustive;   /* take the configurations in order, not at random */
    uint64_t seed, max_trials;
    double max_seconds; /* 0 for no limit */
    const char *folder; /* for the journal and the winner */

    /* It is called after each trial, and may be NULL. */
    void (*progress)(const struct tuning *tuning, size_t planned);
};
