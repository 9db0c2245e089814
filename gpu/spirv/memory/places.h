/* Where a pointer leads as the kernel runs: to which descriptor or shared variable, and how far into it. That
 * is plain for a chain from a variable. A *computed* pointer, which is a parameter, a selection or a phi,
 * gets a pair of uints that goes wherever it does. */
#pragma once

#include "gpu/spirv/memory/shadow_plan.h"

/* All are ids. */
struct place {
    uint32_t element; /* the number of the descriptor, the range of addresses or the shared area */
    uint32_t offset;  /* of the access, in bytes */
    uint32_t
        size; /* the offset at which the binding or the shared variable ends; all ones if it is unknown */
    uint32_t is_recorded; /* a boolean: the host wants its accesses */
};

struct computed_pointer {
    uint32_t id;
    uint32_t carrier; /* a variable, through which a caller or an earlier block hands over the pair */
    uint32_t pair;    /* the descriptor or the shared variable's end, and the offset */
};

struct places {
    struct rewriter *rewriter;
    const struct shadow_plan *shadow;
    uint32_t descriptors; /* in the table */
    struct map known;     /* the variable that holds what the table says of a descriptor, by its number */
    LIST(struct computed_pointer) computed;
    struct map computed_by_id;
    size_t first_unloaded, next_to_define; /* in that list, which is in the order of the code */
    uint32_t block;                        /* the label of the current one */
    bool has_left_block;
};

/* Lists the kernel's bindings in the rewriter's plan. Free it even on failure. */
void places_open(struct places *places, struct rewriter *rewriter, const struct shadow_plan *shadow);
void places_free(struct places *places);

/* Call it before each instruction is copied into the code. */
void follow_places(struct places *places, const uint32_t *instruction);

/* Whether the root of a pointer is a variable, or a computed pointer. */
bool can_be_placed(const struct places *places, uint32_t root);

/* Whether the instruction makes a computed pointer of one that cannot be placed. */
bool loses_place(const struct places *places, const uint32_t *instruction);

/* The binding of a variable, or NULL if the entry point does not use it. */
struct planned_binding *planned_binding_of(const struct rewriter *rewriter, uint32_t variable);

/* These add code. The first is for a buffer or shared memory, and the second for a pointer to an image. */
struct place add_place(struct places *places, const struct access *access);
struct place add_place_of_image(struct places *places, uint32_t pointer);

/* The id of whether the host wants accesses through device addresses. */
uint32_t add_addresses_are_recorded(struct places *places);

/* Adds the code that reads the table as a thread starts. */
void start_places(struct places *places);
