/* Parses a manifest or a journal one job at a time. As a single tree of cJSON, a long recording would take
 * ten times the memory of its text. */
#include "trace/recording/manifest_read.h"

#include "trace/recording/job_read.h"

#include <errno.h>

struct parser {
    struct task *task;
    const char *text, *at, *end;
    struct recording *recording;
};

/* ---- JSON, piece by piece ---- */

static bool fail_syntax(const struct parser *parser)
{
    size_t line = 1;
    for (const char *c = parser->text; c < parser->at; c++)
        line += *c == '\n';
    return task_fail(parser->task, GPUTRACE_E_CORRUPT, "line %zu: not valid JSON", line);
}

/* Moves past blanks, and then past the character if it comes next. */
static bool skip_past(struct parser *parser, char c)
{
    while (parser->at < parser->end && strchr(" \t\r\n", *parser->at))
        parser->at++;
    if (parser->at == parser->end || *parser->at != c)
        return false;
    parser->at++;
    return true;
}

static bool require(struct parser *parser, char c)
{
    return skip_past(parser, c) || fail_syntax(parser);
}

/* Whether a list or an object has another item. It moves past the comma before that, or past `closer`. */
static bool has_item(struct parser *parser, char closer, bool is_first)
{
    if (!task_running(parser->task) || skip_past(parser, closer))
        return false;
    return is_first || require(parser, ',');
}

/* Returns the next value for the caller to delete, or NULL on failure. */
static cJSON *parse_value(struct parser *parser)
{
    errno = 0;
    cJSON *value =
        cJSON_ParseWithLengthOpts(parser->at, (size_t)(parser->end - parser->at), &parser->at, false);
    if (!value && errno == ENOMEM)
        task_out_of_memory(parser->task);
    else if (!value)
        fail_syntax(parser);
    return value;
}

/* ---- Jobs ---- */

static void parse_job(struct parser *parser)
{
    struct recording *recording = parser->recording;
    cJSON *object = parse_value(parser);
    if (object && LIST_PUSH(parser->task, &recording->jobs, (struct job){0}))
        job_read_json(parser->task, object, LIST_LAST(&recording->jobs));
    cJSON_Delete(object);
}

static int compare_jobs(const void *a, const void *b)
{
    const struct job *first = a;
    const struct job *second = b;
    return compare_u64(first->number, second->number);
}

/* Jobs are written as they complete, which on several queues is out of order. */
static bool sort_jobs(struct task *task, struct recording *recording)
{
    LIST_SORT(&recording->jobs, compare_jobs);
    for (size_t i = 1; i < recording->jobs.count; i++)
        if (recording->jobs.items[i].number == recording->jobs.items[i - 1].number)
            return task_fail(task, GPUTRACE_E_CORRUPT, "\"dispatch\" must be a different number in each");
    return task_running(task);
}

bool journal_parse(struct task *task, const char *text, struct recording *recording)
{
    struct parser parser = {.task = task, .text = text, .at = text, .recording = recording};
    for (const char *end = strchr(text, '\n'); end && task_running(task); end = strchr(end + 1, '\n')) {
        parser.end = end;
        parse_job(&parser);
        parser.at = end + 1;
    }
    return sort_jobs(task, recording);
}

/* ---- The manifest ---- */

/* `members` are those that have been read so far. */
static bool check_version(struct task *task, const cJSON *members)
{
    uint32_t version;
    if (metadata_u32(members, "version", &version) && version > RECORDING_VERSION)
        return task_fail(task, GPUTRACE_E_VERSION,
                         "its version is newer than this release's %d: upgrade gputrace", RECORDING_VERSION);
    return true;
}

/* The list of dispatches becomes jobs, and leaves an empty list among the members. */
static void parse_member(struct parser *parser, const char *key, cJSON *members)
{
    cJSON *value;
    if (strcmp(key, "dispatches") == 0 && check_version(parser->task, members) && skip_past(parser, '[')) {
        for (bool is_first = true; has_item(parser, ']', is_first); is_first = false)
            parse_job(parser);
        value = cJSON_CreateArray();
    } else {
        value = parse_value(parser);
    }
    if (!cJSON_AddItemToObject(members, key, value)) {
        cJSON_Delete(value);
        task_out_of_memory(parser->task);
    }
}

static void parse_members(struct parser *parser, cJSON *members)
{
    if (!require(parser, '{'))
        return;
    for (bool is_first = true; has_item(parser, '}', is_first); is_first = false) {
        cJSON *key = parse_value(parser);
        if (cJSON_IsString(key) && skip_past(parser, ':'))
            parse_member(parser, key->valuestring, members);
        else
            fail_syntax(parser);
        cJSON_Delete(key);
    }
    skip_past(parser, '\0'); /* only to move past the blanks */
    if (parser->at != parser->end)
        fail_syntax(parser);
}

static bool check_members(struct task *task, const cJSON *members)
{
    const char *format = metadata_string(members, "format");
    uint32_t version;
    if (!format || strcmp(format, MANIFEST_FORMAT) != 0)
        return task_fail(task, GPUTRACE_E_CORRUPT, "\"format\" must be \"" MANIFEST_FORMAT "\"");
    if (!metadata_u32(members, "version", &version) || version == 0)
        return task_fail(task, GPUTRACE_E_CORRUPT, "\"version\" must be a whole number from 1 up");
    if (!check_version(task, members))
        return false;
    if (!cJSON_IsArray(cJSON_GetObjectItemCaseSensitive(members, "dispatches")))
        return task_fail(task, GPUTRACE_E_CORRUPT, "\"dispatches\" must be a list");
    return task_running(task);
}

bool manifest_parse(struct task *task, const char *text, struct recording *recording)
{
    struct parser parser = {
        .task = task, .text = text, .at = text, .end = text + strlen(text), .recording = recording};
    cJSON *members = cJSON_CreateObject();
    parse_members(&parser, members);

    /* Only a manifest that was finished has a count of dispatches. */
    if (check_members(task, members) && sort_jobs(task, recording)) {
        recording->is_finished = metadata_u32(members, "dispatches_seen", &recording->dispatches_seen);
        if (recording->is_finished)
            metadata_copy_string(task, members, "incomplete", &recording->incomplete);
        else
            recording->incomplete = copy_string(task, "the recording was stopped, or is still going on");
    }
    cJSON_Delete(members);
    return task_running(task);
}
