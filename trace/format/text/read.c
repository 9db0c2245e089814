/* Reads a text log, on every core if it is long. */
#include "trace/base/wording.h"
#include "trace/format/text/dump.h"

enum { LEAST_STRETCH = 1 << 19, BOUNDARY_SEARCH = 1 << 16 };

static const char *const layout_names[LAYOUT_COUNT] = {
    "printf log", "JSON dump", "Triton log", "CUDA asserts", "validation layer log", "CSV dump"};

struct reading {
    struct span texts[MAX_WORKERS];
    struct log logs[MAX_WORKERS];
    struct symbols symbols[MAX_WORKERS]; /* of all but the first */
    size_t count;
    struct csv_layout csv; /* has no delimiter unless it is one */
};

static bool holds(const char *start, const char *end, struct span word)
{
    for (; (start = memchr(start, *word.start, (size_t)(end - start))); start++)
        if ((size_t)(end - start) >= word.length && memcmp(start, word.start, word.length) == 0)
            return true;
    return false;
}

/* The start of a line, which begins a message of the validation layer if there are any nearby. */
static const char *find_boundary(const char *from, const char *end)
{
    const char *limit = from + MIN(end - from, BOUNDARY_SEARCH),
               *first = memchr(from, '\n', (size_t)(end - from));
    for (const char *line = first, *next; line && line < limit; line = next)
        if ((next = memchr(line + 1, '\n', (size_t)(end - line - 1))) &&
            holds(line, next, span_of("DEBUG-PRINTF")))
            return line + 1;
    return first ? first + 1 : end;
}

static void divide(struct reading *reading, struct span text, size_t most)
{
    const char *at = text.start, *end = at + text.length;
    for (size_t left = MAX(MIN(most, text.length / LEAST_STRETCH), 1); left && (at < end || !reading->count);
         left--) {
        const char *next = left > 1 ? find_boundary(at + (size_t)(end - at) / left, end) : end;
        reading->texts[reading->count++] = (struct span){at, (size_t)(next - at)};
        at = next;
    }
}

static void read_stretch(void *context, size_t item, unsigned worker)
{
    (void)worker;
    struct reading *reading = context;
    struct log log = reading->logs[item]; /* a copy shares no cache line */
    locale_t own_locale = uselocale(neutral_locale());
    log.is_last = item + 1 == reading->count;
    log.bytes_left = reading->texts[item].length;
    if (reading->csv.delimiter)
        read_csv_rows(&log, &reading->csv, reading->texts[item]);
    else if (reading->count > 1 || !is_json_array(reading->texts[item]) ||
             !read_json_array(&log, reading->texts[item]))
        read_lines(&log, reading->texts[item]);
    uselocale(own_locale);
    reading->logs[item] = log;
}

static void name_format(const struct log *log, struct trace *trace, bool is_csv)
{
    enum layout most = is_csv ? LAYOUT_CSV : LAYOUT_PATTERN;
    for (enum layout layout = 0; layout < LAYOUT_COUNT; layout++)
        most = log->lines_taken[layout] > log->lines_taken[most] ? layout : most;
    trace->format = layout_names[most];
    if (is_csv || log->drafts.count || log->overflow_line || (log->lines_taken[most] && log->cut_line))
        return;
    if (log->options->pattern)
        task_fail(log->task, GPUTRACE_E_INVALID, "%s matches none of its %s", phrase(PHRASE_PATTERN),
                  brief_plural(log->line, "line", "lines").text);
    else
        task_fail(log->task, GPUTRACE_E_CORRUPT,
                  "not a trace: it is text, but no line is a validation layer printf, a Triton print, a CUDA "
                  "assert or "
                  "part of a dump. For other output, %s",
                  phrase(PHRASE_GIVE_PATTERN));
}

/* Returns true if several stretches were read and one failed. The trace is then as it was. */
static bool read_text(struct log blank, struct trace *trace, struct span text, size_t most_stretches)
{
    struct reading reading = {.logs = {blank}};
    struct task *task = blank.task, attempt = {0};
    struct log *log = reading.logs;
    find_csv_headings(log, &text, &reading.csv);
    divide(&reading, text, most_stretches);
    for (size_t i = 0; i < reading.count && reading.count > 1; i++) {
        reading.logs[i] = i ? (struct log){.symbols = &reading.symbols[i], .options = blank.options} : *log;
        reading.logs[i].task = &attempt;
    }
    for (size_t i = 0; i < reading.count; i++)
        reading.logs[i].owner = task;
    parallel_for(task, reading.count, read_stretch, &reading);
    log->task = task;
    for (size_t i = 1; i < reading.count; i++) {
        if (!attempt.failed && task_running(task))
            log_absorb(log, &reading.logs[i]);
        log_free(&reading.logs[i]);
        symbols_free(&reading.symbols[i]);
    }
    if (attempt.failed)
        symbols_free(log->symbols);
    else if (task_running(task))
        name_format(log, trace, reading.csv.delimiter);
    if (!attempt.failed && task_running(task))
        log_finish(log, trace);
    log_free(log);
    return attempt.failed;
}

bool log_recognises(const uint8_t *bytes, size_t size)
{
    return has_utf16_mark(bytes, size) || !memchr(bytes, 0, MIN(size, 4096));
}

bool log_read(struct task *task, struct trace *trace, const struct open_options *options)
{
    struct log blank = {task, trace_add_symbols(task, trace), .options = options};
    if (!blank.symbols || !input_to_utf8(task, &trace->input))
        return false;
    size_t mark = utf8_mark_length(trace->input.bytes, trace->input.size);
    struct span text = {(const char *)trace->input.bytes + mark, trace->input.size - mark};
    trace->is_text = true;
    task_begin_phase(task, "parsing", text.length);
    /* One reader knows an error's line, and is not misled by a line end within quotes. */
    if (read_text(blank, trace, text, is_json_array(text) ? 1 : worker_count()))
        read_text(blank, trace, text, 1);
    return task_running(task);
}
