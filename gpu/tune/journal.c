#include "gpu/tune/parts.h"
#include "trace/base/input.h"
#include "trace/base/output.h"
#include "trace/recording/recording.h"
#include "trace/report/printer.h"

#include <errno.h>
#include <sys/stat.h>

static struct brief key_of(const struct proving_ground *ground)
{
    const struct tolerance *tolerance = &ground->options->tolerance;
    struct json json = {0};
    job_write_json(&json, ground->subject->job);
    text_format(&json.text, "%s %a %a %" PRIu64 " %a", ground->device.name, tolerance->absolute,
                tolerance->relative, tolerance->ulp, ground->options->timeout);
    struct brief key = brief("%016" PRIx64, string_key(text_string(&json.text)));
    text_free(&json.text);
    return key;
}

/* A line that an interruption cut short is passed over. */
static void read_earlier(struct journal *journal, char *text)
{
    char *rest;
    for (const char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        cJSON *record = cJSON_Parse(line);
        const char *key = metadata_string(record, "key");
        char *config = key && strcmp(key, journal->key.text) == 0
                           ? cJSON_PrintUnformatted(cJSON_GetObjectItem(record, "config"))
                           : NULL;
        if (!config || !cJSON_AddItemToObject(journal->earlier, config, record))
            cJSON_Delete(record);
        free(config);
    }
}

bool journal_open(struct task *task, const struct proving_ground *ground, struct journal *journal)
{
    struct path path = path_in(ground->options->folder, "trials.jsonl");
    char *text = read_text_file(&(struct task){0}, path.text);
    bool is_cut = text && *text && !ends_with(text, "\n");
    mkdir(ground->options->folder, 0777);
    *journal = (struct journal){.key = key_of(ground), .earlier = cJSON_CreateObject()};
    if (text)
        read_earlier(journal, text);
    free(text);
    journal->file = fopen(path.text, "a");
    if (!journal->file)
        return task_fail(task, GPUTRACE_E_IO, "cannot write %.300s: %s. Name another folder with -o",
                         path.text, strerror(errno));
    fputs(is_cut ? "\n" : "", journal->file);
    return true;
}

void journal_close(struct journal *journal)
{
    if (journal->file)
        fclose(journal->file);
    cJSON_Delete(journal->earlier);
}

bool journal_recall(const struct journal *journal, struct trial *trial)
{
    const cJSON *record = cJSON_GetObjectItemCaseSensitive(journal->earlier, trial->config);
    const char *status = metadata_string(record, "status"), *note = metadata_string(record, "note");
    for (enum trial_status known = 0; status && note && known < TRIAL_STATUSES; known++) {
        trial->status = known;
        trial->ms = cJSON_GetNumberValue(cJSON_GetObjectItem(record, "ms"));
        snprintf(trial->note, sizeof trial->note, "%s", note);
        if (strcmp(status, trial_status_name(known)) == 0 && trial->ms >= 0)
            return true;
    }
    return false;
}

bool journal_add(struct task *task, struct journal *journal, const struct trial *trial)
{
    struct json json = {.out = journal->file};
    json_open(&json, NULL, '{');
    json_string(&json, "key", journal->key.text);
    json_string(&json, "status", trial_status_name(trial->status));
    json_double(&json, "ms", trial->ms);
    json_literal(&json, "config", trial->config);
    json_string(&json, "note", trial->note);
    json_close(&json, '}');
    json_end_line(&json);
    text_free(&json.text);
    return fflush(journal->file) == 0 ||
           task_fail(task, GPUTRACE_E_IO, "cannot write the log of trials: %s", strerror(errno));
}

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
    json_unsigned_if(json, "subgroup_size", job->subgroup_size, job->subgroup_size);
    json_words(json, "push", job->push.items, job->push.count);
    json_open(json, "spec", '{');
    for (size_t i = 0; i < job->constants.count; i++)
        if (job->constants.items[i].value.type)
            json_scalar(json, brief_unsigned(job->constants.items[i].id).text, job->constants.items[i].value);
    json_close(json, '}');
    json_close(json, '}');
    json_end_line(json);
}

bool write_winner(struct task *task, const struct proving_ground *ground, const struct tuning *tuning)
{
    cJSON *config = cJSON_Parse(tuning->trials.items[tuning->best].config);
    struct variant variant;
    struct job *job = &variant.job;
    struct kernel_interface interface = {0};
    struct json json = {0};
    if (variant_build(task, ground->subject, config, &variant) &&
        spirv_reflect(task, job->spirv.bytes, job->spirv_size, job->entry_point, &job->constants,
                      &interface) &&
        write_file(task, path_in(ground->options->folder, "best.spv").text, job->spirv.bytes,
                   job->spirv_size)) {
        describe_winner(&json, job, tuning);
        json.text.failed ? task_out_of_memory(task)
                         : write_file(task, path_in(ground->options->folder, "best.json").text,
                                      json.text.bytes, json.text.length);
    }
    text_free(&json.text);
    kernel_interface_free(&interface);
    variant_free(&variant);
    cJSON_Delete(config);
    return task_running(task);
}
