/* Reading back what `gputrace dump` wrote, as CSV or JSON. */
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
    COLUMN_OTHER
};

extern const char *const column_names[COLUMN_OTHER];

/* In any case. `guess` is tried first. */
enum column column_named(struct span name, enum column guess);

/* All zeros to begin with. */
struct row_reader {
    struct span cells[COLUMN_OTHER + 1]; /* each ends in a NUL; `start` is NULL for an empty one */
    bool decimal_comma;                  /* a comma in a number is surely one */
    struct origin previous;
    uint32_t previous_tag;
};

/* False if the cells are no entry. One that is wrong fails the task. */
bool read_row(struct log *log, struct row_reader *reader);

enum { MAX_CELLS = 256 };

struct csv_layout {
    char delimiter;
    size_t count;
    enum column columns[MAX_CELLS];
};

/* If there is a row of headings near the start, moves the text past it. Otherwise the delimiter is 0. */
void find_csv_headings(struct log *log, struct span *text, struct csv_layout *layout);
void read_csv_rows(struct log *log, const struct csv_layout *layout, struct span text);

/* Takes one object or an array of them. */
enum verdict read_json_line(struct log *log, struct row_reader *reader, char *line);
