/* A streaming JSON writer. cJSON reads our metadata, but does not write results, because its numbers are
 * doubles and would round 64-bit values. */
#pragma once

#include "trace/base/text.h"

/* All zeros is a writer that keeps the whole document in `text`, which the caller frees. */
struct json {
    struct text text;
    FILE *out; /* if not NULL, `text` is flushed here at the end of a line, and whenever it grows long */
    bool needs_comma;
};

/* Each of these writes one member of an object. `key` is NULL inside an array and at the top. */

/* `bracket` is { or [, and then } or ]. */
void json_open(struct json *json, const char *key, char bracket);
void json_close(struct json *json, char bracket);

/* `literal` must be valid JSON already. */
void json_literal(struct json *json, const char *key, const char *literal);
void json_unsigned(struct json *json, const char *key, uint64_t n);
void json_bool(struct json *json, const char *key, bool truth);
void json_null(struct json *json, const char *key);

/* An array of numbers. */
void json_words(struct json *json, const char *key, const uint32_t *words, size_t count);

/* NULL is written as null. A byte that is not UTF-8 becomes U+FFFD. */
void json_string(struct json *json, const char *key, const char *string);

/* As json_string(), but a byte that is not UTF-8 is kept. It is for metadata that only we read back. */
void json_bytes(struct json *json, const char *key, const char *string);

/* Writes null unless the number is known. */
static inline void json_unsigned_if(struct json *json, const char *key, bool known, uint64_t n)
{
    if (known)
        json_unsigned(json, key, n);
    else
        json_null(json, key);
}

/* Ends a document or a JSON Lines record. */
void json_end_line(struct json *json);
