/* A stream of records with named fields, as CSV, JSON Lines or one JSON array. */
#pragma once

#include "trace/report/report.h"

struct records {
    struct printer *printer;
    enum dump_format format;
    struct json json; /* its text holds the current line of CSV too */
    bool in_row;
};

struct records records_begin(struct printer *printer, enum dump_format format);
void records_finish(struct records *records);

/* Only CSV has headings. */
void record_heading(struct records *records, const char *heading);
void record_end_headings(struct records *records);

void record_begin(struct records *records);
void record_end(struct records *records);
void record_number(struct records *records, const char *key, bool known, uint64_t n);
void record_string(struct records *records, const char *key, const char *string);
void record_value(struct records *records, const char *key, const struct value *value);

/* A gap unless it is an element. */
void record_index(struct records *records, const struct entry *entry);

/* A field that JSON leaves out. */
void record_gap(struct records *records);

/* dispatch, thread, x, y, z */
void record_place_headings(struct records *records);
void record_place(struct records *records, const struct dispatch *dispatch, uint64_t thread);
