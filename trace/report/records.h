/* A stream of records with named fields, written as CSV, JSON Lines or one JSON array. A caller gives the
 * same fields in the same order for every record, so that they fall under the CSV's headings. */
#pragma once

#include "trace/report/printer.h"

enum dump_format { DUMP_TEXT, DUMP_CSV, DUMP_JSONL, DUMP_JSON, DUMP_MESSAGES };

struct records {
    struct printer *printer;
    enum dump_format format; /* any but DUMP_TEXT and DUMP_MESSAGES */
    struct json json;        /* for CSV, its text holds the current line */
    bool line_has_field;     /* of CSV: the next field needs a comma before it */
};

/* The printer must have a stream. Records can also be gathered in the text of a `json` that has none. */
struct records records_begin(struct printer *printer, enum dump_format format);
void records_finish(struct records *records);

/* The headings come before the first record. Only CSV writes them. */
void record_heading(struct records *records, const char *heading);
void record_end_headings(struct records *records);

void record_begin(struct records *records);
void record_end(struct records *records);

/* A number that is not `known`, a NULL string and a value of no type are null in JSON, and empty in CSV. */
void record_number(struct records *records, const char *key, bool known, uint64_t n);
void record_string(struct records *records, const char *key, const char *string);
void record_value(struct records *records, const char *key, const struct value *value);

/* Writes text that has been built up as a string, and frees it. */
void record_built(struct records *records, const char *key, struct text *text);

/* Call it after appending fields straight to the text, at the start of a record. */
static inline void record_note_fields(struct records *records)
{
    records->line_has_field = true;
    records->json.needs_comma = true;
}

/* Skips a field: JSON leaves out its key, and CSV leaves it empty. */
void record_skip(struct records *records);

/* Writes "index" for an element of a tensor, and skips the field for any other entry. */
void record_index(struct records *records, const struct entry *entry);

/* The fields that identify a thread: dispatch, thread, x, y and z. */
void record_thread_headings(struct records *records);
void record_thread(struct records *records, const struct dispatch *dispatch, uint64_t thread);
