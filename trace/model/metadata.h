/* Reading JSON metadata. */
#pragma once

#include "trace/base/task.h"

#include <cjson/cJSON.h>

/* The text must be one JSON object. Release it with cJSON_Delete(). */
cJSON *metadata_parse(struct task *task, const char *text, size_t length);

/* NULL or false if the member is missing or of another type. */
char *metadata_string(const cJSON *object, const char *key);
bool metadata_u32(const cJSON *object, const char *key, uint32_t *number);

/* Replaces *copy if the member is a string. */
bool metadata_copy_string(struct task *task, const cJSON *object, const char *key, char **copy);
