/* The types of a kernel's values and variables. A value of any type is taken as a flat list of scalars, each
 * with a place in a record and a place in memory. */
#pragma once

#include "trace/base/memory.h"
#include "trace/model/value.h"

enum type_form {
    FORM_OPAQUE, /* nothing that has a value to show: void, an image, a logical pointer */
    FORM_SCALAR,
    FORM_VECTOR,
    FORM_MATRIX, /* of `length` columns */
    FORM_ARRAY,
    FORM_STRUCT,
    FORM_COOPERATIVE /* a matrix of `length` rows that a subgroup holds together */
};

struct step_member {
    uint32_t type;
    const char *name; /* may be "" */
    uint64_t offset;  /* in memory */
    uint32_t first_scalar, first_word;
};

struct step_type {
    enum type_form form;
    enum type scalar; /* of a scalar. A device address is a u64, and a float of 8 bits an f16 */
    bool is_address;
    const char *name; /* of a structure; may be "" */

    uint32_t element; /* its type; for a structure, the index of its first member */
    uint32_t length;  /* of elements or members; 0 for an array that is as long as its buffer */
    uint32_t columns; /* of a cooperative matrix */

    uint64_t stride, bytes;  /* in memory, of an element and of the whole */
    uint32_t scalars, words; /* both 0 if some part has no value to show */
};

/* Type 0 is opaque. A type refers only to earlier ones, and nests only so deep. */
enum { MAX_TYPE_DEPTH = 32 };

struct step_types {
    LIST(struct step_type) list;
    LIST(struct step_member) members;
};

/* One scalar of a value. */
struct leaf {
    enum type type;  /* TYPE_NONE if the value has no such scalar */
    uint32_t word;   /* in a record */
    uint64_t offset; /* in memory */
};

static inline const struct step_type *step_type(const struct step_types *types, uint32_t type)
{
    return &types->list.items[type];
}

/* An element or a member of a composite. */
struct type_part {
    uint32_t type; /* 0 if there is no such part */
    uint32_t first_scalar, first_word;
    uint64_t offset;
};

/* An index past the end of an array still gives a part, where it would lie. */
struct type_part part_of(const struct step_types *types, uint32_t type, uint64_t index);

struct leaf leaf_of(const struct step_types *types, uint32_t type, uint32_t component);

/* Finds the scalar that has a byte of a value in memory. False if that is padding. */
bool component_at(const struct step_types *types, uint32_t type, uint64_t offset, uint32_t *component);

/* Decodes a leaf from the words of its value. */
struct scalar leaf_scalar(struct leaf leaf, const uint32_t *words);

/* Appends how source code selects a part: "[3]", ".y" or ".mass". */
void add_part_name(const struct step_types *types, uint32_t type, uint64_t index, struct text *out);

/* The same, all the way down to one scalar. */
void add_component_name(const struct step_types *types, uint32_t type, uint32_t component, struct text *out);

/* "f32", "f32x3", "f32x3[3]" for a matrix or an array, or a structure's name. "" if it is opaque. */
struct brief step_type_name(const struct step_types *types, uint32_t type);
