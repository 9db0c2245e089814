/* Searching for the fastest variant of a recorded dispatch that still gives its results: see docs/replay.md.
 */
#pragma once

#include "trace/diff/tolerance.h"
#include "trace/recording/job.h"

enum trial_status { TRIAL_VERIFIED, TRIAL_WRONG, TRIAL_FAILED, TRIAL_TIMEOUT, TRIAL_STATUSES };

static inline const char *trial_status_name(enum trial_status status)
{
    return (const char *const[]){"verified", "wrong", "failed", "timeout"}[status];
}

struct trial {
    char *config; /* a JSON object */
    enum trial_status status;
    double ms;      /* the median; 0 if it was not timed */
    char note[256]; /* why it is not verified */
};

struct tuning {
    LIST(struct trial) trials; /* the baseline first */
    size_t resumed;
    double space_size;
    char device[256];

    /* From the final rounds. The best is the baseline unless another beat it beyond doubt. */
    size_t best;
    double baseline_ms, best_ms;
    double doubtful_speedup; /* of a finalist that was within the noise, or 0 */
};

struct tune_options {
    const char *device; /* see device_open() */
    bool validate;
    struct tolerance tolerance;
    double timeout; /* of a trial, in seconds */

    const char *config; /* JSON for a single trial, in place of all below; or NULL */
    const char *space;  /* JSON, or NULL for the default */
    bool exhaustive;
    uint64_t seed, max_trials;
    double max_seconds; /* 0 for no limit */
    const char *folder; /* for the log and the winner */
    void (*progress)(const struct tuning *tuning, size_t planned);
};

/* The job must be loaded, and the process must have no other threads, since trials fork it. */
bool tune_job(struct task *task, struct job *job, const struct tune_options *options, struct tuning *tuning);

static inline void tuning_free(struct tuning *tuning)
{
    for (size_t i = 0; i < tuning->trials.count; i++)
        free(tuning->trials.items[i].config);
    free(tuning->trials.items);
}
