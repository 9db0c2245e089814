/* Scalars, entries and explanations in their public form. */
#include "trace/api/publish.h"

#include "trace/report/describe.h"

#include <math.h>

uint64_t publish_coordinate(const struct geometry *geometry, uint64_t thread, enum coordinate coordinate)
{
    if (thread == NO_THREAD || !coordinate_known(geometry, coordinate))
        return GPUTRACE_UNKNOWN;
    return coordinate_of(geometry, thread, coordinate);
}

const char *publish_text(struct result_builder *builder, struct text *text)
{
    if (text->failed)
        task_out_of_memory(builder->task);
    const char *copy = result_string(builder, text_string(text));
    text_free(text);
    return copy;
}

gputrace_scalar publish_scalar(struct result_builder *builder, struct scalar scalar)
{
    if (scalar.type == TYPE_NONE)
        return (gputrace_scalar){.value = NAN};
    return (gputrace_scalar){.type = result_string(builder, type_infos[scalar.type].name),
                             .bits = scalar.bits,
                             .value = scalar_to_double(scalar)};
}

static void set_coordinates(gputrace_entry *out, const struct geometry *geometry, uint64_t thread)
{
    out->thread = publish_coordinate(geometry, thread, COORD_THREAD);
    out->x = publish_coordinate(geometry, thread, COORD_X);
    out->y = publish_coordinate(geometry, thread, COORD_Y);
    out->z = publish_coordinate(geometry, thread, COORD_Z);
    for (int axis = 0; axis < 3; axis++) {
        out->group[axis] = publish_coordinate(geometry, thread, COORD_GROUP_X + axis);
        out->local[axis] = publish_coordinate(geometry, thread, COORD_LOCAL_X + axis);
    }
}

static void set_value(struct result_builder *builder, gputrace_entry *out, const struct value *value)
{
    gputrace_scalar components[COUNT_OF(value->bits)];
    for (unsigned i = 0; i < value->count; i++)
        components[i] = publish_scalar(builder, value_component(value, i));
    out->component_count = value->count;
    out->components = result_copy(builder, components, value->count * sizeof *components);
}

const gputrace_entry *publish_entry(struct result_builder *builder, const struct entry *entry)
{
    struct source_line source = entry_source(entry);
    struct brief spare;
    gputrace_entry out = {
        .struct_size = sizeof out,
        .dispatch = entry->dispatch->number,
        .line = source.line,
        .file = source.file ? result_string(builder, source.file->name) : NULL,
        .tag = result_string(builder, entry_tag_name(entry, &spare)),
        .kind = result_string(builder, kind_names[entry->kind]),
    };
    set_coordinates(&out, &entry->dispatch->geometry, entry->thread);
    set_value(builder, &out, &entry->value);

    struct tensor_index index;
    if (entry_index(entry, &index)) {
        out.rank = index.rank;
        out.index = result_copy(builder, index.at, index.rank * sizeof *index.at);
    }

    struct text message = {0};
    if (describe_message(entry, &message))
        out.message = publish_text(builder, &message);
    text_free(&message);
    return result_copy(builder, &out, sizeof out);
}

const gputrace_explanation *publish_explanation(struct result_builder *builder,
                                                const struct explanation *explanation,
                                                const affected_list *affected)
{
    gputrace_explanation out = {
        .struct_size = sizeof out,
        .where = result_string(builder, explanation->where),
        .threads = affected->count ? affected->items[0].threads.count : 0,
        .pattern = result_string(builder, explanation->pattern),
        .elements = result_string(builder, explanation->elements),
        .hint = result_string(builder, explanation->hint),
        .approximate = explanation->pattern && !explanation->exact,
    };
    return result_copy(builder, &out, sizeof out);
}
