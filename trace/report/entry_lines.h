/* Entries as aligned lines of text, for `gputrace dump`. */
#pragma once

#include "trace/query/walk.h"
#include "trace/report/printer.h"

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

/* It holds nothing that needs freeing. */
struct entry_lines {
    struct printer *printer;
    bool fold;                /* whether each line stands for a run of threads */
    int widths[DUMP_COLUMNS]; /* 0 hides a column */
};

/* Chooses the columns, and prints their headings. */
struct entry_lines entry_lines_begin(struct printer *printer, const struct trace *trace, bool fold);

/* Prints the walk's current entry, which stands for `run` threads if folding. */
void entry_lines_add(struct entry_lines *lines, const struct walk *walk, uint32_t run);
