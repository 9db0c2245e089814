/* Splits a log into lines, cleans each, and offers it to the parsers in turn.
 *
 * To add a layout, write its parser, and add it to `enum layout`, to one of the lists and try_layout() here,
 * and to the names in read.c. */
#include "trace/format/text/lines.h"

#include "trace/format/text/clean_line.h"
#include "trace/format/text/cute_tensor.h"
#include "trace/format/text/device_assert.h"
#include "trace/format/text/dump_json.h"
#include "trace/format/text/line_pattern.h"
#include "trace/format/text/metal_validation.h"
#include "trace/format/text/named_values.h"
#include "trace/format/text/printed_array.h"
#include "trace/format/text/sanitizer.h"
#include "trace/format/text/triton.h"
#include "trace/format/text/validation.h"

/* The order in which the parsers are tried, going round from the one that last took a line. */
static const enum layout known_layouts[] = {LAYOUT_PATTERN, LAYOUT_JSON,       LAYOUT_TRITON,
                                            LAYOUT_ASSERT,  LAYOUT_VALIDATION, LAYOUT_SANITIZER,
                                            LAYOUT_METAL,   LAYOUT_INTERPRETER};

/* Any program's own output may look like these, so they are tried only in a log that has none of those. */
static const enum layout guessed_layouts[] = {LAYOUT_SANITIZER, LAYOUT_CUTE, LAYOUT_NAMED, LAYOUT_ARRAY};

struct line_reader {
    struct log *log;
    LIST(char) line;           /* the current one, cleaned; a parser may write over it */
    size_t latest_parser;      /* in `known_layouts` */
    struct span latest_record; /* the last line that was taken and is not indented, as the input has it */

    /* What the parsers keep from line to line. */
    struct line_pattern *pattern; /* NULL if the user gave none */
    struct validation validation;
    struct row_reader rows;
    struct sanitizer sanitizer;
    struct metal_validation metal;
    struct array_reader array;
    struct cute_reader cute;
    struct named_reader named;
};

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
    case LAYOUT_SANITIZER: return read_sanitizer_line(log, &reader->sanitizer, line);
    case LAYOUT_METAL: return read_metal_line(log, &reader->metal, line);
    case LAYOUT_INTERPRETER: return read_interpreter_line(log, &reader->array, line);
    case LAYOUT_CUTE: return read_cute_heading(log, &reader->cute, line);
    case LAYOUT_NAMED: return read_named_values(log, &reader->named, line);
    case LAYOUT_ARRAY: return read_array_line(log, &reader->array, line);
    default: return LINE_FOREIGN;
    }
}

static bool gave_entries(enum line_result result)
{
    return result == LINE_TAKEN || result == LINE_PARTLY_TAKEN;
}

/* A pattern is always tried first. Once it has matched, other lines are only watched for the validation
 * layer's warning of lost messages. */
static enum line_result try_known_layouts(struct line_reader *reader, char *line)
{
    struct log *log = reader->log;
    size_t parser = reader->pattern ? 0 : reader->latest_parser;
    enum line_result result = try_layout(reader, known_layouts[parser], line);
    if (result == LINE_FOREIGN && log->lines_taken[LAYOUT_PATTERN] > 0)
        return note_lost_messages(log, line) ? LINE_TAKEN : LINE_FOREIGN;

    for (size_t tried = 1; result == LINE_FOREIGN && tried < COUNT_OF(known_layouts); tried++) {
        parser = (parser + 1) % COUNT_OF(known_layouts);
        result = try_layout(reader, known_layouts[parser], line);
    }
    if (gave_entries(result)) {
        reader->latest_parser = parser;
        log->lines_taken[known_layouts[parser]]++;
    }
    return result;
}

/* A guess must not pass over the very thing that the user is looking for. */
static enum line_result try_guessed_layouts(struct line_reader *reader, char *line)
{
    static const struct log_gap unread = {"a NaN or an infinity could not be read",
                                          ": describe such lines with a pattern"};
    enum line_result result = LINE_FOREIGN;
    for (size_t i = 0; i < COUNT_OF(guessed_layouts) && result == LINE_FOREIGN; i++) {
        result = try_layout(reader, guessed_layouts[i], line);
        if (gave_entries(result))
            reader->log->lines_taken[guessed_layouts[i]]++;
    }
    if (result != LINE_TAKEN && mentions_non_finite(line))
        log_note_gap(reader->log, &unread);
    return result;
}

static enum line_result try_layouts(struct line_reader *reader, char *line)
{
    if (reader->array.is_open && continue_array(reader->log, &reader->array, line))
        return LINE_TAKEN;
    if (reader->cute.is_open && continue_cute_tensor(reader->log, &reader->cute, line))
        return LINE_TAKEN;
    return reader->log->guesses ? try_guessed_layouts(reader, line) : try_known_layouts(reader, line);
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
    bool may_be_cut = log->unended && result != LINE_PARTLY_TAKEN;
    if (result == LINE_TAKEN) {
        if (*line != '\0' && *line != ' ')
            reader->latest_record = raw;
    } else if (may_be_cut && (result == LINE_BROKEN || begins_like_a_record(reader, line))) {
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
        struct cleaned_line cleaned = copy_clean_line(start, line_end, reader->line.items);
        const char *stop = cleaned.stop;
        log->unended = log->is_last_chunk && stop == text_end && text_end[-1] != '\r';
        if (cleaned.has_nul)
            log_skip_line(log);
        else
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
    sanitizer_finish(log, &reader.sanitizer);
    metal_validation_finish(log, &reader.metal);
    array_reader_finish(log, &reader.array);
    cute_reader_finish(log, &reader.cute);
    named_reader_free(&reader.named);
    line_pattern_free(reader.pattern);
    free(reader.line.items);
}
