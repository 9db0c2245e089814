/* Where in a function code may be added. */
#pragma once

#include "gpu/spirv/core/module.h"

/* Whether it is debug information that a driver may ignore. */
static inline bool is_non_semantic(const struct module *module, const uint32_t *instruction)
{
    SpvOp op = opcode(instruction);
    if (op == SpvOpLine || op == SpvOpNoLine)
        return true;
    const char *set =
        op == SpvOpExtInst ? string_operand(definition_of(module, operand_of(instruction, 2)), 1) : "";
    return starts_with(set, "NonSemantic.Shader.DebugInfo");
}

/* Whether it may belong to the start of a function or a block, before which no code can be added. */
static inline bool may_precede_code(const struct module *module, const uint32_t *instruction)
{
    SpvOp op = opcode(instruction);
    return op == SpvOpFunction || op == SpvOpFunctionParameter || op == SpvOpLabel || op == SpvOpVariable ||
           op == SpvOpPhi || is_non_semantic(module, instruction);
}

/* Whether it is a block's last instruction, or the merge that goes just before that. */
static inline bool ends_block(SpvOp op)
{
    return op == SpvOpLoopMerge || op == SpvOpSelectionMerge || (op >= SpvOpBranch && op <= SpvOpUnreachable);
}

/* The parameter after an OpFunction or another parameter of the input, or NULL. */
static inline const uint32_t *next_parameter(const struct module *module, const uint32_t *at)
{
    if (opcode(at) != SpvOpFunction && opcode(at) != SpvOpFunctionParameter)
        return NULL;
    do
        at += word_count(at);
    while (at < module->input_end && is_non_semantic(module, at));
    return at < module->input_end && opcode(at) == SpvOpFunctionParameter ? at : NULL;
}
