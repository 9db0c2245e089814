#include "trace/model/symbols.h"

void symbols_free(struct symbols *symbols)
{
    for (size_t i = 0; i < symbols->tags.count; i++)
        free(symbols->tags.items[i].name);
    for (size_t i = 0; i < symbols->files.count; i++) {
        free(symbols->files.items[i].name);
        free(symbols->files.items[i].text);
    }
    for (size_t i = 0; i < symbols->messages.count; i++)
        free(symbols->messages.items[i].format);
    free(symbols->messages.items);
    map_free(&symbols->message_by_tag);
    free(symbols->tensors.items);
    map_free(&symbols->tensor_by_tag);
    free(symbols->tags.items);
    free(symbols->files.items);
    map_free(&symbols->by_number);
    map_free(&symbols->by_name);
    *symbols = (struct symbols){0};
}

bool parse_plain_number(const char *text, uint32_t *number)
{
    size_t length = strspn(text, "0123456789");
    if (length == 0 || length > 10 || text[length] || (text[0] == '0' && length > 1))
        return false;
    unsigned long long parsed = strtoull(text, NULL, 10);
    *number = (uint32_t)parsed;
    return parsed <= UINT32_MAX;
}

bool symbols_name_tag(struct task *task, struct symbols *symbols, uint32_t number, const char *name)
{
    uint32_t at = map_get(&symbols->by_number, number),
             namesake = map_get(&symbols->by_name, string_key(name));
    uint32_t as_number;
    if (at != MAP_ABSENT && at == namesake && strcmp(symbols->tags.items[at].name, name) == 0)
        return true;
    symbols->tangled |= at != MAP_ABSENT || namesake != MAP_ABSENT || parse_plain_number(name, &as_number);

    char *copy = copy_string(task, name);
    if (copy && at != MAP_ABSENT) {
        free(symbols->tags.items[at].name);
        symbols->tags.items[at].name = copy;
    } else if (copy && LIST_PUSH(task, &symbols->tags, (struct tag_name){number, copy})) {
        at = (uint32_t)symbols->tags.count - 1;
    } else {
        free(copy);
        return false;
    }
    return map_put(task, &symbols->by_number, number, at) &&
           map_put(task, &symbols->by_name, string_key(name), at);
}

bool symbols_declare(struct task *task, struct symbols *symbols, uint32_t tag, const struct axes *axes)
{
    uint32_t at = map_get(&symbols->tensor_by_tag, tag);
    bool declared = at != MAP_ABSENT && symbols->tensors.items;
    if (declared)
        symbols->tensors.items[at].axes = *axes;
    return declared || (LIST_PUSH(task, &symbols->tensors, (struct declaration){tag, *axes}) &&
                        map_put(task, &symbols->tensor_by_tag, tag, (uint32_t)symbols->tensors.count - 1));
}

bool symbols_label_tag(struct task *task, struct symbols *symbols, uint32_t number, const char *label)
{
    struct axes axes;
    size_t length = 0;
    if (!is_plain_declaration(label))
        return symbols_name_tag(task, symbols, number, label);
    char *name = split_declaration(task, label, &length, &axes) ? copy_string(task, label) : NULL;
    if (name)
        name[length] = '\0';
    bool ok = name && symbols_name_tag(task, symbols, number, name) &&
              symbols_declare(task, symbols, number, &axes);
    free(name);
    return ok;
}

bool symbols_add_file(struct task *task, struct symbols *symbols, const struct source_file *file)
{
    struct source_file copy = {copy_string(task, file->name),
                               file->text ? copy_string(task, file->text) : NULL, file->base, file->lines};
    if (task_running(task) && LIST_PUSH(task, &symbols->files, copy))
        return true;
    free(copy.name);
    free(copy.text);
    return false;
}

bool symbols_add_message(struct task *task, struct symbols *symbols, uint32_t tag,
                         const struct message *message)
{
    struct message copy = {copy_string(task, message->format), message->index, message->count,
                           message->operands, tag};
    if (copy.format && LIST_PUSH(task, &symbols->messages, copy))
        return map_put(task, &symbols->message_by_tag, tag, (uint32_t)symbols->messages.count - 1);
    free(copy.format);
    return false;
}

bool symbols_merge(struct task *task, struct symbols *into, const struct symbols *from, bool overrule)
{
    for (size_t i = 0; i < from->tags.count && task_running(task); i++) {
        const struct tag_name *tag = &from->tags.items[i];
        if (overrule || map_get(&into->by_number, tag->number) == MAP_ABSENT)
            symbols_name_tag(task, into, tag->number, tag->name);
    }
    for (size_t i = 0; i < from->messages.count && task_running(task); i++)
        if (map_get(&into->message_by_tag, from->messages.items[i].tag) == MAP_ABSENT)
            symbols_add_message(task, into, from->messages.items[i].tag, &from->messages.items[i]);
    for (size_t i = 0; i < from->tensors.count && task_running(task); i++)
        if (overrule || !symbols_axes(into, from->tensors.items[i].tag))
            symbols_declare(task, into, from->tensors.items[i].tag, &from->tensors.items[i].axes);
    bool has_files = into->files.count > 0;
    for (size_t i = 0; i < from->files.count && !has_files && task_running(task); i++)
        symbols_add_file(task, into, &from->files.items[i]);
    return task_running(task);
}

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
    uint32_t at = map_get(&symbols->by_name, string_key(name));
    if (at != MAP_ABSENT && strcmp(symbols->tags.items[at].name, name) == 0) {
        *number = symbols->tags.items[at].number;
        return true;
    }
    return parse_plain_number(name, number) && map_get(&symbols->by_number, *number) == MAP_ABSENT;
}

int compare_tag_names(const char *a, const char *b)
{
    uint32_t m, n;
    bool a_is_number = parse_plain_number(a, &m), b_is_number = parse_plain_number(b, &n);
    if (a_is_number != b_is_number)
        return a_is_number ? -1 : 1;
    return a_is_number ? compare_u64(m, n) : strcmp(a, b);
}

struct source_line symbols_locate(const struct symbols *symbols, uint32_t location)
{
    for (size_t i = 0; i < symbols->files.count; i++) {
        const struct source_file *file = &symbols->files.items[i];
        if (location > file->base && location - file->base <= file->lines)
            return (struct source_line){file, location - file->base};
    }
    return (struct source_line){NULL, location};
}

struct span source_text(struct source_line where)
{
    const char *text = where.file && where.line ? where.file->text : NULL;
    for (uint32_t line = 1; text && line < where.line; line++) {
        text = strchr(text, '\n');
        text = text && text[1] ? text + 1 : NULL;
    }
    return (struct span){text, text ? strcspn(text, "\r\n") : 0};
}

struct brief source_line_text(struct source_line where)
{
    if (!where.file)
        return where.line ? brief("line %" PRIu32, where.line) : (struct brief){""};
    const char *name = where.file->name;
    return brief("%.110s:%" PRIu32, strlen(name) > 110 ? base_name(name) : name, where.line);
}
