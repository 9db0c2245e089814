/* The floating-point operations that can make a NaN or an infinity, and how a finding describes each. */
#pragma once

#include "gpu/spirv/passes/pass.h"

/* What a component of the result depends on. */
enum dependence {
    BY_COMPONENT,     /* the same component of each operand */
    ACROSS_COMPONENTS /* any of them, as in a dot product; the finding shows each operand's largest */
};

struct float_operation {
    const char *name;   /* of its tag */
    const char *format; /* of its message, with a %s for each operand */
    enum dependence dependence;
};

/* Both return NULL for an instruction that can make neither. */
const struct float_operation *find_core_operation(SpvOp op);
const struct float_operation *operation_of(const struct rewriter *rewriter, const uint32_t *instruction);

/* The format for an operation on each element of cooperative matrices, of which only the largest are known.
 */
const char *cooperative_format(const struct float_operation *operation);
