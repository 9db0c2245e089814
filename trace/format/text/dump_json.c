/* cJSON would round 64-bit integers, and is far too slow for this. A dump's objects are flat. */
#include "trace/format/text/dump.h"

static char *skip_space(char *at)
{
    while (*at == ' ' || *at == '\t' || *at == '\n' || *at == '\r')
        at++;
    return at;
}

static bool take_hex4(char **at, uint32_t *unit)
{
    char digits[5] = {0};
    size_t length = strspn(strncpy(digits, *at, 4), "0123456789abcdefABCDEF");
    *unit = (uint32_t)strtoul(digits, NULL, 16);
    *at += length;
    return length == 4;
}

static char *put_utf8(char *out, uint32_t c)
{
    int more = (c >= 0x80) + (c >= 0x800) + (c >= 0x10000);
    *out++ = (char)(more ? 0xFF80u >> more | c >> 6 * more : c);
    while (more-- > 0)
        *out++ = (char)(0x80 | (c >> 6 * more & 0x3F));
    return out;
}

/* `at` is just past the backslash. */
static bool take_escape(char **at, char **out)
{
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    const char *letter = **at ? strchr(letters, **at) : NULL;
    uint32_t unit, low;
    if (letter) {
        *(*out)++ = meanings[letter - letters];
        ++*at;
        return true;
    }
    if (**at != 'u' || !take_hex4((++*at, at), &unit))
        return false;
    if (unit >> 10 == 0xD800 >> 10 && starts_with(*at, "\\u") && take_hex4((*at += 2, at), &low))
        unit = 0x10000 + ((unit & 0x3FF) << 10 | (low & 0x3FF));
    *out = put_utf8(*out, unit ? unit : 0xFFFD);
    return true;
}

/* Unescapes in place, from the opening quote. Returns what follows, or NULL. */
static char *take_string(char *at, struct span *text)
{
    char *start = ++at;
    while (*at != '"' && *at != '\\' && *at)
        at++;
    char *out = at;
    while (*at != '"') {
        if (*at && *at != '\\')
            *out++ = *at++;
        else if (!*at++ || !take_escape(&at, &out))
            return NULL;
    }
    *text = (struct span){start, (size_t)(out - start)};
    return at + 1;
}

/* Anything but a string is left as text. */
static char *take_member_value(char *at, struct span *text)
{
    if (*at == '"')
        return take_string(at, text);
    char *end = *at == '[' ? strchr(at, ']') : at;
    if (!end)
        return NULL;
    while (*end > ' ' && *end != ',' && *end != '}')
        end++;
    *text = (struct span){starts_with(at, "null") ? NULL : at, (size_t)(end - at)};
    return end > at ? end : NULL;
}

/* From the opening brace. Returns what follows the closing one, or NULL. */
static char *take_object(char *at, struct row_reader *reader)
{
    memset(reader->cells, 0, sizeof reader->cells);
    for (enum column column = COLUMN_OTHER - 1;;) {
        struct span key, value;
        if (*(at = skip_space(at + 1)) != '"' || !(at = take_string(at, &key)) ||
            *(at = skip_space(at)) != ':' || !(at = take_member_value(skip_space(at + 1), &value)))
            return NULL;
        char separator = *(at = skip_space(at));
        column = column_named(key, column + 1);
        if (value.start) {
            ((char *)value.start)[value.length] = '\0';
            reader->cells[column] = value;
        }
        if (separator != ',')
            return separator == '}' ? at + 1 : NULL;
    }
}

enum verdict read_json_line(struct log *log, struct row_reader *reader, char *line)
{
    char *at = strchr(line, '{');
    if (!at || !strstr(at, "\"tag\"") || !strstr(at, "\"kind\"") || !strstr(at, "\"dispatch\""))
        return LINE_FOREIGN;
    char *opener = skip_space(line);
    bool in_array = *opener == '[' && skip_space(opener + 1) == at;
    while (*at == '{' && task_running(log->task)) {
        if (!(at = take_object(at, reader)) || !read_row(log, reader))
            return LINE_BROKEN;
        at = skip_space(at);
        at = skip_space(at + (*at == ','));
    }
    return in_array && *at != ']' ? LINE_BROKEN : LINE_TAKEN;
}
