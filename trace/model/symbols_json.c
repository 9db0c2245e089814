/* Reads and writes a symbol table as JSON: the form of a .tags.json file, and of a saved trace's SYMS
 * section. docs/format.md describes it. */
#include "trace/base/input.h"
#include "trace/model/metadata.h"
#include "trace/model/symbols.h"

#define TAGS_SUFFIX ".tags.json"

/* ---- Reading ---- */

static bool parse_file(const cJSON *item, struct source_file *file)
{
    *file =
        (struct source_file){.name = metadata_string(item, "name"), .text = metadata_string(item, "text")};
    return file->name && metadata_u32(item, "base", &file->base) && metadata_u32(item, "lines", &file->lines);
}

static bool parse_files(struct task *task, const cJSON *files, struct symbols *symbols)
{
    for (const cJSON *item = files->child; item; item = item->next) {
        struct source_file file;
        if (!parse_file(item, &file))
            return task_fail(task, GPUTRACE_E_CORRUPT,
                             "each item of \"files\" needs \"name\", \"base\" and \"lines\"");
        if (!symbols_add_file(task, symbols, &file))
            return false;
    }
    return true;
}

/* Reads which argument of a printf a message's tag is. */
static bool parse_argument_position(const cJSON *item, uint32_t *index, uint32_t *count)
{
    if (!metadata_u32(item, "index", index) || !metadata_u32(item, "count", count))
        return false;
    return *index < *count && *count <= UINT16_MAX;
}

/* A message is either a printf's or a watch's, and never both. */
static bool parse_message(const cJSON *item, struct message *message)
{
    *message = (struct message){.format = metadata_string(item, "format")};
    if (!message->format || !metadata_u32(item, "tag", &message->tag))
        return false;

    uint32_t index, count, operand_bits;
    bool is_argument = parse_argument_position(item, &index, &count);
    bool has_operands = metadata_u32(item, "operand_bits", &operand_bits);
    if (is_argument == has_operands)
        return false;

    if (is_argument) {
        message->index = index;
        message->count = count;
    } else {
        message->operands = operand_bits == 64 ? TYPE_F64 : TYPE_F32;
    }
    return true;
}

static bool parse_messages(struct task *task, const cJSON *messages, struct symbols *symbols)
{
    for (const cJSON *item = messages->child; item; item = item->next) {
        struct message message;
        if (!parse_message(item, &message))
            return task_fail(task, GPUTRACE_E_CORRUPT, "an item of \"messages\" is malformed");
        if (!symbols_add_message(task, symbols, message.tag, &message))
            return false;
    }
    return true;
}

static bool parse_tensors(struct task *task, const cJSON *tensors, struct symbols *symbols)
{
    for (const cJSON *item = tensors->child; item; item = item->next) {
        uint32_t tag;
        if (!parse_plain_number(item->string, &tag) || !cJSON_IsString(item))
            return task_fail(task, GPUTRACE_E_CORRUPT, "an item of \"tensors\" is malformed");

        struct axes axes;
        if (!axes_parse(task, item->valuestring, strlen(item->valuestring), &axes))
            return false;
        if (!symbols_declare(task, symbols, tag, &axes))
            return false;
    }
    return true;
}

/* Parses one member of the top object. If that lists its tensors, names are taken as they are; otherwise a
 * name such as "acc[M, N]" declares one. */
static bool parse_member(struct task *task, const cJSON *member, bool lists_tensors, struct symbols *symbols)
{
    const char *key = member->string;
    if (strcmp(key, "tensors") == 0 && cJSON_IsObject(member))
        return parse_tensors(task, member, symbols);
    if (strcmp(key, "messages") == 0 && cJSON_IsArray(member))
        return parse_messages(task, member, symbols);
    if (strcmp(key, "files") == 0 && cJSON_IsArray(member))
        return parse_files(task, member, symbols);
    if (strcmp(key, "instructions") == 0 && metadata_u32(member, "base", &symbols->instruction_base))
        return true;

    uint32_t number;
    bool is_tag = parse_plain_number(key, &number);
    if (!is_tag && (cJSON_IsArray(member) || cJSON_IsObject(member)))
        return true; /* something that a later release adds */
    if (!is_tag || !cJSON_IsString(member))
        return task_fail(
            task, GPUTRACE_E_CORRUPT,
            "at \"%.40s\": expected a tag's number and then its name, as in {\"47248\": \"value\"}", key);

    if (lists_tensors)
        return symbols_name_tag(task, symbols, number, member->valuestring);
    return symbols_label_tag(task, symbols, number, member->valuestring);
}

bool symbols_parse(struct task *task, const char *json, size_t length, struct symbols *symbols)
{
    cJSON *object = metadata_parse(task, json, length);
    if (!object)
        return false;

    bool lists_tensors = cJSON_HasObjectItem(object, "tensors");
    for (const cJSON *member = object->child; member && task_running(task); member = member->next)
        parse_member(task, member, lists_tensors, symbols);
    cJSON_Delete(object);
    return task_running(task);
}

bool symbols_load(struct task *task, const char *path, struct symbols *symbols)
{
    char *text = read_text_file(task, path);
    if (!text)
        return false;

    bool ok = symbols_parse(task, text, strlen(text), symbols);
    free(text);
    if (!ok)
        return task_blame(task, path);
    return true;
}

/* ---- Writing ---- */

/* "tensors" is written even when it is empty, if a reader would otherwise take a name for a declaration. */
static bool needs_tensors_member(const struct symbols *symbols)
{
    if (symbols->tensors.count > 0)
        return true;
    for (size_t i = 0; i < symbols->tags.count; i++)
        if (strchr(symbols->tags.items[i].name, '['))
            return true;
    return false;
}

static void write_tensors(struct json *json, const struct symbols *symbols)
{
    json_open(json, "tensors", '{');
    for (size_t i = 0; i < symbols->tensors.count; i++) {
        const struct declaration *tensor = &symbols->tensors.items[i];
        struct text axes = {0};
        axes_text(&tensor->axes, &axes);
        json_string(json, brief_unsigned(tensor->tag).text, text_string(&axes));
        if (axes.failed)
            json->text.failed = true;
        text_free(&axes);
    }
    json_close(json, '}');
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

static void write_files(struct json *json, const struct symbols *symbols)
{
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
}

void symbols_write(struct json *json, const struct symbols *symbols)
{
    json_open(json, NULL, '{');
    for (size_t i = 0; i < symbols->tags.count; i++) {
        const struct tag_name *tag = &symbols->tags.items[i];
        json_bytes(json, brief_unsigned(tag->number).text, tag->name);
    }
    if (needs_tensors_member(symbols))
        write_tensors(json, symbols);
    if (symbols->messages.count > 0)
        write_messages(json, symbols);
    write_files(json, symbols);
    if (symbols->instruction_base) {
        json_open(json, "instructions", '{');
        json_unsigned(json, "base", symbols->instruction_base);
        json_close(json, '}');
    }
    json_close(json, '}');
}

/* ---- Finding the file ---- */

/* The length of a path without ".zst" and the extension before it. A dot that begins the file's name starts
 * no extension. */
static size_t stem_length(const char *path)
{
    size_t length = strlen(path);
    if (ends_with(path, ".zst"))
        length -= strlen(".zst");

    size_t name_start = (size_t)(base_name(path) - path);
    for (size_t end = length; end > name_start + 1; end--)
        if (path[end - 1] == '.')
            return end - 1;
    return length;
}

char *tags_path_beside(struct task *task, const char *path)
{
    size_t stem = stem_length(path);
    size_t size = stem + sizeof TAGS_SUFFIX;
    char *result = allocate(task, size, 1);
    if (result)
        snprintf(result, size, "%.*s" TAGS_SUFFIX, (int)stem, path);
    return result;
}
