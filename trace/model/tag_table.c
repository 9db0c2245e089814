/* Hands out tag ids, and remembers which numbers of which symbol tables have each. */
#include "trace/model/tag_table.h"

#include "trace/base/wording.h"

bool fail_too_many_tags(struct task *task)
{
    return task_fail(task, GPUTRACE_E_LIMIT,
                     "more than %d different tags: log an index as a value, not as a tag, or %s", MAX_TAGS,
                     phrase(PHRASE_NARROW_SELECTION));
}

uint32_t tag_id_of_name(struct task *task, struct tag_table *table, const char *name)
{
    uint64_t key = string_key(name);
    uint32_t id = map_get(&table->by_name, key);
    if (id != MAP_ABSENT)
        return id;
    if (table->tags.count == MAX_TAGS) {
        fail_too_many_tags(task);
        return NO_TAG;
    }

    struct known_tag tag = {.name = copy_string(task, name), .key = key};
    if (!tag.name || !LIST_PUSH(task, &table->tags, tag)) {
        free(tag.name);
        return NO_TAG;
    }
    id = (uint32_t)table->tags.count - 1;
    return map_put(task, &table->by_name, key, id) ? id : NO_TAG;
}

uint32_t tag_id_learn(struct task *task, struct tag_table *table, int side, const struct symbols *symbols,
                      uint32_t number)
{
    assert(side == 0 || side == 1);
    struct brief spare;
    uint32_t id = tag_id_of_name(task, table, tag_name(symbols, number, &spare));
    if (id == NO_TAG || !map_put(task, &table->by_number[side], tag_key(symbols, number), id))
        return NO_TAG;
    return id;
}

void tag_table_free(struct tag_table *table)
{
    for (size_t i = 0; i < table->tags.count; i++)
        free(table->tags.items[i].name);
    free(table->tags.items);
    map_free(&table->by_name);
    map_free(&table->by_number[0]);
    map_free(&table->by_number[1]);
    *table = (struct tag_table){0};
}

bool zero_extend(void *items, size_t *count, size_t wanted, size_t size)
{
    assert(wanted >= *count);
    memset((char *)items + *count * size, 0, (wanted - *count) * size);
    *count = wanted;
    return true;
}
