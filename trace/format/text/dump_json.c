/* Cuts a dump's objects into the text of their members, in place, and hands those to dump_row.c. The objects
 * are flat, so this is short. cJSON would round 64-bit integers, and is far too slow for a large dump.
 *
 * Each `take_` function here returns what follows the thing that it read, or NULL if that is malformed. */
#include "trace/format/text/dump_json.h"

static char *skip_space(char *at)
{
    while (*at == ' ' || *at == '\t' || *at == '\n' || *at == '\r')
        at++;
    return at;
}

/* ---- Strings ---- */

/* Takes the four hex digits of a \u escape. */
static char *take_code_unit(char *at, uint32_t *unit)
{
    char digits[5] = {0};
    strncpy(digits, at, 4);
    if (strspn(digits, "0123456789abcdefABCDEF") != 4)
        return NULL;
    *unit = (uint32_t)strtoul(digits, NULL, 16);
    return at + 4;
}

/* Takes what follows "\u", with the second escape of a surrogate pair. */
static char *take_code_point(char *at, uint32_t *code_point)
{
    enum { HIGH_SURROGATES = 0xD800, SURROGATE_BITS = 10, SURROGATE_MASK = 0x3FF, FIRST_PAIRED = 0x10000 };
    at = take_code_unit(at, code_point);
    if (!at || (*code_point & ~SURROGATE_MASK) != HIGH_SURROGATES || !starts_with(at, "\\u"))
        return at;

    uint32_t low;
    at = take_code_unit(at + 2, &low);
    if (at)
        *code_point =
            FIRST_PAIRED + ((*code_point & SURROGATE_MASK) << SURROGATE_BITS | (low & SURROGATE_MASK));
    return at;
}

/* Returns the end of what it wrote. */
static char *put_utf8(char *out, uint32_t code_point)
{
    /* By the number of bytes that follow the first. */
    static const uint32_t limits[] = {0x80, 0x800, 0x10000, UINT32_MAX};
    static const uint8_t first_byte_marks[] = {0x00, 0xC0, 0xE0, 0xF0};
    int following = 0;
    while (code_point >= limits[following])
        following++;

    *out++ = (char)(first_byte_marks[following] | code_point >> (6 * following));
    for (int i = following - 1; i >= 0; i--)
        *out++ = (char)(0x80 | (code_point >> (6 * i) & 0x3F));
    return out;
}

/* Takes what follows a backslash, writes its meaning at `*out`, and moves that on. */
static char *take_escape(char *at, char **out)
{
    static const char letters[] = "\"\\/bfnrt";
    static const char meanings[] = "\"\\/\b\f\n\r\t";
    enum { REPLACEMENT_CHARACTER = 0xFFFD };
    const char *letter = *at ? strchr(letters, *at) : NULL;
    if (letter) {
        **out = meanings[letter - letters];
        *out += 1;
        return at + 1;
    }
    if (*at != 'u')
        return NULL;

    uint32_t code_point;
    at = take_code_point(at + 1, &code_point);
    if (at)
        *out = put_utf8(*out, code_point == 0 ? REPLACEMENT_CHARACTER : code_point);
    return at;
}

/* Takes a string from its opening quote, and unescapes it in place. */
static char *take_string(char *quote, struct span *text)
{
    char *start = quote + 1;
    char *at = start;
    while (*at != '"' && *at != '\\' && *at)
        at++;

    /* From the first escape on, the text has to move down. */
    char *out = at;
    while (*at != '"') {
        if (*at == '\0')
            return NULL;
        if (*at != '\\') {
            *out++ = *at++;
            continue;
        }
        at = take_escape(at + 1, &out);
        if (!at)
            return NULL;
    }
    *text = (struct span){start, (size_t)(out - start)};
    return at + 1;
}

/* ---- Objects ---- */

/* Anything but a string is left as it is written. For null, the text's start is NULL. */
static char *take_value(char *at, struct span *text)
{
    if (*at == '"')
        return take_string(at, text);
    char *end = *at == '[' ? strchr(at, ']') : at;
    if (!end)
        return NULL;
    while (*end > ' ' && *end != ',' && *end != '}')
        end++;
    if (end == at)
        return NULL;
    *text = (struct span){starts_with(at, "null") ? NULL : at, (size_t)(end - at)};
    return end;
}

/* Takes "key": value, with any space round its parts. */
static char *take_member(char *at, struct span *key, struct span *value)
{
    at = skip_space(at);
    if (*at != '"')
        return NULL;
    at = take_string(at, key);
    if (!at)
        return NULL;

    at = skip_space(at);
    if (*at != ':')
        return NULL;
    at = take_value(skip_space(at + 1), value);
    return at ? skip_space(at) : NULL;
}

/* Takes an object from its opening brace, and puts its members into the reader's cells. */
static char *take_object(char *at, struct row_reader *reader)
{
    memset(reader->cells, 0, sizeof reader->cells);
    unsigned expected_column = 0; /* a dump writes them in order */
    char separator;
    do {
        struct span key;
        struct span value;
        at = take_member(at + 1, &key, &value);
        if (!at)
            return NULL;
        separator = *at; /* the value's NUL may go here */

        enum column column = column_named(key, expected_column);
        expected_column = column + 1;
        if (value.start) {
            ((char *)value.start)[value.length] = '\0';
            reader->cells[column] = value;
        }
    } while (separator == ',');
    return separator == '}' ? at + 1 : NULL;
}

static bool has_keys_of_entry(const char *text)
{
    return strstr(text, "\"tag\"") && strstr(text, "\"kind\"") && strstr(text, "\"dispatch\"");
}

enum line_result read_json_line(struct log *log, struct row_reader *reader, char *line)
{
    char *at = strchr(line, '{');
    if (!at || !has_keys_of_entry(at))
        return LINE_FOREIGN;
    char *opener = skip_space(line);
    bool in_array = *opener == '[' && skip_space(opener + 1) == at;

    while (*at == '{' && task_running(log->task)) {
        at = take_object(at, reader);
        if (!at || !read_row(log, reader))
            return LINE_BROKEN;
        at = skip_space(at);
        if (*at == ',')
            at = skip_space(at + 1);
    }
    return in_array && *at != ']' ? LINE_BROKEN : LINE_TAKEN;
}

/* ---- One array ---- */

bool is_json_array(struct span text)
{
    enum { BYTES_SAMPLED = 100 };
    struct brief start = brief("%.*s", (int)MIN(text.length, BYTES_SAMPLED), text.start);
    char *at = start.text + strspn(start.text, " \r\n");
    return *at == '[' && *skip_space(at + 1) == '{';
}

bool read_json_array(struct log *log, struct span text)
{
    if (memchr(text.start, '\0', text.length))
        return false;
    char *copy = copy_span(log->task, text);
    if (!copy)
        return false;
    log->line = 1;
    struct row_reader reader = {0};
    enum line_result result = read_json_line(log, &reader, copy);
    free(copy);

    if (result == LINE_FOREIGN) {
        log->line = 0;
        return false;
    }
    if (result == LINE_BROKEN)
        log_note_cut(log);
    log->lines_taken[LAYOUT_JSON] = 1;
    return true;
}
