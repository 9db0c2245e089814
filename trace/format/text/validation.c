/* debugPrintfEXT, as the Vulkan validation layer reports it. Up to 1.3.290 a message lies among its details
 * on one line; since then the details follow on lines of their own. */
#include "trace/base/text.h"
#include "trace/format/text/log.h"

enum { MAX_ARGUMENTS = 64 };

/* ---- The message ---- */

static bool take_argument(const char **cursor, const char *text, struct number *number)
{
    const char *at = *cursor;
    if ((at > text && (is_word_byte(at[-1]) || at[-1] == '.')) || !take_number(&at, number) ||
        is_word_byte(*at))
        return false;
    *cursor = at;
    return true;
}

/* Works the format out again, so that the tags are those that `gputrace capture` would give. */
static uint32_t split_message(const char *text, struct text *format, struct number *numbers,
                              const char **rest)
{
    uint32_t count = 0;
    text_clear(format);
    *rest = text;
    for (const char *at = text; *at;) {
        const char *start = at;
        bool is_argument = count < MAX_ARGUMENTS && take_argument(&at, text, &numbers[count]);
        if (!is_argument && *at++ != '%')
            continue;
        text_append(format, *rest, (size_t)(start - *rest));
        text_add(format, is_argument ? "%s" : "%%");
        count += is_argument;
        *rest = at;
    }
    text_add(format, *rest);
    return count;
}

static void add_entries(struct log *log, struct validation *state)
{
    struct number numbers[MAX_ARGUMENTS];
    const char *text = text_string(&state->message), *rest;
    uint32_t count = split_message(text, &state->format, numbers, &rest);
    if (state->message.failed || state->format.failed)
        task_out_of_memory(log->task);
    struct log_entry entry = {log_printf_tags(log, text_string(&state->format), count), state->site,
                              .kind = KIND_VALUE};
    if ((count && !log_number_is_whole(log, entry.tag + count - 1, &numbers[count - 1],
                                       state->open_ended ? rest : "  ")) ||
        !log_begin_record(log, &state->origin))
        return;
    for (uint32_t i = 0; i < MAX(count, 1); i++, entry.tag++) {
        entry.value = count ? number_value(&numbers[i]) : entry.value;
        entry.message = (struct span){text, count ? state->message.length : 0};
        log_add(log, &entry);
    }
}

static void flush(struct log *log, struct validation *state)
{
    if (!state->pending)
        return;
    uint64_t key = state->command_buffer * 0x9E3779B97F4A7C15u + state->index;
    log->first_launch_key = log->launches ? log->first_launch_key : key;
    log->launches += !log->launches || key != log->launch_key;
    log->launch_key = key;
    state->origin.launch = COUNTED_LAUNCH + log->launches;
    state->had_thread = state->origin.known == KNOWS_GLOBAL;
    state->had_site = state->site;
    state->pending = false;
    if (!state->awaiting_text)
        add_entries(log, state);
}

/* ---- Details ---- */

enum marker {
    MARK_ID,
    MARK_TRUNCATED,
    MARK_SOURCE,
    MARK_NO_SOURCE,
    MARK_OBJECTS,
    MARK_OBJECT,
    MARK_MESSAGE_ID,
    MARK_BUFFER,
    MARK_DISPATCH,
    MARK_DRAW,
    MARK_PIPELINE,
    MARK_MODULE,
    MARK_INSTRUCTION,
    MARK_STAGE,
    MARK_THREAD,
    MARKERS
};

#define WORDS(text)                                                                                          \
    {                                                                                                        \
        text, sizeof text - 1                                                                                \
    }
static const struct span markers[MARKERS] = {
    WORDS("DEBUG-PRINTF"),
    WORDS("Debug Printf message was truncated"),
    WORDS("Debug shader printf message generated"),
    WORDS("Unable to find "),
    WORDS("Objects: "),
    WORDS("] 0x"),
    WORDS("MessageID = 0x"),
    WORDS("Command buffer "),
    WORDS("Dispatch Index "),
    WORDS("Draw Index "),
    WORDS("Pipeline ("),
    WORDS("Shader Module "),
    WORDS("Instruction Index = "),
    WORDS("Stage = "),
    WORDS("Global invocation ID (x, y, z) = ("),
};

/* Where the first of each marker ends, or NULL. */
struct sighting {
    char *after[MARKERS];
    char *id; /* the start of the next message's */
    bool any;
};

static char *start_of(const struct sighting *seen, enum marker marker)
{
    return seen->after[marker] - markers[marker].length;
}

static char *id_start(const char *text, char *marker)
{
    static const char *const kinds[] = {"VVL-", "UNASSIGNED-", "WARNING-"};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if ((size_t)(marker - text) >= strlen(kinds[i]) && starts_with(marker - strlen(kinds[i]), kinds[i]))
            return marker - strlen(kinds[i]);
    return NULL;
}

/* One pass finds them all. It stops at a message id. */
static void look_for_markers(char *text, struct sighting *seen)
{
    *seen = (struct sighting){0};
    for (char *at = text; !seen->id && (at = strpbrk(at, "CDGIMOPSU]"));) {
        enum marker m = 0;
        while (m < MARKERS && (memcmp(at, markers[m].start, 2) != 0 ||
                               strncmp(at, markers[m].start, markers[m].length) != 0))
            m++;
        if (m == MARK_ID)
            seen->id = id_start(text, at);
        at += m < MARKERS ? markers[m].length : 1;
        if (m < MARKERS && (m == MARK_ID || !seen->after[m]))
            seen->after[m] = at;
        seen->any |= m < MARKERS && m != MARK_ID;
    }
}

/* " in file a.comp at line 6." or " at a.comp:5", perhaps with a column. */
static void read_source(struct log *log, struct validation *state, const char *at)
{
    uint32_t line;
    bool is_new = take_text(&at, "at ") && !starts_with(at, "line ");
    take_text(&at, "in file ");
    const char *end = is_new ? strchr(at, ':') : strstr(at, " at line ");
    while (is_new && end && !is_digit(end[1]))
        end = strchr(end + 1, ':');
    const char *digits = is_new ? end : strstr(at, "line ");
    if (digits && take_text(&digits, is_new ? ":" : "line") && take_u32(&digits, &line) &&
        (is_new || *digits))
        state->site = log_site(log, (struct span){at, end ? (size_t)(end - at) : 0}, line);
}

/* Returns where the details that may come before a message end; `text` if there are none. */
static const char *read_details(struct validation *state, const struct sighting *seen, const char *text)
{
    char *const *after = seen->after, *end = NULL;
    if (after[MARK_BUFFER] && (end = strstr(after[MARK_BUFFER], "(0x")))
        state->command_buffer = bytes_key(end, strcspn(end, ")"));
    if (after[MARK_DISPATCH] || after[MARK_DRAW]) /* it is only compared, so its base does not matter */
        state->index = strtoull(after[after[MARK_DISPATCH] ? MARK_DISPATCH : MARK_DRAW], NULL, 16);
    const char *at = after[MARK_THREAD];
    if (at && take_triple(&at, state->origin.outer, ")")) {
        state->origin.known = KNOWS_GLOBAL;
        return at;
    }
    for (enum marker last = MARK_STAGE; last >= MARK_BUFFER; last--)
        if (after[last] && (end = strchr(after[last], last == MARK_STAGE ? ')' : '.')))
            return end + 1;
    return text;
}

/* Ends the text where the source line's details begin. Returns whether there were any. */
static bool cut_off_source(struct log *log, struct validation *state, const struct sighting *seen)
{
    enum marker marker = seen->after[MARK_SOURCE] ? MARK_SOURCE : MARK_NO_SOURCE;
    if (seen->after[MARK_SOURCE])
        read_source(log, state, seen->after[MARK_SOURCE]);
    if (seen->after[marker])
        *start_of(seen, marker) = '\0';
    return seen->after[marker];
}

/* ---- Lines ---- */

static void read_body(struct log *log, struct validation *state, const struct sighting *seen, const char *at)
{
    const char *call_end = starts_with(at = skip_blanks(at), "vk") ? strstr(at, "():") : NULL;
    at = call_end ? call_end + strlen("():") : at;
    if (take_text(&at, "pSubmits["))
        at += strspn(at, "0123456789]");
    take_text(&at, "DebugPrintf:");
    if (seen->after[MARK_BUFFER] && start_of(seen, MARK_BUFFER) == skip_blanks(at))
        at = read_details(state, seen, at);
    state->open_ended = !cut_off_source(log, state, seen) && !seen->id;
    size_t length = strlen(at = skip_blanks(at));
    while (length && at[length - 1] == ' ')
        length--;
    text_clear(&state->message);
    text_append(&state->message, at, length);
    state->awaiting_text = length == 0;
}

/* Printed straight to standard output, records follow one another with no line end. This moves `seen` on. */
static void read_record(struct log *log, struct validation *state, struct sighting *seen)
{
    char *body = seen->after[MARK_ID];
    look_for_markers(body, seen);
    if (*body == '(' && seen->id && starts_with(seen->after[MARK_ID], " ]"))
        look_for_markers(body = seen->after[MARK_ID], seen);
    if (seen->after[MARK_MESSAGE_ID])
        body = seen->after[MARK_MESSAGE_ID] + strspn(seen->after[MARK_MESSAGE_ID], "0123456789abcdef");
    body += *body == '(' ? strlen(body) : strspn(body, " ]|:");

    flush(log, state);
    state->pending = !seen->after[MARK_TRUNCATED];
    state->origin = (struct origin){.known = KNOWS_NOTHING};
    state->command_buffer = state->index = state->site = 0;
    if (seen->after[MARK_TRUNCATED])
        log->overflow_line = log->overflow_line ? log->overflow_line : log->line;
    if (seen->id)
        *seen->id = '\0';
    read_body(log, state, seen, body);
}

static enum verdict read_follower(struct log *log, struct validation *state, const struct sighting *seen,
                                  char *line)
{
    if (seen->after[MARK_OBJECTS] || (seen->after[MARK_OBJECT] && strstr(line, ", type: ")))
        return LINE_TAKEN;
    if (state->pending && state->awaiting_text) {
        read_body(log, state, seen, line + match_but_for_digits(line, text_string(&state->prefix)));
        return LINE_TAKEN;
    }
    if (!state->pending || !seen->any || seen->after[MARK_OBJECT] || seen->after[MARK_MESSAGE_ID])
        return strstr(line, "] Vk") ? LINE_TAKEN : LINE_FOREIGN;
    read_details(state, seen, line);
    cut_off_source(log, state, seen);
    state->open_ended = false;
    return LINE_TAKEN;
}

bool note_truncation(struct log *log, const char *line)
{
    bool found = strstr(line, markers[MARK_TRUNCATED].start);
    log->overflow_line = found && !log->overflow_line ? log->line : log->overflow_line;
    return found;
}

enum verdict read_validation_line(struct log *log, struct validation *state, char *line)
{
    struct sighting seen;
    look_for_markers(line, &seen);
    if (seen.after[MARK_TRUNCATED] && note_truncation(log, line) && !seen.id) {
        state->pending &= !state->awaiting_text;
        return LINE_TAKEN;
    }
    if (!seen.id)
        return state->started ? read_follower(log, state, &seen, line) : LINE_FOREIGN;

    const char *banner = seen.id > line ? strstr(line, "Validation ") : NULL;
    text_clear(&state->prefix);
    text_append(&state->prefix, line, (size_t)((banner && banner < seen.id ? banner : seen.id) - line));
    state->started = true;
    bool unended = log->unended;
    log->unended = false; /* for the records before the last */
    while (seen.id)
        read_record(log, state, &seen);
    log->unended = unended;
    return LINE_TAKEN;
}

void validation_finish(struct log *log, struct validation *state)
{
    bool lacks_details = (state->had_thread && state->origin.known != KNOWS_GLOBAL) ||
                         (log->unended && state->had_site && !state->site);
    if (log->is_last && state->pending && (state->awaiting_text || lacks_details))
        log_note_cut(log);
    else
        flush(log, state);
    text_free(&state->message);
    text_free(&state->format);
    text_free(&state->prefix);
}
