/* One thread's entries, grouped by tag: item i of a tag's group is its entry with `iter` i. This is what a
 * pivot table shows, and how a diff pairs threads that took different paths. */
#pragma once

#include "trace/model/tag_table.h"
#include "trace/query/index.h"

struct tag_group {
    uint32_t serial; /* stale unless it is the grouping's */
    uint32_t first, count;
    uint32_t taken; /* starts at 0, for the caller's use */
};

/* All zeros to begin with; reuse it from thread to thread. */
struct tag_groups {
    LIST(struct tag_group) by_tag;
    LIST(uint32_t) present; /* tag ids, in order of first appearance */
    LIST(uint32_t) positions;
    uint32_t serial;
    uint32_t longest;
};

bool group_by_tag(struct task *task, struct tag_groups *groups, struct tag_table *table, int side,
                  const struct index *index, struct row_range rows);
void tag_groups_free(struct tag_groups *groups);

/* NULL if the thread did not log the tag. */
static inline struct tag_group *tag_group(const struct tag_groups *groups, uint32_t tag)
{
    bool present = tag < groups->by_tag.count && groups->by_tag.items[tag].serial == groups->serial;
    return present ? &groups->by_tag.items[tag] : NULL;
}

static inline uint32_t grouped_position(const struct tag_groups *groups, uint32_t tag, uint32_t iter)
{
    const struct tag_group *group = tag_group(groups, tag);
    return group && iter < group->count ? groups->positions.items[group->first + iter] : NO_POSITION;
}
