/* Small, dense ids for tag names, handed out as the tags are met. Each worker keeps a table of its own. */
#pragma once

#include "trace/model/symbols.h"

enum { MAX_TAGS = 1 << 20 };

#define NO_TAG UINT32_MAX

struct known_tag {
    char *name;
    uint64_t key;
};

/* All zeros is an empty table. */
struct tag_table {
    LIST(struct known_tag) tags;
    struct map by_name;
    struct map by_number[2]; /* one for each trace of a diff */
};

/* These return NO_TAG on failure. */
uint32_t tag_id_of_name(struct task *task, struct tag_table *table, const char *name);
uint32_t tag_id_learn(struct task *task, struct tag_table *table, int side, const struct symbols *symbols,
                      uint32_t number);

static inline uint64_t tag_key(const struct symbols *symbols, uint32_t number)
{
    return (uint64_t)symbols->number << 32 | number;
}

static inline uint32_t tag_id(struct task *task, struct tag_table *table, int side,
                              const struct symbols *symbols, uint32_t number)
{
    uint32_t id = map_get(&table->by_number[side], tag_key(symbols, number));
    return id != MAP_ABSENT ? id : tag_id_learn(task, table, side, symbols, number);
}

bool fail_too_many_tags(struct task *task);
void tag_table_free(struct tag_table *table);

/* Grows a list that is indexed by tag id until it has an item, zeroed at first, for `id`. */
#define LIST_COVER(task, list, id)                                                                           \
    ((id) != NO_TAG && ((id) < (list)->count || (LIST_RESERVE(task, list, (size_t)(id) + 1) &&               \
                                                 zero_extend((list)->items, &(list)->count,                  \
                                                             (size_t)(id) + 1, sizeof *(list)->items))))

bool zero_extend(void *items, size_t *count, size_t wanted, size_t size);
