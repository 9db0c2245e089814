/* Wraps cJSON, so that errors go to a task and name their line. */
#include "trace/model/metadata.h"

#include "trace/base/memory.h"

#include <errno.h>

/* The number, from 1, of the line that `at` lies on. */
static size_t line_number(const char *text, const char *at)
{
    size_t line = 1;
    for (const char *c = text; c < at; c++)
        if (*c == '\n')
            line++;
    return line;
}

cJSON *metadata_parse(struct task *task, const char *text, size_t length)
{
    const char *end = text;
    errno = 0;
    cJSON *object = cJSON_ParseWithLengthOpts(text, length, &end, false);
    if (!object && errno == ENOMEM) {
        task_out_of_memory(task);
        return NULL;
    }

    while (object && end < text + length && strchr(" \t\r\n", *end))
        end++;
    if (cJSON_IsObject(object) && end == text + length)
        return object;

    const char *problem = object && !cJSON_IsObject(object) ? "expected a JSON object" : "not valid JSON";
    task_fail(task, GPUTRACE_E_CORRUPT, "line %zu: %s", line_number(text, end), problem);
    cJSON_Delete(object);
    return NULL;
}

char *metadata_string(const cJSON *object, const char *key)
{
    return cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, key));
}

bool metadata_u32(const cJSON *object, const char *key, uint32_t *number)
{
    const cJSON *member = cJSON_GetObjectItemCaseSensitive(object, key);
    bool fits = cJSON_IsNumber(member) && member->valuedouble >= 0 && member->valuedouble <= UINT32_MAX;
    if (fits)
        *number = (uint32_t)member->valuedouble;
    return fits;
}

bool metadata_copy_string(struct task *task, const cJSON *object, const char *key, char **copy)
{
    const char *string = metadata_string(object, key);
    if (!string)
        return true;
    free(*copy);
    *copy = copy_string(task, string);
    return *copy != NULL;
}
