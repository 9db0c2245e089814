/* Reads the lines of earlier searches that apply to this one, and appends a line after each trial. */
#include "gpu/tune/journal.h"

#include "trace/base/input.h"
#include "trace/base/map.h"
#include "trace/base/path.h"
#include "trace/recording/manifest_write.h"
#include "trace/report/printer.h"

#include <errno.h>
#include <sys/stat.h>

static struct brief key_of(const struct testbed *testbed)
{
    const struct tolerance *tolerance = &testbed->options->tolerance;
    struct json json = {0};
    job_write_json(&json, testbed->subject->job);
    text_format(&json.text, "%s %a %a %" PRIu64 " %a", testbed->device.name, tolerance->absolute,
                tolerance->relative, tolerance->ulp, testbed->options->timeout);

    struct brief key = brief("%016" PRIx64, string_key(text_string(&json.text)));
    text_free(&json.text);
    return key;
}

/* A line that an interruption cut short does not parse, and is passed over. */
static void read_line(struct journal *journal, const char *line)
{
    cJSON *record = cJSON_Parse(line);
    const char *key = metadata_string(record, "key");
    char *config = NULL;
    if (key && strcmp(key, journal->key.text) == 0)
        config = cJSON_PrintUnformatted(cJSON_GetObjectItem(record, "config"));
    if (!config || !cJSON_AddItemToObject(journal->earlier, config, record))
        cJSON_Delete(record);
    free(config);
}

/* Returns whether the file's last line lacks its newline. */
static bool read_earlier(struct journal *journal, const char *path)
{
    struct task attempt = {0};
    char *text = read_text_file(&attempt, path);
    if (!text)
        return false;

    bool is_cut_short = *text && !ends_with(text, "\n");
    char *rest;
    for (const char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        read_line(journal, line);
    free(text);
    return is_cut_short;
}

bool journal_open(struct task *task, const struct testbed *testbed, struct journal *journal)
{
    const char *folder = testbed->options->folder;
    struct path path = path_in(folder, "trials.jsonl");
    *journal = (struct journal){.key = key_of(testbed), .earlier = cJSON_CreateObject()};
    bool is_cut_short = read_earlier(journal, path.text);

    mkdir(folder, 0777);
    journal->file = fopen(path.text, "a");
    if (!journal->file)
        return task_fail(task, GPUTRACE_E_IO, "cannot write %.300s: %s. Name another folder with -o",
                         path.text, strerror(errno));
    if (is_cut_short)
        fputc('\n', journal->file);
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
    const char *status_name = metadata_string(record, "status");
    const char *note = metadata_string(record, "note");
    double ms = cJSON_GetNumberValue(cJSON_GetObjectItem(record, "ms"));
    bool is_whole = status_name && note && ms >= 0;
    if (!is_whole)
        return false;

    for (enum trial_status status = 0; status < TRIAL_STATUSES; status++) {
        if (strcmp(status_name, trial_status_name(status)) == 0) {
            trial->status = status;
            trial->ms = ms;
            snprintf(trial->note, sizeof trial->note, "%s", note);
            return true;
        }
    }
    return false;
}

bool journal_add(struct task *task, struct journal *journal, const struct trial *trial)
{
    assert(journal->file);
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

    if (fflush(journal->file) != 0)
        return task_fail(task, GPUTRACE_E_IO, "cannot write the log of trials: %s", strerror(errno));
    return true;
}
