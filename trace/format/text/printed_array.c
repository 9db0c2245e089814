/* Reads lines such as these. An array is added once its last bracket has closed, so a broken one adds
 * nothing.
 *
 *   (1, 0, 0)  root:  [2.        1.7320508 0.              nan]
 *   acc = tensor([[1., 2.],
 *                 [3., 4.]], device='cuda:0') */
#include "trace/format/text/printed_array.h"

#include "trace/format/text/triton.h"

/* ---- Adding an array ---- */

/* As in Triton's own prints, each element of a tile stands for a thread. */
static void add_tile(struct log *log, struct array_reader *reader, uint32_t tag)
{
    for (size_t i = 0; i < reader->list.elements.count; i++) {
        const struct list_element *element = &reader->list.elements.items[i];
        struct origin origin = reader->origin;
        if (element->index.rank == 0)
            origin.known = KNOWS_NOTHING;
        place_in_tile(&origin, &element->index);
        if (log_begin_record(log, &origin))
            log_add_element(log, element, (struct log_entry){.tag = tag, .kind = KIND_VALUE});
    }
    log_note_if_shortened(log, &reader->list);
}

static void add_array(struct log *log, struct array_reader *reader)
{
    if (reader->name.failed || reader->prefix.failed || reader->heading.failed)
        task_out_of_memory(log->task);
    if (reader->list.elements.count == 0)
        return;
    uint32_t tag = log_tag(log, span_of(text_string(&reader->name)));
    if (reader->origin.known == KNOWS_GROUP) {
        add_tile(log, reader, tag);
        return;
    }
    enum kind kind = reader->list.is_shortened ? KIND_VALUE : KIND_TENSOR;
    if (log_begin_printed_tensor(log, tag))
        log_add_list(log, &reader->list, (struct log_entry){.tag = tag, .kind = kind});
}

/* ---- Its lines ---- */

/* Only the end of a call may follow an array, as in "], dtype=float32)". */
static bool may_follow_array(const char *rest)
{
    return *rest == '\0' || *rest == ')' || (*rest == ',' && !starts_like_number(skip_blanks(rest + 1)));
}

/* Returns false if the text is no part of an array. */
static bool scan_part(struct log *log, struct array_reader *reader, const char *at)
{
    enum list_state state = scan_brackets(log->task, &reader->list, &at);
    reader->is_open = state == LIST_OPEN;
    if (state == LIST_BROKEN || (state == LIST_CLOSED && !may_follow_array(at)))
        return false;

    reader->line_count++;
    if (state == LIST_CLOSED)
        add_array(log, reader);
    return !reader->is_open || log_needs_one_reader(log);
}

/* The array's name and origin must be set. `start` is where its own text starts in the line. */
static bool begin_array(struct log *log, struct array_reader *reader, const char *line, const char *start,
                        const char *bracket)
{
    text_clear(&reader->prefix);
    text_append(&reader->prefix, line, (size_t)(start - line));
    number_list_clear(&reader->list);
    reader->first_line = log->line;
    reader->line_count = 0;
    return scan_part(log, reader, bracket);
}

bool continue_array(struct log *log, struct array_reader *reader, const char *line)
{
    static const struct log_gap broken_array = {"an array breaks off", ", so it is left out"};
    size_t prefix_length = match_but_for_digits(line, text_string(&reader->prefix));
    if (scan_part(log, reader, line + prefix_length))
        return true;
    log_skip_lines(log, reader->first_line, reader->line_count);
    log_note_gap(log, &broken_array);
    return false;
}

void array_reader_finish(struct log *log, struct array_reader *reader)
{
    if (reader->is_open)
        log_note_cut(log);
    free(reader->list.elements.items);
    text_free(&reader->name);
    text_free(&reader->prefix);
    text_free(&reader->heading);
}

/* ---- Its first line ---- */

/* The first "[" that numbers follow, and that does not index a name as in "acc[0]"; or NULL. */
static const char *find_array(const char *text)
{
    for (const char *at = strchr(text, '['); at; at = strchr(at, '[')) {
        const char *bracket = at;
        at += strspn(at, "[ ");
        struct number number;
        const char *first = at;
        bool has_elements = take_boolean(&first, &number) || take_number(&first, &number);
        bool is_subscript = bracket > text && (is_word_byte(bracket[-1]) || bracket[-1] == ']');
        const char *closer = has_elements ? strchr(first, ']') : NULL;
        bool is_stamp = closer && is_blank(closer[1]); /* as in "[12.5] loss: ..." */
        if (has_elements && !is_subscript && !is_stamp)
            return bracket;
        if (closer)
            at = closer;
        else if (has_elements)
            return NULL;
    }
    return NULL;
}

static void set_name(struct array_reader *reader, struct span name)
{
    text_clear(&reader->name);
    text_append(&reader->name, name.start, name.length);
}

enum line_result read_interpreter_line(struct log *log, struct array_reader *reader, const char *line)
{
    for (const char *open = strchr(line, '('); open; open = strchr(open + 1, '(')) {
        const char *label = open + 1;
        struct origin origin = {.known = KNOWS_GROUP};
        if (!take_triple(&label, origin.outer, ") "))
            continue;
        /* It starts the line, but for a logger's prefix. After a word it is something else, such as a shape.
         */
        const char *before = open;
        while (before > line && is_blank(before[-1]))
            before--;
        bool follows_word = before > line && (before[-1] == '=' || is_letter(before[-1]));
        const char *bracket = find_array(label);
        if (!bracket || (follows_word && !is_digit(*line)))
            return LINE_FOREIGN;

        reader->origin = origin;
        set_name(reader, trim_label(label, bracket));
        return begin_array(log, reader, line, open, bracket) ? LINE_TAKEN : LINE_BROKEN;
    }
    return LINE_FOREIGN;
}

/* The last word before `end`, without the "=", ":" or "tensor(" that may follow it. It may be empty. */
static struct span name_before(const char *line, const char *end)
{
    if (end > line && end[-1] == '(') {
        end--;
        while (end > line && is_word_byte(end[-1]))
            end--;
    }
    while (end > line && strchr(" \t:=", end[-1]))
        end--;
    const char *start = end;
    while (start > line && (is_word_byte(start[-1]) || start[-1] == '.'))
        start--;
    return (struct span){start, is_digit(*start) ? 0 : (size_t)(end - start)};
}

static void remember_heading(struct log *log, struct array_reader *reader, const char *line)
{
    const char *end = line + strlen(line);
    if (end[-1] != ':' && end[-1] != '=')
        return;
    struct span name = name_before(line, end);
    text_clear(&reader->heading);
    text_append(&reader->heading, name.start, name.length);
    reader->heading_line = log->line;
}

enum line_result read_array_line(struct log *log, struct array_reader *reader, const char *line)
{
    const char *bracket = find_array(line);
    if (!bracket) {
        remember_heading(log, reader, line);
        return LINE_FOREIGN;
    }
    if (!log_needs_one_reader(log))
        return LINE_TAKEN;

    struct span name = name_before(line, bracket);
    bool has_heading =
        name.length == 0 && reader->heading.length > 0 && reader->heading_line + 1 == log->line;
    reader->origin = (struct origin){.known = KNOWS_NOTHING};
    if (has_heading)
        set_name(reader, span_of(reader->heading.bytes));
    else
        set_name(reader, name.length > 0 ? name : span_of(ARRAY_TAG));

    if (!begin_array(log, reader, line, name.length > 0 ? name.start : bracket, bracket))
        return LINE_BROKEN;
    if (has_heading)
        log_unskip_line(log);
    return LINE_TAKEN;
}
