/* Splitting CSV into rows and cells, for every reader of it. It is as lenient as real files demand: any of
 * several delimiters, blanks round a cell, and rows that end in LF, CRLF or CR. */
#pragma once

#include "trace/base/memory.h"

/* The delimiters that spreadsheets write, the most usual first. */
#define CSV_DELIMITERS ",;\t|"

#define NO_BREAK_SPACE "\u00A0"

/* What ends a quoted cell. In all of them, a doubled quote stands for one. */
enum csv_quoting {
    CSV_STANDARD,     /* any single quote */
    CSV_STRAY_QUOTES, /* only one that the delimiter or the row's end follows: the writer left others
                         unescaped */
    CSV_SOURCE_CODE   /* as that, but not one before a delimiter, a blank and bare text, as in f("a", b) */
};

struct csv_dialect {
    char delimiter;
    enum csv_quoting quoting;
    size_t max_cells; /* any after so many are ignored; 0 for no limit */
};

/* All zeros to begin with. It can be used again for each row. */
struct csv_row {
    LIST(struct span) cells; /* each ends in a NUL */
    size_t width;            /* the number of cells up to the last that is not empty */
    bool ends_within_quotes;
};

/* Splits a string that holds one row, writing over it. The cells lose their quotes, any blanks outside those,
 * and carriage returns within them. A row has at least one cell. */
bool csv_split_row(struct task *task, char *text, const struct csv_dialect *dialect, struct csv_row *row);
void csv_row_free(struct csv_row *row);

/* How far a row with standard quoting reaches. */
struct csv_extent {
    size_t length; /* up to the last byte of its line end, which is left out, or to the end of the text */
    uint64_t extra_lines; /* line feeds within its quotes */
};

/* Measures the first row of a text, which need not end in a NUL. */
struct csv_extent csv_measure_row(struct span text, char delimiter);

/* The first of CSV_DELIMITERS that stands outside quotes in a line, or else a comma. */
char csv_guess_delimiter(const char *line);
