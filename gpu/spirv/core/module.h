/* A SPIR-V module being edited. Instructions that nobody asks about are carried along as words, so opcodes
 * and capabilities from after our time pass through. */
#pragma once

#include "trace/base/map.h"
#include "trace/base/memory.h"

#include <spirv/unified1/spirv.h>

typedef LIST(uint32_t) word_list;

/* In the order that the format demands. */
enum section {
    SECTION_CAPABILITIES,
    SECTION_IMPORTS, /* extensions, then instruction sets */
    SECTION_MEMORY_MODEL,
    SECTION_ENTRY_POINTS,
    SECTION_DEBUG,
    SECTION_ANNOTATIONS,
    SECTION_GLOBALS,
    SECTION_CODE,
    SECTION_COUNT
};

/* What the input says about one id. */
struct id_facts {
    const uint32_t *definition;
    const char *name;
    uint32_t type;
    uint32_t set, binding, built_in; /* the last is one more than its number */
};

struct module {
    struct task *task;
    uint32_t header[5];
    uint32_t input_bound, bound;
    struct id_facts *ids;
    word_list sections[SECTION_COUNT];
    struct map interned; /* types and constants, by a hash of their words */
};

/* The module points into `words`. Free it even on failure. */
bool module_parse(struct task *task, const uint32_t *words, size_t count, struct module *module);
bool module_write(const struct module *module, word_list *out);
void module_free(struct module *module);

/* ---- Reading. An operand past the end is 0, and 0 is no id, so a malformed module only yields nonsense.
 * ---- */

static inline SpvOp opcode(const uint32_t *instruction)
{
    return (SpvOp)(*instruction & SpvOpCodeMask);
}

static inline uint32_t word_count(const uint32_t *instruction)
{
    return *instruction >> SpvWordCountShift;
}

static inline uint32_t operand_of(const uint32_t *instruction, uint32_t i)
{
    return i + 1 < word_count(instruction) ? instruction[i + 1] : 0;
}

const char *string_operand(const uint32_t *instruction, uint32_t i);

#define FOR_EACH_INSTRUCTION(at, list)                                                                       \
    for (uint32_t *at = (list)->items; at && at < (list)->items + (list)->count; at += word_count(at))

static inline const struct id_facts *facts_of(const struct module *module, uint32_t id)
{
    return &module->ids[id < module->input_bound ? id : 0];
}

/* OpNop for an id that the input does not define. */
const uint32_t *definition_of(const struct module *module, uint32_t id);
bool has_capability(const struct module *module, SpvCapability capability);
#define NO_NUMBER UINT32_MAX
/* The number in a decoration of an id, or of its member; NO_NUMBER stands for no member, and for no
 * decoration. */
uint32_t decoration_of(const struct module *module, uint32_t id, uint32_t member, SpvDecoration decoration);
/* The id of an imported instruction set, or 0. */
uint32_t find_import(const struct module *module, const char *name);

/* A scalar type, or a vector of one. */
struct shape {
    const uint32_t *scalar; /* its definition */
    uint32_t components;
};

struct shape shape_of_type(const struct module *module, uint32_t type);

/* ---- Writing. Failure stops the task, and is otherwise silent. ---- */

#define WORDS(...) (const uint32_t[]){__VA_ARGS__}, sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t)

void add_words(struct module *module, word_list *list, const uint32_t *words, size_t count);
void add_instruction(struct module *module, enum section section, SpvOp op, const uint32_t *operands,
                     size_t count);
void copy_instruction(struct module *module, enum section section, const uint32_t *instruction);
/* Empties a section and returns what it held, for the caller to go through, copy back and free. */
word_list take_section(struct module *module, enum section section);

/* Adds an instruction with a result to the code, and returns the result. */
uint32_t add_value(struct module *module, SpvOp op, uint32_t type, const uint32_t *operands, size_t count);
/* Finds or adds a type or, given its `type`, a constant. */
uint32_t intern(struct module *module, SpvOp op, uint32_t type, const uint32_t *operands, size_t count);
uint32_t uint_type(struct module *module, uint32_t components);
uint32_t float_type(struct module *module, uint32_t components);
uint32_t uint_constant(struct module *module, uint32_t value);
/* A scalar is its own only component. */
uint32_t extract_component(struct module *module, uint32_t scalar_type, uint32_t value, uint32_t components,
                           uint32_t i);
