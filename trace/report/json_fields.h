/* The JSON members that several reports have in common: numbers, values, indices and source lines.
 * docs/json.md describes them. */
#pragma once

#include "trace/base/json.h"
#include "trace/model/entry.h"

/* Writes a number with all its digits. One that is not finite becomes a string, and TYPE_NONE null. */
void json_scalar(struct json *json, const char *key, struct scalar scalar);
void json_double(struct json *json, const char *key, double x);

/* Writes null unless it is `known`. */
void json_double_if(struct json *json, const char *key, bool known, double x);

/* Writes a scalar, or an array for a vector. */
void json_value(struct json *json, const char *key, const struct value *value);

/* Writes text that has been built up as a string, and frees it. A failure to build it fails the document. */
void json_built(struct json *json, const char *key, struct text *text);

/* Writes "index", which is null unless the entry is an element of a tensor. */
void json_index(struct json *json, const struct entry *entry);

/* Writes a file's name and a line number under the two keys. Each is null if it is unknown. */
void json_source(struct json *json, const char *file_key, const char *line_key, struct source_line source);

/* Writes "group" and "local" for a text log that identifies its threads by those alone. */
void json_group_and_local(struct json *json, const struct geometry *geometry, uint64_t thread);

/* "[3,1,0]": three coordinates of a thread, from `first` on. */
struct brief triple_text(const struct geometry *geometry, uint64_t thread, enum coordinate first);
