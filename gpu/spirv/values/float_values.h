/* What the watches can see of a value's floats, and the code that takes their bits. */
#pragma once

#include "gpu/spirv/passes/pass.h"

enum { MAX_FLOATS = 64 }; /* in a matrix or a long vector */

/* The definition of the float type in a scalar, a vector, a matrix or a cooperative matrix of a subgroup, if
 * all of its floats can be seen. Otherwise NULL. */
const uint32_t *float_type_in(const struct rewriter *rewriter, uint32_t type);

/* The width of those floats, or 0. */
uint32_t float_width(const struct rewriter *rewriter, uint32_t type);

static inline uint32_t float_width_of_value(const struct rewriter *rewriter, uint32_t id)
{
    return float_width(rewriter, type_of(&rewriter->module, id));
}

bool is_cooperative_matrix(const struct module *module, uint32_t type);

/* The floats in a value, as the runtime takes them. All are ids. */
struct floats {
    uint32_t bits[MAX_FLOATS]; /* of a float, of a narrower one once widened, or the high word of a double */
    uint32_t count;            /* a cooperative matrix has one: the thread's greatest in magnitude */
    uint32_t limits;           /* see interface.h */
};

/* Reads floats without changing how the driver computes them. A product that something reads can no longer be
 * fused with an addition, so a *stand-in* is computed beside it, and is read in its place. Give it each
 * instruction in turn. All zeros but for `rewriter` is a new one. */
struct float_reader {
    struct rewriter *rewriter;
    bool *may_be_added;   /* by id */
    struct map stand_ins; /* by the id of what they stand for */
    struct map stored;    /* the stand-in for what a variable holds, by stretch of code and variable */
    uint32_t stretch;     /* counts labels and calls */
    struct map scanners; /* the function that finds the greatest float of a cooperative matrix, by its type */
    word_list ids;
};

bool float_reader_open(struct float_reader *reader, struct rewriter *rewriter);
void float_reader_free(struct float_reader *reader);

/* Call it just after the instruction has been copied into the code. */
void follow_floats(struct float_reader *reader, const uint32_t *instruction);

/* The id to read for a value: its stand-in, or itself. */
uint32_t readable_value(const struct float_reader *reader, uint32_t value);

/* Adds code that takes the bits of a value of the type. One that holds no floats has none. */
struct floats floats_of(struct float_reader *reader, uint32_t type, uint32_t value);

/* The same for a value of the input. */
static inline struct floats floats_of_value(struct float_reader *reader, uint32_t id)
{
    return floats_of(reader, type_of(&reader->rewriter->module, id), id);
}

/* Adds code that picks the greatest magnitude. A NaN's bits exceed an infinity's, so that is the worst. */
uint32_t largest_of(struct rewriter *rewriter, const struct floats *floats);

/* The limits of a half, for one that has been widened in some other way. */
uint32_t limits_of_half(struct module *module);
