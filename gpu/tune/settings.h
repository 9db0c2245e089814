/* The kernel that is being tuned, and its settings: group_size, groups, subgroup_size, fold_push, opt, and
 * spec.ID for each specialisation constant. */
#pragma once

#include "gpu/spirv/core/reflect.h"
#include "trace/model/metadata.h"

struct subject_kernel {
    struct job *job; /* loaded, and borrowed */
    struct kernel_interface interface;
    specialisation_list constants; /* those that are settings, with their recorded values */
    bool reads_group_count;        /* so it may stride over its data, and work with any number of groups */
};

/* Close it even on failure. */
bool subject_open(struct task *task, struct job *job, struct subject_kernel *subject);
void subject_close(struct subject_kernel *subject);

/* Returns "spec.ID". */
struct brief constant_key(uint32_t id);

/* Returns the constant that a key names, or NULL. */
const struct specialisation *constant_named(const struct subject_kernel *subject, const char *key);

/* Reads the value of a constant, which is a number or a boolean that the type can hold. */
bool read_constant(const cJSON *value, enum type type, struct scalar *scalar);

/* Reads a count, or a list of up to three. The axes that it leaves out are not changed. `value` may be NULL.
 */
bool read_extent(const cJSON *value, uint32_t extent[3]);

/* Fails unless this kernel has the setting, and the value is one that the setting takes. */
bool check_setting(struct task *task, const struct subject_kernel *subject, const char *key,
                   const cJSON *value);

/* Returns the value that leaves a setting as it was recorded, for the caller to delete. */
cJSON *recorded_setting(const struct subject_kernel *subject, const char *key);

/* Works out the group size and the number of groups of a configuration, which may be NULL. Unless it gives
 * the groups, they cover at least as many threads as were recorded. */
void configured_grid(const struct subject_kernel *subject, const cJSON *config, uint32_t size[3],
                     uint32_t groups[3]);
