/* Reads a text log. A long one is divided into chunks, which are parsed on every core and then merged. */
#include "trace/format/text/read.h"

#include "trace/base/wording.h"
#include "trace/format/text/dump_csv.h"
#include "trace/format/text/dump_json.h"
#include "trace/format/text/finish.h"
#include "trace/format/text/lines.h"
#include "trace/format/text/merge.h"
#include "trace/format/text/named_values.h"
#include "trace/format/text/validation.h"

static const char *const layout_names[LAYOUT_COUNT] = {
    [LAYOUT_PATTERN] = "printf log",
    [LAYOUT_JSON] = "JSON dump",
    [LAYOUT_TRITON] = "Triton log",
    [LAYOUT_ASSERT] = "CUDA asserts",
    [LAYOUT_VALIDATION] = "validation layer log",
    [LAYOUT_SANITIZER] = "compute-sanitizer log",
    [LAYOUT_METAL] = "Metal validation log",
    [LAYOUT_INTERPRETER] = "Triton interpreter log",
    [LAYOUT_CUTE] = "printed tensors",
    [LAYOUT_NAMED] = "printf log",
    [LAYOUT_ARRAY] = "printed arrays",
    [LAYOUT_CSV] = "CSV dump",
};

struct chunks {
    size_t count;
    struct span texts[MAX_WORKERS];
    struct log logs[MAX_WORKERS];
    struct symbols symbols[MAX_WORKERS]; /* of all but the first, which has the trace's own */
    bool is_csv;
    struct csv_layout csv;
};

/* ---- Dividing the text ---- */

static bool contains(const char *start, const char *end, const char *word)
{
    size_t length = strlen(word);
    for (const char *at = start; (size_t)(end - at) >= length; at++)
        if (*at == *word && memcmp(at, word, length) == 0)
            return true;
    return false;
}

/* The line feed that ends the line at `at`, or NULL. */
static const char *find_newline(const char *at, const char *end)
{
    return memchr(at, '\n', (size_t)(end - at));
}

/* Returns the start of a line after `from`. A message of the validation layer has several lines, so if there
 * is one nearby, its first is chosen. */
static const char *find_boundary(const char *from, const char *end)
{
    enum { SEARCH_BYTES = 1 << 16 };
    const char *first = find_newline(from, end);
    if (!first)
        return end;

    for (const char *newline = first; newline - from < SEARCH_BYTES;) {
        const char *next = find_newline(newline + 1, end);
        if (!next)
            break;
        if (contains(newline, next, VALIDATION_MESSAGE_MARK))
            return newline + 1;
        newline = next;
    }
    return first + 1;
}

/* Makes at least one chunk, even of no text. */
static void divide(struct chunks *chunks, struct span text, size_t most)
{
    enum { MIN_CHUNK_BYTES = 1 << 19 };
    const char *at = text.start;
    const char *end = text.start + text.length;
    size_t left = MIN(most, text.length / MIN_CHUNK_BYTES);
    assert(left <= MAX_WORKERS);
    do {
        const char *next = end;
        if (left > 1) {
            next = find_boundary(at + (size_t)(end - at) / left, end);
            left--;
        }
        chunks->texts[chunks->count++] = (struct span){at, (size_t)(next - at)};
        at = next;
    } while (at < end);
}

/* ---- Parsing ---- */

static void parse_chunk(const struct chunks *chunks, struct log *log, struct span text)
{
    if (chunks->is_csv) {
        read_csv_rows(log, &chunks->csv, text);
        return;
    }
    if (chunks->count == 1 && is_json_array(text) && read_json_array(log, text))
        return;
    read_lines(log, text);
}

static void read_chunk(void *context, size_t item, unsigned worker)
{
    (void)worker;
    struct chunks *chunks = context;
    struct log log = chunks->logs[item]; /* a copy shares no cache line with another worker's */
    log.is_last_chunk = item + 1 == chunks->count;
    log.bytes_left = chunks->texts[item].length;

    locale_t own_locale = uselocale(neutral_locale());
    parse_chunk(chunks, &log, chunks->texts[item]);
    uselocale(own_locale);
    chunks->logs[item] = log;
}

/* Reads the chunks and merges them into the first. If there are several, an error in one does not fail the
 * task: it makes this return false. */
static bool read_chunks(struct task *task, struct chunks *chunks)
{
    struct task attempt = {0};
    struct log *whole = &chunks->logs[0];
    for (size_t i = 1; i < chunks->count; i++)
        chunks->logs[i] = (struct log){
            .symbols = &chunks->symbols[i], .options = whole->options, .guesses = whole->guesses};
    for (size_t i = 0; i < chunks->count; i++) {
        chunks->logs[i].task = chunks->count > 1 ? &attempt : task;
        chunks->logs[i].owner = task;
        chunks->logs[i].is_divided = chunks->count > 1;
    }
    parallel_for(task, chunks->count, read_chunk, chunks);

    whole->task = task;
    for (size_t i = 1; i < chunks->count; i++) {
        if (!attempt.failed && task_running(task))
            log_merge(whole, &chunks->logs[i]);
        log_free(&chunks->logs[i]);
        symbols_free(&chunks->symbols[i]);
    }
    return !attempt.failed;
}

/* ---- The trace ---- */

/* The layout that most lines were in. */
static enum layout main_layout(const struct log *log, bool is_csv)
{
    enum layout most = is_csv ? LAYOUT_CSV : LAYOUT_PATTERN;
    for (enum layout layout = 0; layout < LAYOUT_COUNT; layout++)
        if (log->lines_taken[layout] > log->lines_taken[most])
            most = layout;
    return most;
}

static bool fail_as_no_log(const struct log *log)
{
    if (log->options->pattern)
        return task_fail(log->task, GPUTRACE_E_INVALID, "%s matches none of its %s", phrase(PHRASE_PATTERN),
                         brief_plural(log->line, "line", "lines").text);
    return task_fail(
        log->task, GPUTRACE_E_CORRUPT,
        "not a trace: it is text, but no line is a known tool's message, a name=value, a printed array or "
        "part of a dump. For other output, %s",
        phrase(PHRASE_GIVE_PATTERN));
}

static void note_how_it_was_read(struct log *log, struct trace *trace)
{
    struct text note = {0};
    describe_named_values(log, &note);
    text_format(&note, "; %s says otherwise", phrase(PHRASE_PATTERN));
    if (note.failed)
        task_out_of_memory(log->task);
    else
        trace_add_note(log->task, trace, note.bytes);
    text_free(&note);
}

static bool make_trace(struct log *log, struct trace *trace, bool is_csv)
{
    enum layout layout = main_layout(log, is_csv);
    trace->format = layout_names[layout];
    bool has_entries = log->drafts.count > 0;
    if (layout == LAYOUT_ASSERT && has_entries && log->drafts.items[0].known == KNOWS_NOTHING)
        trace->format = "HIP asserts";

    /* A log with no entries is still one if it shows that it has lost them, or that a tool found nothing. */
    bool lost_entries = (log->gap || log->cut_line) && log->lines_taken[layout];
    bool is_clean_run = log->lines_taken[LAYOUT_SANITIZER] > 0 && !log->options->pattern;
    if (!is_csv && !has_entries && !lost_entries && !is_clean_run)
        return fail_as_no_log(log);
    if (!has_entries && is_clean_run) {
        trace_set_once(log->task, &trace->if_empty, "compute-sanitizer reported no errors");
        trace->has_other_checks = true;
    }
    if (log->lines_taken[LAYOUT_NAMED] > 0)
        note_how_it_was_read(log, trace);
    return log_finish(log, trace);
}

/* Whether no known layout gave anything, so that it is worth guessing. */
static bool should_guess(const struct log *log, bool is_csv)
{
    if (is_csv || log->guesses || log->options->pattern || log->drafts.count > 0 || log->lines_skipped == 0)
        return false;
    return main_layout(log, false) == LAYOUT_PATTERN || main_layout(log, false) == LAYOUT_SANITIZER;
}

/* How the text is to be read. */
struct attempt {
    size_t most_chunks;
    bool guesses;
};

/* `blank` is the log to start from. If this returns false, it has changed the attempt, which must be made
 * again. The task and the trace are then as they were. */
static bool read_in_chunks(const struct log *blank, struct trace *trace, struct span text,
                           struct attempt *attempt)
{
    struct chunks chunks = {.logs = {*blank}};
    struct log *log = &chunks.logs[0];
    log->guesses = attempt->guesses;
    chunks.is_csv = find_csv_headings(log, &text, &chunks.csv);
    divide(&chunks, text, attempt->most_chunks);

    /* After an error, one reader tries again. It knows the line's true number, and it cannot have been misled
     * by a chunk that began within quotes or within a report. */
    bool is_done = false;
    if (!read_chunks(blank->task, &chunks))
        attempt->most_chunks = 1;
    else if (task_running(blank->task) && should_guess(log, chunks.is_csv))
        attempt->guesses = true;
    else
        is_done = true;

    if (!is_done)
        symbols_free(log->symbols);
    else if (task_running(blank->task))
        make_trace(log, trace, chunks.is_csv);
    log_free(log);
    return is_done;
}

/* Text may have a stray NUL, or a run of them where its writer was cut off. Binary data has many such runs,
 * and other control characters. */
bool log_recognises(const uint8_t *bytes, size_t size)
{
    enum { BYTES_SAMPLED = 4096, BYTES_PER_ODDITY = 64 };
    size_t sampled = MIN(size, BYTES_SAMPLED);
    if (has_utf16_mark(bytes, size) || !memchr(bytes, 0, sampled))
        return true;

    size_t oddities = 0;
    size_t printable = 0;
    for (size_t i = 0; i < size && printable + oddities < BYTES_SAMPLED; i++) {
        if (bytes[i] >= ' ' || (bytes[i] != 0 && strchr("\t\n\r\033", bytes[i])))
            printable++;
        else if (bytes[i] != 0 || i == 0 || bytes[i - 1] != 0)
            oddities++;
    }
    return oddities <= 2 + printable / BYTES_PER_ODDITY && printable > 4 * oddities;
}

bool log_read(struct task *task, struct trace *trace, const struct open_options *options)
{
    struct log blank = {.task = task, .symbols = trace_add_symbols(task, trace), .options = options};
    if (!blank.symbols || !input_to_utf8(task, &trace->input))
        return false;

    size_t mark = utf8_mark_length(trace->input.bytes, trace->input.size);
    struct span text = {(const char *)trace->input.bytes + mark, trace->input.size - mark};
    trace->is_text = true;
    task_begin_phase(task, "parsing", text.length);

    struct attempt attempt = {.most_chunks = is_json_array(text) ? 1 : worker_count()};
    while (!read_in_chunks(&blank, trace, text, &attempt))
        task_begin_phase(task, "parsing", text.length);
    return task_running(task);
}
