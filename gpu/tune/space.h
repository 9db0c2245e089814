/* The configurations that a search chooses from: a list of values for each setting, and constraints. */
#pragma once

#include "gpu/tune/trial.h"

struct space {
    const struct subject_kernel *subject;
    cJSON *settings;    /* an object, with a list of values for each setting */
    cJSON *constraints; /* a list of strings, or NULL */
    bool is_default;
};

/* Reads the options' space, or makes the default one for the kernel and the device. Close it even on failure.
 */
bool space_open(struct task *task, const struct testbed *testbed, struct space *space);
void space_close(struct space *space);

/* Returns the number of configurations, counting those that break a constraint. */
double space_size(const struct space *space);

/* Each returns a configuration as text, for the caller to free. The last three return NULL for one that
 * breaks a constraint. */
char *baseline_config(struct task *task, const struct space *space);
char *nth_config(struct task *task, const struct space *space, uint64_t n);
char *config_with_only(struct task *task, const struct space *space,
                       const cJSON *choice); /* a member of another */
char *random_config(struct task *task, const struct space *space, uint64_t *seed);
