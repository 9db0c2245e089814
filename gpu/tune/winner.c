/* Builds the best variant once more, since trials build theirs in child processes, and writes it out. */
#include "gpu/tune/winner.h"

#include "gpu/tune/variant.h"
#include "trace/base/output.h"
#include "trace/base/path.h"
#include "trace/report/printer.h"

static void describe_winner(struct json *json, const struct job *job, const struct tuning *tuning)
{
    json_open(json, NULL, '{');
    json_string(json, "kernel", job->kernel);
    json_string(json, "device", tuning->device);
    json_double(json, "baseline_ms", tuning->baseline_ms);
    json_double(json, "ms", tuning->best_ms);
    json_literal(json, "config", tuning->trials.items[tuning->best].config);
    json_string(json, "entry_point", job->entry_point);
    json_words(json, "group_size", job->group_size, 3);
    json_words(json, "groups", job->groups, 3);
    json_unsigned_if(json, "subgroup_size", job->subgroup_size != 0, job->subgroup_size);
    json_words(json, "push", job->push.items, job->push.count);

    json_open(json, "spec", '{');
    for (size_t i = 0; i < job->constants.count; i++) {
        const struct specialisation *constant = &job->constants.items[i];
        if (constant->value.type != TYPE_NONE)
            json_scalar(json, brief_unsigned(constant->id).text, constant->value);
    }
    json_close(json, '}');
    json_close(json, '}');
    json_end_line(json);
}

/* Reflection gives the job's constants their types, and none to those that the optimiser removed. */
static bool type_constants(struct task *task, struct job *job)
{
    struct kernel_interface interface = {0};
    spirv_reflect(task, job->spirv.bytes, job->spirv_size, job->entry_point, &job->constants, &interface);
    kernel_interface_free(&interface);
    return task_running(task);
}

static void write_files(struct task *task, const struct job *job, const struct tuning *tuning,
                        const char *folder)
{
    if (!write_file(task, path_in(folder, "best.spv").text, job->spirv.bytes, job->spirv_size))
        return;
    struct json json = {0};
    describe_winner(&json, job, tuning);
    if (json.text.failed)
        task_out_of_memory(task);
    else
        write_file(task, path_in(folder, "best.json").text, json.text.bytes, json.text.length);
    text_free(&json.text);
}

bool write_winner(struct task *task, const struct subject_kernel *subject, const struct tuning *tuning,
                  const char *folder)
{
    assert(tuning->best < tuning->trials.count);
    cJSON *config = cJSON_Parse(tuning->trials.items[tuning->best].config);
    struct variant variant;
    if (variant_build(task, subject, config, &variant) && type_constants(task, &variant.job))
        write_files(task, &variant.job, tuning, folder);
    variant_free(&variant);
    cJSON_Delete(config);
    return task_running(task);
}
