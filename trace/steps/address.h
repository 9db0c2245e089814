/* Where in memory an access goes, worked out from the recorded indices of its pointer. */
#pragma once

#include "trace/steps/values.h"

enum { MAX_PATH_DEPTH = 12 };

struct address {
    bool is_known;
    bool is_out_of_range; /* an index is past the end of its array, or of its binding */
    bool is_texel;        /* its path is then the coordinates */
    uint32_t variable;
    const char *alias; /* if that is a temporary: the name of the parameter that it was passed as; or NULL */
    uint64_t
        offset; /* in bytes. Which of an array of bindings it is, and a texel's coordinates, are folded in */

    uint32_t depth;
    int64_t path[MAX_PATH_DEPTH]; /* the indices, from the variable down */
};

/* In `offset`, the number of a binding in its array lies above this many bits. */
enum { BINDING_ELEMENT_SHIFT = 52 };

/* Of a pointer that is an operand of the step. */
struct address pointer_address(struct step user, uint32_t pointer);

/* Of what a load or a store accesses. For a copy, that is what it writes. */
struct address access_address(struct step access);

/* Of the result of a SITE_POINTER. */
struct address chain_address(struct step chain);

/* The `offset` of a texel. */
uint64_t texel_offset(const int64_t *coordinates, uint32_t count);

/* The bytes that an access covers: so many runs of one length, a stride apart. Only a cooperative matrix has
 * more than one. */
struct extent {
    uint32_t runs;
    uint64_t length, stride;
};

struct extent access_extent(struct step access);

/* Whether a store at `stored` wrote the byte at `offset` of the same memory, and with which scalar. */
bool store_covers(struct step store, const struct address *stored, uint64_t offset, uint32_t *component);

static inline const struct step_variable *address_variable(const struct step_program *program,
                                                           const struct address *address)
{
    return &program->variables.items[address->variable];
}

/* Appends it as source code would name it, as in "tile[0][15]". `out` must be empty. */
void add_address_name(const struct step_program *program, const struct address *address, struct text *out);

/* The name of its variable alone: "tile". That of a block with no name is its member's. */
struct brief address_variable_name(const struct step_program *program, const struct address *address);
