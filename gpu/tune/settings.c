/* Finds what a kernel has to vary, and reads and checks the values of its settings. */
#include "gpu/tune/settings.h"

#include "gpu/spirv/passes/specialise.h"
#include "gpu/tune/optimiser.h"

/* ---- The kernel ---- */

/* Replaces the module's defaults with the values that the program gave. */
static void apply_recorded_constants(struct subject_kernel *subject)
{
    const specialisation_list *recorded = &subject->job->constants;
    for (size_t i = 0; i < subject->constants.count; i++) {
        struct specialisation *constant = &subject->constants.items[i];
        for (size_t n = 0; n < recorded->count; n++)
            if (recorded->items[n].id == constant->id)
                constant->value.bits = recorded->items[n].value.bits;
    }
}

bool subject_open(struct task *task, struct job *job, struct subject_kernel *subject)
{
    *subject = (struct subject_kernel){.job = job};
    if (!spirv_reflect(task, job->spirv.bytes, job->spirv_size, job->entry_point, &job->constants,
                       &subject->interface))
        return false;

    struct module module = {0};
    if (module_parse(task, (const void *)job->spirv.bytes, job->spirv_size / sizeof(uint32_t), &module)) {
        list_constants(&module, &subject->interface, &subject->constants);
        subject->reads_group_count = reads_group_count(&module);
        apply_recorded_constants(subject);
    }
    module_free(&module);
    return task_running(task);
}

void subject_close(struct subject_kernel *subject)
{
    kernel_interface_free(&subject->interface);
    free(subject->constants.items);
}

struct brief constant_key(uint32_t id)
{
    return brief("spec.%" PRIu32, id);
}

const struct specialisation *constant_named(const struct subject_kernel *subject, const char *key)
{
    for (size_t i = 0; i < subject->constants.count; i++)
        if (strcmp(key, constant_key(subject->constants.items[i].id).text) == 0)
            return &subject->constants.items[i];
    return NULL;
}

/* ---- Values ---- */

bool read_constant(const cJSON *value, enum type type, struct scalar *scalar)
{
    if (cJSON_IsBool(value))
        return scalar_parse(cJSON_IsTrue(value) ? "1" : "0", type, scalar);
    if (cJSON_IsNumber(value))
        return scalar_parse(brief("%.17g", value->valuedouble).text, type, scalar);
    return false;
}

static bool read_count(const cJSON *value, uint32_t *count)
{
    double x = cJSON_GetNumberValue(value);
    bool is_count = x >= 1 && x <= INT32_MAX && x == (uint32_t)x;
    if (is_count)
        *count = (uint32_t)x;
    return is_count;
}

bool read_extent(const cJSON *value, uint32_t extent[3])
{
    if (!cJSON_IsArray(value))
        return read_count(value, &extent[0]);

    int axes = cJSON_GetArraySize(value);
    if (axes < 1 || axes > 3)
        return false;
    for (int axis = 0; axis < axes; axis++)
        if (!read_count(cJSON_GetArrayItem(value, axis), &extent[axis]))
            return false;
    return true;
}

static bool is_extent_or_null(const cJSON *value)
{
    uint32_t extent[3];
    return cJSON_IsNull(value) || read_extent(value, extent);
}

static bool is_count_or_null(const cJSON *value)
{
    uint32_t count;
    return cJSON_IsNull(value) || read_count(value, &count);
}

static bool is_boolean(const cJSON *value)
{
    return cJSON_IsBool(value);
}

static bool is_optimisation(const cJSON *value)
{
    return cJSON_IsString(value) && is_pass_list(value->valuestring);
}

/* The settings that every kernel has. */
static const struct {
    const char *key;
    bool (*accepts)(const cJSON *value);
    const char *expected;
} common_settings[] = {
    {"group_size", is_extent_or_null, "a count, or a list of up to three"},
    {"groups", is_extent_or_null, "a count, or a list of up to three"},
    {"subgroup_size", is_count_or_null, "a count, or null"},
    {"fold_push", is_boolean, "true or false"},
    {"opt", is_optimisation, "\"none\", \"-O\", \"-Os\" or passes of spirv-opt"},
};

static bool fail_value(struct task *task, const char *key, const char *expected)
{
    return task_fail(task, GPUTRACE_E_INVALID, "each value of \"%s\" must be %s", key, expected);
}

bool check_setting(struct task *task, const struct subject_kernel *subject, const char *key,
                   const cJSON *value)
{
    const struct specialisation *constant = constant_named(subject, key);
    if (constant) {
        struct scalar scalar;
        if (!read_constant(value, constant->value.type, &scalar))
            return fail_value(task, key, type_infos[constant->value.type].name);
        return true;
    }

    for (size_t i = 0; i < COUNT_OF(common_settings); i++) {
        if (strcmp(key, common_settings[i].key) != 0)
            continue;
        if (!common_settings[i].accepts(value))
            return fail_value(task, key, common_settings[i].expected);
        return true;
    }
    return task_fail(task, GPUTRACE_E_INVALID,
                     "this kernel has no setting \"%.60s\". There are group_size, groups, subgroup_size, "
                     "fold_push, opt, and spec.ID for each constant that is not a group size",
                     key);
}

cJSON *recorded_setting(const struct subject_kernel *subject, const char *key)
{
    const struct specialisation *constant = constant_named(subject, key);
    if (constant && constant->value.type == TYPE_BOOL)
        return cJSON_CreateBool(constant->value.bits != 0);
    if (constant)
        return cJSON_CreateNumber(scalar_to_double(constant->value));

    const uint32_t *size = subject->interface.group_size;
    if (strcmp(key, "group_size") == 0)
        return cJSON_CreateDoubleArray((double[]){size[0], size[1], size[2]}, 3);
    if (strcmp(key, "opt") == 0)
        return cJSON_CreateString(NO_PASSES);
    if (strcmp(key, "fold_push") == 0)
        return cJSON_CreateFalse();
    return cJSON_CreateNull();
}

void configured_grid(const struct subject_kernel *subject, const cJSON *config, uint32_t size[3],
                     uint32_t groups[3])
{
    const uint32_t *recorded_size = subject->interface.group_size;
    memcpy(size, recorded_size, 3 * sizeof *size);
    read_extent(cJSON_GetObjectItemCaseSensitive(config, "group_size"), size);

    for (size_t axis = 0; axis < 3; axis++) {
        uint64_t threads = (uint64_t)subject->job->groups[axis] * recorded_size[axis];
        uint64_t enough = divide_up(threads, MAX(size[axis], 1));
        groups[axis] = (uint32_t)MIN(enough, UINT32_MAX);
    }
    read_extent(cJSON_GetObjectItemCaseSensitive(config, "groups"), groups);
}
