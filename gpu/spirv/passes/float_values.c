/* Answers questions about floating-point types, and about where a value comes from or goes to. */
#include "gpu/spirv/passes/float_values.h"

uint32_t float_width(const struct module *module, uint32_t type)
{
    if (is_defined_by(module, type, SpvOpTypeMatrix))
        type = operand_of(definition_of(module, type), 1);
    const uint32_t *scalar = shape_of_type(module, type).scalar;
    return declares_ieee_float(scalar) ? operand_of(scalar, 1) : 0;
}

uint32_t member_count(const struct module *module, const uint32_t *type)
{
    if (opcode(type) == SpvOpTypeStruct)
        return operand_count(type) - 1;
    if (opcode(type) == SpvOpTypeArray && is_defined_by(module, operand_of(type, 2), SpvOpConstant))
        return literal_of(module, operand_of(type, 2));
    return 0;
}

const struct float_operation *operation_of(const uint32_t *instruction, uint32_t glsl_set)
{
    if (is_from_set(instruction, glsl_set))
        return find_glsl_operation(operand_of(instruction, 3));
    return find_core_operation(opcode(instruction));
}

bool is_external(const struct module *module, uint32_t pointer)
{
    SpvStorageClass storage = storage_of(module, pointer);
    return storage == SpvStorageClassUniform || storage == SpvStorageClassStorageBuffer ||
           storage == SpvStorageClassPushConstant || storage == SpvStorageClassPhysicalStorageBuffer;
}
