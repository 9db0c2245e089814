/* Follows a load, a store or an atomic back to its variable, for the watches of memory. */
#pragma once

#include "gpu/spirv/passes/type_sizes.h"
#include "trace/model/hazard.h"

enum { MAX_INDICES = 12, MAX_CHAINS = 24 /* in a row; it ends a cycle in a damaged module */ };

/* The operands of an access chain that follow its result. */
enum { CHAIN_BASE = 2, CHAIN_FIRST_INDEX };

/* A copy counts as a chain with no indices. */
static inline bool is_chain(const uint32_t *instruction)
{
    SpvOp op = opcode(instruction);
    return op == SpvOpAccessChain || op == SpvOpInBoundsAccessChain || op == SpvOpCopyObject;
}

/* An instruction's use of shared memory or a buffer, with its access chains joined into one. */
struct access {
    enum access_kind kind;
    bool overwrites;          /* it is an atomic whose effect does not depend on what was there */
    uint32_t pointer_operand; /* which of the instruction's operands is the pointer */
    uint32_t variable;
    bool is_shared;
    unsigned depth;                  /* the number of indices */
    uint32_t indices[MAX_INDICES];   /* ids */
    uint32_t types[MAX_INDICES + 1]; /* what each index goes into, and then what is accessed */
};

static inline uint32_t accessed_type(const struct access *access)
{
    return access->types[access->depth];
}

/* The variable that a pointer comes from by access chains, or 0. */
uint32_t root_of(const struct module *module, uint32_t pointer);

/* Whether the variable is a storage or uniform buffer, other than the debug buffer. */
bool is_kernel_buffer(const struct rewriter *rewriter, uint32_t variable);

/* Starts an access with what the opcode alone tells. False unless it is a load, a store or an atomic. */
bool classify_access(SpvOp op, struct access *access);

/* False unless the instruction touches shared memory, or a storage or uniform buffer of the kernel's own. */
bool find_access(const struct rewriter *rewriter, const uint32_t *instruction, struct access *access);

/* The variable's name, or its member's, or "binding 2". */
struct brief access_name(const struct module *module, const struct access *access);

/* Where an access lies in its variable: `constant`, plus each index times its stride. An index that is itself
 * a constant is counted in `constant`, and has a stride of 0. */
struct offset {
    uint32_t constant;
    uint32_t strides[MAX_INDICES];
};

/* In bytes, a buffer has the layout that it declares. All else is laid out as type_sizes.h says. */
struct offset offset_of_access(const struct rewriter *rewriter, const struct access *access,
                               enum measure measure);

/* Adds code that converts an index to a uint, and returns its id. */
uint32_t index_as_uint(struct module *module, uint32_t index);

/* Adds code that works out an offset as a uint, divided by `unit`, and returns its id. */
uint32_t add_offset(struct module *module, const struct access *access, const struct offset *offset,
                    uint32_t unit);
