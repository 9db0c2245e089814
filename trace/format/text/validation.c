/* Reads the validation layer's printf messages in the layout of any SDK. Up to 1.3.290, a message's text lies
 * among its details on one line. Since then, the details follow on lines of their own:
 *
 *   VVL-DEBUG-PRINTF loss=0.5 step=3
 *   Stage = Compute.  Global invocation ID (x, y, z) = (7, 0, 0)
 *   Command buffer (0x5500aa00)
 *
 * So the parser expects no order. It finds the fixed phrases in a line, its *markers*, and reads what follows
 * each. */
#include "trace/format/text/validation.h"

/* ---- The message's text ---- */

/* Takes a number that is not part of a word, or of something like a version. */
static bool take_argument(const char **cursor, const char *text, struct number *number)
{
    const char *at = *cursor;
    if (at > text &&
        (is_word_byte(at[-1]) || at[-1] == '.' || (at[-1] == '#' && at - text > 1 && at[-2] == '.')))
        return false;
    if (!take_number(&at, number) || is_word_byte(*at) || (*at == '.' && is_digit(at[1])))
        return false;
    *cursor = at;
    return true;
}

/* The length of what could be one number or two, as "1,5" could, or of the rounded "1.#J" of Windows; or else
 * 0. In brackets, or among more of them, a comma is taken to separate. */
static size_t unreadable_length(const char *text, const char *at, int open_brackets)
{
    if (!is_digit(*at) || (at > text && (is_word_byte(at[-1]) || at[-1] == '.' || at[-1] == ',')))
        return 0;
    const char *end = at + strspn(at, "0123456789");
    struct number number;
    if (starts_with(end, ".#") && !take_number(&(const char *){at}, &number))
        return (size_t)(end - at) + strlen(".#");
    if (open_brackets > 0 || *end != ',' || !is_digit(end[1]))
        return 0;
    end += 1 + strspn(end + 1, "0123456789");
    return number_goes_on(end) || (*end == ',' && starts_like_number(end + 1)) ? 0 : (size_t)(end - at);
}

/* Finds the numbers of the pending message, and works its format out again, so that the tags are those that
 * `gputrace capture` would give. Returns what follows the last number. */
static const char *split_message(struct log *log, struct validation *state)
{
    const char *text = text_string(&state->message);
    const char *copied = text; /* the format has all before this */
    int open_brackets = 0;
    bool is_understood = true;
    text_clear(&state->format);
    state->numbers.count = 0;
    for (const char *at = text; *at;) {
        const char *start = at;
        size_t sign = *at == '-';
        size_t unreadable = unreadable_length(text, at + sign, open_brackets);
        struct number number;
        if (unreadable > 0) {
            is_understood = false;
            at += sign + unreadable;
        } else if (take_argument(&at, text, &number) && LIST_PUSH(log->task, &state->numbers, number)) {
            append_as_format(&state->format, (struct span){copied, (size_t)(start - copied)});
            text_add(&state->format, "%s");
            copied = at;
        } else {
            open_brackets +=
                (*at == '(' || *at == '[' || *at == '{') - (*at == ')' || *at == ']' || *at == '}');
            at++;
        }
    }
    append_as_format(&state->format, span_of(copied));
    if (!is_understood)
        log_skip_lines(log, state->text_line, 1);
    return copied;
}

/* Adds an entry for each number in the pending message, or one bare entry if it has none. */
static void add_entries(struct log *log, struct validation *state)
{
    const char *text = text_string(&state->message);
    const char *rest = split_message(log, state);
    const struct number *numbers = state->numbers.items;
    uint32_t count = (uint32_t)MIN(state->numbers.count, UINT32_MAX);
    if (state->message.failed || state->format.failed)
        task_out_of_memory(log->task);
    uint32_t first_tag = log_printf_tags(log, text_string(&state->format), count);

    if (!state->open_ended)
        rest = "(details)";
    if (count > 0 && !log_number_is_whole(log, first_tag + count - 1, &numbers[count - 1], rest))
        return;
    if (!log_begin_record(log, &state->origin))
        return;

    struct log_entry entry = {.tag = first_tag, .site = state->site, .kind = KIND_VALUE};
    if (count == 0)
        log_add(log, &entry);
    entry.message = (struct span){text, state->message.length};
    for (uint32_t i = 0; i < count; i++) {
        entry.tag = first_tag + i;
        entry.value = number_value(&numbers[i]);
        log_add(log, &entry);
    }
}

/* The layer does not number dispatches, so a new one begins wherever the command buffer or the index changes.
 */
static uint64_t count_launch(struct log *log, const struct validation *state)
{
    const uint64_t large_odd_number = 0x9E3779B97F4A7C15u;
    uint64_t key = state->command_buffer * large_odd_number + state->dispatch_index;
    if (log->launches == 0)
        log->first_launch_key = key;
    if (log->launches == 0 || key != log->last_launch_key)
        log->launches++;
    log->last_launch_key = key;
    return COUNTED_LAUNCH + log->launches;
}

static void flush_message(struct log *log, struct validation *state)
{
    if (!state->pending)
        return;
    state->pending = false;
    state->origin.launch = count_launch(log, state);
    state->had_thread = state->origin.known == KNOWS_GLOBAL;
    state->had_site = state->site != 0;
    if (!state->awaiting_text)
        add_entries(log, state);
}

/* ---- Markers ---- */

enum marker {
    MARK_ID,
    MARK_TRUNCATED,
    MARK_SOURCE,
    MARK_NO_SOURCE,
    MARK_OBJECTS,
    MARK_OBJECT,
    MARK_MESSAGE_ID,
    MARK_COMMAND_BUFFER,
    MARK_DISPATCH,
    MARK_DRAW,
    MARK_PIPELINE,
    MARK_MODULE,
    MARK_INSTRUCTION,
    MARK_STAGE,
    MARK_THREAD,
    MARKER_COUNT
};

#define WITH_LENGTH(text) text, sizeof text - 1
static const struct span markers[MARKER_COUNT] = {
    [MARK_ID] = {WITH_LENGTH(VALIDATION_MESSAGE_MARK)},
    [MARK_TRUNCATED] = {WITH_LENGTH("Debug Printf message was truncated")},
    [MARK_SOURCE] = {WITH_LENGTH("Debug shader printf message generated")},
    [MARK_NO_SOURCE] = {WITH_LENGTH("Unable to find ")},
    [MARK_OBJECTS] = {WITH_LENGTH("Objects: ")},
    [MARK_OBJECT] = {WITH_LENGTH("] 0x")},
    [MARK_MESSAGE_ID] = {WITH_LENGTH("MessageID = 0x")},
    [MARK_COMMAND_BUFFER] = {WITH_LENGTH("Command buffer ")},
    [MARK_DISPATCH] = {WITH_LENGTH("Dispatch Index ")},
    [MARK_DRAW] = {WITH_LENGTH("Draw Index ")},
    [MARK_PIPELINE] = {WITH_LENGTH("Pipeline (")},
    [MARK_MODULE] = {WITH_LENGTH("Shader Module ")},
    [MARK_INSTRUCTION] = {WITH_LENGTH("Instruction Index = ")},
    [MARK_STAGE] = {WITH_LENGTH("Stage = ")},
    [MARK_THREAD] = {WITH_LENGTH("Global invocation ID (x, y, z) = (")},
};

/* Every marker starts with one of these. */
#define MARKER_INITIALS "CDGIMOPSU]"

/* The markers in a text, up to the next message's id. */
struct found_markers {
    char *after[MARKER_COUNT]; /* where the first of each ends, but the last for MARK_ID; NULL if there is
                                  none */
    char *next_id;             /* where that id starts, or NULL */
    bool has_details;          /* there is some marker other than MARK_ID */
};

static char *start_of(const struct found_markers *found, enum marker marker)
{
    return found->after[marker] - markers[marker].length;
}

/* MARKER_COUNT if none starts at `at`, which must not be the end. This is the parser's hottest loop. Once it
 * is unrolled, two comparisons with constants rule out most markers without a call. */
static enum marker marker_at(const char *at)
{
#pragma GCC unroll 16
    for (enum marker marker = 0; marker < MARKER_COUNT; marker++) {
        struct span text = markers[marker];
        if (at[0] == text.start[0] && at[1] == text.start[1] && strncmp(at, text.start, text.length) == 0)
            return marker;
    }
    return MARKER_COUNT;
}

/* The start of the id that MARK_ID is the end of, or NULL if it is just those words. */
static char *start_of_id(const char *text, char *mark)
{
    static const char *const leads[] = {"VVL-", "UNASSIGNED-", "WARNING-"};
    for (size_t i = 0; i < COUNT_OF(leads); i++) {
        size_t length = strlen(leads[i]);
        if ((size_t)(mark - text) >= length && starts_with(mark - length, leads[i]))
            return mark - length;
    }
    return NULL;
}

static void find_markers(char *text, struct found_markers *found)
{
    *found = (struct found_markers){0};
    for (char *at = strpbrk(text, MARKER_INITIALS); at; at = strpbrk(at, MARKER_INITIALS)) {
        enum marker marker = marker_at(at);
        if (marker == MARKER_COUNT) {
            at++;
            continue;
        }

        char *start = at;
        at += markers[marker].length;
        if (marker == MARK_ID) {
            found->after[MARK_ID] = at;
            found->next_id = start_of_id(text, start);
            if (found->next_id)
                return;
        } else if (!found->after[marker]) {
            found->after[marker] = at;
            found->has_details = true;
        }
    }
}

/* ---- Details ---- */

/* Reads "a.comp:5", which may have a column after it, and a drive's colon in its path. */
static void read_path_and_line(struct log *log, struct validation *state, const char *path)
{
    const char *colon = strchr(path, ':');
    while (colon && !is_digit(colon[1]))
        colon = strchr(colon + 1, ':');
    if (!colon)
        return;

    const char *digits = colon + 1;
    uint32_t line;
    if (take_u32(&digits, &line))
        state->site = log_site(log, (struct span){path, (size_t)(colon - path)}, line);
}

/* Reads "a.comp at line 6." or only "line 6.". Something always follows the number, unless it was cut short.
 */
static void read_line_in_words(struct log *log, struct validation *state, const char *path)
{
    const char *path_end = strstr(path, " at line ");
    const char *at = strstr(path, "line ");
    uint32_t line;
    if (!at || !take_text(&at, "line") || !take_u32(&at, &line) || *at == '\0')
        return;
    size_t path_length = path_end ? (size_t)(path_end - path) : 0;
    state->site = log_site(log, (struct span){path, path_length}, line);
}

/* Reads what follows MARK_SOURCE: " at a.comp:5" or, from older layers, " in file a.comp at line 6." */
static void read_source(struct log *log, struct validation *state, const char *at)
{
    bool has_colon_form = take_text(&at, "at ") && !starts_with(at, "line ");
    take_text(&at, "in file ");
    if (has_colon_form)
        read_path_and_line(log, state, at);
    else
        read_line_in_words(log, state, at);
}

/* Ends the text where the details of the source line begin, and reads those. Returns whether there were any.
 */
static bool cut_off_source(struct log *log, struct validation *state, const struct found_markers *found)
{
    if (found->after[MARK_SOURCE]) {
        read_source(log, state, found->after[MARK_SOURCE]);
        *start_of(found, MARK_SOURCE) = '\0';
        return true;
    }
    if (found->after[MARK_NO_SOURCE]) {
        *start_of(found, MARK_NO_SOURCE) = '\0';
        return true;
    }
    return false;
}

static void read_launch(struct validation *state, const struct found_markers *found)
{
    char *const *after = found->after;
    const char *handle = after[MARK_COMMAND_BUFFER] ? strstr(after[MARK_COMMAND_BUFFER], "(0x") : NULL;
    if (handle)
        state->command_buffer = bytes_key(handle, strcspn(handle, ")"));

    /* Some layers write it in hex. It is only compared, so reading a decimal as hex does no harm. */
    const char *index = after[MARK_DISPATCH] ? after[MARK_DISPATCH] : after[MARK_DRAW];
    if (index)
        state->dispatch_index = strtoull(index, NULL, 16);
}

/* Reads the details that may come before a message's text. Returns where they end, or NULL if there are none.
 */
static const char *read_details(struct validation *state, const struct found_markers *found)
{
    /* Those that come before the thread, from the last back, and what ends each. */
    static const struct {
        enum marker marker;
        char closer;
    } details[] = {{MARK_STAGE, ')'},         {MARK_INSTRUCTION, '.'}, {MARK_MODULE, '.'},
                   {MARK_PIPELINE, '.'},      {MARK_DRAW, '.'},        {MARK_DISPATCH, '.'},
                   {MARK_COMMAND_BUFFER, '.'}};

    read_launch(state, found);
    const char *at = found->after[MARK_THREAD];
    if (at && take_triple(&at, state->origin.outer, ")")) {
        state->origin.known = KNOWS_GLOBAL;
        return at;
    }
    for (size_t i = 0; i < COUNT_OF(details); i++) {
        const char *detail = found->after[details[i].marker];
        const char *end = detail ? strchr(detail, details[i].closer) : NULL;
        if (end)
            return end + 1;
    }
    return NULL;
}

/* ---- Lines ---- */

/* Passes the "vkQueueSubmit(): pSubmits[0] DebugPrintf:" that may come before the text, or any part of it. */
static const char *skip_call_name(const char *at)
{
    at = skip_blanks(at);
    const char *call_end = starts_with(at, "vk") ? strstr(at, "():") : NULL;
    if (call_end)
        at = call_end + strlen("():");
    if (take_text(&at, "pSubmits["))
        at += strspn(at, "0123456789]");
    take_text(&at, "DebugPrintf:");
    return skip_blanks(at);
}

/* Reads the pending message's text, and any details on either side of it. */
static void read_body(struct log *log, struct validation *state, const struct found_markers *found,
                      const char *at)
{
    at = skip_call_name(at);
    bool details_come_first = found->after[MARK_COMMAND_BUFFER] && start_of(found, MARK_COMMAND_BUFFER) == at;
    if (details_come_first) {
        const char *details_end = read_details(state, found);
        if (details_end)
            at = skip_blanks(details_end);
    }
    bool has_source = cut_off_source(log, state, found);
    state->open_ended = !has_source && !found->next_id;

    size_t length = strlen(at);
    while (length > 0 && at[length - 1] == ' ')
        length--;
    text_clear(&state->message);
    text_append(&state->message, at, length);
    state->text_line = log->line;
    state->awaiting_text = length == 0;
}

/* Moves `found` on to the markers of the message whose id it has reached, and returns where its body starts.
 */
static const char *find_body(struct found_markers *found)
{
    char *body = found->after[MARK_ID];
    find_markers(body, found);

    /* One layout has the id twice: "ID(INFO / SPEC): msgNum: 1 - Validation Information: [ ID ] ..." */
    if (*body == '(' && found->next_id && starts_with(found->after[MARK_ID], " ]")) {
        body = found->after[MARK_ID];
        find_markers(body, found);
    }
    if (found->after[MARK_MESSAGE_ID])
        body = found->after[MARK_MESSAGE_ID] + strspn(found->after[MARK_MESSAGE_ID], "0123456789abcdef");

    bool is_only_heading = *body == '(';
    return is_only_heading ? body + strlen(body) : body + strspn(body, " ]|:");
}

static void note_overflow(struct log *log)
{
    static const struct log_gap overflow = {
        "the validation layer's buffer overflowed",
        ", so messages are missing: raise printf_buffer_size, or use `gputrace capture`"};
    log_note_gap(log, &overflow);
}

/* Starts the message whose id `found` has reached, and moves `found` on to the next. There may be one on the
 * same line, since messages that go straight to standard output have no line ends between them. */
static void begin_message(struct log *log, struct validation *state, struct found_markers *found)
{
    const char *body = find_body(found);
    flush_message(log, state);
    state->origin = (struct origin){.known = KNOWS_NOTHING};
    state->site = 0;
    state->command_buffer = 0;
    state->dispatch_index = 0;

    if (found->after[MARK_TRUNCATED])
        note_overflow(log);
    else
        state->pending = true;
    if (found->next_id)
        *found->next_id = '\0';
    read_body(log, state, found, body);
}

/* Reads a line with no id, which may have the pending message's text or more of its details. */
static enum line_result read_continuation(struct log *log, struct validation *state,
                                          const struct found_markers *found, const char *line)
{
    bool lists_objects =
        found->after[MARK_OBJECTS] || (found->after[MARK_OBJECT] && strstr(line, ", type: "));
    if (lists_objects)
        return LINE_TAKEN;

    if (state->pending && state->awaiting_text) {
        size_t prefix_length = match_but_for_digits(line, text_string(&state->prefix));
        read_body(log, state, found, line + prefix_length);
        return LINE_TAKEN;
    }

    bool is_of_other_message = found->after[MARK_OBJECT] || found->after[MARK_MESSAGE_ID];
    if (!state->pending || !found->has_details || is_of_other_message)
        return strstr(line, "] Vk") ? LINE_TAKEN : LINE_FOREIGN; /* an object, as in "[0] VkQueue 0x55" */

    read_details(state, found);
    cut_off_source(log, state, found);
    state->open_ended = false;
    return LINE_TAKEN;
}

/* Keeps what the program's own logger has put before the layer's words. */
static void remember_prefix(struct validation *state, const char *line, const char *id)
{
    const char *banner = id > line ? strstr(line, "Validation ") : NULL;
    const char *end = banner && banner < id ? banner : id;
    text_clear(&state->prefix);
    text_append(&state->prefix, line, (size_t)(end - line));
}

bool note_lost_messages(struct log *log, const char *line)
{
    if (!strstr(line, markers[MARK_TRUNCATED].start))
        return false;
    note_overflow(log);
    return true;
}

enum line_result read_validation_line(struct log *log, struct validation *state, char *line)
{
    struct found_markers found;
    find_markers(line, &found);
    if (found.after[MARK_TRUNCATED]) {
        note_overflow(log);
        if (!found.next_id) {
            if (state->awaiting_text) /* the id on the line before was this warning's */
                state->pending = false;
            return LINE_TAKEN;
        }
    }
    if (!found.next_id)
        return state->started ? read_continuation(log, state, &found, line) : LINE_FOREIGN;

    remember_prefix(state, line, found.next_id);
    state->started = true;

    /* The messages that are flushed here all have another after them, so none can be cut short. */
    bool unended = log->unended;
    log->unended = false;
    while (found.next_id)
        begin_message(log, state, &found);
    log->unended = unended;
    return LINE_TAKEN;
}

void validation_finish(struct log *log, struct validation *state)
{
    bool lacks_thread = state->had_thread && state->origin.known != KNOWS_GLOBAL;
    bool lacks_site = log->unended && state->had_site && !state->site;
    bool is_cut =
        log->is_last_chunk && state->pending && (state->awaiting_text || lacks_thread || lacks_site);
    if (is_cut)
        log_note_cut(log);
    else
        flush_message(log, state);

    free(state->numbers.items);
    text_free(&state->message);
    text_free(&state->format);
    text_free(&state->prefix);
}
