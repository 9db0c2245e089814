/* Most lines are printable ASCII, and are only copied. */
#include "trace/format/text/clean_line.h"

#include "trace/format/text/number.h"

#define ESCAPE '\033'

/* Passes the parameters of an escape sequence, which are digits and punctuation. */
static const char *skip_parameters(const char *at, const char *end)
{
    while (at < end && *at >= ' ' && *at < '@')
        at++;
    return at;
}

/* Passes the escape sequence whose ESC comes just before `at`. */
static const char *skip_escape(const char *at, const char *end)
{
    if (at == end)
        return at;
    switch (*at++) {
    case '[': /* a colour or a cursor movement, which ends in a letter */
        at = skip_parameters(at, end);
        return at < end ? at + 1 : at;
    case ']': /* a title or a link, which ends in a bell or in another escape sequence */
        while (at < end && *at != '\a' && *at != ESCAPE)
            at++;
        return at < end && *at == '\a' ? at + 1 : at;
    case '(': return skip_parameters(at, end);
    default: return at;
    }
}

/* A byte beyond ASCII is negative here. The loop has no branch, so that it is vectorised. */
static bool is_plain_ascii(const char *text, size_t length)
{
    int8_t least = INT8_MAX;
    for (size_t i = 0; i < length; i++)
        least = MIN(least, (int8_t)text[i]);
    return least >= ' ';
}

static bool is_json_row(const char *line)
{
    return *line == '{' && *skip_blanks(line + 1) == '"';
}

struct cleaned_line copy_clean_line(const char *at, const char *end, char *out)
{
    size_t length = (size_t)(end - at);
    if (length > 0 && end[-1] == '\r')
        length--;

    struct cleaned_line result = {0};
    if (is_plain_ascii(at, length)) {
        memcpy(out, at, length);
        at = end;
    } else {
        length = 0;
        while (at < end && *at != '\r') {
            char c = *at++;
            if (c == ESCAPE)
                at = skip_escape(at, end);
            else if (c == '\0')
                result.has_nul = true;
            else if ((uint8_t)c >= ' ' || c == '\t')
                out[length++] = c;
        }
        out[length] = '\0';
        if (!is_json_row(out)) /* whose strings are a user's own, and must come back as they were */
            length = fold_to_ascii(out);
    }

    while (length > 0 && is_blank(out[length - 1]))
        length--;
    out[length] = '\0';
    result.stop = at + 1 == end ? end : at;
    return result;
}
