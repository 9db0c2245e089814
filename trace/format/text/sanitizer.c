/* Every line of the tool starts with nine equals signs. A report is a heading and then indented details:
 *
 *   ========= Invalid __global__ write of size 4 bytes
 *   =========     at scale_rows(float *, int)+0x90 in scale.cu:14
 *   =========     by thread (28,0,0) in block (3,0,0)
 *   =========     Access at 0x7f00000001f0 is out of bounds
 *
 * Each function gets a dispatch, since the tool does not tell launches apart. */
#include "trace/format/text/sanitizer.h"

#include "trace/format/text/device_assert.h"

#define MARK "========="

static const struct log_gap unprinted_errors = {"compute-sanitizer counts more errors than it printed",
                                                ": run it with --print-limit 0"};
static const struct log_gap no_summary = {"compute-sanitizer's output ends before its summary",
                                          ", so the program may not have been checked"};
static const struct log_gap only_host_errors = {"compute-sanitizer reports an error that is of no thread",
                                                ", so the kernels may not have run"};

/* What follows `phrase` in a text, or NULL. */
static const char *after(const char *text, const char *phrase)
{
    const char *found = strstr(text, phrase);
    return found ? found + strlen(phrase) : NULL;
}

/* The number that follows `phrase`, or 0. */
static uint32_t number_after(const char *text, const char *phrase)
{
    const char *at = after(text, phrase);
    uint32_t number = 0;
    return at && take_u32(&at, &number) ? number : 0;
}

/* ---- Where in the code ---- */

struct code_place {
    struct span function, file;
    uint32_t line;
};

/* Reads "FILE:LINE" up to the first colon that digits and then no word follow. Returns where that ends. */
static const char *read_file_and_line(const char *file, struct code_place *place)
{
    for (const char *colon = strchr(file, ':'); colon; colon = strchr(colon + 1, ':')) {
        const char *end = colon + 1;
        if (is_digit(*end) && take_u32(&end, &place->line) && !is_word_byte(*end)) {
            place->file = (struct span){file, (size_t)(colon - file)};
            return end;
        }
    }
    place->line = 0;
    return NULL;
}

/* Reads "FUNCTION+0x90 in FILE:LINE" or, from older versions, "0x90 in FILE:LINE:FUNCTION". With no line
 * information, they are "FUNCTION+0x90" and "0x90 in FUNCTION". */
static struct code_place read_place(const char *at)
{
    struct code_place place = {.function = span_of(at), .file = {"", 0}};
    const char *in = strstr(at, " in ");
    const char *line_end = in ? read_file_and_line(in + strlen(" in "), &place) : NULL;
    if (starts_with(at, "0x")) {
        if (line_end)
            place.function = span_of(line_end + (*line_end == ':'));
        else
            place.function = span_of(in ? in + strlen(" in ") : "");
        return place;
    }
    const char *offset = strstr(at, "+0x");
    if (offset || in)
        place.function.length = (size_t)((offset ? offset : in) - at);
    return place;
}

static void set_function(struct sanitizer *state, struct span signature)
{
    struct span name = bare_function_name(signature);
    text_clear(&state->function);
    text_append(&state->function, name.start, name.length);
}

static void read_own_place(struct log *log, struct sanitizer *state, const char *at)
{
    struct code_place place = read_place(at);
    state->entry.site = log_site(log, place.file, place.line);
    set_function(state, place.function);
}

/* An inlined function is followed by its callers, of which the last is the kernel. */
static void read_caller(struct sanitizer *state, const char *at)
{
    struct code_place place;
    const char *line_end = strstr(at, " in ") ? NULL : read_file_and_line(at, &place);
    if (line_end && *line_end == ':')
        set_function(state, span_of(line_end + 1));
    else
        set_function(state, read_place(at).function);
}

/* ---- Adding a report ---- */

static void add_report(struct log *log, struct sanitizer *state, struct span tag)
{
    if (state->function.failed)
        task_out_of_memory(log->task);
    struct log_entry entry = state->entry;
    entry.hazard = state->kind == REPORT_OTHER ? NULL : &state->hazard;
    entry.message = span_of(state->what.text);
    entry.tag = entry.hazard ? log_tag_with_message(log, tag, entry.message) : log_tag(log, tag);
    if (log_begin_in_function(log, state->origin, span_of(text_string(&state->function))))
        log_add(log, &entry);
    state->device_reports++;
}

static void flush_report(struct log *log, struct sanitizer *state)
{
    static const struct log_gap broken_report = {"a report of compute-sanitizer lacks its details",
                                                 ", so it is left out"};
    bool has_thread = state->origin.known == KNOWS_GROUP_AND_LOCAL;
    bool is_whole =
        state->kind == REPORT_HAZARD || state->kind == REPORT_RACE ? state->sides > 1 : has_thread;
    if (state->kind == REPORT_OTHER && !has_thread) {
        if (state->host_errors++ == 0)
            state->first_host_error =
                brief("line %" PRIu64 ": %.100s", state->first_line, state->heading.text);
    } else if (state->kind == REPORT_OTHER) {
        add_report(log, state, span_of(state->heading.text));
    } else if (state->kind != REPORT_NONE && !is_whole) {
        log_note_gap(log, &broken_report);
    } else if (state->kind != REPORT_NONE && state->kind != REPORT_RACE) {
        add_report(log, state, span_of(state->memory.text));
    }
    state->kind = REPORT_NONE;
}

/* ---- Headings ---- */

static const char *const access_nouns[] = {
    [ACCESS_READ] = "read", [ACCESS_WRITE] = "write", [ACCESS_ATOMIC] = "atomic access"};

static enum access_kind access_at(const char *word)
{
    word = skip_blanks(word);
    if (fold_case(*word) == 'w')
        return ACCESS_WRITE;
    return fold_case(*word) == 'a' ? ACCESS_ATOMIC : ACCESS_READ;
}

/* Takes "__global__". */
static bool take_memory(const char **cursor, struct sanitizer *state)
{
    const char *name = *cursor;
    const char *end = take_text(&name, "__") ? strstr(name, "__") : NULL;
    if (!end)
        return false;
    state->memory = brief("%.*s memory", (int)MIN(end - name, 40), name);
    *cursor = end + strlen("__");
    return true;
}

/* Reads "Invalid __global__ write of size 4 bytes" or "Uninitialized __global__ memory read of size 4". */
static bool read_access_heading(struct sanitizer *state, const char *at)
{
    bool is_uninitialised = take_text(&at, "Uninitialized ");
    if ((!is_uninitialised && !take_text(&at, "Invalid ")) || !take_memory(&at, state))
        return false;
    take_text(&at, "memory");
    state->entry.kind = is_uninitialised ? KIND_UNWRITTEN : KIND_BOUNDS;
    state->hazard.access = access_at(at);
    state->what = brief("%s", access_nouns[state->hazard.access]);

    uint32_t bytes = number_after(at, " of size ");
    if (bytes > 0)
        append_to(state->what.text, sizeof state->what.text, " of %s",
                  brief_plural(bytes, "byte", "bytes").text);
    return true;
}

/* Reads what follows "hazard detected at", which is "__shared__ 0x4 in block (1,0,0) :". */
static bool read_hazard_heading(struct sanitizer *state, const char *at)
{
    if (!take_memory(&at, state))
        return false;
    at = skip_blanks(at);
    const char *block = after(at, "block (");
    state->entry.kind = KIND_RACE;
    state->what = brief("%.*s", (int)MIN(strcspn(at, " "), 20), at);
    return block && take_triple(&block, state->origin.outer, ")");
}

/* Reads what follows "Race reported between", which is "Write access at PLACE". */
static bool read_race_heading(struct log *log, struct sanitizer *state, const char *at)
{
    const char *place = after(at, " access at ");
    if (!place)
        return false;
    state->entry.kind = KIND_RACE;
    state->memory = brief("shared memory");
    state->hazard.access = access_at(at);
    state->sides = 1;
    read_own_place(log, state, place);
    return true;
}

static enum report_kind read_heading(struct log *log, struct sanitizer *state, const char *text)
{
    const char *hazard = after(text, " hazard detected at ");
    const char *race = after(text, "Race reported between ");
    if (read_access_heading(state, text))
        return REPORT_ACCESS;
    if (hazard && read_hazard_heading(state, hazard))
        return REPORT_HAZARD;
    if (race && read_race_heading(log, state, race))
        return REPORT_RACE;
    if (starts_with(text, "Barrier error detected")) {
        state->entry.kind = KIND_RACE;
        state->hazard.access = ACCESS_BARRIER;
        state->memory = brief("barrier");
        state->what = brief("%s", text);
        return REPORT_BARRIER;
    }
    state->entry.kind = KIND_ASSERT;
    return REPORT_OTHER;
}

/* Returns false if the line is not surely the tool's. */
static bool begin_report(struct log *log, struct sanitizer *state, const char *text)
{
    state->origin = (struct origin){.known = KNOWS_NOTHING};
    state->entry = (struct log_entry){0};
    state->hazard = (struct log_hazard){0};
    state->what = (struct brief){""};
    state->sides = 0;
    state->first_line = log->line;
    state->heading = brief("%s", text);
    text_clear(&state->function);

    enum report_kind kind = read_heading(log, state, text);
    if (kind == REPORT_OTHER && !state->started)
        return false;
    state->kind = kind;
    state->reports++;
    return true;
}

/* Reads what follows "SUMMARY:", which is "4 errors", "96 errors were not printed", or "1 hazard displayed (1
 * error, 0 warnings)". */
static void read_summary(struct log *log, struct sanitizer *state, const char *at)
{
    uint32_t total = 0;
    take_u32(&at, &total);
    uint64_t found = (uint64_t)number_after(at, "displayed (") + number_after(at, ", ");
    if (MAX(total, found) > state->reports)
        log_note_gap(log, &unprinted_errors);
    state->has_summary = true;
    state->reports = 0;
}

/* ---- Details ---- */

/* Reads "Write Thread (0,0,0) at PLACE". The first of the two is the entry's own thread. */
static void read_hazard_side(struct log *log, struct sanitizer *state, const char *text)
{
    const char *at = after(text, " Thread (");
    uint32_t local[3];
    if (!at || !take_triple(&at, local, ")") || !take_text(&at, "at ") || state->sides > 1)
        return;

    enum access_kind access = access_at(text);
    struct brief side = brief("local (%u,%u,%u) %s", local[0], local[1], local[2],
                              access == ACCESS_READ ? "reads" : "writes");
    if (state->sides++ == 0) {
        state->origin.known = KNOWS_GROUP_AND_LOCAL;
        memcpy(state->origin.inner, local, sizeof local);
        state->hazard.access = access;
        state->what = brief("%s address %.20s", side.text, state->what.text);
        read_own_place(log, state, at);
        return;
    }
    struct code_place place = read_place(at);
    state->hazard.other_access = access;
    state->hazard.other_site = log_site(log, place.file, place.line);
    append_to(state->what.text, sizeof state->what.text, " and %s it, with no barrier between", side.text);
}

static struct brief at_line(const struct log *log, uint32_t site)
{
    return site ? brief(" at line %" PRIu32, log->sites.items[site - 1].line) : (struct brief){""};
}

/* Reads "and Read access at PLACE [96 hazards]". A report may have several, and each is a race. */
static void read_race_side(struct log *log, struct sanitizer *state, const char *text)
{
    const char *at = after(text, " access at ");
    if (!at || !take_text(&text, "and "))
        return;
    struct code_place place = read_place(at);
    const char *count = strrchr(at, '[');
    uint32_t hazards = count ? number_after(count, "[") : 1;

    state->hazard.other_access = access_at(text);
    state->hazard.other_site = log_site(log, place.file, place.line);
    state->entry.repeats = MAX(hazards, 1) - 1;
    state->what = brief("a %s%s and a %s%s, with no barrier between", access_nouns[state->hazard.access],
                        at_line(log, state->entry.site).text, access_nouns[state->hazard.other_access],
                        at_line(log, state->hazard.other_site).text);
    state->sides++;
    add_report(log, state, span_of(state->memory.text));
}

/* Reads "Access at 0x10 is out of bounds", and "and is 1 bytes after the nearest allocation at 0x0 of size
 * 496 bytes". */
static void read_address(struct sanitizer *state, const char *at)
{
    char *what = state->what.text;
    if (take_text(&at, "Access at ") || take_text(&at, "Access to ") || take_text(&at, "Address ")) {
        append_to(what, sizeof state->what.text, " at %.*s%s", (int)MIN(strcspn(at, " "), 20), at,
                  strstr(at, "misaligned") ? ", which is misaligned" : "");
        return;
    }
    const char *size = after(at, " of size ");
    const char *end = strstr(at, " the nearest allocation");
    if (!size || !end || !take_text(&at, "and is ") || at > end)
        return;

    /* Large sizes have separators of thousands. */
    uint64_t bytes = 0;
    for (; (is_digit(*size) || *size == ',' || *size == '.') && bytes <= UINT32_MAX; size++)
        if (is_digit(*size))
            bytes = 10 * bytes + (uint64_t)(*size - '0');
    state->hazard.size = bytes <= UINT32_MAX ? (uint32_t)bytes : 0;
    bool is_one = take_text(&at, "1 bytes");
    append_to(what, sizeof state->what.text, ", %s%.*s an allocation", is_one ? "1 byte" : "",
              (int)MAX(MIN(end - at, 40), 0), at);
    if (state->hazard.size)
        append_to(what, sizeof state->what.text, " of %s", brief_plural(bytes, "byte", "bytes").text);
}

static void read_detail(struct log *log, struct sanitizer *state, const char *text)
{
    const char *at = text;
    if (take_text(&at, "Device Frame:")) {
        read_caller(state, skip_blanks(at));
    } else if (state->kind == REPORT_HAZARD) {
        read_hazard_side(log, state, text);
    } else if (state->kind == REPORT_RACE) {
        read_race_side(log, state, text);
    } else if (take_text(&at, "at ")) {
        read_own_place(log, state, at);
    } else if (take_text(&at, "by thread (")) {
        bool has_local = take_triple(&at, state->origin.inner, ")") && take_text(&at, "in block (");
        if (has_local && take_triple(&at, state->origin.outer, ")"))
            state->origin.known = KNOWS_GROUP_AND_LOCAL;
    } else if (state->kind == REPORT_ACCESS) {
        read_address(state, text);
    }
}

/* ---- Lines ---- */

/* What follows the mark, or NULL. Other programs draw longer rules, and end their banners with one. */
static const char *text_after_mark(const char *line)
{
    const char *text = after(line, MARK);
    if (!text || (*text != '\0' && !is_blank(*text)) || ends_with(text, "=="))
        return NULL;
    return text;
}

/* Returns false if the line is not surely the tool's. */
static bool read_unindented(struct log *log, struct sanitizer *state, const char *text)
{
    flush_report(log, state);
    if (starts_with(text, "COMPUTE-SANITIZER") || starts_with(text, "CUDA-MEMCHECK"))
        state->has_summary = false;
    else if (strstr(text, "errors were not printed") || strstr(text, "error was not printed"))
        log_note_gap(log, &unprinted_errors);
    else if (take_text(&text, "ERROR SUMMARY:") || take_text(&text, "RACECHECK SUMMARY:"))
        read_summary(log, state, text);
    else if (*text == '\0' || starts_with(text, "LEAK SUMMARY"))
        return state->started;
    else
        return begin_report(log, state, text);
    return true;
}

/* A copy from a web page may have lost its indentation, so details are also known by how they start. */
static bool is_detail(const char *text)
{
    static const char *const starts[] = {"at ",         "by thread",    "and ",         "Access ",
                                         "Address ",    "Saved ",       "Host Frame",   "Device Frame",
                                         "Read Thread", "Write Thread", "Current Value"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (starts_with(skip_blanks(text), starts[i]))
            return true;
    return text[0] != '\0' && is_blank(text[1]);
}

enum line_result read_sanitizer_line(struct log *log, struct sanitizer *state, const char *line)
{
    const char *text = text_after_mark(line);
    if (!text)
        return LINE_FOREIGN;
    if (!log_needs_one_reader(log))
        return LINE_TAKEN;

    if (is_detail(text)) {
        if (state->kind != REPORT_NONE)
            read_detail(log, state, skip_blanks(text));
        return state->started ? LINE_TAKEN : LINE_FOREIGN;
    }
    if (!read_unindented(log, state, skip_blanks(text)))
        return LINE_FOREIGN;
    state->started = true;
    return LINE_TAKEN;
}

void sanitizer_finish(struct log *log, struct sanitizer *state)
{
    flush_report(log, state);
    if (state->host_errors > 0) {
        text_format(&log->note, "compute-sanitizer also reports %s of no thread; the first is in %s",
                    brief_plural(state->host_errors, "error", "errors").text, state->first_host_error.text);
        if (state->device_reports == 0)
            log_note_gap(log, &only_host_errors);
    }
    if (state->started && !state->has_summary && state->device_reports == 0)
        log_note_gap(log, &no_summary);
    text_free(&state->function);
}
