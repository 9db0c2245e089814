/* Applies a configuration: to the job's constants and grid, then to the module, and last through spirv-opt.
 */
#include "gpu/tune/variant.h"

#include "gpu/spirv/passes/drop_capabilities.h"
#include "gpu/spirv/passes/specialise.h"
#include "gpu/tune/optimiser.h"

/* Gives the job a list of its own, with the recorded constants and the configuration's over them. */
static void configure_constants(struct task *task, const struct subject_kernel *subject, const cJSON *config,
                                struct job *job)
{
    job->constants = (specialisation_list){0};
    for (size_t i = 0; i < subject->job->constants.count; i++)
        (void)LIST_PUSH(task, &job->constants, subject->job->constants.items[i]);

    const cJSON *setting;
    cJSON_ArrayForEach (setting, config) {
        const struct specialisation *constant = constant_named(subject, setting->string);
        struct scalar value;
        if (constant && read_constant(setting, constant->value.type, &value))
            set_constant(task, &job->constants, constant->id, value.bits);
    }
}

static void edit_module(struct task *task, const struct subject_kernel *subject, const cJSON *config,
                        struct variant *variant)
{
    struct job *job = &variant->job;
    struct module module;
    if (module_parse(task, (const void *)job->spirv.bytes, job->spirv_size / sizeof(uint32_t), &module)) {
        if (memcmp(job->group_size, subject->interface.group_size, sizeof job->group_size) != 0)
            set_group_size(&module, &subject->interface, job->group_size, &job->constants);
        if (cJSON_IsTrue(cJSON_GetObjectItemCaseSensitive(config, "fold_push")))
            fold_push_constants(&module, job->push.items, job->push.count);
        drop_new_language(&module);
        module_write(&module, &variant->words);
    }
    module_free(&module);
}

bool variant_build(struct task *task, const struct subject_kernel *subject, const cJSON *config,
                   struct variant *variant)
{
    *variant = (struct variant){.job = *subject->job};
    struct job *job = &variant->job;
    configure_constants(task, subject, config, job);
    configured_grid(subject, config, job->group_size, job->groups);
    uint32_t subgroup_size[3];
    if (read_extent(cJSON_GetObjectItemCaseSensitive(config, "subgroup_size"), subgroup_size))
        job->subgroup_size = subgroup_size[0];

    edit_module(task, subject, config, variant);
    const char *passes = metadata_string(config, "opt");
    if (passes && task_running(task))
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
