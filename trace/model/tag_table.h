/* Gives tags small, dense ids, by name and in the order that they are met. The same name may have different
 * numbers in different dispatches and traces, so analyses index their arrays by id. A table has no lock: each
 * worker keeps its own. */
#pragma once

#include "trace/model/symbols.h"

enum { MAX_TAGS = 1 << 20 };

#define NO_TAG UINT32_MAX

struct known_tag {
    char *name;
    uint64_t key; /* the string_key() of the name */
};

/* All zeros is an empty table. */
struct tag_table {
    LIST(struct known_tag) tags; /* by id */
    struct map by_name;
    struct map by_number[2]; /* by tag_key(); one for each side of a diff */
};

void tag_table_free(struct tag_table *table);

/* The id of a name, which is added if it is new. Returns NO_TAG on failure. */
uint32_t tag_id_of_name(struct task *task, struct tag_table *table, const char *name);

/* The slow path of tag_id(), for a number that the table has not met. */
uint32_t tag_id_learn(struct task *task, struct tag_table *table, int side, const struct symbols *symbols,
                      uint32_t number);

/* A key for a tag's number that is unique in its trace. */
static inline uint64_t tag_key(const struct symbols *symbols, uint32_t number)
{
    return (uint64_t)symbols->number << 32 | number;
}

/* The id of a tag's number. `side` is 0, or 1 for the second trace of a diff. Returns NO_TAG on failure. */
static inline uint32_t tag_id(struct task *task, struct tag_table *table, int side,
                              const struct symbols *symbols, uint32_t number)
{
    uint32_t id = map_get(&table->by_number[side], tag_key(symbols, number));
    return id != MAP_ABSENT ? id : tag_id_learn(task, table, side, symbols, number);
}

/* Fails the task for having more than MAX_TAGS tags. Always returns false. */
bool fail_too_many_tags(struct task *task);

/* Grows a list that is indexed by tag id until it has an item for `id`. New items are zeroed. It is an
 * expression, false if `id` is NO_TAG or memory ran out. */
#define LIST_COVER(task, list, id)                                                                           \
    ((id) != NO_TAG && ((id) < (list)->count || (LIST_RESERVE(task, list, (size_t)(id) + 1) &&               \
                                                 zero_extend((list)->items, &(list)->count,                  \
                                                             (size_t)(id) + 1, sizeof *(list)->items))))

/* For LIST_COVER: raises *count to `wanted`, and zeroes the items that this adds. Always returns true. */
bool zero_extend(void *items, size_t *count, size_t wanted, size_t size);
