/* The parts of tune_job(). A configuration is a JSON object; what it leaves out stays as recorded. */
#pragma once

#include "gpu/spirv/passes/specialise.h"
#include "gpu/tune/tune.h"
#include "trace/model/metadata.h"

/* ---- variant.c ---- */

/* What there is to vary. */
struct subject_kernel {
    struct job *job;
    struct kernel_interface interface;
    specialisation_list constants; /* with their recorded values */
    bool strides;                  /* it asks how many groups there are */
};

bool subject_open(struct task *task, struct job *job, struct subject_kernel *subject);
void subject_close(struct subject_kernel *subject);

struct variant {
    struct job job; /* a copy that owns only its constants */
    word_list words;
};

/* Whether the setting is one that this kernel has, and the value one that it takes. */
bool check_setting(struct task *task, const struct subject_kernel *subject, const char *key,
                   const cJSON *value);
/* For the caller to delete. */
cJSON *recorded_setting(const struct subject_kernel *subject, const char *key);
/* The group size and the grid that follow from a configuration. */
void configured_grid(const struct subject_kernel *subject, const cJSON *config, uint32_t size[3],
                     uint32_t groups[3]);
/* Free it even on failure. */
bool variant_build(struct task *task, const struct subject_kernel *subject, const cJSON *config,
                   struct variant *variant);
void variant_free(struct variant *variant);
bool optimiser_is_installed(void);

/* ---- trial.c ---- */

struct device_facts {
    char name[256];
    uint32_t max_group_size[3], max_group_threads, subgroup_sizes;
};

struct proving_ground {
    const struct subject_kernel *subject;
    const struct tune_options *options;
    struct device_facts device;

    /* The job with its outputs poisoned, and what the recorded kernel makes of that. Without it, a variant
     * that does nothing would pass wherever an output held the right value already. */
    struct job poisoned;
    bool has_poisoned;
};

/* Runs the recorded kernel, which must verify. Close it even on failure. */
bool ground_open(struct task *task, struct proving_ground *ground);
void ground_close(struct proving_ground *ground);
/* Sorts them. */
double median_of(double *values, size_t count);
/* In a child process. Fills in all but `config`. */
bool run_trial(struct task *task, const struct proving_ground *ground, struct trial *trial);

/* ---- space.c ---- */

enum { MAX_SETTINGS = 64 };

struct space_of_configs {
    cJSON *settings; /* each a list of values */
    cJSON *constraints;
    bool is_default;
};

bool space_open(struct task *task, const struct proving_ground *ground, struct space_of_configs *space);
void space_close(struct space_of_configs *space);
double space_size(const struct space_of_configs *space);

/* These return text for the caller to free; the last two, NULL for one that breaks a constraint. */
char *baseline_config(struct task *task, const struct proving_ground *ground,
                      const struct space_of_configs *space);
char *nth_config(struct task *task, const struct proving_ground *ground, const struct space_of_configs *space,
                 uint64_t n);
char *random_config(struct task *task, const struct proving_ground *ground,
                    const struct space_of_configs *space, uint64_t *seed);

/* constraint.c */
bool constraint_holds(struct task *task, const struct subject_kernel *subject, const cJSON *config,
                      const char *text);

/* ---- journal.c: the log of trials, and the winner ---- */

struct journal {
    FILE *file;
    struct brief key; /* of all that a result depends on */
    cJSON *earlier;   /* by configuration */
};

bool journal_open(struct task *task, const struct proving_ground *ground, struct journal *journal);
void journal_close(struct journal *journal);
bool journal_recall(const struct journal *journal, struct trial *trial);
bool journal_add(struct task *task, struct journal *journal, const struct trial *trial);
bool write_winner(struct task *task, const struct proving_ground *ground, const struct tuning *tuning);
