/* Writes entries as records. The headings and the rows must give the fields in one order. */
#include "trace/report/entry_records.h"

#include "trace/report/describe.h"

static bool any_dispatch_knows_only_groups(const struct trace *trace)
{
    for (size_t i = 0; i < trace->dispatches.count; i++)
        if (knows_only_groups(&trace->dispatches.items[i].geometry))
            return true;
    return false;
}

void entry_records_add_headings(struct entry_records *writer)
{
    static const char *const keys[] = {"tag",  "kind", "type",  "value",   "file",  "line",
                                       "iter", "bits", "index", "address", "bytes", "message"};
    struct records *records = &writer->records;
    record_thread_headings(records);
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        record_heading(records, keys[i]);

    if (writer->has_groups) {
        record_heading(records, "group");
        record_heading(records, "local");
    }
    if (writer->has_axes)
        record_heading(records, "axes");
    if (writer->fold) {
        record_heading(records, "last_thread");
        record_heading(records, "count");
    }
    record_end_headings(records);
}

struct entry_records entry_records_begin(struct printer *printer, const struct trace *trace,
                                         enum dump_format format, bool fold)
{
    return (struct entry_records){
        .records = {.printer = printer, .format = format},
        .has_groups = any_dispatch_knows_only_groups(trace),
        .has_axes = trace_has_tensors(trace),
        .fold = fold,
    };
}

/* Writes a float's bit pattern, which keeps the sign and the payload of a NaN. */
static void write_bits(struct records *records, const struct value *value)
{
    if (!type_is_float(value->type)) {
        record_skip(records);
        return;
    }
    struct value bits = *value;
    bits.type = TYPE_U64;
    record_value(records, "bits", &bits);
}

static void write_memory_access(struct records *records, const struct entry *entry)
{
    uint32_t payload[3];
    if (entry_payload(entry, GPUTRACE_ROLE_BYTES, payload)) {
        record_number(records, "address", true, entry->value.bits[0]);
        record_number(records, "bytes", true, payload[0]);
    } else {
        record_skip(records);
        record_skip(records);
    }
}

static void write_message(struct entry_records *writer, const struct entry *entry)
{
    text_clear(&writer->message);
    if (describe_message(entry, &writer->message))
        record_string(&writer->records, "message", text_string(&writer->message));
    else
        record_skip(&writer->records);
    if (writer->message.failed)
        task_out_of_memory(writer->records.printer->task);
}

static void write_group_and_local(struct records *records, const struct entry *entry)
{
    const struct geometry *geometry = &entry->dispatch->geometry;
    if (records->format != DUMP_CSV) {
        json_group_and_local(&records->json, geometry, entry->thread);
        return;
    }

    if (knows_only_groups(geometry))
        record_string(records, "group", triple_text(geometry, entry->thread, COORD_GROUP_X).text);
    else
        record_skip(records);
    if (geometry->known == KNOWS_GROUP_AND_LOCAL)
        record_string(records, "local", triple_text(geometry, entry->thread, COORD_LOCAL_X).text);
    else
        record_skip(records);
}

/* Whether it is the first entry of a tensor. */
static bool needs_axes(struct entry_records *writer, const struct walk *walk)
{
    if (map_get(&writer->met, walk->tag) != MAP_ABSENT)
        return false;
    if (!writer->declared) {
        writer->lacks_axes = true;
        return false;
    }
    uint64_t name = string_key(walk->tags.tags.items[walk->tag].name);
    bool is_first = map_get(writer->declared, name) == MAP_ABSENT;
    map_put(walk->task, writer->declared, name, 0);
    map_put(walk->task, &writer->met, walk->tag, 0);
    return is_first;
}

static void write_axes(struct entry_records *writer, const struct walk *walk)
{
    const struct axes *axes = symbols_axes(walk->entry.dispatch->symbols, walk->entry.tag);
    if (!axes || !needs_axes(writer, walk)) {
        record_skip(&writer->records);
        return;
    }
    struct text text = {0};
    axes_text(axes, &text);
    record_built(&writer->records, "axes", &text);
}

static void write_thread(struct entry_records *writer, const struct walk *walk)
{
    struct records *records = &writer->records;
    struct text *out = &records->json.text;
    struct text *piece = thread_piece(&writer->pieces, walk, 1);
    size_t start = out->length;
    if (add_piece(out, piece)) {
        record_note_fields(records);
        return;
    }
    record_thread(records, walk->entry.dispatch, walk->entry.thread);
    keep_piece(piece, out, start);
}

static void write_site_and_value(struct entry_records *writer, const struct walk *walk)
{
    struct records *records = &writer->records;
    struct text *out = &records->json.text;
    const struct entry *entry = &walk->entry;
    struct site_pieces *site = site_pieces(&writer->pieces, entry);
    size_t start = out->length;
    if (!add_piece(out, &site->before_value)) {
        record_string(records, "tag", walk->tags.tags.items[walk->tag].name);
        record_string(records, "kind", kind_names[entry->kind]);
        record_string(records, "type", entry->value.count ? value_type_name(&entry->value).text : NULL);
        keep_piece(&site->before_value, out, start);
    }
    record_value(records, "value", &entry->value);

    start = out->length;
    if (!add_piece(out, &site->after_value)) {
        struct source_line source = entry_source(entry);
        record_string(records, "file", source.file ? source.file->name : NULL);
        record_number(records, "line", source.line != 0, source.line);
        keep_piece(&site->after_value, out, start);
    }
}

void entry_records_add(struct entry_records *writer, const struct walk *walk, uint32_t run)
{
    struct records *records = &writer->records;
    const struct entry *entry = &walk->entry;
    record_begin(records);
    write_thread(writer, walk);
    write_site_and_value(writer, walk);
    record_number(records, "iter", true, walk->iter);
    write_bits(records, &entry->value);
    record_index(records, entry);
    write_memory_access(records, entry);
    write_message(writer, entry);

    if (writer->has_groups)
        write_group_and_local(records, entry);
    if (writer->has_axes)
        write_axes(writer, walk);
    if (writer->fold) {
        bool is_numbered = coordinate_known(&entry->dispatch->geometry, COORD_THREAD);
        record_number(records, "last_thread", is_numbered, entry->thread + run - 1);
        record_number(records, "count", true, run);
    }
    record_end(records);
}

void entry_records_free(struct entry_records *writer)
{
    map_free(&writer->met);
    row_pieces_free(&writer->pieces);
    text_free(&writer->message);
    text_free(&writer->records.json.text);
}
