/* Builds symbol tables, and looks up tags and source lines in them. */
#include "trace/model/symbols.h"

enum {
    MAX_U32_DIGITS = 10,
    MAX_SHOWN_PATH = 110 /* leaves room in a brief for the line number */
};

void symbols_free(struct symbols *symbols)
{
    for (size_t i = 0; i < symbols->tags.count; i++)
        free(symbols->tags.items[i].name);
    free(symbols->tags.items);
    map_free(&symbols->by_number);
    map_free(&symbols->by_name);

    for (size_t i = 0; i < symbols->files.count; i++) {
        free(symbols->files.items[i].name);
        free(symbols->files.items[i].text);
    }
    free(symbols->files.items);
    free(symbols->listing.text);
    map_free(&symbols->listing_line_by_key);

    for (size_t i = 0; i < symbols->messages.count; i++)
        free(symbols->messages.items[i].format);
    free(symbols->messages.items);
    map_free(&symbols->message_by_tag);

    free(symbols->tensors.items);
    map_free(&symbols->tensor_by_tag);
    *symbols = (struct symbols){0};
}

/* ---- Adding to a table ---- */

bool symbols_name_tag(struct task *task, struct symbols *symbols, uint32_t number, const char *name)
{
    uint64_t key = string_key(name);
    uint32_t at = map_get(&symbols->by_number, number);
    uint32_t namesake = map_get(&symbols->by_name, key);
    if (at != MAP_ABSENT && at == namesake && strcmp(symbols->tags.items[at].name, name) == 0)
        return true;

    /* A name that looks like a number is also what the unnamed tag with that number is called. */
    uint32_t as_number;
    if (at != MAP_ABSENT || namesake != MAP_ABSENT || parse_plain_number(name, &as_number))
        symbols->ambiguous = true;

    char *copy = copy_string(task, name);
    if (!copy)
        return false;
    if (at != MAP_ABSENT) {
        free(symbols->tags.items[at].name);
        symbols->tags.items[at].name = copy;
    } else if (LIST_PUSH(task, &symbols->tags, (struct tag_name){number, copy})) {
        at = (uint32_t)symbols->tags.count - 1;
    } else {
        free(copy);
        return false;
    }
    return map_put(task, &symbols->by_number, number, at) && map_put(task, &symbols->by_name, key, at);
}

bool symbols_declare(struct task *task, struct symbols *symbols, uint32_t tag, const struct axes *axes)
{
    uint32_t at = map_get(&symbols->tensor_by_tag, tag);
    if (at != MAP_ABSENT) {
        assert(symbols->tensors.items && at < symbols->tensors.count);
        symbols->tensors.items[at].axes = *axes;
        return true;
    }

    if (!LIST_PUSH(task, &symbols->tensors, (struct declaration){tag, *axes}))
        return false;
    return map_put(task, &symbols->tensor_by_tag, tag, (uint32_t)symbols->tensors.count - 1);
}

bool symbols_label_tag(struct task *task, struct symbols *symbols, uint32_t number, const char *label)
{
    if (!is_plain_declaration(label))
        return symbols_name_tag(task, symbols, number, label);

    struct axes axes;
    size_t name_length;
    if (!split_declaration(task, label, &name_length, &axes))
        return false;
    char *name = copy_span(task, (struct span){label, name_length});
    if (!name)
        return false;

    bool named = symbols_name_tag(task, symbols, number, name);
    free(name);
    return named && symbols_declare(task, symbols, number, &axes);
}

bool symbols_add_file(struct task *task, struct symbols *symbols, const struct source_file *file)
{
    struct source_file copy = *file;
    copy.name = copy_string(task, file->name);
    if (file->text)
        copy.text = copy_string(task, file->text);
    if (task_running(task) && LIST_PUSH(task, &symbols->files, copy))
        return true;

    free(copy.name);
    free(copy.text);
    return false;
}

bool symbols_add_message(struct task *task, struct symbols *symbols, uint32_t tag,
                         const struct message *message)
{
    struct message copy = *message;
    copy.tag = tag;
    copy.format = copy_string(task, message->format);
    if (!copy.format || !LIST_PUSH(task, &symbols->messages, copy)) {
        free(copy.format);
        return false;
    }
    return map_put(task, &symbols->message_by_tag, tag, (uint32_t)symbols->messages.count - 1);
}

bool symbols_merge(struct task *task, struct symbols *into, const struct symbols *from, bool overrule)
{
    for (size_t i = 0; i < from->tags.count && task_running(task); i++) {
        const struct tag_name *tag = &from->tags.items[i];
        if (overrule || map_get(&into->by_number, tag->number) == MAP_ABSENT)
            symbols_name_tag(task, into, tag->number, tag->name);
    }

    for (size_t i = 0; i < from->messages.count && task_running(task); i++) {
        const struct message *message = &from->messages.items[i];
        if (!symbols_message(into, message->tag))
            symbols_add_message(task, into, message->tag, message);
    }

    for (size_t i = 0; i < from->tensors.count && task_running(task); i++) {
        const struct declaration *tensor = &from->tensors.items[i];
        if (overrule || !symbols_axes(into, tensor->tag))
            symbols_declare(task, into, tensor->tag, &tensor->axes);
    }

    if (into->instruction_base == 0)
        into->instruction_base = from->instruction_base;
    if (into->files.count == 0)
        for (size_t i = 0; i < from->files.count && task_running(task); i++)
            symbols_add_file(task, into, &from->files.items[i]);
    return task_running(task);
}

/* ---- Tags ---- */

const char *tag_name(const struct symbols *symbols, uint32_t number, struct brief *spare)
{
    uint32_t at = map_get(&symbols->by_number, number);
    if (at != MAP_ABSENT)
        return symbols->tags.items[at].name;
    *spare = brief_unsigned(number);
    return spare->text;
}

bool tag_number(const struct symbols *symbols, const char *name, uint32_t *number)
{
    /* The map still has the old name of a tag that was renamed, so the name itself is checked. */
    uint32_t at = map_get(&symbols->by_name, string_key(name));
    if (at != MAP_ABSENT && strcmp(symbols->tags.items[at].name, name) == 0) {
        *number = symbols->tags.items[at].number;
        return true;
    }
    return parse_plain_number(name, number) && map_get(&symbols->by_number, *number) == MAP_ABSENT;
}

bool parse_plain_number(const char *text, uint32_t *number)
{
    size_t length = strspn(text, "0123456789");
    if (length == 0 || length > MAX_U32_DIGITS || text[length] != '\0')
        return false;
    if (text[0] == '0' && length > 1)
        return false;

    unsigned long long parsed = strtoull(text, NULL, 10);
    *number = (uint32_t)parsed;
    return parsed <= UINT32_MAX;
}

int compare_tag_names(const char *a, const char *b)
{
    uint32_t a_number, b_number;
    bool a_is_number = parse_plain_number(a, &a_number);
    bool b_is_number = parse_plain_number(b, &b_number);
    if (a_is_number != b_is_number)
        return a_is_number ? -1 : 1;
    return a_is_number ? compare_u64(a_number, b_number) : strcmp(a, b);
}

/* ---- Source lines ---- */

static struct source_line locate_instruction(const struct symbols *symbols, uint32_t key)
{
    uint32_t line = map_get(&symbols->listing_line_by_key, key);
    if (line == MAP_ABSENT)
        return (struct source_line){0};
    return (struct source_line){.listing = &symbols->listing, .listing_line = line};
}

struct source_line symbols_locate(const struct symbols *symbols, uint32_t location)
{
    if (location != 0 && !location_has_line(symbols, location))
        return locate_instruction(symbols, location - symbols->instruction_base);
    for (size_t i = 0; i < symbols->files.count; i++) {
        const struct source_file *file = &symbols->files.items[i];
        if (location > file->base && location - file->base <= file->lines)
            return (struct source_line){.file = file, .line = location - file->base};
    }
    return (struct source_line){.line = location};
}

struct span source_text(struct source_line where)
{
    const struct span not_kept = {NULL, 0};
    if (!where.file || !where.file->text || where.line == 0)
        return not_kept;

    const char *start = where.file->text;
    for (uint32_t line = 1; line < where.line; line++) {
        const char *line_break = strchr(start, '\n');
        if (!line_break || line_break[1] == '\0')
            return not_kept;
        start = line_break + 1;
    }
    return (struct span){start, strcspn(start, "\r\n")};
}

struct brief source_line_text(struct source_line where)
{
    if (!where.file)
        return where.line ? brief("line %" PRIu32, where.line) : (struct brief){""};

    const char *name = where.file->name;
    if (strlen(name) > MAX_SHOWN_PATH)
        name = base_name(name);
    return brief("%.*s:%" PRIu32, MAX_SHOWN_PATH, name, where.line);
}
