/* A pivot table: a row for each thread and iteration, and a column for each tag. It holds one thread at a
 * time, so a table of any length needs only an index. */
#pragma once

#include "trace/analysis/tag_groups.h"
#include "trace/analysis/tags.h"

struct pivot {
    struct tag_table table; /* a column's number is its tag's id */
    uint32_t columns;       /* the table may go on to learn tags that have no column */

    /* The thread that was loaded last. The dispatch is NULL if there is none. */
    const struct dispatch *dispatch;
    uint64_t thread;
    struct row_range rows; /* in the index */
    struct tag_groups groups;
};

/* Makes a column for each of these tags that has entries. Free the pivot even on failure. */
bool pivot_create(struct task *task, const tag_list *tags, struct pivot *pivot);
void pivot_free(struct pivot *pivot);

/* Loads a thread from its rows of the index, or from the first few of them. The thread then has
 * `groups.longest` iterations. */
bool pivot_load(struct task *task, struct pivot *pivot, const struct index *index, struct row_range rows);

/* Whether the loaded thread's row for an iteration is shown. It is if any of its entries is selected. */
bool pivot_row_selected(const struct pivot *pivot, const uint64_t *selection, uint32_t iter);

static inline const char *pivot_column_name(const struct pivot *pivot, uint32_t column)
{
    return pivot->table.tags.items[column].name;
}

/* The position of the loaded thread's entry, or NO_POSITION if the cell is empty. */
static inline uint32_t pivot_cell(const struct pivot *pivot, uint32_t column, uint32_t iter)
{
    return grouped_position(&pivot->groups, column, iter);
}

/* Whether a filter, which may be NULL, picks the columns as well as the rows. One that tests tags does. */
static inline bool filter_picks_columns(const struct filter *filter)
{
    return filter && (filter_uses(filter) & USES_TAG);
}
