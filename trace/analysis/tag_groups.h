/* One thread's entries, grouped by tag: item i of a tag's group is the entry whose `iter` is i. This is what
 * a pivot table shows, and how a diff pairs the entries of a thread that took another path. */
#pragma once

#include "trace/model/tag_table.h"
#include "trace/query/index.h"

struct tag_group {
    uint32_t serial;       /* the rest is left over from another thread unless this is the current serial */
    uint32_t first, count; /* its stretch of `positions` */
    uint32_t taken;        /* starts at 0, for the caller's use */
};

/* All zeros to begin with. Reuse it from thread to thread: the serial spares clearing it. */
struct tag_groups {
    LIST(struct tag_group) by_tag; /* by tag id */
    LIST(uint32_t) present;        /* the ids of the thread's tags, in order of first appearance */
    LIST(uint32_t) positions;      /* of the thread's entries, one group after another */
    uint32_t serial;               /* counts the threads that have been grouped */
    uint32_t longest;              /* the count of the largest group */
};

/* Groups some rows of one thread, which may be none. Ids come from `table`, and `side` is as for tag_id(). */
bool group_by_tag(struct task *task, struct tag_groups *groups, struct tag_table *table, int side,
                  const struct index *index, struct row_range rows);
void tag_groups_free(struct tag_groups *groups);

/* NULL if the thread did not log the tag. */
static inline struct tag_group *tag_group(const struct tag_groups *groups, uint32_t tag)
{
    bool present = tag < groups->by_tag.count && groups->by_tag.items[tag].serial == groups->serial;
    return present ? &groups->by_tag.items[tag] : NULL;
}

/* NO_POSITION if the thread did not log the tag that often. */
static inline uint32_t grouped_position(const struct tag_groups *groups, uint32_t tag, uint32_t iter)
{
    const struct tag_group *group = tag_group(groups, tag);
    if (!group || iter >= group->count)
        return NO_POSITION;
    return groups->positions.items[group->first + iter];
}
