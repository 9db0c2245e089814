/* What the SPIR-V grammar says about each opcode: its class, whether it has a result, and which of its
 * operands are ids. A module may be newer than our copy of the grammar, so every caller must allow for
 * unknown opcodes. */
#pragma once

#include "gpu/spirv/core/instruction.h"

enum opcode_class {
    CLASS_UNKNOWN, /* not in our copy of the grammar */
    CLASS_DEBUG,
    CLASS_ANNOTATION,
    CLASS_TYPE,
    CLASS_CONSTANT,
    CLASS_ATOMIC,
    CLASS_OTHER
};

/* An instruction starts with its result type, if it has one, and then its result, if it has one. */
struct opcode_info {
    const char *name; /* such as "OpFDiv"; NULL if it is unknown */
    enum opcode_class class;
    bool has_result_type, has_result;
    uint32_t first_input; /* the number of the operand that follows those */
};

struct opcode_info opcode_info(SpvOp op);

/* The name of an instruction of GLSL.std.450, such as "Sqrt"; NULL if it is unknown. */
const char *glsl_instruction_name(uint32_t number);

/* Whether it declares a type that a module may declare only once: any but an aggregate or a pointer. */
bool declares_unique_type(SpvOp op);

/* Whether it came with an extension. Such instructions take pointers in ways that no pass knows in full. */
static inline bool is_from_extension(SpvOp op)
{
    enum { FIRST_EXTENSION_OPCODE = 4096 }; /* the registry reserves those below for the core */
    return (uint32_t)op >= FIRST_EXTENSION_OPCODE;
}

/* Fills `operands` with the numbers of those that are ids, in order, with the result and its type.
 * `case_words` is the width of a case's value, and matters only for OpSwitch. Returns false if the grammar
 * does not account for every word, or if the task fails. */
bool grammar_find_ids(struct task *task, const uint32_t *instruction, uint32_t case_words,
                      word_list *operands);
