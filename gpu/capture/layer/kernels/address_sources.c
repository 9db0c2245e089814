/* Goes by types alone. A module may load an address if it loads a pointer, or if it both loads integers and
 * makes pointers out of integers. */
#include "gpu/capture/layer/kernels/address_sources.h"

#include "gpu/spirv/core/module.h"

/* What a type may hold. They are combined as bits. */
enum { HOLDS_INTEGER = 1, HOLDS_POINTER = 2 };

struct survey {
    const struct module *module;
    uint8_t *contents; /* by the id of a type */
    unsigned loaded;   /* what is read from memory that the host can write */
    bool makes_pointers;
};

static unsigned contents_of(const struct survey *survey, uint32_t type)
{
    return type < survey->module->input_bound ? survey->contents[type] : 0;
}

/* A type is declared after its parts. A pointer may come later, but is then announced. */
static void survey_type(struct survey *survey, const uint32_t *instruction)
{
    unsigned contents = 0;
    switch (opcode(instruction)) {
    case SpvOpTypeInt:
    case SpvOpTypeImage:
    case SpvOpTypeSampledImage: contents = HOLDS_INTEGER; break;
    case SpvOpTypePointer:
    case SpvOpTypeForwardPointer: contents = HOLDS_POINTER; break;
    case SpvOpTypeVector:
    case SpvOpTypeArray: contents = contents_of(survey, operand_of(instruction, 1)); break;
    case SpvOpTypeStruct:
        for (uint32_t i = 1; i < operand_count(instruction); i++)
            contents |= contents_of(survey, operand_of(instruction, i));
        break;
    case SpvOpTypeBool:
    case SpvOpTypeFloat:
    case SpvOpTypeMatrix:
    case SpvOpTypeSampler: break;
    default: return;
    }
    uint32_t id = operand_of(instruction, 0);
    if (id < survey->module->input_bound)
        survey->contents[id] = (uint8_t)contents;
}

static bool points_at_resource(const struct module *module, uint32_t pointer)
{
    switch (storage_of(module, pointer)) {
    case SpvStorageClassFunction:
    case SpvStorageClassPrivate:
    case SpvStorageClassWorkgroup:
    case SpvStorageClassInput:
    case SpvStorageClassPushConstant: return false;
    default: return true;
    }
}

static void survey_instruction(struct survey *survey, const uint32_t *instruction)
{
    const struct module *module = survey->module;
    uint32_t source = operand_of(instruction, 2);
    switch (opcode(instruction)) {
    case SpvOpLoad:
    case SpvOpAtomicLoad:
    case SpvOpAtomicExchange:
    case SpvOpAtomicCompareExchange:
    case SpvOpAtomicIAdd:
        if (points_at_resource(module, source))
            survey->loaded |= contents_of(survey, operand_of(instruction, 0));
        break;
    case SpvOpCopyMemory:
    case SpvOpCopyMemorySized:
        if (points_at_resource(module, operand_of(instruction, 1)))
            survey->loaded |= HOLDS_POINTER;
        break;
    case SpvOpConvertUToPtr: survey->makes_pointers = true; break;
    case SpvOpBitcast:
        if (contents_of(survey, type_of(module, source)) == HOLDS_INTEGER &&
            contents_of(survey, operand_of(instruction, 0)) & HOLDS_POINTER)
            survey->makes_pointers = true;
        break;
    default: break;
    }
}

bool spirv_may_load_addresses(const uint32_t *words, size_t count)
{
    struct task task = {0};
    struct module module;
    struct survey survey = {.module = &module};
    if (module_parse(&task, words, count, &module))
        survey.contents = allocate(&task, module.input_bound, 1);

    if (survey.contents) {
        /* A type that is newer than this code may hold anything. */
        memset(survey.contents, HOLDS_INTEGER | HOLDS_POINTER, module.input_bound);
        FOR_EACH_INSTRUCTION (instruction, &module.sections[SECTION_GLOBALS])
            survey_type(&survey, instruction);
        FOR_EACH_INSTRUCTION (instruction, &module.sections[SECTION_CODE])
            survey_instruction(&survey, instruction);
    }
    free(survey.contents);
    module_free(&module);
    return task.failed || (survey.loaded & HOLDS_POINTER) || (survey.loaded && survey.makes_pointers);
}
