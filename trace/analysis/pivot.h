/* A row for each thread and iteration, and a column for each tag. */
#pragma once

#include "trace/analysis/tag_groups.h"
#include "trace/analysis/tags.h"

struct pivot {
    struct tag_table table; /* a column's number is its tag's id */
    uint32_t columns;
    struct tag_groups groups;

    /* The thread last loaded. */
    const struct dispatch *dispatch;
    uint64_t thread;
    struct row_range rows;
};

/* Makes a column of each of these tags that has entries. */
bool pivot_create(struct task *task, const tag_list *tags, struct pivot *pivot);
void pivot_free(struct pivot *pivot);

/* `rows` are one thread's, or the first of them. It then has groups.longest iterations. */
bool pivot_load(struct task *task, struct pivot *pivot, const struct index *index, struct row_range rows);

/* A filter picks whole rows: those with any selected entry. */
bool pivot_row_selected(const struct pivot *pivot, const uint64_t *selection, uint32_t iter);

static inline const char *pivot_column_name(const struct pivot *pivot, uint32_t column)
{
    return pivot->table.tags.items[column].name;
}

static inline uint32_t pivot_cell(const struct pivot *pivot, uint32_t column, uint32_t iter)
{
    return grouped_position(&pivot->groups, column, iter);
}

/* A filter that names tags picks the columns too. */
static inline bool filter_picks_columns(const struct filter *filter)
{
    return filter && filter_uses(filter) & USES_TAG;
}
