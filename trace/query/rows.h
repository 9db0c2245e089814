/* The contents of a table: the selected rows of an index, perhaps sorted. A line is a row's number in the
 * table, and any line can be reached at once, so that a screen is drawn without going through the rest. */
#pragma once

#include "trace/query/index.h"

enum sort_key { SORT_THREAD, SORT_TAG, SORT_VALUE, SORT_LINE, SORT_KEY_COUNT };

/* All zeros is safe to free. */
struct rows {
    const struct index *index; /* borrowed */
    uint32_t count;            /* of lines */
    struct row_range covered;  /* no row outside it is selected; it starts at a chunk */
    uint64_t *selected;        /* a bit for each of those rows; NULL if all rows are selected */
    uint32_t *before;          /* for each chunk of BLOCK_SLOTS rows, how many are selected before it */
    uint32_t *sorted;          /* the row on each line; NULL if they are in index order, or its reverse */
    bool reversed;
};

/* Takes the rows whose entries are in `selection`, in index order. */
bool rows_select(struct task *task, const struct index *index, const uint64_t *selection, struct rows *rows);

/* As rows_select(), but takes only those near one row. It is much quicker, so a screen can be drawn sooner.
 */
bool rows_select_near(struct task *task, const struct index *index, const uint64_t *selection, uint32_t row,
                      struct rows *rows);

/* Sorts rows that are in index order, which ties keep. NaN sorts above infinity, and an entry with no value
 * below all. */
bool rows_sort(struct task *task, struct rows *rows, enum sort_key key, bool descending);

void rows_free(struct rows *rows);

/* `line` must be below rows->count. */
uint32_t row_on_line(const struct rows *rows, uint32_t line);

/* The line that shows a row. For a row that is not selected, it is the line of the next that is, if there is
 * one and the table is not sorted; otherwise line 0. */
uint32_t line_of_row(const struct rows *rows, uint32_t row);

/* How many selected rows come before `row`, which may be the index's count. */
uint32_t rows_before(const struct rows *rows, uint32_t row);

static inline bool row_is_selected(const struct rows *rows, uint32_t row)
{
    if (!rows->selected)
        return true;
    return row >= rows->covered.first && row < rows->covered.end &&
           bit_test(rows->selected, row - rows->covered.first);
}
