/* What the NaN watch can see of an instruction and its floats. watch_nan.c adds the checks, and nan_gaps.c
 * lists what is left. */
#pragma once

#include "gpu/spirv/passes/float_operations.h"
#include "gpu/spirv/passes/pass.h"

enum { MAX_MEMBERS = 64 /* of structures and arrays, that are looked at in one load or store */ };

/* The width of an IEEE float, or of those in a vector or a matrix. 0 for any other type. */
uint32_t float_width(const struct module *module, uint32_t type);

static inline uint32_t float_width_of_value(const struct module *module, uint32_t id)
{
    return float_width(module, type_of(module, id));
}

/* How many members a structure has, or elements an array of a plain length. 0 for any other type. */
uint32_t member_count(const struct module *module, const uint32_t *type);

/* The type of member or element `i`. */
static inline uint32_t member_type_of(const uint32_t *type, uint32_t i)
{
    return operand_of(type, opcode(type) == SpvOpTypeStruct ? 1 + i : 1);
}

/* The row of the tables for an instruction, or NULL. `glsl_set` is the id of GLSL.std.450, or 0. */
const struct float_operation *operation_of(const uint32_t *instruction, uint32_t glsl_set);

/* Whether the pointer is to memory that the host or another dispatch can fill. */
bool is_external(const struct module *module, uint32_t pointer);

/* Whether other threads can see what is stored through the pointer. */
static inline bool leaves_thread(const struct module *module, uint32_t pointer)
{
    return is_external(module, pointer) || storage_of(module, pointer) == SpvStorageClassWorkgroup;
}

static inline bool reads_image(SpvOp op)
{
    return op >= SpvOpImageSampleImplicitLod && op <= SpvOpImageRead; /* the samples, fetches and gathers */
}
