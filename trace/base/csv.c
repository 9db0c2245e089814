/* Finds where a row of CSV ends, and cuts it into cells in place. A quote opens a cell only at the cell's
 * start. */
#include "trace/base/csv.h"

/* ---- Rows ---- */

/* For a row that has a quote or a carriage return, and so may not end at the first line feed. */
static struct csv_extent measure_by_bytes(struct span text, char delimiter)
{
    struct csv_extent extent = {0};
    bool in_quotes = false;
    bool may_open = true; /* at the start of a cell, or just after a closing quote, which may be doubled */
    for (; extent.length < text.length; extent.length++) {
        char c = text.start[extent.length];
        if (!in_quotes && (c == '\n' || c == '\r'))
            break;
        if (c == '\n')
            extent.extra_lines++;
        if (c == '"' && (in_quotes || may_open))
            in_quotes = !in_quotes;
        may_open = c == delimiter || (c == ' ' && may_open) || (c == '"' && !in_quotes);
    }

    const char *end = text.start + extent.length;
    if (extent.length + 1 < text.length && end[0] == '\r' && end[1] == '\n')
        extent.length++;
    return extent;
}

struct csv_extent csv_measure_row(struct span text, char delimiter)
{
    const char *newline = memchr(text.start, '\n', text.length);
    size_t length = newline ? (size_t)(newline - text.start) : text.length;
    bool has_quote = memchr(text.start, '"', length) != NULL;
    if (has_quote || (length > 0 && memchr(text.start, '\r', length - 1)))
        return measure_by_bytes(text, delimiter);
    return (struct csv_extent){.length = length};
}

char csv_guess_delimiter(const char *line)
{
    bool in_quotes = false;
    for (; *line; line++) {
        if (*line == '"')
            in_quotes = !in_quotes;
        else if (!in_quotes && strchr(CSV_DELIMITERS, *line))
            return *line;
    }
    return ',';
}

/* ---- Cells ---- */

static bool is_padding(char c)
{
    return c == ' ' || c == '\r';
}

/* Whether a quote that is not doubled ends its cell. */
static bool closes_cell(const char *quote, const struct csv_dialect *dialect)
{
    if (dialect->quoting == CSV_STANDARD)
        return true;
    const char *next = quote + 1 + strspn(quote + 1, " ");
    if (*next == '\0')
        return true;
    if (*next != dialect->delimiter)
        return false;

    bool bare_text_follows = next[1] == ' ' && next[1 + strspn(next + 1, " \t")] != '"';
    return dialect->quoting != CSV_SOURCE_CODE || !bare_text_follows;
}

/* These two take the cell that starts at `start`, and return the delimiter or the NUL that follows it. */

static char *take_bare_cell(char *start, char delimiter, size_t *length)
{
    char *at = start;
    while (*at && *at != delimiter)
        at++;
    const char *end = at;
    while (end > start && (is_padding(end[-1]) || (end - start >= 2 && starts_with(end - 2, NO_BREAK_SPACE))))
        end -= is_padding(end[-1]) ? 1 : 2;
    *length = (size_t)(end - start);
    return at;
}

/* The text moves down over its opening quote. Any that follows the closing quote is added to it. */
static char *take_quoted_cell(char *start, const struct csv_dialect *dialect, size_t *length, bool *is_open)
{
    char *out = start;
    char *at = start + 1;
    *is_open = true;
    for (; *at && *is_open; at++) {
        if (at[0] == '"' && at[1] == '"') {
            *out++ = '"';
            at++;
        } else if (*at == '"' && closes_cell(at, dialect)) {
            *is_open = false;
        } else if (*at != '\r') {
            *out++ = *at;
        }
    }
    for (; *at && *at != dialect->delimiter; at++)
        if (!is_padding(*at))
            *out++ = *at;
    *length = (size_t)(out - start);
    return at;
}

bool csv_split_row(struct task *task, char *text, const struct csv_dialect *dialect, struct csv_row *row)
{
    const char delimiter = dialect->delimiter;
    row->cells.count = 0;
    row->width = 0;
    row->ends_within_quotes = false;
    for (char *start = text;;) {
        while (*start == ' ' || (*start == *NO_BREAK_SPACE && starts_with(start, NO_BREAK_SPACE)))
            start += *start == ' ' ? 1 : 2;
        size_t length;
        char *after = *start == '"' ? take_quoted_cell(start, dialect, &length, &row->ends_within_quotes)
                                    : take_bare_cell(start, delimiter, &length);
        bool is_last = *after == '\0';
        start[length] = '\0';

        if (!LIST_PUSH(task, &row->cells, (struct span){start, length}))
            return false;
        if (length > 0)
            row->width = row->cells.count;
        if (is_last || row->cells.count == dialect->max_cells)
            return true;
        start = after + 1;
    }
}

void csv_row_free(struct csv_row *row)
{
    free(row->cells.items);
}
