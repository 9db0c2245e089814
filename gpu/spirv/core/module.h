/* A SPIR-V module that is being read or edited. It is held as a list of words for each section, with a table
 * of what the input says about each id. Instructions that nobody asks about are carried along as words, so
 * opcodes and capabilities that are newer than this code pass through unharmed. */
#pragma once

#include "gpu/spirv/core/instruction.h"
#include "trace/base/map.h"
#include "trace/model/value.h"

/* Values of the header's version word. */
enum { SPIRV_1_3 = 0x10300, SPIRV_1_4 = 0x10400 };

/* The parts of a module, in the order that the format demands. */
enum section {
    SECTION_CAPABILITIES,
    SECTION_IMPORTS, /* extensions, then instruction sets */
    SECTION_MEMORY_MODEL,
    SECTION_ENTRY_POINTS, /* and execution modes */
    SECTION_DEBUG,
    SECTION_ANNOTATIONS,
    SECTION_GLOBALS, /* types, constants and variables */
    SECTION_CODE,
    SECTION_COUNT
};

/* What the input says about one id. Ids that were added since have no facts: theirs read as all zeros. */
struct id_facts {
    const uint32_t *definition;
    const char *name; /* NULL if it has none */
    uint32_t type;
    uint32_t set, binding;
    uint32_t built_in, spec_id;
    bool is_built_in, has_spec_id;
};

struct module {
    struct task *task;
    const uint32_t *input, *input_end; /* the instructions as they were given, all whole */
    const uint32_t *first_function;    /* among those; `input_end` if there is none */
    uint32_t version, generator, schema;
    uint32_t input_bound; /* the input's ids are below this */
    uint32_t bound;       /* the next free id */
    struct id_facts *ids; /* `input_bound` of them */
    word_list sections[SECTION_COUNT];
    struct map interned; /* the ids of types and constants, by a hash of their words */
};

/* The module points into `words`, which may be damaged in any way. Free it even on failure. */
bool module_parse(struct task *task, const uint32_t *words, size_t count, struct module *module);
/* Appends the whole module to `out`. */
bool module_write(const struct module *module, word_list *out);
void module_free(struct module *module);

/* ---- Reading. Any number may be given as an id. ---- */

/* Stands for "no member" and for "no such decoration". */
#define NO_NUMBER UINT32_MAX

static inline const struct id_facts *facts_of(const struct module *module, uint32_t id)
{
    return &module->ids[id < module->input_bound ? id : 0];
}

/* The instruction of the input whose result is `id`, or an OpNop if there is none. */
const uint32_t *definition_of(const struct module *module, uint32_t id);

static inline bool is_defined_by(const struct module *module, uint32_t id, SpvOp op)
{
    return opcode(definition_of(module, id)) == op;
}

static inline uint32_t type_of(const struct module *module, uint32_t id)
{
    return facts_of(module, id)->type;
}

/* The id's name in the debug information, or "". */
static inline const char *name_of(const struct module *module, uint32_t id)
{
    const char *name = facts_of(module, id)->name;
    return name ? name : "";
}

/* Whether an id is one of gputrace.glsl's own, and not of the kernel that includes it. */
static inline bool is_of_header(const struct module *module, uint32_t id)
{
    return starts_with(name_of(module, id), "gputrace_");
}

static inline bool is_built_in(const struct module *module, uint32_t id, SpvBuiltIn built_in)
{
    const struct id_facts *facts = facts_of(module, id);
    return facts->is_built_in && facts->built_in == (uint32_t)built_in;
}

/* The low word of an OpConstant's value. */
static inline uint32_t literal_of(const struct module *module, uint32_t constant)
{
    return operand_of(definition_of(module, constant), 2);
}

/* Whether it is a constant, which may be specialised. */
bool is_constant(const struct module *module, uint32_t id);

/* Whether it is a variable, typed or not. */
bool is_variable(const struct module *module, uint32_t id);

/* The type that a pointer or a variable points to. An untyped pointer that is no variable gives 0. */
uint32_t pointee_of(const struct module *module, uint32_t pointer);

/* Whether it is a pointer to physical storage. */
bool is_device_address(const struct module *module, uint32_t id);

static inline SpvStorageClass storage_of(const struct module *module, uint32_t pointer)
{
    return (SpvStorageClass)operand_of(definition_of(module, type_of(module, pointer)), 1);
}

/* The name of a variable or, if that is empty, of its block. */
const char *variable_name(const struct module *module, uint32_t variable);

/* The number in a decoration, or NO_NUMBER. Each call searches all the annotations. */
uint32_t decoration_of(const struct module *module, uint32_t id, SpvDecoration decoration);
uint32_t member_decoration_of(const struct module *module, uint32_t structure, uint32_t member,
                              SpvDecoration decoration);

bool has_capability(const struct module *module, SpvCapability capability);

/* The id of an imported instruction set, or 0. */
uint32_t find_import(const struct module *module, const char *name);

/* Whether the instruction is an OpExtInst of that set. Its operand 3 then says which. */
static inline bool is_from_set(const uint32_t *instruction, uint32_t set)
{
    return set != 0 && opcode(instruction) == SpvOpExtInst && operand_of(instruction, 2) == set;
}

/* Fills `operands` with the numbers of those that are ids, with the result and its type. If the grammar does
 * not know the instruction, any of them could be one: then it lists them all, and returns false. */
bool list_id_operands(const struct module *module, const uint32_t *instruction, word_list *operands);

/* A vector type, or any other type taken as a vector of one. */
struct shape {
    const uint32_t *scalar; /* the definition of a component's type */
    uint32_t components;    /* from 1 to MAX_VECTOR_SIZE */
};

enum { MAX_VECTOR_SIZE = 4 };

struct shape shape_of_type(const struct module *module, uint32_t type);

/* The type that an instruction declares. TYPE_NONE unless it is a boolean, or a number that a trace can hold.
 */
enum type scalar_type(const uint32_t *definition);

/* Whether it declares a plain IEEE float. Others, such as bfloat16, name their encoding in a further operand.
 */
static inline bool declares_ieee_float(const uint32_t *definition)
{
    return opcode(definition) == SpvOpTypeFloat && operand_count(definition) == 2;
}

/* ---- Writing. A failure stops the task and is otherwise silent, so a pass checks once, at its end. ---- */

/* Expands to an array and its length. */
#define WORDS(...) (const uint32_t[]){__VA_ARGS__}, sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t)

static inline uint32_t new_id(struct module *module)
{
    return module->bound++;
}

void add_words(struct task *task, word_list *list, const uint32_t *words, size_t count);
void add_instruction(struct module *module, enum section section, SpvOp op, const uint32_t *operands,
                     size_t count);
void copy_instruction(struct module *module, enum section section, const uint32_t *instruction);

/* Empties a section and returns what it held, for the caller to go through, copy back and free. */
word_list take_section(struct module *module, enum section section);

/* Does nothing if the module has it already. */
void add_capability(struct module *module, SpvCapability capability);

/* Adds an instruction with a result to the end of the code, and returns the result's id. */
uint32_t add_value(struct module *module, SpvOp op, uint32_t type, const uint32_t *operands, size_t count);

/* These return the id of a type or a constant, which they declare if need be. */
uint32_t intern_type(struct module *module, SpvOp op, const uint32_t *operands, size_t count);
uint32_t intern_constant(struct module *module, SpvOp op, uint32_t type, const uint32_t *operands,
                         size_t count);
uint32_t bool_type(struct module *module);
uint32_t uint_type(struct module *module, uint32_t components);
uint32_t float_type(struct module *module, uint32_t components);
uint32_t uint_constant(struct module *module, uint32_t value);

/* Adds code for a binary operation whose result is a uint. */
uint32_t add_uint_operation(struct module *module, SpvOp op, uint32_t left, uint32_t right);

/* The same for one whose result is a boolean. */
uint32_t add_comparison(struct module *module, SpvOp op, uint32_t left, uint32_t right);

/* Adds code that selects one of two uints. */
uint32_t add_uint_choice(struct module *module, uint32_t condition, uint32_t if_true, uint32_t if_false);

/* Adds code that takes component `i` of a vector. A scalar is its own only component. */
uint32_t extract_component(struct module *module, uint32_t component_type, uint32_t value,
                           uint32_t components, uint32_t i);
