/* debugPrintfEXT, as the Vulkan validation layer reports it. Up to 1.3.290 a message lies among its details
 * on one line; since then the details follow on lines of their own. */
#include "trace/log/log.h"
#include "trace/query/lexer.h"

#define ANCHOR     "-DEBUG-PRINTF"
#define TRUNCATION "Debug Printf message was truncated"
#define GENERATED  "Debug shader printf message generated"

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
    state->launches += key != state->launch_key;
    state->launch_key = key;
    state->origin.launch = state->launches;
    state->had_thread = state->origin.known == KNOWS_GLOBAL;
    state->had_site = state->site;
    state->pending = false;
    if (!state->awaiting_text)
        add_entries(log, state);
}

/* ---- Details ---- */

static const char *after(const char *text, const char *marker)
{
    const char *at = strstr(text, marker);
    return at ? at + strlen(marker) : NULL;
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
    const char *digits = is_new ? (end ? end + 1 : NULL) : after(at, "line ");
    if (digits && take_u32(&digits, &line) && (is_new || *digits))
        state->site = log_site(log, (struct span){at, end ? (size_t)(end - at) : 0}, line);
}

/* Takes in the details that may come before a message. Returns where they end, or NULL if there are none. */
static const char *read_details(struct validation *state, const char *text)
{
    const char *end = NULL, *at;
    char *number_end;
    if ((at = after(text, "Command buffer ")) && (at = after(at, "(0x")))
        state->command_buffer = strtoull(at, &number_end, 16),
        text = end = number_end + strspn(number_end, ").");
    if ((at = after(text, "Dispatch Index ")) || (at = after(text, "Draw Index ")))
        state->index = strtoull(at, &number_end, state->in_hex ? 16 : 10),
        text = end = number_end + (*number_end == '.');
    if ((at = after(text, "Shader Module ")) && (at = after(at, ")")))
        text = end = at + (*at == '.');
    if ((at = after(text, "Instruction Index = ")))
        text = end = at + strspn(at, "0123456789.");
    if ((at = after(text, "Stage = ")))
        text = end = strchr(at, ')') ? strchr(at, ')') + 1 : at + strlen(at);
    if (at && (at = after(at, "Global invocation ID (x, y, z) = (")) &&
        take_triple(&at, state->origin.outer, ")")) {
        state->origin.known = KNOWS_GLOBAL;
        end = at;
    }
    return end;
}

/* Ends the text where the source line's details begin. Returns whether there were any. */
static bool cut_off_source(struct log *log, struct validation *state, char *text)
{
    char *source = strstr(text, GENERATED);
    if (source)
        read_source(log, state, source + strlen(GENERATED));
    if (source || (source = strstr(text, "Unable to find ")))
        *source = '\0';
    return source;
}

/* ---- Lines ---- */

static void read_body(struct log *log, struct validation *state, char *body, bool ends_line)
{
    state->open_ended = !cut_off_source(log, state, body) && ends_line;
    const char *at = skip_blanks(body), *call_end = strstr(at, "():");
    if (starts_with(at, "vk") && call_end)
        at = call_end + strlen("():");
    if (take_text(&at, "pSubmits["))
        at += strspn(at, "0123456789]");
    take_text(&at, "DebugPrintf:");
    const char *details_end =
        starts_with(skip_blanks(at), "Command buffer ") ? read_details(state, at) : NULL;
    at = skip_blanks(details_end ? details_end : at);
    size_t length = strlen(at);
    while (length && at[length - 1] == ' ')
        length--;
    text_clear(&state->message);
    text_append(&state->message, at, length);
    state->awaiting_text = length == 0;
}

/* The start of a message id, given its anchor. */
static char *id_start(const char *line, char *anchor)
{
    static const char *const kinds[] = {"UNASSIGNED", "WARNING", "VVL"};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if ((size_t)(anchor - line) >= strlen(kinds[i]) && starts_with(anchor - strlen(kinds[i]), kinds[i]))
            return anchor - strlen(kinds[i]);
    return NULL;
}

static char *find_id(char *text)
{
    for (char *anchor = text; (anchor = strstr(anchor, ANCHOR)); anchor++)
        if (id_start(text, anchor))
            return id_start(text, anchor);
    return NULL;
}

/* Printed straight to standard output, records follow one another with no line end. Returns the next. */
static char *read_record(struct log *log, struct validation *state, char *id)
{
    flush(log, state);
    state->pending = true;
    state->in_hex = *id != 'V';
    state->origin = (struct origin){.known = KNOWS_NOTHING};
    state->command_buffer = state->index = state->site = 0;
    char *body = strstr(id, ANCHOR) + strlen(ANCHOR);
    char *header_end = *body == '(' || starts_with(body, " ]") ? strstr(body, "MessageID = 0x") : NULL;
    if (header_end)
        body = header_end + strlen("MessageID = 0x"), body += strspn(body, "0123456789abcdef");
    else if (*body == '(')
        body += strlen(body);
    body += strspn(body, " ]|:");

    char *next = find_id(body), first = next ? *next : '\0';
    if (next)
        *next = '\0';
    state->pending = !strstr(body, TRUNCATION);
    read_body(log, state, body, !next);
    if (next)
        *next = first;
    return next;
}

static enum verdict read_follower(struct log *log, struct validation *state, char *line)
{
    if (strstr(line, "Objects: ") || (strstr(line, "] 0x") && strstr(line, ", type: ")) ||
        (strstr(line, "] Vk") && strstr(line, " 0x")))
        return LINE_TAKEN;
    if (!state->pending)
        return LINE_FOREIGN;
    if (state->awaiting_text) {
        size_t prefix = match_but_for_digits(line, text_string(&state->prefix));
        read_body(log, state, line + prefix, true);
        return LINE_TAKEN;
    }
    bool has_source = cut_off_source(log, state, line);
    bool is_detail = read_details(state, line) || has_source || strstr(line, "Pipeline (0x") ||
                     strstr(line, "SPIR-V Instruction");
    state->open_ended &= !is_detail;
    return is_detail ? LINE_TAKEN : LINE_FOREIGN;
}

bool note_truncation(struct log *log, const char *line)
{
    return strstr(line, TRUNCATION) &&
           trace_note(log->task, &log->trace->incomplete,
                      "the validation layer's buffer overflowed (line %" PRIu64
                      "), so messages are missing: raise printf_buffer_size, or use `gputrace capture`",
                      log->line);
}

enum verdict read_validation_line(struct log *log, struct validation *state, char *line)
{
    bool truncated = note_truncation(log, line);
    char *id = find_id(line);
    if (!id && truncated)
        state->pending &= !state->awaiting_text;
    if (!id)
        return truncated ? LINE_TAKEN : state->message.bytes ? read_follower(log, state, line) : LINE_FOREIGN;

    const char *banner = strstr(line, "Validation ");
    text_clear(&state->prefix);
    text_append(&state->prefix, line, (size_t)((banner && banner < id ? banner : id) - line));
    bool unended = log->unended;
    log->unended = false; /* for the records before the last */
    while (id)
        id = read_record(log, state, id);
    log->unended = unended;
    return LINE_TAKEN;
}

void validation_finish(struct log *log, struct validation *state)
{
    bool lacks_details = (state->had_thread && state->origin.known != KNOWS_GLOBAL) ||
                         (log->unended && state->had_site && !state->site);
    if (state->pending && (state->awaiting_text || lacks_details))
        log_note_cut(log);
    else
        flush(log, state);
    text_free(&state->message);
    text_free(&state->format);
    text_free(&state->prefix);
}
