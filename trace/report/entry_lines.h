/* Entries as aligned lines of text, for `gputrace dump`. */
#pragma once

#include "trace/report/printer.h"
#include "trace/report/row_pieces.h"

enum dump_column {
    DUMP_COLUMN_DISPATCH,
    DUMP_COLUMN_THREAD,
    DUMP_COLUMN_GROUP,
    DUMP_COLUMN_LOCAL,
    DUMP_COLUMN_TAG,
    DUMP_COLUMN_ITER,
    DUMP_COLUMN_KIND,
    DUMP_COLUMN_TYPE,
    DUMP_COLUMN_VALUE,
    DUMP_COLUMN_SOURCE,
    DUMP_COLUMN_MESSAGE,
    DUMP_COLUMNS
};

struct column_widths {
    int of[DUMP_COLUMNS]; /* 0 hides a column */
};

struct entry_lines {
    bool fold; /* whether each line stands for a run of threads */
    bool colour;
    struct column_widths widths;

    struct row_pieces pieces;
    struct text message; /* room to format in */
};

/* Chooses the columns. */
struct entry_lines entry_lines_begin(const struct trace *trace, bool fold, bool colour);
void entry_lines_free(struct entry_lines *lines);

void entry_lines_add_headings(const struct entry_lines *lines, struct text *out);

/* Appends the line of the walk's current entry, which stands for `run` threads if folding. */
void entry_lines_add(struct entry_lines *lines, const struct walk *walk, uint32_t run, struct text *out);
