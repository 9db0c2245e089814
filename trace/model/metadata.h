/* Reading JSON metadata with cJSON: parsing with a useful error, and getting members of a checked type. */
#pragma once

#include "trace/base/task.h"

#include <cjson/cJSON.h>

/* Parses text that must be one JSON object. Release the result with cJSON_Delete(). */
cJSON *metadata_parse(struct task *task, const char *text, size_t length);

/* These return NULL or false if the member is missing or of another type. The string belongs to the object.
 */
char *metadata_string(const cJSON *object, const char *key);
bool metadata_u32(const cJSON *object, const char *key, uint32_t *number);

/* If the member is a string, frees *copy and replaces it with a copy. Fails only if memory runs out. */
bool metadata_copy_string(struct task *task, const cJSON *object, const char *key, char **copy);
