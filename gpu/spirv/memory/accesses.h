/* Follows the pointer of a load, a store, an atomic or a copy back to where it starts, for the watches of
 * memory. */
#pragma once

#include "gpu/spirv/memory/type_sizes.h"

enum { MAX_STEPS = 12, MAX_CHAINS = 24 /* in a row; it ends a cycle in a damaged module */ };

enum storage {
    STORAGE_OTHER, /* the debug buffer, a built-in, or a texel */
    STORAGE_LOCAL, /* the thread's own, or push constants */
    STORAGE_SHARED,
    STORAGE_BUFFER,
    STORAGE_ADDRESS,
};

/* One index of a pointer's access chains. */
struct step {
    uint32_t index; /* an id */
    uint32_t
        container; /* the type that it goes into; 0 if it moves a pointer along an array of unknown length */
    uint32_t stride; /* in bytes; 0 for a member of a structure */
    uint32_t offset; /* of such a member */
    bool is_constant;
    uint32_t value; /* if it is */
};

/* A use of memory, with its access chains joined into one. Memory that declares no layout has that of
 * type_sizes.h. */
struct access {
    enum access_kind kind;
    uint32_t pointer;
    uint32_t root; /* the variable, or else the pointer, that the chains start from */
    enum storage storage;
    uint32_t descriptor; /* the id of the index into an array of buffers, or 0 */
    unsigned depth;
    struct step steps[MAX_STEPS];
    uint32_t type; /* of what is accessed */

    uint32_t matrix_stride; /* of the last member, or 0 */
    bool is_row_major;
    uint32_t component_stride; /* if it is a column of a row-major matrix; otherwise 0 */
    uint32_t bytes;            /* from its first byte to its last; 0 if that is unknown */
    uint32_t alignment;        /* that the instruction promises; 0 if it does not */

    /* Of a cooperative matrix, whose `bytes` are those of a component. The first two are ids. */
    uint32_t matrix_type, stride;
    uint32_t stride_unit; /* the bytes that the stride counts in */
    uint32_t lines;       /* its rows or its columns, whichever lie apart in memory */
    uint32_t line_bytes;
    uint32_t shared_by; /* a SHARED_BY_ constant */
};

/* The variable, or else the pointer, that a pointer comes from by access chains and copies. */
uint32_t root_of(const struct module *module, uint32_t pointer);

/* Whether the variable is a storage or uniform buffer, other than the debug buffer. */
bool is_kernel_buffer(const struct rewriter *rewriter, uint32_t variable);

enum storage storage_of_pointer(const struct rewriter *rewriter, uint32_t pointer);

/* Fills in all but what depends on an instruction. False if a chain is too long, or of a kind that is not
 * known. */
bool follow_pointer(const struct rewriter *rewriter, uint32_t pointer, struct access *access);

/* Narrows the steps and the type of an access to a member or an element of what it touches. False if it is
 * too deep. */
bool extend_access(const struct rewriter *rewriter, uint32_t part, struct access *access);

enum { MAX_ACCESSES = 2 }; /* a copy has a read and then a write */

/* Lists the accesses of an instruction that can be followed, and returns their number. A compare-and-swap is
 * listed as an update. */
size_t find_accesses(const struct rewriter *rewriter, const uint32_t *instruction,
                     struct access accesses[MAX_ACCESSES]);

/* The kind of access that a load, a store or an atomic makes. False for any other instruction. */
bool kind_of_access(SpvOp op, enum access_kind *kind);

/* Whether the access is a plain or atomic one of a known size, through typed chains from a variable. */
bool is_direct_access(const struct rewriter *rewriter, const uint32_t *instruction,
                      const struct access *access);

static inline bool step_is_subscript(const struct module *module, const struct step *step)
{
    return step->container == 0 || is_defined_by(module, step->container, SpvOpTypeArray) ||
           is_defined_by(module, step->container, SpvOpTypeRuntimeArray);
}

unsigned count_subscripts(const struct module *module, const struct access *access);

/* False unless a step goes into a vector, a matrix, or an array whose length can be worked out. */
bool find_fixed_length(const struct rewriter *rewriter, uint32_t container, uint32_t *length);

/* The part of an access's offset that is known without running it. */
uint32_t constant_offset(const struct access *access);

/* Adds code for the offset in bytes from the root, as a uint. The step `left_out` is taken as 0; it may be
 * NULL. */
uint32_t add_offset(struct module *module, const struct access *access, const struct step *left_out);

/* Fills `indices` with the ids of the first subscripts as uints, or of 0 where there are fewer. */
void add_subscripts(struct module *module, const struct access *access, uint32_t indices[MAX_SUBSCRIPTS]);
