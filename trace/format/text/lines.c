/* Splits a log into clean lines, and offers each to the parsers. */
#include "trace/format/text/dump.h"

struct line_reader {
    struct log *log;
    struct line_pattern *pattern;
    struct validation validation;
    struct row_reader rows;
    LIST(char) line;
    enum layout latest;
    struct span latest_record; /* in the input */
};

size_t match_but_for_digits(const char *line, const char *model)
{
    const char *at = line;
    while (*at && *model) {
        if (is_digit(*at) && is_digit(*model))
            at += strspn(at, "0123456789"), model += strspn(model, "0123456789");
        else if (*at++ != *model++)
            return 0;
    }
    return (size_t)(at - line);
}

/* ---- Cleaning ---- */

/* Colours and cursor movements, and the titles and links that end in a bell or ESC \. */
static const char *skip_escape(const char *at, const char *end)
{
    int kind = at < end ? (uint8_t)*at++ : 0;
    if (kind == ']')
        while (at < end && *at != '\a' && *at != '\033')
            at++;
    while ((kind == '[' || kind == '(') && at < end && *at >= ' ' && *at < '@')
        at++;
    return at + (at < end && (kind == '[' || (kind == ']' && *at == '\a')));
}

/* Copies up to the end of the line, which a carriage return makes too. Returns that place. */
static const char *copy_clean_line(const char *at, const char *end, char *out)
{
    size_t length = (size_t)(end - at), plain = 0;
    uint8_t least = UINT8_MAX;
    length -= length && end[-1] == '\r';
    for (size_t i = 0; i < length; i++)
        least = MIN(least, (uint8_t)at[i]);
    if (least >= ' ') {
        memcpy(out, at, plain = length);
        at = end;
    }
    while (at < end && *at != '\r') {
        char c = *at++;
        if (c == '\033')
            at = skip_escape(at, end);
        else if ((uint8_t)c >= ' ' || c == '\t')
            out[plain++] = c;
    }
    while (plain && (out[plain - 1] == ' ' || out[plain - 1] == '\t'))
        plain--;
    out[plain] = '\0';
    return at + (at + 1 == end);
}

/* ---- Parsing ---- */

static enum verdict try_layout(struct line_reader *reader, enum layout layout, char *line)
{
    switch (layout) {
    case LAYOUT_PATTERN:
        return reader->pattern ? read_pattern_line(reader->log, reader->pattern, line) : LINE_FOREIGN;
    case LAYOUT_JSON: return read_json_line(reader->log, &reader->rows, line);
    case LAYOUT_TRITON: return read_triton_line(reader->log, line);
    case LAYOUT_ASSERT: return read_assert_line(reader->log, line);
    default: return read_validation_line(reader->log, &reader->validation, line);
    }
}

/* With a pattern, the lines that it does not match are only watched for the layer's warning of lost messages.
 */
static enum verdict try_layouts(struct line_reader *reader, char *line)
{
    enum layout layout = reader->pattern ? LAYOUT_PATTERN : reader->latest;
    enum verdict verdict = try_layout(reader, layout, line);
    if (verdict == LINE_FOREIGN && reader->log->lines_taken[LAYOUT_PATTERN])
        return note_truncation(reader->log, line) ? LINE_TAKEN : LINE_FOREIGN;
    for (int tries = 1; verdict == LINE_FOREIGN && tries < LAYOUT_CSV; tries++)
        verdict = try_layout(reader, layout = (layout + 1) % LAYOUT_CSV, line);
    if (verdict == LINE_TAKEN)
        reader->log->lines_taken[reader->latest = layout]++;
    return verdict;
}

/* Whether the line could have gone on to be like the record before it. */
static bool begins_like_a_record(struct line_reader *reader, const char *line)
{
    struct span record = reader->latest_record;
    char *model = record.length ? allocate(reader->log->task, record.length + 1, 1) : NULL;
    if (model)
        copy_clean_line(record.start, record.start + record.length, model);
    size_t matched = model ? match_but_for_digits(line, model) : 0;
    free(model);
    return matched && !line[matched];
}

static void read_line(struct line_reader *reader, char *line, struct span raw)
{
    struct log *log = reader->log;
    enum verdict verdict = *line ? try_layouts(reader, line) : LINE_TAKEN;
    if (verdict == LINE_TAKEN)
        reader->latest_record = *line && *line != ' ' ? raw : reader->latest_record;
    else if (log->unended && (verdict == LINE_BROKEN || begins_like_a_record(reader, line)))
        log_note_cut(log);
    else
        log_skip_line(log);
}

static void split_lines(struct line_reader *reader, struct span text)
{
    struct log *log = reader->log;
    const char *at = text.start, *end = at + text.length;
    while (at < end && task_running(log->task)) {
        const char *newline = memchr(at, '\n', (size_t)(end - at)), *line_end = newline ? newline : end;
        if (!LIST_RESERVE(log->task, &reader->line, (size_t)(line_end - at) + 1))
            return;
        log->line++;
        __builtin_prefetch(at + 1024);
        log_progress(log, (size_t)(end - at));
        for (const char *start = at; start < line_end; start = at + (at < line_end)) {
            at = copy_clean_line(start, line_end, reader->line.items);
            log->unended = log->is_last && at == end && end[-1] != '\r';
            read_line(reader, reader->line.items, (struct span){start, (size_t)(at - start)});
        }
        at = line_end + (line_end < end);
    }
}

void read_lines(struct log *log, struct span text)
{
    struct line_reader reader = {.log = log, .latest = LAYOUT_JSON};
    if (!log->options->pattern || (reader.pattern = line_pattern_parse(log->task, log->options->pattern)))
        split_lines(&reader, text);
    validation_finish(log, &reader.validation);
    free(reader.line.items);
    free(reader.pattern);
}

bool is_json_array(struct span text)
{
    struct brief start = brief("%.*s", (int)MIN(text.length, 100), text.start);
    const char *at = start.text + strspn(start.text, " \r\n");
    return *at == '[' && at[1 + strspn(at + 1, " \t\r\n")] == '{';
}

bool read_json_array(struct log *log, struct span text)
{
    char *copy = copy_span(log->task, text);
    log->line = 1;
    enum verdict verdict = copy ? read_json_line(log, &(struct row_reader){0}, copy) : LINE_FOREIGN;
    log->cut_line = verdict == LINE_BROKEN;
    log->line = log->lines_taken[LAYOUT_JSON] = verdict != LINE_FOREIGN;
    free(copy);
    return verdict != LINE_FOREIGN;
}
