/* The bytes that an access really touches. A swizzle loads its whole vector and then picks from it, so the
 * load alone would show races on components that the thread never wanted. */
#pragma once

#include "gpu/spirv/memory/accesses.h"

/* A run of bytes, from the start of an access. */
struct piece {
    uint32_t offset, bytes;
};

struct pieces {
    struct piece of[MAX_VECTOR_SIZE];
    unsigned count; /* at least 1 */
};

/* Returns a bit for each component that the code needs, by the id of a vector. Free it. */
uint8_t *find_used_components(const struct module *module);

struct pieces pieces_of(const struct rewriter *rewriter, const uint8_t *used_components,
                        const uint32_t *instruction, const struct access *access);

/* Adds code for the bytes from the start of one of a cooperative matrix's lines to the next. */
uint32_t add_line_distance(struct module *module, const struct access *access);

/* Adds code for the bytes from the first that is touched to the last. */
uint32_t add_extent(struct module *module, const struct access *access, const struct pieces *pieces);
