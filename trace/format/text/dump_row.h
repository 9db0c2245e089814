/* Reads back one entry that `gputrace dump` wrote, given its cells as text. CSV and JSON both come through
 * here. */
#pragma once

#include "trace/format/text/log.h"

enum column {
    COLUMN_DISPATCH,
    COLUMN_THREAD,
    COLUMN_X,
    COLUMN_Y,
    COLUMN_Z,
    COLUMN_TAG,
    COLUMN_KIND,
    COLUMN_TYPE,
    COLUMN_VALUE,
    COLUMN_FILE,
    COLUMN_LINE,
    COLUMN_ITER,
    COLUMN_BITS,
    COLUMN_INDEX,
    COLUMN_ADDRESS,
    COLUMN_BYTES,
    COLUMN_MESSAGE,
    COLUMN_GROUP,
    COLUMN_LOCAL,
    COLUMN_AXES,
    COLUMN_LAST_THREAD,
    KNOWN_COLUMNS,
    COLUMN_OTHER = KNOWN_COLUMNS /* any with another name, which is ignored */
};

extern const char *const column_names[KNOWN_COLUMNS];

/* The name may be in any case. The search starts at `guess`, which may be any number, and goes round. */
enum column column_named(struct span name, unsigned guess);

/* All zeros to begin with. */
struct row_reader {
    struct span cells[KNOWN_COLUMNS + 1]; /* each ends in a NUL; `start` is NULL for one that is empty */
    bool has_column[KNOWN_COLUMNS + 1];   /* in a CSV, whose cells can be emptied by accident */
    bool decimal_comma;                   /* a comma in a number is surely a decimal one */

    /* Of the row before, to tell whether the rows have been sorted. */
    struct origin previous;
    uint32_t previous_tag;
    bool has_previous;
};

/* Returns false if the cells are no entry at all. An entry that is wrong fails the task. */
bool read_row(struct log *log, struct row_reader *reader);
