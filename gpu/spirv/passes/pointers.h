/* Following a load, a store or an atomic back to its variable, for the watches of memory. */
#pragma once

#include "gpu/spirv/passes/passes.h"
#include "trace/model/hazard.h"

enum { MAX_INDICES = 12 };

struct access {
    enum access_kind access;
    bool overwrites;          /* an atomic that does not depend on what was there */
    uint32_t pointer_operand; /* of the instruction */
    uint32_t variable;
    bool is_shared;
    unsigned count;
    uint32_t indices[MAX_INDICES];
    uint32_t types[MAX_INDICES + 1]; /* what each index goes into, and then what is accessed */
};

/* The variable that a pointer comes from by access chains, or 0. */
uint32_t root_of(const struct module *module, uint32_t pointer);
SpvStorageClass storage_of(const struct module *module, uint32_t pointer);
/* False unless it touches shared memory or a storage or uniform buffer of the kernel's own. */
bool find_access(const struct rewriter *rewriter, const uint32_t *instruction, struct access *access);
/* The variable's name, or its member's, or "binding 2". */
struct brief access_name(const struct module *module, const struct access *access);

/* Of an integer constant, once specialised. False if it is none, or is beyond us. */
bool constant_value(const struct rewriter *rewriter, uint32_t id, uint32_t *value);

/* Sizes are in bytes, or else in scalars. Buffers have the layout that they declare, and the rest that of C.
 */
enum measure { IN_BYTES, IN_SCALARS };

/* 0 if it is unknown or absurd. */
uint32_t size_of_type(const struct rewriter *rewriter, uint32_t type, enum measure measure);

/* An offset, as a constant plus each index that is not one times its stride. */
struct offset {
    uint32_t constant, strides[MAX_INDICES];
};

struct offset offset_of_access(const struct rewriter *rewriter, const struct access *access,
                               enum measure measure);

/* These add code, and return a uint. */
uint32_t index_as_uint(struct module *module, uint32_t index);
uint32_t add_offset(struct module *module, const struct access *access, const struct offset *offset,
                    uint32_t unit);
