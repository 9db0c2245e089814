/* The one parser of SPIR-V, and the queries and edits on what it yields. Parsing checks only that each
 * instruction is whole; everything else copes with operands that make no sense. */
#include "gpu/spirv/core/module.h"

#include "gpu/spirv/core/grammar.h"
#include "gpu/spirv/core/recent.h"

#include <xxhash.h>

enum { MAX_IDS = 1 << 22 }; /* the limit that the specification sets */

/* The key in `interned` of a type, for which `type` is 0, or of a constant. */
static uint64_t declaration_key(SpvOp op, uint32_t type, const uint32_t *operands, size_t count)
{
    return XXH3_64bits_withSeed(operands, count * sizeof *operands, (uint64_t)type << 32 | op);
}

/* ---- Parsing ---- */

/* The earliest section in which an instruction can stand. */
static enum section section_for(SpvOp op, enum opcode_class class)
{
    switch (op) {
    case SpvOpCapability: return SECTION_CAPABILITIES;
    case SpvOpExtension:
    case SpvOpExtInstImport: return SECTION_IMPORTS;
    case SpvOpMemoryModel: return SECTION_MEMORY_MODEL;
    case SpvOpEntryPoint:
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId: return SECTION_ENTRY_POINTS;
    case SpvOpLine:
    case SpvOpNoLine: return SECTION_GLOBALS;
    case SpvOpFunction: return SECTION_CODE;
    default: break;
    }
    if (class == CLASS_DEBUG)
        return SECTION_DEBUG;
    return class == CLASS_ANNOTATION ? SECTION_ANNOTATIONS : SECTION_GLOBALS;
}

/* NULL if the number is no id of the input. */
static struct id_facts *writable_facts(struct module *module, uint32_t id)
{
    return id != 0 && id < module->input_bound ? &module->ids[id] : NULL;
}

static void learn_decoration(struct id_facts *target, SpvDecoration decoration, uint32_t value)
{
    switch (decoration) {
    case SpvDecorationDescriptorSet: target->set = value; break;
    case SpvDecorationBinding: target->binding = value; break;
    case SpvDecorationBuiltIn:
        target->is_built_in = true;
        target->built_in = value;
        break;
    case SpvDecorationSpecId:
        target->has_spec_id = true;
        target->spec_id = value;
        break;
    default: break;
    }
}

/* An unknown instruction is taken to have a result if it starts with a type and an id that is still
 * undefined. */
static bool seems_to_have_result(const struct module *module, const uint32_t *instruction)
{
    SpvOp first = opcode(definition_of(module, operand_of(instruction, 0)));
    return opcode_info(first).class == CLASS_TYPE &&
           !facts_of(module, operand_of(instruction, 1))->definition;
}

/* Records what an instruction says about the id that it defines, names or decorates. */
static void learn(struct module *module, const uint32_t *instruction, struct opcode_info info)
{
    if (info.class == CLASS_UNKNOWN && seems_to_have_result(module, instruction)) {
        info.has_result_type = true;
        info.has_result = true;
    }
    uint32_t id = operand_of(instruction, info.has_result_type ? 1 : 0);
    struct id_facts *facts = writable_facts(module, id);
    if (!facts)
        return;

    if (info.has_result)
        facts->definition = instruction;
    if (info.has_result_type)
        facts->type = operand_of(instruction, 0);

    SpvOp op = opcode(instruction);
    if (op == SpvOpName) {
        facts->name = string_operand(instruction, 1);
    } else if (op == SpvOpDecorate) {
        learn_decoration(facts, (SpvDecoration)operand_of(instruction, 1), operand_of(instruction, 2));
    } else if (info.class == CLASS_TYPE && declares_unique_type(op)) {
        uint64_t key = declaration_key(op, 0, instruction + 2, operand_count(instruction) - 1);
        map_put(module->task, &module->interned, key, id);
    }
}

static bool has_sound_header(const uint32_t *words, size_t count)
{
    if (count < SPIRV_HEADER_WORDS || words[SPIRV_AT_MAGIC] != SpvMagicNumber)
        return false;
    return words[SPIRV_AT_BOUND] > 0 && words[SPIRV_AT_BOUND] <= MAX_IDS;
}

bool module_parse(struct task *task, const uint32_t *words, size_t count, struct module *module)
{
    *module = (struct module){.task = task};
    if (!has_sound_header(words, count))
        return task_fail(task, GPUTRACE_E_CORRUPT, "not a whole SPIR-V module");

    module->input = words + SPIRV_HEADER_WORDS;
    module->input_end = words + count;
    module->first_function = module->input_end;
    module->version = words[SPIRV_AT_VERSION];
    module->generator = words[SPIRV_AT_GENERATOR];
    module->schema = words[SPIRV_AT_SCHEMA];
    module->input_bound = words[SPIRV_AT_BOUND];
    module->bound = words[SPIRV_AT_BOUND];
    module->ids = allocate(task, module->input_bound, sizeof *module->ids);

    enum section section = SECTION_CAPABILITIES;
    for (size_t at = SPIRV_HEADER_WORDS; at < count && task_running(task); at += word_count(words + at)) {
        if (!instruction_fits(words, count, at))
            return task_fail(task, GPUTRACE_E_CORRUPT, "the SPIR-V is cut short or damaged at byte %zu",
                             at * sizeof *words);
        const uint32_t *instruction = words + at;
        struct opcode_info info = opcode_info(opcode(instruction));

        /* The section never goes back, so that the instructions are written out in the order they came in. */
        enum section earliest = section_for(opcode(instruction), info.class);
        if (section != SECTION_CODE && earliest == SECTION_CODE)
            module->first_function = instruction;
        section = MAX(section, earliest);
        copy_instruction(module, section, instruction);
        learn(module, instruction, info);
    }
    return task_running(task);
}

bool module_write(const struct module *module, word_list *out)
{
    add_words(module->task, out,
              WORDS(SpvMagicNumber, module->version, module->generator, module->bound, module->schema));
    for (size_t i = 0; i < SECTION_COUNT; i++)
        add_words(module->task, out, module->sections[i].items, module->sections[i].count);
    return task_running(module->task);
}

void module_free(struct module *module)
{
    for (size_t i = 0; i < SECTION_COUNT; i++)
        free(module->sections[i].items);
    free(module->ids);
    map_free(&module->interned);
}

/* ---- Reading ---- */

const uint32_t *definition_of(const struct module *module, uint32_t id)
{
    static const uint32_t nop = 1u << SpvWordCountShift | SpvOpNop;
    const uint32_t *definition = facts_of(module, id)->definition;
    return definition ? definition : &nop;
}

bool is_constant(const struct module *module, uint32_t id)
{
    return opcode_info(opcode(definition_of(module, id))).class == CLASS_CONSTANT;
}

bool is_variable(const struct module *module, uint32_t id)
{
    uint32_t op = opcode(definition_of(module, id));
    return op == SpvOpVariable || op == OP_UNTYPED_VARIABLE;
}

uint32_t pointee_of(const struct module *module, uint32_t pointer)
{
    const uint32_t *definition = definition_of(module, pointer);
    if ((uint32_t)opcode(definition) == OP_UNTYPED_VARIABLE)
        return operand_of(definition, 3);
    return operand_of(definition_of(module, type_of(module, pointer)), 2);
}

bool is_device_address(const struct module *module, uint32_t id)
{
    uint32_t op = opcode(definition_of(module, type_of(module, id)));
    bool is_pointer = op == SpvOpTypePointer || op == OP_TYPE_UNTYPED_POINTER;
    return is_pointer && storage_of(module, id) == SpvStorageClassPhysicalStorageBuffer;
}

const char *variable_name(const struct module *module, uint32_t variable)
{
    const char *name = name_of(module, variable);
    return *name ? name : name_of(module, pointee_of(module, variable));
}

uint32_t decoration_of(const struct module *module, uint32_t id, SpvDecoration decoration)
{
    FOR_EACH_INSTRUCTION (at, &module->sections[SECTION_ANNOTATIONS])
        if (opcode(at) == SpvOpDecorate && operand_of(at, 0) == id && operand_of(at, 1) == decoration)
            return operand_of(at, 2);
    return NO_NUMBER;
}

uint32_t member_decoration_of(const struct module *module, uint32_t structure, uint32_t member,
                              SpvDecoration decoration)
{
    FOR_EACH_INSTRUCTION (at, &module->sections[SECTION_ANNOTATIONS]) {
        bool is_of_member = opcode(at) == SpvOpMemberDecorate && operand_of(at, 0) == structure &&
                            operand_of(at, 1) == member;
        if (is_of_member && operand_of(at, 2) == decoration)
            return operand_of(at, 3);
    }
    return NO_NUMBER;
}

bool has_capability(const struct module *module, SpvCapability capability)
{
    FOR_EACH_INSTRUCTION (at, &module->sections[SECTION_CAPABILITIES])
        if (operand_of(at, 0) == (uint32_t)capability)
            return true;
    return false;
}

uint32_t find_import(const struct module *module, const char *name)
{
    FOR_EACH_INSTRUCTION (at, &module->sections[SECTION_IMPORTS])
        if (opcode(at) == SpvOpExtInstImport && strcmp(string_operand(at, 1), name) == 0)
            return operand_of(at, 0);
    return 0;
}

bool list_id_operands(const struct module *module, const uint32_t *instruction, word_list *operands)
{
    uint32_t case_words = 1;
    if (opcode(instruction) == SpvOpSwitch) {
        const uint32_t *selector_type = definition_of(module, type_of(module, operand_of(instruction, 0)));
        case_words = operand_of(selector_type, 1) == 64 ? 2 : 1;
    }
    if (grammar_find_ids(module->task, instruction, case_words, operands))
        return true;

    operands->count = 0;
    for (uint32_t i = 0; i < operand_count(instruction); i++)
        add_words(module->task, operands, WORDS(i));
    return false;
}

struct shape shape_of_type(const struct module *module, uint32_t type)
{
    const uint32_t *definition = definition_of(module, type);
    uint32_t components = operand_of(definition, 2);
    if (opcode(definition) == SpvOpTypeVector && components >= 2 && components <= MAX_VECTOR_SIZE)
        return (struct shape){definition_of(module, operand_of(definition, 1)), components};
    return (struct shape){definition, 1};
}

enum type scalar_type(const uint32_t *definition)
{
    uint32_t width = operand_of(definition, 1);
    switch (opcode(definition)) {
    case SpvOpTypeBool: return TYPE_BOOL;
    case SpvOpTypeInt: return number_type(false, width, operand_of(definition, 2) != 0);
    case SpvOpTypeFloat:
        if (declares_ieee_float(definition))
            return number_type(true, width, true);
        return width == 16 && operand_of(definition, 2) == ENCODING_BFLOAT16 ? TYPE_BF16 : TYPE_NONE;
    default: return TYPE_NONE;
    }
}

/* ---- Writing ---- */

void add_words(struct task *task, word_list *list, const uint32_t *words, size_t count)
{
    if (count == 0 || !LIST_RESERVE(task, list, list->count + count))
        return;
    memcpy(list->items + list->count, words, count * sizeof *words);
    list->count += count;
}

/* Adds an instruction whose operands come in two parts. It goes in whole or not at all, so that a section can
 * always be walked. */
static void add_in_parts(struct module *module, enum section section, SpvOp op, const uint32_t *lead,
                         size_t lead_count, const uint32_t *rest, size_t rest_count)
{
    struct task *task = module->task;
    word_list *list = &module->sections[section];
    size_t total = 1 + lead_count + rest_count;
    if (total > UINT16_MAX)
        task_fail(task, GPUTRACE_E_LIMIT, "a SPIR-V instruction would be too long");
    if (!task_running(task) || !LIST_RESERVE(task, list, list->count + total))
        return;

    add_words(task, list, WORDS((uint32_t)total << SpvWordCountShift | op));
    add_words(task, list, lead, lead_count);
    add_words(task, list, rest, rest_count);
}

void add_instruction(struct module *module, enum section section, SpvOp op, const uint32_t *operands,
                     size_t count)
{
    add_in_parts(module, section, op, NULL, 0, operands, count);
}

void copy_instruction(struct module *module, enum section section, const uint32_t *instruction)
{
    add_words(module->task, &module->sections[section], instruction, word_count(instruction));
}

word_list take_section(struct module *module, enum section section)
{
    word_list taken = module->sections[section];
    module->sections[section] = (word_list){0};
    return taken;
}

void add_capability(struct module *module, SpvCapability capability)
{
    if (!has_capability(module, capability))
        add_instruction(module, SECTION_CAPABILITIES, SpvOpCapability, WORDS(capability));
}

uint32_t add_value(struct module *module, SpvOp op, uint32_t type, const uint32_t *operands, size_t count)
{
    uint32_t id = new_id(module);
    add_in_parts(module, SECTION_CODE, op, WORDS(type, id), operands, count);
    return id;
}

/* `type` is 0 if a type is being declared. */
static uint32_t intern(struct module *module, SpvOp op, uint32_t type, const uint32_t *operands, size_t count)
{
    uint64_t key = declaration_key(op, type, operands, count);
    uint32_t id = map_get(&module->interned, key);
    if (id != MAP_ABSENT)
        return id;

    id = new_id(module);
    if (type)
        add_in_parts(module, SECTION_GLOBALS, op, WORDS(type, id), operands, count);
    else
        add_in_parts(module, SECTION_GLOBALS, op, WORDS(id), operands, count);
    map_put(module->task, &module->interned, key, id);
    return id;
}

uint32_t intern_type(struct module *module, SpvOp op, const uint32_t *operands, size_t count)
{
    return intern(module, op, 0, operands, count);
}

uint32_t intern_constant(struct module *module, SpvOp op, uint32_t type, const uint32_t *operands,
                         size_t count)
{
    return intern(module, op, type, operands, count);
}

static uint32_t vector_of(struct module *module, uint32_t scalar, uint32_t components)
{
    return components == 1 ? scalar : intern_type(module, SpvOpTypeVector, WORDS(scalar, components));
}

uint32_t bool_type(struct module *module)
{
    return intern_type(module, SpvOpTypeBool, NULL, 0);
}

uint32_t uint_type(struct module *module, uint32_t components)
{
    enum { UNSIGNED = 0 };
    return vector_of(module, intern_type(module, SpvOpTypeInt, WORDS(32, UNSIGNED)), components);
}

uint32_t float_type(struct module *module, uint32_t components)
{
    return vector_of(module, intern_type(module, SpvOpTypeFloat, WORDS(32)), components);
}

uint32_t uint_constant(struct module *module, uint32_t value)
{
    return intern_constant(module, SpvOpConstant, uint_type(module, 1), WORDS(value));
}

uint32_t add_uint_operation(struct module *module, SpvOp op, uint32_t left, uint32_t right)
{
    return add_value(module, op, uint_type(module, 1), WORDS(left, right));
}

uint32_t add_comparison(struct module *module, SpvOp op, uint32_t left, uint32_t right)
{
    return add_value(module, op, bool_type(module), WORDS(left, right));
}

uint32_t add_uint_choice(struct module *module, uint32_t condition, uint32_t if_true, uint32_t if_false)
{
    return add_value(module, SpvOpSelect, uint_type(module, 1), WORDS(condition, if_true, if_false));
}

uint32_t extract_component(struct module *module, uint32_t component_type, uint32_t value,
                           uint32_t components, uint32_t i)
{
    assert(i < components);
    if (components == 1)
        return value;
    return add_value(module, SpvOpCompositeExtract, component_type, WORDS(value, i));
}
