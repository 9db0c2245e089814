/* A hash table from 64-bit keys to 32-bit values, which are usually indices into a list. It uses linear
 * probing, and keys cannot be removed. Lookups are inline because scans make one for every entry. */
#pragma once

#include "trace/base/task.h"

/* What map_get() returns for a key that is not there. */
#define MAP_ABSENT UINT32_MAX

struct map_cell {
    uint64_t key;
    uint32_t value;
    bool used;
};

/* All zeros is an empty map. */
struct map {
    struct map_cell *cells;
    size_t count; /* of keys */
    size_t mask;  /* the number of cells, which is a power of two, less one */
};

/* The cell where the search for a key starts, by Fibonacci hashing. */
static inline size_t map_home(const struct map *map, uint64_t key)
{
    uint64_t hash = (key ^ key >> 40) * 0x9E3779B97F4A7C15u >> 32;
    return hash * (map->mask + 1) >> 32;
}

/* The cell that holds the key, or else the free cell where it belongs. The map must have cells. */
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

/* Adds a key, or replaces its value. */
bool map_put(struct task *task, struct map *map, uint64_t key, uint32_t value);
void map_free(struct map *map);

/* Whether lookups are likely to miss the cache, so that map_prefetch() pays. */
static inline bool map_is_large(const struct map *map)
{
    return map->count > 1024;
}

static inline void map_prefetch(const struct map *map, uint64_t key)
{
    __builtin_prefetch(&map->cells[map_home(map, key)]);
}

/* A hash to use as the key of a string or of some bytes. At 64 bits, two strings of one trace never share a
 * key by accident. */
uint64_t string_key(const char *string);
uint64_t bytes_key(const void *bytes, size_t size);

/* A key for two keys, in that order. */
static inline uint64_t mix_keys(uint64_t first, uint64_t second)
{
    return bytes_key((const uint64_t[]){first, second}, 2 * sizeof first);
}
