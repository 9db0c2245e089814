#include "python/bridge.h"
#include "trace/api/call.h"
#include "trace/query/walk.h"

#include <math.h>

struct filler {
    struct task *task;
    struct bridge_columns *columns;
    uint64_t rows, row;
    unsigned rank;
    bool has_messages;
    struct tag_table files;
    struct json json;
};

static void measure(struct filler *filler, const struct scope *scope, const struct index *index)
{
    struct tensor_index place;
    for (uint32_t row = 0; row < index->count; row++) {
        if (!scope_has(scope, index->positions[row]))
            continue;
        struct entry entry = entry_in_row(index, row);
        entry_index(&entry, &place);
        filler->rows += MAX(entry.value.count, 1);
        filler->rank = MAX(filler->rank, place.rank);
        filler->has_messages |= entry.dispatch->symbols->messages.count > 0;
    }
}

static bool allocate_columns(const struct filler *filler)
{
    struct bridge_columns *c = filler->columns;
    uint32_t **narrow[] = {&c->dispatch, &c->tag, &c->file, &c->line, &c->iter};
    uint64_t **wide[] = {&c->thread, &c->x, &c->y, &c->z, &c->bits};
    uint8_t **bytes[] = {&c->kind, &c->type, &c->component};
    for (size_t i = 0; i < COUNT_OF(narrow); i++)
        *narrow[i] = allocate(filler->task, filler->rows + 1, sizeof(uint32_t));
    for (size_t i = 0; i < COUNT_OF(wide); i++)
        *wide[i] = allocate(filler->task, filler->rows + 1, sizeof(uint64_t));
    for (size_t i = 0; i < COUNT_OF(bytes); i++)
        *bytes[i] = allocate(filler->task, filler->rows + 1, 1);
    c->value = allocate(filler->task, filler->rows + 1, sizeof *c->value);
    c->index = allocate(filler->task, filler->rows * filler->rank + 1, sizeof *c->index);
    return task_running(filler->task);
}

static void add_row(struct filler *filler, const struct walk *walk, unsigned component)
{
    const struct bridge_columns *c = filler->columns;
    const struct entry *entry = &walk->entry;
    const struct geometry *geometry = &entry->dispatch->geometry;
    struct source_line source = entry_source(entry);
    struct tensor_index place;
    uint64_t row = filler->row++;
    c->dispatch[row] = entry->dispatch->number;
    uint64_t *const places[] = {c->thread, c->x, c->y, c->z};
    for (enum coordinate i = COORD_THREAD; i <= COORD_Z; i++)
        places[i][row] = geometry->known == KNOWS_ALL || coordinate_known(geometry, i)
                             ? coordinate_of(geometry, entry->thread, i)
                             : UINT64_MAX;
    c->tag[row] = walk->tag;
    c->file[row] = tag_id_of_name(filler->task, &filler->files, source.file ? source.file->name : "");
    c->line[row] = source.line;
    c->iter[row] = walk->iter;
    c->kind[row] = (uint8_t)entry->kind;
    c->type[row] = (uint8_t)entry->value.type;
    c->component[row] = (uint8_t)component;
    c->bits[row] = entry->value.bits[component];
    c->value[row] = entry->value.count ? scalar_to_double(value_component(&entry->value, component)) : NAN;
    entry_index(entry, &place);
    for (unsigned axis = 0; axis < filler->rank; axis++)
        c->index[axis * filler->rows + row] = axis < place.rank ? place.at[axis] : -1;
    struct text message = {0};
    if (filler->has_messages)
        json_bytes(&filler->json, NULL, describe_message(entry, &message) ? text_string(&message) : "");
    filler->json.text.failed |= message.failed;
    text_free(&message);
}

static void list_names(struct json *json, const char *key, const struct tag_table *table)
{
    json_open(json, key, '[');
    for (size_t i = 0; i < table->tags.count; i++)
        json_bytes(json, NULL, table->tags.items[i].name);
    json_close(json, ']');
}

static void fill(struct filler *filler, const struct scope *scope, const struct index *index)
{
    struct json *json = &filler->json;
    struct walk walk = walk_begin(filler->task, index);
    json_open(json, NULL, '{');
    json_unsigned(json, "rows", filler->rows);
    json_unsigned(json, "rank", filler->rank);
    json_open(json, "message", '[');
    while (walk_next_in(&walk, scope->selection))
        for (unsigned i = 0; i < MAX(walk.entry.value.count, 1); i++)
            add_row(filler, &walk, i);
    json_close(json, ']');
    list_names(json, "tag", &walk.tags);
    list_names(json, "file", &filler->files);
    json_open(json, "kind", '[');
    for (size_t kind = 0; kind < KIND_COUNT; kind++)
        json_string(json, NULL, kind == KIND_BLANK ? "" : kind_names[kind]);
    json_close(json, ']');
    json_open(json, "type", '[');
    for (size_t type = 0; type < TYPE_COUNT; type++)
        json_string(json, NULL, type == TYPE_NONE ? "" : type_infos[type].name);
    json_close(json, ']');
    json_close(json, '}');
    walk_free(&walk);
}

gputrace_status bridge_entries(gputrace_trace *trace, const char *filter, struct bridge_columns *out,
                               gputrace_error *error)
{
    struct call call;
    struct index index = {0};
    struct filler filler = {.task = &call.task, .columns = out};
    if (call_begin(&call, trace, NULL, filter) &&
        index_whole_threads(&call.task, call.scopes->trace, call.scopes->selection, &index)) {
        measure(&filler, call.scopes, &index);
        if (allocate_columns(&filler))
            fill(&filler, call.scopes, &index);
    }
    out->json = call_take_json(&call, &filler.json);
    tag_table_free(&filler.files);
    index_free(&index);
    return call_end(&call, error);
}
