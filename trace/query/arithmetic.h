/* The arithmetic of filters, on single numbers. Integers are exact from -2^63 to 2^64 - 1, whatever types
 * they came from, and anything with a float in it is worked out in doubles. */
#pragma once

#include "trace/model/value.h"

enum operation {
    OP_NEGATE,
    OP_ABS,
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_MODULO,
    OP_BIT_AND,
    OP_BIT_OR,
    OP_BIT_XOR,
    OP_SHIFT_LEFT,
    OP_SHIFT_RIGHT
};

static inline bool operation_is_shift(enum operation operation)
{
    return operation == OP_SHIFT_LEFT || operation == OP_SHIFT_RIGHT;
}

/* Whether it takes only whole numbers. */
static inline bool operation_is_on_bits(enum operation operation)
{
    return operation == OP_BIT_AND || operation == OP_BIT_OR || operation == OP_BIT_XOR ||
           operation_is_shift(operation);
}

/* Whether it is an integer, or a float that equals one of the integers above. */
bool scalar_is_whole(struct scalar s);

/* OP_NEGATE and OP_ABS ignore `b`, and keep a float's type. The result has TYPE_NONE if an operand has, if an
 * integer overflows or is divided by 0, if a shift is negative, or if a bit operator meets a number that is
 * not whole. */
struct scalar calculate(enum operation operation, struct scalar a, struct scalar b);
