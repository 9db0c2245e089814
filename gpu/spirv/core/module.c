#define SPV_ENABLE_UTILITY_CODE
#include "gpu/spirv/core/module.h"

#include <xxhash.h>

enum { MAX_IDS = 1 << 22 };

/* The header defines it inline. */
extern void SpvHasResultAndType(SpvOp opcode, bool *hasResult,
                                bool *hasResultType); // NOLINT(readability-redundant-declaration)

const char *string_operand(const uint32_t *instruction, uint32_t i)
{
    bool ends = i + 1 < word_count(instruction) &&
                memchr(instruction + i + 1, 0, sizeof(uint32_t) * (word_count(instruction) - i - 1));
    return ends ? (const char *)(instruction + i + 1) : "";
}

const uint32_t *definition_of(const struct module *module, uint32_t id)
{
    static const uint32_t nothing = 1u << SpvWordCountShift | SpvOpNop;
    return facts_of(module, id)->definition ? facts_of(module, id)->definition : &nothing;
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

struct shape shape_of_type(const struct module *module, uint32_t type)
{
    const uint32_t *definition = definition_of(module, type);
    if (opcode(definition) == SpvOpTypeVector && operand_of(definition, 2) - 2 <= 2)
        return (struct shape){definition_of(module, operand_of(definition, 1)), operand_of(definition, 2)};
    return (struct shape){definition, 1};
}

/* ---- Writing ---- */

void add_words(struct module *module, word_list *list, const uint32_t *words, size_t count)
{
    if (count && LIST_RESERVE(module->task, list, list->count + count)) {
        memcpy(list->items + list->count, words, count * sizeof *words);
        list->count += count;
    }
}

/* An instruction goes in whole or not at all, so that a section can always be walked. */
static void add_parts(struct module *module, enum section section, SpvOp op, const uint32_t *lead,
                      size_t lead_count, const uint32_t *operands, size_t count)
{
    word_list *list = &module->sections[section];
    size_t total = 1 + lead_count + count;
    if (total > UINT16_MAX)
        task_fail(module->task, GPUTRACE_E_LIMIT, "a SPIR-V instruction would be too long");
    if (!task_running(module->task) || !LIST_RESERVE(module->task, list, list->count + total))
        return;
    add_words(module, list, WORDS((uint32_t)total << SpvWordCountShift | op));
    add_words(module, list, lead, lead_count);
    add_words(module, list, operands, count);
}

void add_instruction(struct module *module, enum section section, SpvOp op, const uint32_t *operands,
                     size_t count)
{
    add_parts(module, section, op, NULL, 0, operands, count);
}

void copy_instruction(struct module *module, enum section section, const uint32_t *instruction)
{
    add_words(module, &module->sections[section], instruction, word_count(instruction));
}

word_list take_section(struct module *module, enum section section)
{
    word_list taken = module->sections[section];
    module->sections[section] = (word_list){0};
    return taken;
}

uint32_t add_value(struct module *module, SpvOp op, uint32_t type, const uint32_t *operands, size_t count)
{
    add_parts(module, SECTION_CODE, op, WORDS(type, module->bound), operands, count);
    return module->bound++;
}

static uint64_t key_for(SpvOp op, uint32_t type, const uint32_t *operands, size_t count)
{
    return XXH3_64bits_withSeed(operands, count * sizeof *operands, (uint64_t)type << 32 | op);
}

uint32_t intern(struct module *module, SpvOp op, uint32_t type, const uint32_t *operands, size_t count)
{
    uint32_t id = map_get(&module->interned, key_for(op, type, operands, count));
    if (id != MAP_ABSENT)
        return id;
    const uint32_t lead[] = {type, module->bound};
    add_parts(module, SECTION_GLOBALS, op, lead + !type, type ? 2 : 1, operands, count);
    map_put(module->task, &module->interned, key_for(op, type, operands, count), module->bound);
    return module->bound++;
}

static uint32_t vector_of(struct module *module, uint32_t scalar, uint32_t components)
{
    return components == 1 ? scalar : intern(module, SpvOpTypeVector, 0, WORDS(scalar, components));
}

uint32_t uint_type(struct module *module, uint32_t components)
{
    return vector_of(module, intern(module, SpvOpTypeInt, 0, WORDS(32, 0)), components);
}

uint32_t float_type(struct module *module, uint32_t components)
{
    return vector_of(module, intern(module, SpvOpTypeFloat, 0, WORDS(32)), components);
}

uint32_t uint_constant(struct module *module, uint32_t value)
{
    return intern(module, SpvOpConstant, uint_type(module, 1), WORDS(value));
}

uint32_t extract_component(struct module *module, uint32_t scalar_type, uint32_t value, uint32_t components,
                           uint32_t i)
{
    return components == 1 ? value : add_value(module, SpvOpCompositeExtract, scalar_type, WORDS(value, i));
}

bool module_write(const struct module *module, word_list *out)
{
    struct module writer = {.task = module->task};
    add_words(
        &writer, out,
        WORDS(module->header[0], module->header[1], module->header[2], module->bound, module->header[4]));
    for (size_t i = 0; i < SECTION_COUNT; i++)
        add_words(&writer, out, module->sections[i].items, module->sections[i].count);
    return task_running(module->task);
}

/* ---- Parsing ---- */

static enum section section_for(SpvOp op)
{
    switch (op) {
    case SpvOpCapability: return SECTION_CAPABILITIES;
    case SpvOpExtension:
    case SpvOpExtInstImport: return SECTION_IMPORTS;
    case SpvOpMemoryModel: return SECTION_MEMORY_MODEL;
    case SpvOpEntryPoint:
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId: return SECTION_ENTRY_POINTS;
    case SpvOpModuleProcessed: return SECTION_DEBUG;
    case SpvOpDecorateId:
    case SpvOpDecorateString:
    case SpvOpMemberDecorateString: return SECTION_ANNOTATIONS;
    case SpvOpFunction: return SECTION_CODE;
    default:
        if (op >= SpvOpSourceContinued && op <= SpvOpString)
            return SECTION_DEBUG;
        return op >= SpvOpDecorate && op <= SpvOpGroupMemberDecorate ? SECTION_ANNOTATIONS : SECTION_GLOBALS;
    }
}

static struct id_facts *writable_facts(struct module *module, uint32_t id, struct id_facts *spare)
{
    return id && id < module->input_bound ? &module->ids[id] : spare;
}

static void learn_decoration(struct id_facts *target, SpvDecoration decoration, uint32_t value)
{
    if (decoration == SpvDecorationDescriptorSet)
        target->set = value;
    else if (decoration == SpvDecorationBinding)
        target->binding = value;
    else if (decoration == SpvDecorationBuiltIn)
        target->built_in = value + 1;
}

/* An opcode that we do not know is taken to have a result if it starts with a type and a fresh id. */
static void learn(struct module *module, const uint32_t *at)
{
    SpvOp op = opcode(at), first = opcode(definition_of(module, operand_of(at, 0)));
    struct id_facts spare;
    bool has_result, has_type;
    SpvHasResultAndType(op, &has_result, &has_type);
    if (!has_result && op > SpvOpPtrDiff && first >= SpvOpTypeBool && first <= SpvOpTypeStruct &&
        !facts_of(module, operand_of(at, 1))->definition)
        has_result = has_type = op != SpvOpDecorateString && op != SpvOpMemberDecorateString;
    struct id_facts *facts = writable_facts(module, operand_of(at, has_type), &spare);
    if (has_result) {
        facts->definition = at;
        facts->type = has_type ? operand_of(at, 0) : 0;
    }
    if (op == SpvOpName)
        facts->name = string_operand(at, 1);
    else if (op == SpvOpDecorate)
        learn_decoration(facts, (SpvDecoration)operand_of(at, 1), operand_of(at, 2));
    else if (word_count(at) > 1 &&
             ((op >= SpvOpTypeVoid && op <= SpvOpTypeVector) || op == SpvOpTypeFunction))
        map_put(module->task, &module->interned, key_for(op, 0, at + 2, word_count(at) - 2),
                at[1]); /* these must be unique */
}

bool module_parse(struct task *task, const uint32_t *words, size_t count, struct module *module)
{
    *module = (struct module){.task = task};
    if (count < COUNT_OF(module->header) || words[0] != SpvMagicNumber || words[3] == 0 || words[3] > MAX_IDS)
        return task_fail(task, GPUTRACE_E_CORRUPT, "not a whole SPIR-V module");
    memcpy(module->header, words, sizeof module->header);
    module->input_bound = module->bound = words[3];
    module->ids = allocate(task, module->bound, sizeof *module->ids);
    enum section section = SECTION_CAPABILITIES;
    for (size_t at = COUNT_OF(module->header); at < count && task_running(task);
         at += word_count(words + at)) {
        if (word_count(words + at) == 0 || word_count(words + at) > count - at)
            return task_fail(task, GPUTRACE_E_CORRUPT, "the SPIR-V is cut short or damaged at byte %zu",
                             4 * at);
        section = MAX(section, section_for(opcode(words + at)));
        copy_instruction(module, section, words + at);
        learn(module, words + at);
    }
    return task_running(task);
}

void module_free(struct module *module)
{
    for (size_t i = 0; i < SECTION_COUNT; i++)
        free(module->sections[i].items);
    free(module->ids);
    map_free(&module->interned);
}

uint32_t decoration_of(const struct module *module, uint32_t id, uint32_t member, SpvDecoration decoration)
{
    bool of_member = member != NO_NUMBER;
    FOR_EACH_INSTRUCTION (at, &module->sections[SECTION_ANNOTATIONS])
        if (opcode(at) == (of_member ? SpvOpMemberDecorate : SpvOpDecorate) && operand_of(at, 0) == id &&
            (!of_member || operand_of(at, 1) == member) && operand_of(at, 1 + of_member) == decoration)
            return operand_of(at, 2 + of_member);
    return NO_NUMBER;
}
