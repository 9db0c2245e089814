/* Keeps one copy of each module, in a list with a map from hashes. */
#include "trace/model/modules.h"

#include "trace/base/checksum.h"

uint64_t module_hash(const void *bytes, size_t size)
{
    return checksum(bytes, size);
}

struct brief module_hash_text(uint64_t hash)
{
    return brief("%016" PRIx64, hash);
}

bool modules_keep(struct task *task, struct module_store *store, const void *bytes, size_t size)
{
    struct kept_module module = {.hash = module_hash(bytes, size), .size = size};
    if (modules_find(store, module.hash))
        return true;

    module.bytes = allocate(task, size, 1);
    if (!module.bytes || !LIST_PUSH(task, &store->list, module)) {
        free(module.bytes);
        return false;
    }
    memcpy(module.bytes, bytes, size);
    return map_put(task, &store->by_hash, module.hash, (uint32_t)store->list.count - 1);
}

const struct kept_module *modules_find(const struct module_store *store, uint64_t hash)
{
    uint32_t index = map_get(&store->by_hash, hash);
    return index == MAP_ABSENT ? NULL : &store->list.items[index];
}

void modules_free(struct module_store *store)
{
    for (size_t i = 0; i < store->list.count; i++)
        free(store->list.items[i].bytes);
    free(store->list.items);
    map_free(&store->by_hash);
}
