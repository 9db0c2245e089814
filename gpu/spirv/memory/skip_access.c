/* Moves the instruction into a function of its own, so that the kernel's blocks stay as they are. */
#include "gpu/spirv/memory/skip_access.h"

#include "gpu/spirv/core/grammar.h"

/* A module may be allowed only to load and store narrow numbers, and not to pass them. A pointer into a
 * matrix would lose its layout. */
static bool can_be_moved(const struct rewriter *rewriter, const uint32_t *at, const struct access *access)
{
    const struct module *module = &rewriter->module;
    const uint32_t *scalar = shape_of_type(module, access->type).scalar;
    bool is_number = opcode(scalar) == SpvOpTypeInt || opcode(scalar) == SpvOpTypeFloat;
    enum access_kind kind;
    if (access->matrix_stride || (!access->matrix_type && !kind_of_access(opcode(at), &kind)))
        return false;
    if (is_number && operand_of(scalar, 1) >= 32)
        return true;

    bool passes_8_bits = has_capability(module, SpvCapabilityInt8) ||
                         !has_capability(module, SpvCapabilityStorageBuffer8BitAccess);
    bool passes_halves = has_capability(module, SpvCapabilityFloat16);
    bool passes_shorts = has_capability(module, SpvCapabilityInt16);
    if (is_number && operand_of(scalar, 1) == 8)
        return passes_8_bits;
    if (is_number)
        return opcode(scalar) == SpvOpTypeFloat ? passes_halves : passes_shorts;
    return passes_8_bits && ((passes_halves && passes_shorts) ||
                             !has_capability(module, SpvCapabilityStorageBuffer16BitAccess));
}

/* The values that the function takes: the condition, and then each operand that is no constant. */
struct arguments {
    uint32_t ids[MAX_PARAMETERS], types[MAX_PARAMETERS], operands[MAX_PARAMETERS];
    size_t count;
};

static struct arguments list_arguments(struct module *module, const uint32_t *at, uint32_t condition)
{
    struct arguments arguments = {.ids = {condition}, .types = {bool_type(module)}, .count = 1};
    word_list operands = {0};
    list_id_operands(module, at, &operands);
    for (size_t i = 0; i < operands.count && arguments.count < MAX_PARAMETERS; i++) {
        uint32_t id = operand_of(at, operands.items[i]);
        if (operands.items[i] < opcode_info(opcode(at)).first_input || is_constant(module, id))
            continue;
        arguments.ids[arguments.count] = id;
        arguments.types[arguments.count] = type_of(module, id);
        arguments.operands[arguments.count++] = operands.items[i];
    }
    free(operands.items);
    return arguments;
}

/* `result_type` is 0 for a store. */
static uint32_t add_function(struct rewriter *rewriter, const uint32_t *at, uint32_t result_type,
                             struct arguments arguments)
{
    struct module *module = &rewriter->module;
    uint32_t function = new_id(module);
    uint32_t result = result_type ? new_id(module) : 0;
    uint32_t *parameters = arguments.types;
    word_list suspended = suspend_code(rewriter);
    begin_function(module, function, result_type ? result_type : void_type(module), parameters,
                   arguments.count);
    uint32_t otherwise = begin_if(module, parameters[0]);

    size_t start = module->sections[SECTION_CODE].count;
    copy_instruction(module, SECTION_CODE, at);
    for (size_t i = 1; i < arguments.count && task_running(rewriter->task); i++) {
        uint32_t *copy = module->sections[SECTION_CODE].items + start;
        set_operand(copy, arguments.operands[i], parameters[i]);
        if (result)
            set_operand(copy, 1, result);
        if (is_device_address(module, arguments.ids[i]))
            add_instruction(module, SECTION_ANNOTATIONS, SpvOpDecorate,
                            WORDS(parameters[i], SpvDecorationAliased));
    }
    add_return(module, result);

    add_label(module, otherwise);
    bool has_zero =
        scalar_type(shape_of_type(module, result_type).scalar) != TYPE_NONE; /* a pointer has none */
    uint32_t nothing = 0;
    if (result_type)
        nothing = has_zero ? null_constant(module, result_type)
                           : add_value(module, SpvOpUndef, result_type, NULL, 0);
    add_return(module, nothing);
    finish_new_function(rewriter, suspended);
    return function;
}

void add_skippable_access(struct rewriter *rewriter, const uint32_t *at, const struct access *access,
                          uint32_t condition)
{
    struct module *module = &rewriter->module;
    if (!can_be_moved(rewriter, at, access)) {
        copy_instruction(module, SECTION_CODE, at);
        return;
    }

    uint32_t result_type = opcode_info(opcode(at)).has_result ? operand_of(at, 0) : 0;
    struct arguments arguments = list_arguments(module, at, condition);
    uint32_t call[3 + MAX_PARAMETERS] = {result_type, operand_of(at, 1),
                                         add_function(rewriter, at, result_type, arguments)};
    if (!result_type) {
        call[0] = void_type(module);
        call[1] = new_id(module);
    }
    memcpy(call + 3, arguments.ids, arguments.count * sizeof *call);
    add_instruction(module, SECTION_CODE, SpvOpFunctionCall, call, 3 + arguments.count);
}
