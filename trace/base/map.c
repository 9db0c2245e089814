#include "trace/base/map.h"

#include "trace/base/memory.h"

#include <xxhash.h>

static bool grow(struct task *task, struct map *map)
{
    size_t size = map->cells ? 2 * (map->mask + 1) : 256;
    struct map grown = {allocate(task, size, sizeof *grown.cells), map->count, size - 1};
    if (!grown.cells)
        return false;
    for (size_t i = 0; map->cells && i <= map->mask; i++)
        if (map->cells[i].used)
            *map_probe(&grown, map->cells[i].key) = map->cells[i];
    free(map->cells);
    *map = grown;
    return true;
}

bool map_put(struct task *task, struct map *map, uint64_t key, uint32_t value)
{
    /* Kept sparse, since scans look up every entry and a second probe is a mispredicted branch. */
    if ((!map->cells || 3 * map->count >= map->mask) && !grow(task, map))
        return false;
    struct map_cell *cell = map_probe(map, key);
    map->count += !cell->used;
    *cell = (struct map_cell){key, value, true};
    return true;
}

void map_free(struct map *map)
{
    free(map->cells);
    *map = (struct map){0};
}

uint64_t string_key(const char *string)
{
    return XXH3_64bits(string, strlen(string));
}

uint64_t bytes_key(const void *bytes, size_t size)
{
    return XXH3_64bits(bytes, size);
}
