/* What every report prints with: styled lines, bars and aligned tables, or one JSON object. Text is first
 * made safe for a terminal, since names and messages come from the trace. */
#pragma once

#include "trace/base/memory.h"
#include "trace/report/json_fields.h"
#include "trace/report/styled_text.h"

/* Writes to a stream, or else gathers styled text. JSON and CSV need a stream. */
struct printer {
    struct task *task;
    FILE *out;
    struct styled_text *styled; /* where text goes if there is no stream */
    bool colour;                /* whether the stream gets a terminal's escape codes */
    bool unicode;               /* whether it may use block characters and arrows */
    bool omits_source;          /* since that is on show beside the text */
    struct text line;           /* room to format in */
};

/* Whether printing can go on. It fails the task if a write has failed. */
bool printer_ok(struct printer *printer);

/* Flushes the stream and frees the printer's memory. Returns as printer_ok(). */
bool printer_finish(struct printer *printer);

/* ---- Parts of a line ---- */

/* A newline in the arguments is escaped like any control character: end lines with end_line(). */
void say(struct printer *printer, enum style style, const char *format, ...) PRINTF_LIKE(3, 4);

/* Pads with spaces to `width` cells. As in printf, a negative width aligns the text to the left. */
void say_padded(struct printer *printer, enum style style, const char *text, int width);
void say_spaces(struct printer *printer, int count);

/* Prints the indented label that starts a line such as "  where     x >= 1000". */
void say_label(struct printer *printer, const char *label);

void end_line(struct printer *printer);

/* Appends what say() would send to a terminal, for lines that are put together in memory. */
void text_add_styled(struct text *out, enum style style, const char *text);

/* ---- Whole lines ---- */

/* As say(), and then it ends the line. */
void say_line(struct printer *printer, enum style style, const char *format, ...) PRINTF_LIKE(3, 4);

/* As say_line(), after a label. */
void say_field(struct printer *printer, const char *label, enum style style, const char *format, ...)
    PRINTF_LIKE(4, 5);

/* Prints text that has been built up as a line, unless it is empty, and leaves it empty for the next one.
 * `label` may be NULL. */
void print_built(struct printer *printer, const char *label, enum style style, struct text *text);

/* Ends a list that shows only the first `listed` of `count` items, if that leaves any out. */
void say_unlisted(struct printer *printer, size_t count, size_t listed);

/* ---- Bars ---- */

/* The length of a bar for `count`, if one for `peak` has `full_length`. It is rounded down, but never to 0
 * for a count above 0. */
int bar_length(double count, uint64_t peak, int full_length);

/* Draws a solid bar of up to `width` cells. */
void say_bar(struct printer *printer, enum style style, uint64_t count, uint64_t peak, int width);

/* ---- Tables ---- */

struct table_cell {
    size_t offset; /* of its string in the table's text */
    enum style style;
};

/* Begin with {.alignment = "lrr"}, then add the headings, and then the cells row by row. */
struct table {
    const char *alignment; /* an l or an r for each column */
    struct text text;      /* the cells' strings, each with its NUL */
    LIST(struct table_cell) cells;
};

/* The headings are separated by commas. */
void table_headings(struct printer *printer, struct table *table, const char *headings);
void table_add(struct printer *printer, struct table *table, enum style style, const char *text);

/* Adds a count such as 16,640, or an empty cell for 0. */
void table_add_nonzero(struct printer *printer, struct table *table, enum style style, uint64_t count);

/* Adds a number, rounded to suit a column, or an empty cell for TYPE_NONE. */
void table_add_figure(struct printer *printer, struct table *table, struct scalar figure);

/* Leaves out the columns that have only a heading, and frees the table. */
void table_print(struct printer *printer, struct table *table);

/* ---- JSON ---- */

/* These open and close a document that is one object. */
struct json json_begin(const struct printer *printer);
bool json_finish(struct printer *printer, struct json *json);

/* ---- Printing into a string ---- */

/* It must not move between transcript_begin() and transcript_end(). */
struct transcript {
    struct printer printer;
    char *text;
    size_t size;
};

bool transcript_begin(struct task *task, struct transcript *transcript);

/* Returns what was printed, for the caller to free, or NULL on failure. */
char *transcript_end(struct transcript *transcript);
