/* Sets up a pivot table's columns, and loads one thread's entries into its rows. */
#include "trace/analysis/pivot.h"

bool pivot_create(struct task *task, const tag_list *tags, struct pivot *pivot)
{
    *pivot = (struct pivot){0};
    for (size_t i = 0; i < tags->count && task_running(task); i++)
        if (tags->items[i].entries.count)
            tag_id_of_name(task, &pivot->table, tags->items[i].name);
    pivot->columns = (uint32_t)pivot->table.tags.count;
    return task_running(task);
}

void pivot_free(struct pivot *pivot)
{
    tag_table_free(&pivot->table);
    tag_groups_free(&pivot->groups);
    *pivot = (struct pivot){0};
}

bool pivot_load(struct task *task, struct pivot *pivot, const struct index *index, struct row_range rows)
{
    assert(rows.first < rows.end);
    bool is_loaded = pivot->dispatch && pivot->rows.first == rows.first && pivot->rows.end == rows.end;
    if (is_loaded)
        return true;

    pivot->dispatch = NULL;
    if (!group_by_tag(task, &pivot->groups, &pivot->table, 0, index, rows))
        return false;

    struct entry first = entry_in_row(index, rows.first);
    pivot->dispatch = first.dispatch;
    pivot->thread = first.thread;
    pivot->rows = rows;
    return true;
}

bool pivot_row_selected(const struct pivot *pivot, const uint64_t *selection, uint32_t iter)
{
    for (size_t i = 0; i < pivot->groups.present.count; i++) {
        uint32_t position = grouped_position(&pivot->groups, pivot->groups.present.items[i], iter);
        if (position != NO_POSITION && (!selection || bit_test(selection, position)))
            return true;
    }
    return false;
}
