/* Writes JSON into a growable string, putting in the commas and escaping strings. */
#include "trace/base/json.h"

enum { FLUSH_BYTES = 1 << 16, REPLACEMENT_CHARACTER = 0xFFFD };

static void flush(struct json *json)
{
    if (!json->out || json->text.failed)
        return;
    fwrite(text_string(&json->text), 1, json->text.length, json->out);
    text_clear(&json->text);
}

static bool needs_escape(uint32_t code, bool keep_invalid)
{
    if (code == INVALID_CODE_POINT)
        return !keep_invalid;
    return code_point_is_control(code) || code == '"' || code == '\\';
}

static void add_escape(struct text *text, uint32_t code)
{
    switch (code) {
    case '"': text_add(text, "\\\""); break;
    case '\\': text_add(text, "\\\\"); break;
    case '\n': text_add(text, "\\n"); break;
    case INVALID_CODE_POINT: text_format(text, "\\u%04x", REPLACEMENT_CHARACTER); break;
    default: text_format(text, "\\u%04" PRIx32, code); break;
    }
}

/* Appends the string in quotes. Runs of characters that need no escape are copied at once. */
static void quote(struct text *text, const char *string, bool keep_invalid)
{
    const char *unwritten = string;
    text_add(text, "\"");
    while (*string) {
        if (*string >= ' ' && *string < 0x7F && *string != '"' && *string != '\\') {
            string++;
            continue;
        }
        const char *start = string;
        uint32_t code = utf8_next(&string);
        if (needs_escape(code, keep_invalid)) {
            text_append(text, unwritten, (size_t)(start - unwritten));
            add_escape(text, code);
            unwritten = string;
        }
    }
    text_append(text, unwritten, (size_t)(string - unwritten));
    text_add(text, "\"");
}

/* Writes what comes before a value: a comma if one is due, and the key if there is one. */
static void begin_item(struct json *json, const char *key)
{
    if (json->text.length >= FLUSH_BYTES)
        flush(json);

    if (json->needs_comma)
        text_add(&json->text, ",");
    json->needs_comma = true;

    if (key) {
        quote(&json->text, key, false);
        text_add(&json->text, ":");
    }
}

void json_open(struct json *json, const char *key, char bracket)
{
    begin_item(json, key);
    text_append(&json->text, &bracket, 1);
    json->needs_comma = false;
}

void json_close(struct json *json, char bracket)
{
    text_append(&json->text, &bracket, 1);
    json->needs_comma = true;
}

void json_literal(struct json *json, const char *key, const char *literal)
{
    begin_item(json, key);
    text_add(&json->text, literal);
}

void json_unsigned(struct json *json, const char *key, uint64_t n)
{
    begin_item(json, key);
    text_add_unsigned(&json->text, n);
}

void json_bool(struct json *json, const char *key, bool truth)
{
    json_literal(json, key, truth ? "true" : "false");
}

void json_null(struct json *json, const char *key)
{
    json_literal(json, key, "null");
}

static void add_string(struct json *json, const char *key, const char *string, bool keep_invalid)
{
    begin_item(json, key);
    if (string)
        quote(&json->text, string, keep_invalid);
    else
        text_add(&json->text, "null");
}

void json_string(struct json *json, const char *key, const char *string)
{
    add_string(json, key, string, false);
}

void json_bytes(struct json *json, const char *key, const char *string)
{
    add_string(json, key, string, true);
}

void json_end_line(struct json *json)
{
    text_add(&json->text, "\n");
    json->needs_comma = false;
    flush(json);
}

void json_words(struct json *json, const char *key, const uint32_t *words, size_t count)
{
    json_open(json, key, '[');
    for (size_t i = 0; i < count; i++)
        json_unsigned(json, NULL, words[i]);
    json_close(json, ']');
}
