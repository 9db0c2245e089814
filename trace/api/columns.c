/* Measures and fills the columns of public batches. Strings become codes into a dictionary for each column.
 */
#include "trace/api/columns.h"

#include "trace/api/publish.h"
#include "trace/model/tag_table.h"
#include "trace/report/describe.h"

#include <math.h>

/* ---- Measuring ---- */

struct measurer {
    bool has_tensors;
    struct batch_schema parts[MAX_WORKERS];
};

static void measure_block(void *context, const struct block *block, unsigned worker)
{
    struct measurer *measurer = context;
    struct batch_schema *total = &measurer->parts[worker];
    const struct dispatch *dispatch = block->dispatch;
    total->has_messages |= dispatch->symbols->messages.count > 0;

    /* Scalars without an index have one row each, so they need not be read. */
    if (block->survey->simple && !measurer->has_tensors) {
        total->total_rows += count_set_bits(block->mask, block->words);
        return;
    }

    uint64_t rows = 0;
    unsigned rank = total->rank;
    FOR_EACH_ENTRY (i, block) {
        struct entry entry;
        struct tensor_index index;
        entry_read(dispatch, block->position + i, &entry);
        entry_index(&entry, &index);
        rows += rows_of_entry(&entry);
        rank = MAX(rank, index.rank);
    }
    total->total_rows += rows;
    total->rank = rank;
}

bool measure_batches(struct task *task, const struct scope *scope, struct batch_schema *schema)
{
    if (!trace_survey(task, scope->trace, NULL))
        return false;
    struct measurer measurer = {.has_tensors = trace_has_tensors(scope->trace)};
    scan_blocks(task, &(struct scan){.trace = scope->trace,
                                     .selection = scope->selection,
                                     .phase = "reading",
                                     .context = &measurer,
                                     .visit = measure_block});

    *schema = (struct batch_schema){0};
    for (size_t i = 0; i < MAX_WORKERS; i++) {
        schema->total_rows += measurer.parts[i].total_rows;
        schema->rank = MAX(schema->rank, measurer.parts[i].rank);
        schema->has_messages |= measurer.parts[i].has_messages;
    }
    return task_running(task);
}

/* ---- Dictionaries ---- */

/* Adds the string if it is new. After a failure the code means nothing, and the batch is discarded. */
static uint32_t code_of_name(struct result_builder *builder, struct dictionary *dictionary, const char *name)
{
    uint64_t key = string_key(name);
    uint32_t code = map_get(&dictionary->by_name, key);
    if (code != MAP_ABSENT)
        return code;

    code = (uint32_t)dictionary->names.count;
    const char *copy = result_copy(builder, name, strlen(name) + 1);
    if (LIST_PUSH(builder->task, &dictionary->names, copy))
        map_put(builder->task, &dictionary->by_name, key, code);
    return code;
}

/* The same for a string that `number` always stands for. */
static inline uint32_t code_of_number(struct result_builder *builder, struct dictionary *dictionary,
                                      uint64_t number, const char *name)
{
    uint32_t code = map_get(&dictionary->by_number, number);
    if (code == MAP_ABSENT) {
        code = code_of_name(builder, dictionary, name);
        map_put(builder->task, &dictionary->by_number, number, code);
    }
    return code;
}

static uint32_t code_of_tag(struct batch_writer *writer, const struct entry *entry)
{
    /* Looking the number up first spares working out the name for every row. */
    uint64_t number = tag_key(entry->dispatch->symbols, entry->tag);
    uint32_t code = map_get(&writer->tags.by_number, number);
    if (code != MAP_ABSENT)
        return code;
    struct brief spare;
    return code_of_number(&writer->builder, &writer->tags, number, entry_tag_name(entry, &spare));
}

static uint32_t code_of_message(struct batch_writer *writer, const struct entry *entry)
{
    struct text message = {0};
    bool has_message = describe_message(entry, &message);
    if (message.failed)
        task_out_of_memory(writer->builder.task);
    uint32_t code =
        code_of_name(&writer->builder, &writer->messages, has_message ? text_string(&message) : "");
    text_free(&message);
    return code;
}

/* Moves the names into the column, and frees the rest. */
static void finish_dictionary(struct result_builder *builder, struct dictionary *dictionary,
                              gputrace_strings *column)
{
    column->name_count = dictionary->names.count;
    column->names = result_adopt(builder, dictionary->names.items);
    map_free(&dictionary->by_name);
    map_free(&dictionary->by_number);
}

/* ---- Rows ---- */

bool batch_writer_begin(struct task *task, const struct batch_schema *schema, size_t rows,
                        struct batch_writer *writer)
{
    *writer = (struct batch_writer){0};
    struct result_builder *builder = &writer->builder;
    gputrace_batch *batch = result_begin(task, sizeof *batch, builder);
    if (!batch)
        return false;

    int32_t **index = result_allocate(builder, schema->rank, sizeof *index);
    for (unsigned axis = 0; index && axis < schema->rank; axis++)
        index[axis] = result_allocate(builder, rows, sizeof **index);
    *batch = (gputrace_batch){
        .struct_size = sizeof *batch,
        .rows = rows,
        .total_rows = schema->total_rows,
        .dispatch = result_allocate(builder, rows, sizeof *batch->dispatch),
        .thread = result_allocate(builder, rows, sizeof *batch->thread),
        .x = result_allocate(builder, rows, sizeof *batch->x),
        .y = result_allocate(builder, rows, sizeof *batch->y),
        .z = result_allocate(builder, rows, sizeof *batch->z),
        .tag.codes = result_allocate(builder, rows, sizeof(uint32_t)),
        .kind.codes = result_allocate(builder, rows, sizeof(uint32_t)),
        .type.codes = result_allocate(builder, rows, sizeof(uint32_t)),
        .file.codes = result_allocate(builder, rows, sizeof(uint32_t)),
        .line = result_allocate(builder, rows, sizeof *batch->line),
        .iter = result_allocate(builder, rows, sizeof *batch->iter),
        .component = result_allocate(builder, rows, sizeof *batch->component),
        .bits = result_allocate(builder, rows, sizeof *batch->bits),
        .value = result_allocate(builder, rows, sizeof *batch->value),
        .rank = schema->rank,
        .index = index,
    };
    if (schema->has_messages)
        batch->message.codes = result_allocate(builder, rows, sizeof(uint32_t));
    writer->batch = batch;
    return task_running(task);
}

/* A binary dump that does not record its grid counts as one long row, as in `gputrace dump`. */
static uint64_t column_coordinate(const struct entry *entry, enum coordinate coordinate)
{
    const struct geometry *geometry = &entry->dispatch->geometry;
    if (geometry->known == KNOWS_ALL)
        return coordinate_of(geometry, entry->thread, coordinate);
    return publish_coordinate(geometry, entry->thread, coordinate);
}

static void find_coordinates(struct batch_writer *writer, const struct entry *entry)
{
    writer->dispatch = entry->dispatch;
    writer->thread = entry->thread;
    writer->coordinates.thread = column_coordinate(entry, COORD_THREAD);
    writer->coordinates.x = column_coordinate(entry, COORD_X);
    writer->coordinates.y = column_coordinate(entry, COORD_Y);
    writer->coordinates.z = column_coordinate(entry, COORD_Z);
}

static void write_thread(struct batch_writer *writer, const struct entry *entry)
{
    if (entry->dispatch != writer->dispatch || entry->thread != writer->thread)
        find_coordinates(writer, entry);
    gputrace_batch *batch = writer->batch;
    size_t row = writer->row;
    batch->dispatch[row] = entry->dispatch->number;
    batch->thread[row] = writer->coordinates.thread;
    batch->x[row] = writer->coordinates.x;
    batch->y[row] = writer->coordinates.y;
    batch->z[row] = writer->coordinates.z;
}

static void write_call_site(struct batch_writer *writer, const struct entry *entry)
{
    struct result_builder *builder = &writer->builder;
    gputrace_batch *batch = writer->batch;
    size_t row = writer->row;
    struct source_line source = entry_source(entry);
    const char *file = source.file ? source.file->name : "";
    batch->tag.codes[row] = code_of_tag(writer, entry);
    batch->kind.codes[row] = code_of_number(builder, &writer->kinds, entry->kind, kind_names[entry->kind]);
    batch->file.codes[row] = code_of_number(builder, &writer->files, (uintptr_t)source.file, file);
    batch->line[row] = source.line;
}

static void write_value(struct batch_writer *writer, const struct value *value, unsigned component)
{
    gputrace_batch *batch = writer->batch;
    size_t row = writer->row;
    const char *type = value->count ? type_infos[value->type].name : "";
    batch->type.codes[row] = code_of_number(&writer->builder, &writer->types, value->type, type);
    batch->component[row] = (uint8_t)component;
    batch->bits[row] = value->bits[component];
    batch->value[row] = value->count ? scalar_to_double(value_component(value, component)) : NAN;
}

static void write_index(struct batch_writer *writer, const struct entry *entry)
{
    struct tensor_index index;
    entry_index(entry, &index);
    for (unsigned axis = 0; axis < writer->batch->rank; axis++)
        writer->batch->index[axis][writer->row] = axis < index.rank ? index.at[axis] : -1;
}

void batch_writer_add(struct batch_writer *writer, const struct entry *entry, uint32_t iter,
                      unsigned component)
{
    gputrace_batch *batch = writer->batch;
    write_thread(writer, entry);
    write_call_site(writer, entry);
    write_value(writer, &entry->value, component);
    batch->iter[writer->row] = iter;
    if (batch->rank > 0)
        write_index(writer, entry);
    if (batch->message.codes)
        batch->message.codes[writer->row] = code_of_message(writer, entry);
    writer->row++;
}

gputrace_batch *batch_writer_finish(struct batch_writer *writer)
{
    struct result_builder *builder = &writer->builder;
    gputrace_batch *batch = writer->batch;
    if (batch) {
        assert(writer->row == batch->rows || !task_running(builder->task));
        finish_dictionary(builder, &writer->tags, &batch->tag);
        finish_dictionary(builder, &writer->kinds, &batch->kind);
        finish_dictionary(builder, &writer->types, &batch->type);
        finish_dictionary(builder, &writer->files, &batch->file);
        finish_dictionary(builder, &writer->messages, &batch->message);
    }
    return result_finish(builder);
}
