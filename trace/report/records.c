/* Writes records as CSV or JSON. Both go through the buffer of a JSON writer, a line at a time. */
#include "trace/report/records.h"

static const enum coordinate thread_coordinates[] = {COORD_THREAD, COORD_X, COORD_Y, COORD_Z};

struct records records_begin(struct printer *printer, enum dump_format format)
{
    assert(printer->out && format != DUMP_TEXT);
    struct records records = {.printer = printer, .format = format, .json.out = printer->out};
    if (format == DUMP_JSON)
        json_open(&records.json, NULL, '[');
    return records;
}

void records_finish(struct records *records)
{
    /* After a failure the array stays open, so that nobody takes a part for the whole. */
    if (records->format == DUMP_JSON && task_running(records->printer->task)) {
        json_close(&records->json, ']');
        json_end_line(&records->json);
    }
    if (records->json.text.failed)
        task_out_of_memory(records->printer->task);
    text_free(&records->json.text);
}

/* ---- CSV ---- */

/* Starts the next field, and returns the line to append its text to. */
static struct text *csv_begin_field(struct records *records)
{
    if (records->line_has_field)
        text_add(&records->json.text, ",");
    records->line_has_field = true;
    return &records->json.text;
}

static bool csv_needs_quotes(const char *string)
{
    return strpbrk(string, ",\";\n\t") || *string == ' ' || ends_with(string, " ");
}

static void csv_string(struct records *records, const char *string)
{
    struct text *line = csv_begin_field(records);
    bool quoted = csv_needs_quotes(string);
    if (quoted)
        text_add(line, "\"");
    if (*string && strchr(FORMULA_STARTS, *string))
        text_add(line, "'"); /* or a spreadsheet would run it as a formula */

    while (*string) {
        if (*string == '"') {
            text_add(line, "\"\"");
            string++;
        } else if (*string == '\n' || *string == '\t') {
            text_append(line, string, 1);
            string++;
        } else {
            text_add(line, glyph_next(&string).bytes);
        }
    }
    if (quoted)
        text_add(line, "\"");
}

/* A vector is written as "[1,2,3]". */
static void csv_value(struct records *records, const struct value *value)
{
    struct text *line = csv_begin_field(records);
    bool is_vector = value->count > 1;
    if (is_vector)
        text_add(line, "\"[");
    for (unsigned i = 0; i < value->count; i++) {
        if (i > 0)
            text_add(line, ",");
        text_add(line, scalar_text(value_component(value, i)).text);
    }
    if (is_vector)
        text_add(line, "]\"");
}

/* ---- Either format ---- */

void record_heading(struct records *records, const char *heading)
{
    if (records->format == DUMP_CSV)
        csv_string(records, heading);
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
    records->line_has_field = false;
}

void record_number(struct records *records, const char *key, bool known, uint64_t n)
{
    if (records->format != DUMP_CSV)
        json_unsigned_if(&records->json, key, known, n);
    else if (known)
        text_add_unsigned(csv_begin_field(records), n);
    else
        csv_begin_field(records);
}

void record_string(struct records *records, const char *key, const char *string)
{
    if (records->format == DUMP_CSV)
        csv_string(records, string ? string : "");
    else
        json_string(&records->json, key, string);
}

void record_value(struct records *records, const char *key, const struct value *value)
{
    if (records->format == DUMP_CSV)
        csv_value(records, value);
    else
        json_value(&records->json, key, value);
}

void record_built(struct records *records, const char *key, struct text *text)
{
    record_string(records, key, text_string(text));
    if (text->failed)
        task_out_of_memory(records->printer->task);
    text_free(text);
}

void record_skip(struct records *records)
{
    if (records->format == DUMP_CSV)
        csv_begin_field(records);
}

void record_index(struct records *records, const struct entry *entry)
{
    struct tensor_index index;
    if (!entry_index(entry, &index))
        record_skip(records);
    else if (records->format == DUMP_CSV)
        csv_string(records, index_text(&index, NULL).text);
    else
        json_index(&records->json, entry);
}

void record_thread_headings(struct records *records)
{
    record_heading(records, "dispatch");
    for (size_t i = 0; i < COUNT_OF(thread_coordinates); i++)
        record_heading(records, coordinate_names[thread_coordinates[i]]);
}

void record_thread(struct records *records, const struct dispatch *dispatch, uint64_t thread)
{
    const struct geometry *geometry = &dispatch->geometry;
    record_number(records, "dispatch", true, dispatch->number);
    for (size_t i = 0; i < COUNT_OF(thread_coordinates); i++) {
        enum coordinate coordinate = thread_coordinates[i];
        record_number(records, coordinate_names[coordinate], coordinate_known(geometry, coordinate),
                      coordinate_of(geometry, thread, coordinate));
    }
}
