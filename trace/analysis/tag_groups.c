/* Groups a thread's entries by tag, with a counting sort. */
#include "trace/analysis/tag_groups.h"

static bool count_tag(struct task *task, struct tag_groups *groups, uint32_t tag)
{
    if (!LIST_COVER(task, &groups->by_tag, tag))
        return false;
    if (!tag_group(groups, tag)) {
        groups->by_tag.items[tag] = (struct tag_group){.serial = groups->serial};
        if (!LIST_PUSH(task, &groups->present, tag))
            return false;
    }
    groups->by_tag.items[tag].count++;
    return true;
}

/* Gives each group its stretch of the positions, but points `first` at the end of it. */
static void lay_out_groups(struct tag_groups *groups)
{
    uint32_t end = 0;
    for (size_t i = 0; i < groups->present.count; i++) {
        struct tag_group *group = &groups->by_tag.items[groups->present.items[i]];
        end += group->count;
        group->first = end;
        groups->longest = MAX(groups->longest, group->count);
    }
}

bool group_by_tag(struct task *task, struct tag_groups *groups, struct tag_table *table, int side,
                  const struct index *index, struct row_range rows)
{
    groups->serial++;
    groups->present.count = 0;
    groups->longest = 0;
    if (rows.first == rows.end)
        return true;

    const struct dispatch *dispatch = dispatch_at(index->trace, index->positions[rows.first]);
    for (uint32_t row = rows.first; row < rows.end; row++) {
        uint32_t tag = tag_id(task, table, side, dispatch->symbols, tag_at(dispatch, index->positions[row]));
        if (!count_tag(task, groups, tag))
            return false;
    }
    if (!LIST_RESERVE(task, &groups->positions, (size_t)(rows.end - rows.first)))
        return false;

    /* Filling each group backwards from its end leaves `first` at its start. */
    lay_out_groups(groups);
    for (uint32_t row = rows.end; row-- > rows.first;) {
        uint32_t tag = tag_id(task, table, side, dispatch->symbols, tag_at(dispatch, index->positions[row]));
        struct tag_group *group = &groups->by_tag.items[tag];
        group->first--;
        groups->positions.items[group->first] = index->positions[row];
    }
    return true;
}

void tag_groups_free(struct tag_groups *groups)
{
    free(groups->by_tag.items);
    free(groups->present.items);
    free(groups->positions.items);
    *groups = (struct tag_groups){0};
}
