/* The parser of a dump in CSV, perhaps saved again by a spreadsheet. */
#pragma once

#include "trace/format/text/dump_row.h"

enum { MAX_CSV_COLUMNS = 256 };

/* What the row of headings says. */
struct csv_layout {
    char delimiter;
    size_t count;
    enum column columns[MAX_CSV_COLUMNS];
};

/* Returns whether a dump's headings are near the start of the text. If so, it moves the text past them. */
bool find_csv_headings(struct log *log, struct span *text, struct csv_layout *layout);

/* The text is one chunk of what follows the headings. */
void read_csv_rows(struct log *log, const struct csv_layout *layout, struct span text);
