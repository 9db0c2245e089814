/* The floating-point operations that can make a NaN or an infinity, and how a finding describes each. */
#pragma once

#include "gpu/spirv/core/instruction.h"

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
const struct float_operation *find_glsl_operation(uint32_t instruction);
