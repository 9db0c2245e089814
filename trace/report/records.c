#include "trace/report/records.h"

struct records records_begin(struct printer *printer, enum dump_format format)
{
    struct records records = {printer, format, {.out = printer->out}, false};
    if (format == DUMP_JSON)
        json_open(&records.json, NULL, '[');
    return records;
}

void records_finish(struct records *records)
{
    if (records->format == DUMP_JSON && task_running(records->printer->task)) {
        json_close(&records->json, ']');
        json_end_line(&records->json);
    }
    if (records->json.text.failed)
        task_out_of_memory(records->printer->task);
    text_free(&records->json.text);
}

static struct text *csv_field(struct records *records)
{
    text_add(&records->json.text, records->in_row ? "," : "");
    records->in_row = true;
    return &records->json.text;
}

/* An apostrophe keeps a spreadsheet from running the text as a formula. */
static void csv_string(struct text *line, const char *string)
{
    bool quoted = string[strcspn(string, ",\";\n\t")] != '\0' || *string == ' ' || ends_with(string, " ");
    text_add(line, quoted ? "\"" : "");
    text_add(line, *string && strchr(FORMULA_STARTS, *string) ? "'" : "");
    while (*string) {
        text_add(line, *string == '"' ? "\"" : "");
        if (*string == '\n' || *string == '\t')
            text_append(line, string++, 1);
        else
            text_add(line, glyph_next(&string).bytes);
    }
    text_add(line, quoted ? "\"" : "");
}

void record_heading(struct records *records, const char *heading)
{
    if (records->format == DUMP_CSV)
        csv_string(csv_field(records), heading);
}

void record_end_headings(struct records *records)
{
    if (records->format == DUMP_CSV)
        record_end(records);
}

void record_begin(struct records *records)
{
    if (records->format != DUMP_CSV)
        json_open(&records->json, NULL, '{');
}

void record_end(struct records *records)
{
    if (records->format != DUMP_CSV)
        json_close(&records->json, '}');
    if (records->format != DUMP_JSON)
        json_end_line(&records->json);
    records->in_row = false;
}

void record_number(struct records *records, const char *key, bool known, uint64_t n)
{
    if (records->format == DUMP_CSV)
        text_add(csv_field(records), known ? brief_unsigned(n).text : "");
    else
        json_unsigned_if(&records->json, key, known, n);
}

void record_string(struct records *records, const char *key, const char *string)
{
    if (records->format == DUMP_CSV)
        csv_string(csv_field(records), string ? string : "");
    else
        json_string(&records->json, key, string);
}

void record_value(struct records *records, const char *key, const struct value *value)
{
    if (records->format != DUMP_CSV) {
        json_value(&records->json, key, value);
        return;
    }
    struct text *line = csv_field(records);
    for (unsigned i = 0; i < value->count; i++) {
        text_add(line, value->count == 1 ? "" : i == 0 ? "\"[" : ",");
        text_add(line, scalar_text(value_component(value, i)).text);
    }
    text_add(line, value->count > 1 ? "]\"" : "");
}

void record_index(struct records *records, const struct entry *entry)
{
    struct tensor_index index;
    if (!entry_index(entry, &index))
        record_gap(records);
    else if (records->format == DUMP_CSV)
        csv_string(csv_field(records), index_text(&index, NULL).text);
    else
        json_index(&records->json, entry);
}

void record_gap(struct records *records)
{
    if (records->format == DUMP_CSV)
        csv_field(records);
}

void record_place_headings(struct records *records)
{
    record_heading(records, "dispatch");
    for (int c = COORD_THREAD; c <= COORD_Z; c++)
        record_heading(records, coordinate_names[c]);
}

void record_place(struct records *records, const struct dispatch *dispatch, uint64_t thread)
{
    record_number(records, "dispatch", true, dispatch->number);
    for (int c = COORD_THREAD; c <= COORD_Z; c++)
        record_number(records, coordinate_names[c], coordinate_known(&dispatch->geometry, c),
                      coordinate_of(&dispatch->geometry, thread, c));
}
