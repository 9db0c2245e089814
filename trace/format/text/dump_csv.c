#include "trace/format/text/dump.h"

enum { MAX_TITLE_LINES = 30, MAX_HEADING_BYTES = 4096 };

struct csv {
    struct log *log;
    const char *at, *end;
    char delimiter;
    LIST(char) bytes; /* of the current row, without its quoting */
    struct span cells[MAX_CELLS];
    size_t count, width; /* cells in this row, and up to the last that is not empty */
    uint64_t lines;      /* passed so far */
    bool unended, open_quote;
};

/* ---- Rows ---- */

/* Quotes are looked for only at the start of a cell. */
static const char *find_row_end(struct csv *csv)
{
    const char *newline = memchr(csv->at, '\n', (size_t)(csv->end - csv->at));
    const char *end = newline ? newline : csv->end;
    size_t length = (size_t)(end - csv->at);
    csv->open_quote = false;
    if (!memchr(csv->at, '"', length) && !(length && memchr(csv->at, '\r', length - 1)))
        return end;
    bool may_open = true;
    for (end = csv->at; end < csv->end && (csv->open_quote || (*end != '\n' && *end != '\r')); end++) {
        csv->open_quote ^= *end == '"' && (csv->open_quote || may_open);
        may_open = *end == csv->delimiter || (may_open && *end == ' ') || (*end == '"' && !csv->open_quote);
        csv->lines += *end == '\n';
    }
    return end + (end + 1 < csv->end && end[0] == '\r' && end[1] == '\n');
}

/* Unquotes in place. Returns the delimiter or NUL that ends the cell. */
static char *split_cell(char *at, char delimiter, struct span *cell)
{
    while (*at == ' ')
        at++;
    char *start = at, *end = at;
    if (*at == '"') {
        for (at++; *at && !(*at == '"' && *++at != '"'); at++)
            if (*at != '\r')
                *end++ = *at;
        for (; *at && *at != delimiter; at++)
            if (*at != ' ' && *at != '\r')
                *end++ = *at;
    } else {
        while (*at && *at != delimiter)
            at++;
        for (end = at; end > start && (end[-1] == ' ' || end[-1] == '\r');)
            end--;
    }
    start += end - start > 1 && *start == '\'' && strchr(FORMULA_STARTS, start[1]);
    *cell = (struct span){end > start ? start : NULL, (size_t)(end - start)};
    return at;
}

static bool next_row(struct csv *csv)
{
    if (csv->at >= csv->end)
        return false;
    csv->log->line = ++csv->lines;
    __builtin_prefetch(csv->at + 1024);
    const char *end = find_row_end(csv);
    size_t length = (size_t)(end - csv->at);
    if (!LIST_RESERVE(csv->log->task, &csv->bytes, length + 1))
        return false;
    char *at = memcpy(csv->bytes.items, csv->at, length);
    at[length] = '\0';
    csv->unended = end == csv->end;
    csv->at = end + !csv->unended;
    csv->count = csv->width = 0;
    for (bool more = true; more && csv->count < MAX_CELLS; at++) {
        struct span *cell = &csv->cells[csv->count++];
        at = split_cell(at, csv->delimiter, cell);
        more = *at;
        if (cell->start) {
            ((char *)cell->start)[cell->length] = '\0';
            csv->width = csv->count;
        }
    }
    return true;
}

/* ---- The table ---- */

static bool read_headings(const struct csv *csv, enum column *columns)
{
    unsigned seen[COLUMN_OTHER + 1] = {0};
    for (size_t i = 0; i < csv->count; i++)
        seen[columns[i] = column_named(csv->cells[i], COLUMN_DISPATCH)]++;
    if (!seen[COLUMN_TAG] || !seen[COLUMN_VALUE])
        return false;
    for (enum column column = 0; column < COLUMN_OTHER; column++)
        if (seen[column] > 1)
            log_fail(csv->log, "two columns are called %s: delete one", column_names[column]);
    return true;
}

static bool find_headings(struct csv *csv, struct span text, enum column *columns)
{
    for (const char *delimiter = ",;\t|"; *delimiter; delimiter++) {
        csv->at = text.start;
        csv->end = text.start + MIN(text.length, (size_t)MAX_TITLE_LINES * MAX_HEADING_BYTES);
        csv->delimiter = *delimiter;
        csv->lines = csv->log->lines_skipped = csv->log->first_skipped = 0;
        while (csv->lines < MAX_TITLE_LINES && next_row(csv)) {
            if (read_headings(csv, columns))
                return true;
            if (csv->width)
                log_skip_line(csv->log);
        }
    }
    csv->log->line = csv->log->lines_skipped = csv->log->first_skipped = 0;
    return false;
}

void find_csv_headings(struct log *log, struct span *text, struct csv_layout *layout)
{
    struct csv csv = {.log = log};
    if (find_headings(&csv, *text, layout->columns)) {
        layout->delimiter = csv.delimiter;
        layout->count = csv.count;
        *text = (struct span){csv.at, text->length - (size_t)(csv.at - text->start)};
    }
    free(csv.bytes.items);
}

static void read_rows(struct csv *csv, const enum column *columns, size_t headings)
{
    struct log *log = csv->log;
    struct row_reader reader = {.decimal_comma = csv->delimiter == ';'};
    size_t usual_count = headings;
    for (; task_running(log->task) && next_row(csv); usual_count = csv->count) {
        log_progress(log, (size_t)(csv->end - csv->at));
        if (!csv->width)
            continue;
        for (size_t i = 0; i < headings; i++)
            reader.cells[columns[i]] = i < csv->count ? csv->cells[i] : (struct span){NULL, 0};
        const char *value = reader.cells[COLUMN_VALUE].start;
        if (csv->open_quote && csv->lines > log->line)
            log_fail(log, "a quote is never closed");
        else if (csv->open_quote || (csv->unended && csv->width > 1 && csv->count < usual_count))
            log_note_cut(log);
        else if (csv->width > headings)
            log_fail(log, "it has more cells than there are headings: quote decimal commas, or separate "
                          "cells by semicolons");
        else if ((value && (*value | 32) == 'v') || !read_row(log, &reader))
            log_skip_line(log); /* a footer, or the headings again */
    }
}

void read_csv_rows(struct log *log, const struct csv_layout *layout, struct span text)
{
    struct csv csv = {log, text.start, text.start + text.length, layout->delimiter, .lines = log->line};
    read_rows(&csv, layout->columns, layout->count);
    log->line = csv.lines;
    free(csv.bytes.items);
}
