/* Writes entries as records. write_headings() and entry_records_add() must give the fields in one order. */
#include "trace/report/entry_records.h"

#include "trace/report/describe.h"

static bool any_dispatch_knows_only_groups(const struct trace *trace)
{
    for (size_t i = 0; i < trace->dispatches.count; i++)
        if (knows_only_groups(&trace->dispatches.items[i].geometry))
            return true;
    return false;
}

static void write_headings(struct entry_records *writer)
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
    struct entry_records writer = {
        .records = records_begin(printer, format),
        .has_groups = any_dispatch_knows_only_groups(trace),
        .has_axes = trace_has_tensors(trace),
        .fold = fold,
    };
    write_headings(&writer);
    return writer;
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

static void write_message(struct records *records, const struct entry *entry)
{
    struct text message = {0};
    if (describe_message(entry, &message))
        record_built(records, "message", &message);
    else
        record_skip(records);
    text_free(&message);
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

/* A tensor's axes are written once, with its first entry. */
static void write_axes(struct entry_records *writer, const struct walk *walk)
{
    struct records *records = &writer->records;
    const struct axes *axes = symbols_axes(walk->entry.dispatch->symbols, walk->entry.tag);
    if (!axes || map_get(&writer->declared, walk->tag) != MAP_ABSENT) {
        record_skip(records);
        return;
    }
    struct text text = {0};
    axes_text(axes, &text);
    record_built(records, "axes", &text);
    map_put(records->printer->task, &writer->declared, walk->tag, 0);
}

void entry_records_add(struct entry_records *writer, const struct walk *walk, uint32_t run)
{
    struct records *records = &writer->records;
    const struct entry *entry = &walk->entry;
    struct source_line source = entry_source(entry);

    record_begin(records);
    record_thread(records, entry->dispatch, entry->thread);
    record_string(records, "tag", walk->tags.tags.items[walk->tag].name);
    record_string(records, "kind", kind_names[entry->kind]);
    record_string(records, "type", entry->value.count ? value_type_name(&entry->value).text : NULL);
    record_value(records, "value", &entry->value);
    record_string(records, "file", source.file ? source.file->name : NULL);
    record_number(records, "line", source.line != 0, source.line);
    record_number(records, "iter", true, walk->iter);
    write_bits(records, &entry->value);
    record_index(records, entry);
    write_memory_access(records, entry);
    write_message(records, entry);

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

void entry_records_finish(struct entry_records *writer)
{
    map_free(&writer->declared);
    records_finish(&writer->records);
}
