/* The compiled kernels that a trace keeps, so that it can show their code with no other file. Here they are
 * only bytes, which a dispatch names by their hash. */
#pragma once

#include "trace/base/map.h"
#include "trace/base/memory.h"
#include "trace/base/text.h"

struct kept_module {
    uint64_t hash;
    uint8_t *bytes; /* aligned for words */
    size_t size;
};

/* All zeros is an empty one. */
struct module_store {
    LIST(struct kept_module) list;
    struct map by_hash; /* to an index in the list */
};

uint64_t module_hash(const void *bytes, size_t size);

/* The hash as a dispatch's metadata gives it, under "module". */
struct brief module_hash_text(uint64_t hash);

/* Keeps a copy of a module, unless the store has it already. */
bool modules_keep(struct task *task, struct module_store *store, const void *bytes, size_t size);

/* Returns NULL if the store has no such module, as in a trace of release 0.1.0. */
const struct kept_module *modules_find(const struct module_store *store, uint64_t hash);

void modules_free(struct module_store *store);
