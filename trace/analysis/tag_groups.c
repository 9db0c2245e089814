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

bool group_by_tag(struct task *task, struct tag_groups *groups, struct tag_table *table, int side,
                  const struct index *index, struct row_range rows)
{
    groups->serial++;
    groups->present.count = groups->longest = 0;
    if (rows.first == rows.end)
        return true;
    const struct dispatch *dispatch = dispatch_at(index->trace, index->positions[rows.first]);
    for (uint32_t row = rows.first; row < rows.end; row++)
        if (!count_tag(task, groups,
                       tag_id(task, table, side, dispatch->symbols, tag_at(dispatch, index->positions[row]))))
            return false;
    if (!LIST_RESERVE(task, &groups->positions, (size_t)(rows.end - rows.first)))
        return false;

    /* Filling each group from its end leaves `first` at its start. */
    uint32_t end = 0;
    for (size_t i = 0; i < groups->present.count; i++) {
        struct tag_group *group = &groups->by_tag.items[groups->present.items[i]];
        group->first = end += group->count;
        groups->longest = MAX(groups->longest, group->count);
    }
    for (uint32_t row = rows.end; row-- > rows.first;) {
        uint32_t tag = tag_id(task, table, side, dispatch->symbols, tag_at(dispatch, index->positions[row]));
        groups->positions.items[--groups->by_tag.items[tag].first] = index->positions[row];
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
