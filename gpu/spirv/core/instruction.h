/* Reading one SPIR-V instruction in place. An instruction is a pointer to its first word, which holds its
 * opcode and its length. Operands are numbered from 0, and the result type and the result count among them.
 *
 * An operand past the end reads as 0, which is no id. A malformed module therefore yields nonsense, but never
 * a read out of bounds. */
#pragma once

#include "trace/base/memory.h"

#include <spirv/unified1/spirv.h>

typedef LIST(uint32_t) word_list;

/* The words that come before a module's first instruction. */
enum {
    SPIRV_AT_MAGIC,
    SPIRV_AT_VERSION,
    SPIRV_AT_GENERATOR,
    SPIRV_AT_BOUND,
    SPIRV_AT_SCHEMA,
    SPIRV_HEADER_WORDS
};

static inline SpvOp opcode(const uint32_t *instruction)
{
    return (SpvOp)(*instruction & SpvOpCodeMask);
}

static inline uint32_t word_count(const uint32_t *instruction)
{
    return *instruction >> SpvWordCountShift;
}

static inline uint32_t operand_count(const uint32_t *instruction)
{
    return word_count(instruction) - 1;
}

static inline uint32_t operand_of(const uint32_t *instruction, uint32_t i)
{
    return i < operand_count(instruction) ? instruction[i + 1] : 0;
}

/* The instruction must have that operand. */
static inline void set_operand(uint32_t *instruction, uint32_t i, uint32_t value)
{
    assert(i < operand_count(instruction));
    instruction[i + 1] = value;
}

/* The string that starts at operand `i`, or "" if it does not end within the instruction. */
static inline const char *string_operand(const uint32_t *instruction, uint32_t i)
{
    if (i >= operand_count(instruction))
        return "";
    const char *string = (const char *)(instruction + 1 + i);
    size_t room = sizeof(uint32_t) * (operand_count(instruction) - i);
    return memchr(string, 0, room) ? string : "";
}

/* How many operands a string takes, with its NUL. */
static inline uint32_t string_words(const char *string)
{
    return (uint32_t)(strlen(string) / sizeof(uint32_t)) + 1;
}

/* Whether a whole instruction starts at word `at`. Words from outside must pass this before they are read. */
static inline bool instruction_fits(const uint32_t *words, size_t count, size_t at)
{
    return at < count && word_count(words + at) > 0 && word_count(words + at) <= count - at;
}

/* The list must hold only whole instructions. */
#define FOR_EACH_INSTRUCTION(at, list)                                                                       \
    for (uint32_t *at = (list)->items; at && at < (list)->items + (list)->count; at += word_count(at))
