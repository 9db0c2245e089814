/* Styled text and aligned tables. Everything printed is first made safe for a terminal. */
#pragma once

#include "trace/base/json.h"
#include "trace/base/memory.h"
#include "trace/model/value.h"
#include "trace/report/styled_text.h"

/* Writes to a stream, or else gathers styled text. JSON and CSV need a stream. */
struct printer {
    struct task *task;
    FILE *out;
    struct styled_text *styled; /* where text goes if there is no stream */
    bool colour;                /* whether the stream gets a terminal's escape codes */
    bool unicode;               /* whether bars may use block characters */
    struct text line;           /* room to format in */
};

/* A newline in the arguments is escaped like any control character: end lines with end_line(). */
void say(struct printer *printer, enum style style, const char *format, ...) PRINTF_LIKE(3, 4);
void say_padded(struct printer *printer, enum style style, const char *text,
                int width); /* negative: to the left */
void end_line(struct printer *printer);

/* An indented label, for a line such as "  where    x >= 1000". */
void say_label(struct printer *printer, const char *label);

/* Up to `width` cells, in proportion to count / peak, and never nothing for a count above zero. */
void say_bar(struct printer *printer, enum style style, uint64_t count, uint64_t peak, int width);

/* Fails the task if a write has failed. */
bool printer_ok(struct printer *printer);
bool printer_finish(struct printer *printer);

/* A printer that makes a string. It must not move between these calls. */
struct transcript {
    struct printer printer;
    char *text;
    size_t size;
};

bool transcript_begin(struct task *task, bool colour, struct transcript *transcript);
/* For the caller to free; NULL on failure. */
char *transcript_end(struct transcript *transcript);

struct json json_begin(const struct printer *printer);
bool json_finish(struct printer *printer, struct json *json);
void json_scalar(struct json *json, const char *key, struct scalar scalar);
void json_double(struct json *json, const char *key, double x);
void json_value(struct json *json, const char *key, const struct value *value);

struct table_cell {
    size_t offset;
    enum style style;
};

/* Begin with {.alignment = "lrr"}: a letter for each column. */
struct table {
    const char *alignment;
    struct text text;
    LIST(struct table_cell) cells;
};

void table_add(struct printer *printer, struct table *table, enum style style, const char *text);

/* The headings are separated by commas. */
void table_headings(struct printer *printer, struct table *table, const char *headings);

/* Leaves out the columns that have only a heading, and frees the table. */
void table_print(struct printer *printer, struct table *table);
