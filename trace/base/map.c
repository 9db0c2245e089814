/* Adds keys to a map, and doubles it as it fills. */
#include "trace/base/map.h"

#include "trace/base/memory.h"

#include <xxhash.h>

enum { FIRST_SIZE = 256, CELLS_PER_KEY = 3 };

static bool grow(struct task *task, struct map *map)
{
    size_t old_size = map->cells ? map->mask + 1 : 0;
    size_t size = MAX(2 * old_size, FIRST_SIZE);
    struct map grown = {.count = map->count, .mask = size - 1};
    grown.cells = allocate(task, size, sizeof *grown.cells);
    if (!grown.cells)
        return false;

    for (size_t i = 0; i < old_size; i++)
        if (map->cells[i].used)
            *map_probe(&grown, map->cells[i].key) = map->cells[i];
    free(map->cells);
    *map = grown;
    return true;
}

bool map_put(struct task *task, struct map *map, uint64_t key, uint32_t value)
{
    /* The map is kept sparse, since scans look up every entry and a second probe is a mispredicted branch. */
    bool is_full = !map->cells || CELLS_PER_KEY * map->count >= map->mask;
    if (is_full && !grow(task, map))
        return false;

    struct map_cell *cell = map_probe(map, key);
    if (!cell->used)
        map->count++;
    *cell = (struct map_cell){.key = key, .value = value, .used = true};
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
