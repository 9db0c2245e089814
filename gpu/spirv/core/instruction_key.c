/* A key is the instruction's result id. One with no result, such as a store or a barrier, counts on from the
 * last that had one. */
#include "gpu/spirv/core/instruction_key.h"

#include "gpu/spirv/core/grammar.h"

enum { KEYS_PER_ID = 4 };

uint32_t result_of(const struct module *module, const uint32_t *instruction)
{
    struct opcode_info info = opcode_info(opcode(instruction));
    if (info.has_result)
        return operand_of(instruction, info.first_input - 1);

    /* The parser has guessed whether an unknown instruction defines its second operand. */
    uint32_t second = operand_of(instruction, 1);
    return info.class == CLASS_UNKNOWN && is_defined_by(module, second, opcode(instruction)) ? second : 0;
}

uint32_t next_instruction_key(const struct module *module, const uint32_t *instruction,
                              struct key_cursor *cursor)
{
    uint32_t result = result_of(module, instruction);
    if (result >= module->input_bound || opcode(instruction) == SpvOpLine ||
        opcode(instruction) == SpvOpNoLine)
        return 0;

    if (result != 0)
        *cursor = (struct key_cursor){.last_result = result};
    else
        cursor->since++;
    return cursor->since < KEYS_PER_ID ? cursor->last_result * KEYS_PER_ID + cursor->since : 0;
}
