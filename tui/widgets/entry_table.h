/* A screenful of entries as a table, whose columns fit the width. */
#pragma once

#include "trace/analysis/tags.h"
#include "trace/query/rows.h"
#include "tui/core/canvas.h"

enum entry_column {
    ENTRY_THREAD,
    ENTRY_DISPATCH,
    ENTRY_GROUP,
    ENTRY_LOCAL,
    ENTRY_TAG,
    ENTRY_ITER,
    ENTRY_KIND,
    ENTRY_VALUE,
    ENTRY_LINE,
    ENTRY_COLUMNS
};

struct table_line {
    struct entry entry;
    uint32_t row; /* in the index, if there is one */
};

/* Set the first six, and then call entry_table_measure() and entry_table_fit(). */
struct entry_table {
    const struct trace *trace;
    const struct index *index; /* NULL for entries in arrival order, whose iterations are not known */
    const tag_list *tags;      /* all of the trace's; may be NULL */
    const struct table_line *lines;
    size_t count;

    int value_width;           /* that the values need. It only grows, so carry it from frame to frame */
    int widths[ENTRY_COLUMNS]; /* 0 for a column that is left out */
    int ends[ENTRY_COLUMNS];   /* on screen, once the headings are drawn */
};

/* Measures the lines, and returns the width in which nothing has to be cut or left out. */
int entry_table_measure(struct entry_table *table);

void entry_table_fit(struct entry_table *table, int width);

/* The heading of the column that the table is sorted by gets an arrow, unless that is the usual order. */
void entry_table_draw_headings(struct entry_table *table, struct pen pen, enum sort_key key, bool descending);
void entry_table_draw_line(const struct entry_table *table, struct pen pen, size_t line);

/* What a click on the headings at `x` sorts by. Returns false if it is past the last of them. */
bool entry_table_key_at(const struct entry_table *table, int x, enum sort_key *key);
