/* Reads reports such as this, which name no thread. The buffer becomes the tag, and the offset the value.
 *
 *   Invalid device store at offset 256, executing kernel function: "fill_rows"
 *   buffer: rows, length:256, resident:Read Write
 *     * frame #0: fill_rows() - /program_source:85:6 */
#include "trace/format/text/metal_validation.h"

#include "trace/format/text/device_assert.h"

static void flush_report(struct log *log, struct metal_validation *state)
{
    if (!state->pending)
        return;
    state->pending = false;
    if (state->function.failed || state->buffer.failed)
        task_out_of_memory(log->task);

    struct brief what = brief("%s at byte %s", state->verb.text, scalar_text(state->offset.scalar).text);
    if (state->hazard.size)
        append_to(what.text, sizeof what.text, ", but the buffer has only %s",
                  brief_plural(state->hazard.size, "byte", "bytes").text);
    struct span name = span_of(state->buffer.length > 0 ? state->buffer.bytes : "memory");
    struct log_entry entry = {.tag = log_tag_with_message(log, name, span_of(what.text)),
                              .site = state->site,
                              .kind = KIND_BOUNDS,
                              .value = number_value(&state->offset),
                              .hazard = &state->hazard,
                              .message = span_of(what.text)};
    struct origin origin = {.known = KNOWS_NOTHING};
    if (log_begin_in_function(log, origin, span_of(text_string(&state->function))))
        log_add(log, &entry);
}

/* Reads the name between the first two quotes, if there are any. */
static void read_function(struct metal_validation *state, const char *at)
{
    const char *name = strchr(at, '"');
    if (name)
        text_append(&state->function, name + 1, strcspn(name + 1, "\""));
}

/* Newer versions write "Invalid store in 'device' or 'constant' address space at offset 256, executing". */
static bool read_heading(struct log *log, struct metal_validation *state, const char *line)
{
    const char *verb = strstr(line, "Invalid ");
    const char *verb_end = verb ? strstr(verb, " at offset ") : NULL;
    if (!verb_end)
        return false;
    const char *at = verb_end + strlen(" at offset ");
    struct number offset;
    if (!take_number(&at, &offset) || !strstr(at, "executing ") || !log_needs_one_reader(log))
        return false;

    flush_report(log, state);
    verb += strlen("Invalid ");
    const char *space = strstr(verb, " in '");
    if (space && space < verb_end)
        verb_end = space;
    state->verb = brief("%.*s", (int)MAX(MIN(verb_end - verb, 40), 0), verb);
    state->hazard =
        (struct log_hazard){.access = strstr(state->verb.text, "load") ? ACCESS_READ : ACCESS_WRITE};
    if (strstr(state->verb.text, "atomic"))
        state->hazard.access = ACCESS_ATOMIC;
    state->offset = offset;
    state->site = 0;
    state->pending = true;
    text_clear(&state->buffer);
    text_clear(&state->function);
    read_function(state, at);
    return true;
}

static bool read_buffer(struct metal_validation *state, const char *line)
{
    const char *name = strstr(line, "uffer: ");
    const char *end = name ? strstr(name, ", length:") : NULL;
    if (!end || state->buffer.length > 0)
        return false;
    name += strlen("uffer: ");
    text_append(&state->buffer, name, (size_t)MAX(end - name, 0));
    end += strlen(", length:");
    take_u32(&end, &state->hazard.size);
    return true;
}

/* The first frame is the innermost, and ends in FILE:LINE:COLUMN. */
static bool read_frame(struct log *log, struct metal_validation *state, const char *line)
{
    const char *frame = strstr(line, "frame #");
    const char *file = frame ? strstr(frame, " - ") : NULL;
    if (!file || state->site)
        return frame != NULL;
    file += strlen(" - ");
    size_t length = strcspn(file, ":");
    const char *at = file + length;
    uint32_t number;
    if (take_text(&at, ":") && take_u32(&at, &number))
        state->site = log_site(log, (struct span){file, length}, number);
    return true;
}

enum line_result read_metal_line(struct log *log, struct metal_validation *state, const char *line)
{
    if (read_heading(log, state, line))
        return LINE_TAKEN;
    if (!state->pending)
        return LINE_FOREIGN;

    if (state->function.length == 0 && *skip_blanks(line) == '"') {
        read_function(state, line);
        return LINE_TAKEN;
    }
    bool is_detail = read_buffer(state, line) || read_frame(log, state, line) || strstr(line, "encoder: \"");
    return is_detail ? LINE_TAKEN : LINE_FOREIGN;
}

void metal_validation_finish(struct log *log, struct metal_validation *state)
{
    flush_report(log, state);
    text_free(&state->function);
    text_free(&state->buffer);
}
