/* Splits a log into clean lines, and offers each to the parsers. */
#include "trace/log/dump.h"

enum layout { LAYOUT_PATTERN, LAYOUT_JSON, LAYOUT_TRITON, LAYOUT_ASSERT, LAYOUT_VALIDATION, LAYOUT_COUNT };

static const char *const layout_names[LAYOUT_COUNT] = {"printf log", "JSON dump", "Triton log",
                                                       "CUDA asserts", "validation layer log"};

struct line_reader {
    struct log *log;
    struct line_pattern *pattern;
    struct validation validation;
    struct row_reader rows;
    LIST(char) line;
    uint64_t taken[LAYOUT_COUNT];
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
    char kind = at < end ? *at++ : '\0';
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
    bool has_controls = false;
    length -= length && end[-1] == '\r';
    for (size_t i = 0; i < length; i++)
        has_controls |= (uint8_t)at[i] < ' ';
    if (!has_controls) {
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
    if (verdict == LINE_FOREIGN && reader->taken[LAYOUT_PATTERN])
        return note_truncation(reader->log, line) ? LINE_TAKEN : LINE_FOREIGN;
    for (int tries = 1; verdict == LINE_FOREIGN && tries < LAYOUT_COUNT; tries++)
        verdict = try_layout(reader, layout = (layout + 1) % LAYOUT_COUNT, line);
    if (verdict == LINE_TAKEN)
        reader->taken[reader->latest = layout]++;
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

static void read_lines(struct line_reader *reader, struct span text)
{
    struct log *log = reader->log;
    const char *at = text.start, *end = at + text.length;
    while (at < end && task_running(log->task)) {
        const char *newline = memchr(at, '\n', (size_t)(end - at)), *line_end = newline ? newline : end;
        if (!LIST_RESERVE(log->task, &reader->line, (size_t)(line_end - at) + 1))
            return;
        log->line++;
        log_progress(log, (size_t)(end - at));
        for (const char *start = at; start < line_end; start = at + (at < line_end)) {
            at = copy_clean_line(start, line_end, reader->line.items);
            log->unended = at == end && end[-1] != '\r';
            read_line(reader, reader->line.items, (struct span){start, (size_t)(at - start)});
        }
        at = line_end + (line_end < end);
    }
}

/* An array of entries may be spread over many lines, as jq prints it. */
static bool read_json_array(struct line_reader *reader, struct span text)
{
    struct brief start = brief("%.*s", (int)MIN(text.length, 100), text.start);
    const char *at = start.text + strspn(start.text, " \r\n");
    if (*at != '[' || at[1 + strspn(at + 1, " \t\r\n")] != '{')
        return false;
    char *copy = copy_span(reader->log->task, text);
    reader->log->line = 1;
    enum verdict verdict = copy ? read_json_line(reader->log, &reader->rows, copy) : LINE_FOREIGN;
    if (verdict == LINE_BROKEN)
        trace_note(reader->log->task, &reader->log->trace->incomplete, "the JSON is cut short or damaged");
    reader->log->line = 0;
    reader->taken[LAYOUT_JSON] = verdict != LINE_FOREIGN;
    free(copy);
    return verdict != LINE_FOREIGN;
}

static void name_format(struct line_reader *reader)
{
    struct log *log = reader->log;
    enum layout most = LAYOUT_PATTERN;
    for (enum layout layout = most; layout < LAYOUT_COUNT; layout++)
        most = reader->taken[layout] > reader->taken[most] ? layout : most;
    log->trace->format = layout_names[most];
    if (log->drafts.count || (reader->taken[most] && log->trace->incomplete))
        return;
    if (reader->pattern)
        task_fail(log->task, GPUTRACE_E_INVALID, "--pattern matches none of its %s",
                  brief_plural(log->line, "line", "lines").text);
    else
        task_fail(
            log->task, GPUTRACE_E_CORRUPT,
            "not a trace: it is text, but no line is a validation layer printf, a Triton print, a CUDA "
            "assert or "
            "part of a dump. For other output, describe a line, as in --pattern 't={thread} {tag}={value}'");
}

bool log_recognises(const uint8_t *bytes, size_t size)
{
    return has_utf16_mark(bytes, size) || !memchr(bytes, 0, MIN(size, 4096));
}

bool log_read(struct task *task, struct trace *trace, const struct open_options *options)
{
    struct log log = {task, trace, trace_add_symbols(task, trace), .options = options};
    struct line_reader reader = {.log = &log, .latest = LAYOUT_JSON};
    if (!log.symbols || !input_to_utf8(task, &trace->input) ||
        (options->pattern && !(reader.pattern = line_pattern_parse(task, options->pattern))))
        return false;
    size_t mark = utf8_mark_length(trace->input.bytes, trace->input.size);
    struct span text = {(const char *)trace->input.bytes + mark, trace->input.size - mark};
    locale_t own_locale = uselocale(neutral_locale());
    task_begin_phase(task, "parsing", text.length);
    trace->format = "CSV dump";
    trace->is_text = true;
    if (!read_csv(&log, text)) {
        if (!read_json_array(&reader, text))
            read_lines(&reader, text);
        validation_finish(&log, &reader.validation);
        name_format(&reader);
    }
    uselocale(own_locale);
    if (task_running(task))
        log_finish(&log);
    log_free(&log);
    free(reader.line.items);
    free(reader.pattern);
    return task_running(task);
}
