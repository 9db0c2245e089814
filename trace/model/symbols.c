#include "trace/model/symbols.h"

#include "trace/base/input.h"
#include "trace/format/layout.h"
#include "trace/model/metadata.h"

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
    free(symbols->tags.items);
    free(symbols->files.items);
    map_free(&symbols->by_number);
    map_free(&symbols->by_name);
    *symbols = (struct symbols){0};
}

/* Accepts only what printing a tag's number gives. */
static bool parse_plain_number(const char *text, uint32_t *number)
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
        if (!symbols_message(into, from->messages.items[i].tag))
            symbols_add_message(task, into, from->messages.items[i].tag, &from->messages.items[i]);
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

static bool parse_files(struct task *task, const cJSON *files, struct symbols *symbols)
{
    for (const cJSON *item = files->child; item; item = item->next) {
        struct source_file file = {.name = metadata_string(item, "name"),
                                   .text = metadata_string(item, "text")};
        if (!file.name || !metadata_u32(item, "base", &file.base) ||
            !metadata_u32(item, "lines", &file.lines))
            return task_fail(task, GPUTRACE_E_CORRUPT,
                             "each item of \"files\" needs \"name\", \"base\" and \"lines\"");
        if (!symbols_add_file(task, symbols, &file))
            return false;
    }
    return true;
}

static bool parse_messages(struct task *task, const cJSON *messages, struct symbols *symbols)
{
    for (const cJSON *item = messages->child; item; item = item->next) {
        struct message message = {.format = metadata_string(item, "format")};
        uint32_t bits = 0;
        bool has_operands = metadata_u32(item, "operand_bits", &bits);
        bool is_argument = metadata_u32(item, "index", &message.index) &&
                           metadata_u32(item, "count", &message.count) && message.index < message.count &&
                           message.count <= UINT16_MAX;
        if (!message.format || !metadata_u32(item, "tag", &message.tag) || has_operands == is_argument)
            return task_fail(task, GPUTRACE_E_CORRUPT, "an item of \"messages\" is malformed");
        message = is_argument
                      ? message
                      : (struct message){message.format, 0, 0, bits == 64 ? TYPE_F64 : TYPE_F32, message.tag};
        if (!symbols_add_message(task, symbols, message.tag, &message))
            return false;
    }
    return true;
}

static bool parse_member(struct task *task, const cJSON *member, struct symbols *symbols)
{
    if (strcmp(member->string, "messages") == 0 && cJSON_IsArray(member))
        return parse_messages(task, member, symbols);
    if (strcmp(member->string, "files") == 0 && cJSON_IsArray(member))
        return parse_files(task, member, symbols);

    uint32_t number;
    bool is_tag = parse_plain_number(member->string, &number);
    if (!is_tag && (cJSON_IsArray(member) || cJSON_IsObject(member)))
        return true; /* from a later release */
    if (!is_tag || !cJSON_IsString(member))
        return task_fail(
            task, GPUTRACE_E_CORRUPT,
            "at \"%.40s\": expected a tag's number and then its name, as in {\"47248\": \"value\"}",
            member->string);
    return symbols_name_tag(task, symbols, number, member->valuestring);
}

bool symbols_parse(struct task *task, const char *json, size_t length, struct symbols *symbols)
{
    cJSON *object = metadata_parse(task, json, length);
    for (const cJSON *member = object ? object->child : NULL; member && task_running(task);
         member = member->next)
        parse_member(task, member, symbols);
    cJSON_Delete(object);
    return task_running(task);
}

bool symbols_load(struct task *task, const char *path, struct symbols *symbols)
{
    char *text = read_text_file(task, path);
    bool ok = text && (symbols_parse(task, text, strlen(text), symbols) || task_blame(task, path));
    free(text);
    return ok;
}

static void write_messages(struct json *json, const struct symbols *symbols)
{
    json_open(json, "messages", '[');
    for (size_t i = 0; i < symbols->messages.count; i++) {
        const struct message *message = &symbols->messages.items[i];
        json_open(json, NULL, '{');
        json_unsigned(json, "tag", message->tag);
        json_bytes(json, "format", message->format);
        if (message->operands != TYPE_NONE) {
            json_unsigned(json, "operand_bits", type_infos[message->operands].bits);
        } else {
            json_unsigned(json, "index", message->index);
            json_unsigned(json, "count", message->count);
        }
        json_close(json, '}');
    }
    json_close(json, ']');
}

void symbols_write(struct json *json, const struct symbols *symbols)
{
    json_open(json, NULL, '{');
    for (size_t i = 0; i < symbols->tags.count; i++)
        json_bytes(json, brief_unsigned(symbols->tags.items[i].number).text, symbols->tags.items[i].name);
    if (symbols->messages.count)
        write_messages(json, symbols);
    json_open(json, "files", '[');
    for (size_t i = 0; i < symbols->files.count; i++) {
        const struct source_file *file = &symbols->files.items[i];
        json_open(json, NULL, '{');
        json_string(json, "name", file->name);
        json_unsigned(json, "base", file->base);
        json_unsigned(json, "lines", file->lines);
        json_string(json, "text", file->text);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_close(json, '}');
}

char *tags_path_beside(struct task *task, const char *path)
{
    size_t stem = strlen(path) - (ends_with(path, ".zst") ? strlen(".zst") : 0);
    for (size_t at = stem; at-- > (size_t)(base_name(path) - path) + 1;) {
        if (path[at] == '.') {
            stem = at;
            break;
        }
    }
    char *result = allocate(task, stem + sizeof ".tags.json", 1);
    if (result)
        snprintf(result, stem + sizeof ".tags.json", "%.*s.tags.json", (int)stem, path);
    return result;
}
