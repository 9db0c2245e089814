/* From a configuration to SPIR-V and a launch. */
#include "gpu/tune/parts.h"
#include "trace/base/input.h"
#include "trace/base/output.h"
#include "trace/base/parse.h"
#include "trace/base/tool.h"

static bool parse_subject(struct task *task, const struct job *job, struct module *module)
{
    return module_parse(task, (const void *)job->spirv.bytes, job->spirv_size / sizeof(uint32_t), module);
}

bool subject_open(struct task *task, struct job *job, struct subject_kernel *subject)
{
    struct module module = {0};
    *subject = (struct subject_kernel){.job = job};
    if (spirv_reflect(task, job->spirv.bytes, job->spirv_size, job->entry_point, &job->constants,
                      &subject->interface) &&
        parse_subject(task, job, &module)) {
        list_constants(&module, &subject->interface, &subject->constants);
        subject->strides = reads_group_count(&module);
    }
    for (size_t i = 0; i < subject->constants.count; i++)
        for (size_t n = 0; n < job->constants.count; n++)
            if (job->constants.items[n].id == subject->constants.items[i].id)
                subject->constants.items[i].value.bits = job->constants.items[n].value.bits;
    module_free(&module);
    return task_running(task);
}

void subject_close(struct subject_kernel *subject)
{
    kernel_interface_free(&subject->interface);
    free(subject->constants.items);
}

/* ---- Settings ---- */

static const struct specialisation *constant_named(const struct subject_kernel *subject, const char *key)
{
    for (size_t i = 0; i < subject->constants.count; i++)
        if (strcmp(key, brief("spec.%" PRIu32, subject->constants.items[i].id).text) == 0)
            return &subject->constants.items[i];
    return NULL;
}

static bool read_constant(const cJSON *value, enum type type, struct scalar *scalar)
{
    return (cJSON_IsNumber(value) || cJSON_IsBool(value)) &&
           scalar_parse(brief("%.17g", cJSON_IsBool(value) ? cJSON_IsTrue(value) : value->valuedouble).text,
                        type, scalar);
}

/* A number, or a list of up to three. The axes that it leaves out are not changed. */
static bool read_extent(const cJSON *value, uint32_t extent[3])
{
    int count = cJSON_IsArray(value) ? cJSON_GetArraySize(value) : 1;
    for (int axis = 0; axis < MIN(count, 3); axis++) {
        double x = cJSON_GetNumberValue(cJSON_IsArray(value) ? cJSON_GetArrayItem(value, axis) : value);
        if (!(x >= 1 && x <= INT32_MAX && x == (uint32_t)x))
            return false;
        extent[axis] = (uint32_t)x;
    }
    return count >= 1 && count <= 3;
}

/* Only flags, so that a space cannot name files for spirv-opt to read or write. */
static bool is_pass_list(const char *text)
{
    if (strcmp(text, "none") == 0)
        return true;
    for (size_t length; *(text += strspn(text, " ")); text += length) {
        struct span flag = {text, length = strcspn(text, " ")};
        if (!span_is(flag, "-O") && !span_is(flag, "-Os") &&
            !(starts_with(text, "--") && length > 2 &&
              strspn(text, "-=0123456789abcdefghijklmnopqrstuvwxyz") == length))
            return false;
    }
    return true;
}

bool check_setting(struct task *task, const struct subject_kernel *subject, const char *key,
                   const cJSON *value)
{
    const struct specialisation *constant = constant_named(subject, key);
    uint32_t extent[3];
    const char *expected = NULL;
    if (constant)
        expected = read_constant(value, constant->value.type, &(struct scalar){0})
                       ? NULL
                       : type_infos[constant->value.type].name;
    else if (strcmp(key, "group_size") == 0 || strcmp(key, "groups") == 0)
        expected =
            cJSON_IsNull(value) || read_extent(value, extent) ? NULL : "a count, or a list of up to three";
    else if (strcmp(key, "subgroup_size") == 0)
        expected = cJSON_IsNull(value) || (cJSON_IsNumber(value) && read_extent(value, extent))
                       ? NULL
                       : "a count, or null";
    else if (strcmp(key, "fold_push") == 0)
        expected = cJSON_IsBool(value) ? NULL : "true or false";
    else if (strcmp(key, "opt") == 0)
        expected = cJSON_IsString(value) && is_pass_list(value->valuestring)
                       ? NULL
                       : "\"none\", \"-O\", \"-Os\" or passes of spirv-opt";
    else
        return task_fail(
            task, GPUTRACE_E_INVALID,
            "this kernel has no setting \"%.60s\". There are group_size, groups, "
            "subgroup_size, fold_push, opt, and spec.ID for each constant that is not a group size",
            key);
    return !expected || task_fail(task, GPUTRACE_E_INVALID, "each value of \"%s\" must be %s", key, expected);
}

cJSON *recorded_setting(const struct subject_kernel *subject, const char *key)
{
    const struct specialisation *constant = constant_named(subject, key);
    const uint32_t *size = subject->interface.group_size;
    if (constant)
        return constant->value.type == TYPE_BOOL ? cJSON_CreateBool(constant->value.bits != 0)
                                                 : cJSON_CreateNumber(scalar_to_double(constant->value));
    if (strcmp(key, "group_size") == 0)
        return cJSON_CreateDoubleArray((double[]){size[0], size[1], size[2]}, 3);
    return strcmp(key, "opt") == 0         ? cJSON_CreateString("none")
           : strcmp(key, "fold_push") == 0 ? cJSON_CreateFalse()
                                           : cJSON_CreateNull();
}

void configured_grid(const struct subject_kernel *subject, const cJSON *config, uint32_t size[3],
                     uint32_t groups[3])
{
    memcpy(size, subject->interface.group_size, 3 * sizeof *size);
    read_extent(cJSON_GetObjectItemCaseSensitive(config, "group_size"), size);
    for (size_t axis = 0; axis < 3; axis++)
        groups[axis] = (uint32_t)MIN(
            divide_up((uint64_t)subject->job->groups[axis] * subject->interface.group_size[axis],
                      MAX(size[axis], 1)),
            UINT32_MAX);
    read_extent(cJSON_GetObjectItemCaseSensitive(config, "groups"), groups);
}

/* ---- Building ---- */

static int run_optimiser(struct task *task, const char *passes, const struct scratch *scratch)
{
    argument_list arguments = {0};
    add_argument(task, &arguments, "spirv-opt", "");
    for (size_t length; *(passes += strspn(passes, " ")); passes += length) {
        length = strcspn(passes, " ");
        add_argument(task, &arguments, brief("%.*s", (int)MIN(length, 100), passes).text, "");
    }
    add_argument(task, &arguments, "--scalar-block-layout", "");
    add_argument(task, &arguments, "-o", "");
    add_argument(task, &arguments, scratch->paths[SCRATCH_OUTPUT], "");
    add_argument(task, &arguments, scratch->paths[SCRATCH_INPUT], "");
    return run_tool(task, &arguments, scratch);
}

bool optimiser_is_installed(void)
{
    struct task task = {0};
    struct scratch scratch;
    if (!scratch_create(&task, &scratch))
        return false;
    int result = run_optimiser(&task, "--version", &scratch);
    scratch_remove(&scratch);
    return result <= 0;
}

static void optimise(struct task *task, const char *passes, word_list *words)
{
    struct scratch scratch;
    struct input optimised = {0};
    if (!scratch_create(task, &scratch))
        return;
    int result =
        write_file(task, scratch.paths[SCRATCH_INPUT], words->items, words->count * sizeof *words->items)
            ? run_optimiser(task, passes, &scratch)
            : 0;
    char *log = result < 0 ? read_text_file(&(struct task){0}, scratch.paths[SCRATCH_LOG]) : NULL;
    if (result)
        task_fail(task, GPUTRACE_E_INVALID, "spirv-opt %s: %.*s", result < 0 ? "failed" : "cannot be run",
                  log && *log ? (int)MIN(strcspn(log, "\n"), 200) : 99,
                  !log   ? "install spirv-tools"
                  : *log ? log
                         : "it crashed");
    if (task_running(task) && input_open(task, scratch.paths[SCRATCH_OUTPUT], &optimised) && optimised.size &&
        LIST_RESERVE(task, words, optimised.size / 4 + 1)) {
        memcpy(words->items, optimised.bytes, optimised.size);
        words->count = optimised.size / 4;
    }
    input_close(&optimised);
    free(log);
    scratch_remove(&scratch);
}

static void choose_constants(struct task *task, const struct subject_kernel *subject, const cJSON *config,
                             struct job *job)
{
    const cJSON *setting;
    struct scalar value;
    uint32_t extent[3];
    job->constants = (specialisation_list){0};
    for (size_t i = 0; i < subject->job->constants.count; i++)
        (void)LIST_PUSH(task, &job->constants, subject->job->constants.items[i]);
    cJSON_ArrayForEach (setting, config) {
        const struct specialisation *constant = constant_named(subject, setting->string);
        if (constant && read_constant(setting, constant->value.type, &value))
            set_constant(task, &job->constants, constant->id, value.bits);
        else if (strcmp(setting->string, "subgroup_size") == 0 && read_extent(setting, extent))
            job->subgroup_size = extent[0];
    }
}

bool variant_build(struct task *task, const struct subject_kernel *subject, const cJSON *config,
                   struct variant *variant)
{
    struct module module;
    struct job *job = &variant->job;
    const char *passes = metadata_string(config, "opt");
    *variant = (struct variant){.job = *subject->job};
    choose_constants(task, subject, config, job);
    configured_grid(subject, config, job->group_size, job->groups);
    if (parse_subject(task, job, &module)) {
        if (memcmp(job->group_size, subject->interface.group_size, sizeof job->group_size) != 0)
            set_group_size(&module, &subject->interface, job->group_size, &job->constants);
        if (cJSON_IsTrue(cJSON_GetObjectItemCaseSensitive(config, "fold_push")))
            fold_push_constants(&module, job->push.items, job->push.count);
        module_write(&module, &variant->words);
    }
    module_free(&module);
    if (task_running(task) && passes && strcmp(passes, "none") != 0)
        optimise(task, passes, &variant->words);
    job->spirv.bytes = (const uint8_t *)variant->words.items;
    job->spirv_size = variant->words.count * sizeof *variant->words.items;
    return task_running(task);
}

void variant_free(struct variant *variant)
{
    free(variant->job.constants.items);
    free(variant->words.items);
}
