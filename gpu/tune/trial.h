/* Running one variant on the device, to verify it and to time it. */
#pragma once

#include "gpu/tune/settings.h"
#include "gpu/tune/tuning.h"

/* What the search needs to know of the device, which it never opens itself. */
struct device_summary {
    char name[256];
    uint32_t max_group_size[3], max_group_threads;
    uint32_t subgroup_sizes; /* as in struct device_features */
};

/* What all the trials of a search share. */
struct testbed {
    const struct subject_kernel *subject;
    const struct tune_options *options;
    struct device_summary device;

    /* The job with its outputs poisoned, and what the recorded kernel makes of that. Without it, a variant
     * that does nothing would pass wherever an output held the right value already. */
    struct job poisoned;
    bool poison_works; /* the recorded kernel gives its results from it too */

    /* The recorded kernel's accesses out of bounds. A variant may make no more of either kind. */
    uint32_t bad_loads, bad_stores;
};

/* Runs the recorded kernel, which must verify. Close the testbed even on failure. */
bool testbed_open(struct task *task, const struct subject_kernel *subject, const struct tune_options *options,
                  struct testbed *testbed);
void testbed_close(struct testbed *testbed);

/* Whether a variant that did nothing would be found wrong. */
bool testbed_sees_work(const struct testbed *testbed);

/* Runs the trial's `config`, and fills in the rest. A variant that fails does not fail the task. */
bool run_trial(struct task *task, const struct testbed *testbed, struct trial *trial);

/* The same, for a variant that is known to stay in bounds. */
bool repeat_trial(struct task *task, const struct testbed *testbed, struct trial *trial);

/* It sorts the values. */
double median_of(double *values, size_t count);
