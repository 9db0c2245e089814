/* Writes the JSON members that several reports have in common. */
#include "trace/report/json_fields.h"

void json_scalar(struct json *json, const char *key, struct scalar scalar)
{
    if (scalar.type == TYPE_NONE)
        json_null(json, key);
    else if (scalar_is_finite(scalar))
        json_literal(json, key, scalar_text(scalar).text);
    else
        json_string(json, key, scalar_text(scalar).text);
}

void json_double(struct json *json, const char *key, double x)
{
    json_scalar(json, key, scalar_double(x));
}

void json_double_if(struct json *json, const char *key, bool known, double x)
{
    if (known)
        json_double(json, key, x);
    else
        json_null(json, key);
}

void json_value(struct json *json, const char *key, const struct value *value)
{
    if (value->count <= 1) {
        json_scalar(json, key, value_component(value, 0));
        return;
    }
    json_open(json, key, '[');
    for (unsigned i = 0; i < value->count; i++)
        json_scalar(json, NULL, value_component(value, i));
    json_close(json, ']');
}

void json_built(struct json *json, const char *key, struct text *text)
{
    json_string(json, key, text_string(text));
    if (text->failed)
        json->text.failed = true;
    text_free(text);
}

void json_index(struct json *json, const struct entry *entry)
{
    struct tensor_index index;
    if (entry_index(entry, &index))
        json_literal(json, "index", index_text(&index, NULL).text);
    else
        json_null(json, "index");
}

void json_source(struct json *json, const char *file_key, const char *line_key, struct source_line source)
{
    json_string(json, file_key, source.file ? source.file->name : NULL);
    json_unsigned_if(json, line_key, source.line != 0, source.line);
}

struct brief triple_text(const struct geometry *geometry, uint64_t thread, enum coordinate first)
{
    return brief("[%" PRIu64 ",%" PRIu64 ",%" PRIu64 "]", coordinate_of(geometry, thread, first),
                 coordinate_of(geometry, thread, first + 1), coordinate_of(geometry, thread, first + 2));
}

void json_group_and_local(struct json *json, const struct geometry *geometry, uint64_t thread)
{
    if (knows_only_groups(geometry))
        json_literal(json, "group", triple_text(geometry, thread, COORD_GROUP_X).text);
    if (geometry->known == KNOWS_GROUP_AND_LOCAL)
        json_literal(json, "local", triple_text(geometry, thread, COORD_LOCAL_X).text);
}
