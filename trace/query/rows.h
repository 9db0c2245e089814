/* The lines of a table: the selected rows of an index, perhaps sorted, with constant-time access by line. */
#pragma once

#include "trace/query/index.h"

enum sort_key { SORT_THREAD, SORT_TAG, SORT_VALUE, SORT_LINE, SORT_KEY_COUNT };

struct rows {
    const struct index *index;
    uint32_t count;
    uint64_t *selected; /* a bit for each row; NULL if all are */
    uint32_t *before;   /* for each stretch of BLOCK_SLOTS rows, how many are selected before it */
    uint32_t *sorted;   /* the row on each line; NULL in index order */
    bool reversed;      /* of index order */
};

bool rows_select(struct task *task, const struct index *index, const uint64_t *selection, struct rows *rows);

/* The same, but of those that lie near a row. It is much quicker, so a screen can be drawn sooner. */
bool rows_select_near(struct task *task, const struct index *index, const uint64_t *selection, uint32_t row,
                      struct rows *rows);
/* Sorts rows that are in index order. Ties stay so; NaN sorts above infinity, and no value below all. */
bool rows_sort(struct task *task, struct rows *rows, enum sort_key key, bool descending);
void rows_free(struct rows *rows);

uint32_t row_on_line(const struct rows *rows, uint32_t line);

/* How many selected rows come before `row`, which may be the index's count. */
uint32_t rows_before(const struct rows *rows, uint32_t row);

/* The line that shows a row. For one that is not selected: the next that is in index order, or else line 0.
 */
uint32_t line_of_row(const struct rows *rows, uint32_t row);

static inline bool row_is_selected(const struct rows *rows, uint32_t row)
{
    return !rows->selected || bit_test(rows->selected, row);
}
