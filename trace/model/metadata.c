#include "trace/model/metadata.h"

#include <errno.h>

#include "trace/base/memory.h"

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

    size_t line = 1;
    for (const char *c = text; c < end; c++)
        line += *c == '\n';
    task_fail(task, GPUTRACE_E_CORRUPT, "line %zu: %s", line,
              object && !cJSON_IsObject(object) ? "expected a JSON object" : "not valid JSON");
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
    if (!cJSON_IsNumber(member) || !(member->valuedouble >= 0 && member->valuedouble <= UINT32_MAX))
        return false;
    *number = (uint32_t)member->valuedouble;
    return true;
}

bool metadata_copy_string(struct task *task, const cJSON *object, const char *key, char **copy)
{
    const char *string = metadata_string(object, key);
    if (!string)
        return true;
    free(*copy);
    *copy = copy_string(task, string);
    return *copy;
}
