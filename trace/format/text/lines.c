/* Splits a log into lines, strips what was meant for a terminal, and offers each line to the parsers in turn.
 *
 * To add a layout, write its parser, and add it to `enum layout`, to `line_layouts` and try_layout() here,
 * and to the names in read.c. */
#include "trace/format/text/lines.h"

#include "trace/format/text/cuda_assert.h"
#include "trace/format/text/dump_json.h"
#include "trace/format/text/line_pattern.h"
#include "trace/format/text/triton.h"
#include "trace/format/text/validation.h"

#define ESCAPE '\033'

/* The order in which the parsers are tried, going round from the one that last took a line. */
static const enum layout line_layouts[] = {LAYOUT_PATTERN, LAYOUT_JSON, LAYOUT_TRITON, LAYOUT_ASSERT,
                                           LAYOUT_VALIDATION};

struct line_reader {
    struct log *log;
    LIST(char) line;           /* the current one, cleaned; a parser may write over it */
    size_t latest_parser;      /* in `line_layouts` */
    struct span latest_record; /* the last line that was taken and is not indented, as the input has it */

    /* What the parsers keep from line to line. */
    struct line_pattern *pattern; /* NULL if the user gave none */
    struct validation validation;
    struct row_reader rows;
};

/* ---- Cleaning ---- */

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

/* The loop has no branch, so that it is vectorised. */
static bool has_control_bytes(const char *text, size_t length)
{
    uint8_t least = UINT8_MAX;
    for (size_t i = 0; i < length; i++)
        least = MIN(least, (uint8_t)text[i]);
    return least < ' ';
}

/* Copies a line into `out` as a string, without escape sequences, control characters and trailing blanks. It
 * stops at a carriage return, with which a progress bar ends its lines. Returns where that is, or `end` if
 * nothing follows. */
static const char *copy_clean_line(const char *at, const char *end, char *out)
{
    size_t length = (size_t)(end - at);
    if (length > 0 && end[-1] == '\r')
        length--;

    size_t copied = 0;
    if (!has_control_bytes(at, length)) {
        memcpy(out, at, length);
        copied = length;
        at = end;
    }
    while (at < end && *at != '\r') {
        char c = *at++;
        if (c == ESCAPE)
            at = skip_escape(at, end);
        else if ((uint8_t)c >= ' ' || c == '\t')
            out[copied++] = c;
    }

    while (copied > 0 && is_blank(out[copied - 1]))
        copied--;
    out[copied] = '\0';
    return at + 1 == end ? end : at;
}

/* ---- Parsing ---- */

static enum line_result try_layout(struct line_reader *reader, enum layout layout, char *line)
{
    struct log *log = reader->log;
    switch (layout) {
    case LAYOUT_PATTERN:
        return reader->pattern ? read_pattern_line(log, reader->pattern, line) : LINE_FOREIGN;
    case LAYOUT_JSON: return read_json_line(log, &reader->rows, line);
    case LAYOUT_TRITON: return read_triton_line(log, line);
    case LAYOUT_ASSERT: return read_assert_line(log, line);
    case LAYOUT_VALIDATION: return read_validation_line(log, &reader->validation, line);
    default: return LINE_FOREIGN;
    }
}

/* A pattern is always tried first. Once it has matched, other lines are only watched for the validation
 * layer's warning of lost messages. */
static enum line_result try_layouts(struct line_reader *reader, char *line)
{
    struct log *log = reader->log;
    size_t parser = reader->pattern ? 0 : reader->latest_parser;
    enum line_result result = try_layout(reader, line_layouts[parser], line);
    if (result == LINE_FOREIGN && log->lines_taken[LAYOUT_PATTERN] > 0)
        return note_lost_messages(log, line) ? LINE_TAKEN : LINE_FOREIGN;

    for (size_t tried = 1; result == LINE_FOREIGN && tried < COUNT_OF(line_layouts); tried++) {
        parser = (parser + 1) % COUNT_OF(line_layouts);
        result = try_layout(reader, line_layouts[parser], line);
    }
    if (result == LINE_TAKEN) {
        reader->latest_parser = parser;
        log->lines_taken[line_layouts[parser]]++;
    }
    return result;
}

/* Whether the line could have gone on to be like the record before it. */
static bool begins_like_a_record(struct line_reader *reader, const char *line)
{
    struct span record = reader->latest_record;
    if (record.length == 0)
        return false;
    char *model = allocate(reader->log->task, record.length + 1, 1);
    if (!model)
        return false;

    copy_clean_line(record.start, record.start + record.length, model);
    size_t matched = match_but_for_digits(line, model);
    free(model);
    return matched > 0 && line[matched] == '\0';
}

/* `raw` is the line as the input has it. */
static void read_line(struct line_reader *reader, char *line, struct span raw)
{
    struct log *log = reader->log;
    if (*line == '\0')
        return;

    enum line_result result = try_layouts(reader, line);
    if (result == LINE_TAKEN) {
        if (*line != '\0' && *line != ' ')
            reader->latest_record = raw;
    } else if (log->unended && (result == LINE_BROKEN || begins_like_a_record(reader, line))) {
        log_note_cut(log);
    } else {
        log_skip_line(log);
    }
}

/* Reads what lies between two line feeds. Carriage returns may divide it into several lines, which share a
 * number. */
static void read_between_newlines(struct line_reader *reader, const char *start, const char *line_end,
                                  const char *text_end)
{
    struct log *log = reader->log;
    while (start < line_end) {
        const char *stop = copy_clean_line(start, line_end, reader->line.items);
        log->unended = log->is_last_chunk && stop == text_end && text_end[-1] != '\r';
        read_line(reader, reader->line.items, (struct span){start, (size_t)(stop - start)});
        start = stop < line_end ? stop + 1 : line_end;
    }
}

static void split_lines(struct line_reader *reader, struct span text)
{
    struct log *log = reader->log;
    const char *at = text.start;
    const char *end = text.start + text.length;
    while (at < end && task_running(log->task)) {
        const char *newline = memchr(at, '\n', (size_t)(end - at));
        const char *line_end = newline ? newline : end;
        if (!LIST_RESERVE(log->task, &reader->line, (size_t)(line_end - at) + 1))
            return;

        log->line++;
        prefetch_text(at);
        log_progress(log, (size_t)(end - at));
        read_between_newlines(reader, at, line_end, end);
        at = newline ? newline + 1 : end;
    }
}

void read_lines(struct log *log, struct span text)
{
    struct line_reader reader = {.log = log};
    if (log->options->pattern) {
        reader.pattern = line_pattern_parse(log->task, log->options->pattern);
        if (!reader.pattern)
            return;
    }

    split_lines(&reader, text);
    validation_finish(log, &reader.validation);
    free(reader.line.items);
    free(reader.pattern);
}
