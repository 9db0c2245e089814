#include "trace/base/input.h"
#include "trace/model/metadata.h"
#include "trace/model/symbols.h"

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

static bool parse_tensors(struct task *task, const cJSON *tensors, struct symbols *symbols)
{
    for (const cJSON *item = tensors->child; item && task_running(task); item = item->next) {
        struct axes axes;
        uint32_t tag;
        if (!parse_plain_number(item->string, &tag) || !cJSON_IsString(item))
            return task_fail(task, GPUTRACE_E_CORRUPT, "an item of \"tensors\" is malformed");
        if (axes_parse(task, item->valuestring, strlen(item->valuestring), &axes))
            symbols_declare(task, symbols, tag, &axes);
    }
    return task_running(task);
}

/* Names are taken as they are only if the tensors are listed apart. */
static bool parse_member(struct task *task, const cJSON *member, bool lists_tensors, struct symbols *symbols)
{
    if (strcmp(member->string, "tensors") == 0 && cJSON_IsObject(member))
        return parse_tensors(task, member, symbols);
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
    return (lists_tensors ? symbols_name_tag : symbols_label_tag)(task, symbols, number, member->valuestring);
}

bool symbols_parse(struct task *task, const char *json, size_t length, struct symbols *symbols)
{
    cJSON *object = metadata_parse(task, json, length);
    bool lists_tensors = cJSON_HasObjectItem(object, "tensors");
    for (const cJSON *member = object ? object->child : NULL; member && task_running(task);
         member = member->next)
        parse_member(task, member, lists_tensors, symbols);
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

static void write_tensors(struct json *json, const struct symbols *symbols)
{
    bool needed = symbols->tensors.count > 0;
    for (size_t i = 0; i < symbols->tags.count && !needed; i++)
        needed = strchr(symbols->tags.items[i].name, '[');
    if (!needed)
        return;
    json_open(json, "tensors", '{');
    for (size_t i = 0; i < symbols->tensors.count; i++) {
        struct text axes = {0};
        axes_text(&symbols->tensors.items[i].axes, &axes);
        json_string(json, brief_unsigned(symbols->tensors.items[i].tag).text, text_string(&axes));
        json->text.failed |= axes.failed;
        text_free(&axes);
    }
    json_close(json, '}');
}

void symbols_write(struct json *json, const struct symbols *symbols)
{
    json_open(json, NULL, '{');
    for (size_t i = 0; i < symbols->tags.count; i++)
        json_bytes(json, brief_unsigned(symbols->tags.items[i].number).text, symbols->tags.items[i].name);
    write_tensors(json, symbols);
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
