/* A streaming JSON writer. cJSON reads our metadata, but its numbers are doubles, so it writes nothing. */
#pragma once

#include "trace/base/text.h"

struct json {
    struct text text;
    FILE *out; /* where json_end_line() and long documents drain `text`; NULL keeps it all */
    bool needs_comma;
};

/* `key` is NULL inside an array and at the top. */
void json_open(struct json *json, const char *key, char bracket);
void json_close(struct json *json, char bracket);
void json_literal(struct json *json, const char *key, const char *literal);
void json_unsigned(struct json *json, const char *key, uint64_t n);
void json_words(struct json *json, const char *key, const uint32_t *words, size_t count);
void json_bool(struct json *json, const char *key, bool truth);
void json_null(struct json *json, const char *key);

/* NULL is null. A byte that is not UTF-8 becomes U+FFFD. */
void json_string(struct json *json, const char *key, const char *string);

/* As json_string(), but such a byte stays: for metadata that only we read back. */
void json_bytes(struct json *json, const char *key, const char *string);

static inline void json_unsigned_if(struct json *json, const char *key, bool known, uint64_t n)
{
    known ? json_unsigned(json, key, n) : json_null(json, key);
}

/* Ends a document or a JSON Lines record. */
void json_end_line(struct json *json);
