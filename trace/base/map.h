/* A hash table from 64-bit keys to 32-bit values, usually indices into a list. All zeros is an empty one. */
#pragma once

#include "trace/base/task.h"

#define MAP_ABSENT UINT32_MAX

struct map_cell {
    uint64_t key;
    uint32_t value;
    bool used;
};

struct map {
    struct map_cell *cells;
    size_t count, mask;
};

static inline size_t map_home(const struct map *map, uint64_t key)
{
    return ((key ^ key >> 40) * 0x9E3779B97F4A7C15u >> 32) * (map->mask + 1) >> 32;
}

/* Whether lookups are likely to miss the cache, so that it pays to ask for several at once. */
static inline bool map_is_large(const struct map *map)
{
    return map->count > 1024;
}

static inline void map_prefetch(const struct map *map, uint64_t key)
{
    __builtin_prefetch(&map->cells[map_home(map, key)]);
}

static inline struct map_cell *map_probe(const struct map *map, uint64_t key)
{
    size_t at = map_home(map, key);
    while (map->cells[at & map->mask].used && map->cells[at & map->mask].key != key)
        at++;
    return &map->cells[at & map->mask];
}

static inline uint32_t map_get(const struct map *map, uint64_t key)
{
    if (!map->cells)
        return MAP_ABSENT;
    const struct map_cell *cell = map_probe(map, key);
    return cell->used ? cell->value : MAP_ABSENT;
}

bool map_put(struct task *task, struct map *map, uint64_t key, uint32_t value);
void map_free(struct map *map);

/* A key that stands for a string. At 64 bits, two strings of one trace never share it by accident. */
uint64_t string_key(const char *string);
uint64_t bytes_key(const void *bytes, size_t size);
