/* Each function is a few instructions. Where a constant makes one pointless, it is left out. */
#include "gpu/spirv/core/emit.h"

enum { MAX_EXTENSION_WORDS = 16, SPIRV_1_5 = 0x10500 };

/* ---- Declarations ---- */

/* Starts a section with an instruction that holds only a name, unless the section has that already. */
static void declare_first(struct module *module, enum section section, SpvOp op, const char *name)
{
    FOR_EACH_INSTRUCTION (at, &module->sections[section])
        if (opcode(at) == op && strcmp(string_operand(at, 0), name) == 0)
            return;

    uint32_t words[MAX_EXTENSION_WORDS] = {0};
    assert(strlen(name) < sizeof words);
    memcpy(words, name, strlen(name) + 1);
    word_list others = take_section(module, section);
    add_instruction(module, section, op, words, string_words(name));
    add_words(module->task, &module->sections[section], others.items, others.count);
    free(others.items);
}

void add_extension(struct module *module, const char *name)
{
    declare_first(module, SECTION_IMPORTS, SpvOpExtension, name); /* before the instruction sets */
}

void add_source_extension(struct module *module, const char *name)
{
    declare_first(module, SECTION_DEBUG, SpvOpSourceExtension, name); /* before the names of ids */
}

uint32_t void_type(struct module *module)
{
    return intern_type(module, SpvOpTypeVoid, NULL, 0);
}

uint32_t pointer_type(struct module *module, SpvStorageClass storage, uint32_t pointee)
{
    return intern_type(module, SpvOpTypePointer, WORDS(storage, pointee));
}

uint32_t bool_constant(struct module *module, bool value)
{
    return intern_constant(module, value ? SpvOpConstantTrue : SpvOpConstantFalse, bool_type(module), NULL,
                           0);
}

uint32_t null_constant(struct module *module, uint32_t type)
{
    return intern_constant(module, SpvOpConstantNull, type, NULL, 0);
}

uint32_t declare_private_variable(struct module *module, uint32_t type, uint32_t initialiser)
{
    uint32_t pointer = pointer_type(module, SpvStorageClassPrivate, type);
    uint32_t variable = new_id(module);
    add_instruction(module, SECTION_GLOBALS, SpvOpVariable,
                    WORDS(pointer, variable, SpvStorageClassPrivate, initialiser));
    return variable;
}

uint32_t declare_storage_buffer(struct module *module, uint32_t element, uint32_t stride, uint32_t set,
                                uint32_t binding)
{
    uint32_t array = new_id(module);
    uint32_t block = new_id(module);
    add_instruction(module, SECTION_GLOBALS, SpvOpTypeRuntimeArray, WORDS(array, element));
    add_instruction(module, SECTION_GLOBALS, SpvOpTypeStruct, WORDS(block, array));
    uint32_t pointer = pointer_type(module, SpvStorageClassStorageBuffer, block);
    uint32_t buffer = new_id(module);
    add_instruction(module, SECTION_GLOBALS, SpvOpVariable,
                    WORDS(pointer, buffer, SpvStorageClassStorageBuffer));

    add_instruction(module, SECTION_ANNOTATIONS, SpvOpDecorate,
                    WORDS(array, SpvDecorationArrayStride, stride));
    add_instruction(module, SECTION_ANNOTATIONS, SpvOpDecorate, WORDS(block, SpvDecorationBlock));
    add_instruction(module, SECTION_ANNOTATIONS, SpvOpMemberDecorate,
                    WORDS(block, 0, SpvDecorationOffset, 0));
    add_instruction(module, SECTION_ANNOTATIONS, SpvOpDecorate,
                    WORDS(buffer, SpvDecorationDescriptorSet, set));
    add_instruction(module, SECTION_ANNOTATIONS, SpvOpDecorate, WORDS(buffer, SpvDecorationBinding, binding));
    if (module->version < SPIRV_1_3)
        add_extension(module, "SPV_KHR_storage_buffer_storage_class");
    return buffer;
}

/* ---- Values ---- */

uint32_t add_load(struct module *module, uint32_t type, uint32_t pointer)
{
    return add_value(module, SpvOpLoad, type, WORDS(pointer));
}

void add_store(struct module *module, uint32_t pointer, uint32_t value)
{
    add_instruction(module, SECTION_CODE, SpvOpStore, WORDS(pointer, value));
}

uint32_t add_uint_vector(struct module *module, const uint32_t *components, size_t count)
{
    return add_value(module, SpvOpCompositeConstruct, uint_type(module, (uint32_t)count), components, count);
}

uint32_t add_uint_component(struct module *module, uint32_t vector, uint32_t i)
{
    return add_value(module, SpvOpCompositeExtract, uint_type(module, 1), WORDS(vector, i));
}

uint32_t add_sum(struct module *module, uint32_t value, uint32_t addend)
{
    return addend == 0 ? value : add_uint_operation(module, SpvOpIAdd, value, uint_constant(module, addend));
}

uint32_t add_product(struct module *module, uint32_t value, uint32_t factor)
{
    return add_uint_operation(module, SpvOpIMul, value, uint_constant(module, factor));
}

uint32_t add_quotient(struct module *module, uint32_t value, uint32_t divisor)
{
    return divisor <= 1 ? value
                        : add_uint_operation(module, SpvOpUDiv, value, uint_constant(module, divisor));
}

static uint32_t add_logical(struct module *module, SpvOp op, uint32_t a, uint32_t b)
{
    if (a && b)
        return add_comparison(module, op, a, b);
    return a ? a : b;
}

uint32_t add_both(struct module *module, uint32_t a, uint32_t b)
{
    return add_logical(module, SpvOpLogicalAnd, a, b);
}

uint32_t add_either(struct module *module, uint32_t a, uint32_t b)
{
    return add_logical(module, SpvOpLogicalOr, a, b);
}

uint32_t add_negation(struct module *module, uint32_t condition)
{
    return add_value(module, SpvOpLogicalNot, bool_type(module), WORDS(condition));
}

/* The low word will do if the high one is all zeros or, for a small negative number, all ones. */
static uint32_t narrow_to_uint(struct module *module, uint32_t value)
{
    uint32_t words = add_value(module, SpvOpBitcast, uint_type(module, 2), WORDS(value));
    uint32_t low = add_uint_component(module, words, 0);
    uint32_t high = add_uint_component(module, words, 1);
    uint32_t sign = add_uint_operation(module, SpvOpShiftRightArithmetic, low, uint_constant(module, 31));
    uint32_t is_small = add_comparison(module, SpvOpIEqual, high, uint_constant(module, 0));
    uint32_t is_negative = add_comparison(module, SpvOpIEqual, high, sign);
    uint32_t fits = add_either(module, is_small, is_negative);
    return add_uint_choice(module, fits, low, uint_constant(module, INT32_MAX));
}

uint32_t add_as_uint(struct module *module, uint32_t type, uint32_t value)
{
    const uint32_t *integer = definition_of(module, type);
    uint32_t width = operand_of(integer, 1);
    uint32_t uint = uint_type(module, 1);
    if (type == uint)
        return value;
    if (width == 64)
        return narrow_to_uint(module, value);
    if (width == 32)
        return add_value(module, SpvOpBitcast, uint, WORDS(value));
    return add_value(module, operand_of(integer, 2) ? SpvOpSConvert : SpvOpUConvert, uint, WORDS(value));
}

/* A module that may only load and store narrow numbers may not cast even a pointer to one. Its pointers are
 * converted by way of a 64-bit integer. Returns that type, or 0 if a cast will do. */
static uint32_t type_between(struct module *module)
{
    static const SpvCapability narrow_storage[] = {
        SpvCapabilityStorageBuffer8BitAccess, SpvCapabilityUniformAndStorageBuffer8BitAccess,
        SpvCapabilityStorageBuffer16BitAccess, SpvCapabilityUniformAndStorageBuffer16BitAccess};
    for (size_t i = 0; i < COUNT_OF(narrow_storage); i++) {
        if (has_capability(module, narrow_storage[i])) {
            add_capability(module, SpvCapabilityInt64);
            return intern_type(module, SpvOpTypeInt, WORDS(64, 0));
        }
    }
    return 0;
}

uint32_t add_address_of(struct module *module, uint32_t pointer)
{
    if (module->version < SPIRV_1_5) /* the older extension cannot cast a pointer to a vector */
        add_extension(module, "SPV_KHR_physical_storage_buffer");
    uint32_t between = type_between(module);
    uint32_t bits = between ? add_value(module, SpvOpConvertPtrToU, between, WORDS(pointer)) : pointer;
    return add_value(module, SpvOpBitcast, uint_type(module, 2), WORDS(bits));
}

uint32_t add_pointer_to(struct module *module, uint32_t address, uint32_t type)
{
    uint32_t between = type_between(module);
    if (!between)
        return add_value(module, SpvOpBitcast, type, WORDS(address));
    return add_value(module, SpvOpConvertUToPtr, type,
                     WORDS(add_value(module, SpvOpBitcast, between, WORDS(address))));
}

/* ---- Control flow ---- */

void begin_function(struct module *module, uint32_t function, uint32_t result_type, uint32_t *parameters,
                    size_t count)
{
    assert(count <= MAX_PARAMETERS);
    uint32_t types[1 + MAX_PARAMETERS] = {result_type};
    memcpy(types + 1, parameters, count * sizeof *parameters);
    uint32_t signature = intern_type(module, SpvOpTypeFunction, types, 1 + count);

    add_instruction(module, SECTION_CODE, SpvOpFunction,
                    WORDS(result_type, function, SpvFunctionControlMaskNone, signature));
    for (size_t i = 0; i < count; i++)
        parameters[i] = add_value(module, SpvOpFunctionParameter, parameters[i], NULL, 0);
    add_label(module, new_id(module));
}

void add_return(struct module *module, uint32_t value)
{
    if (value)
        add_instruction(module, SECTION_CODE, SpvOpReturnValue, WORDS(value));
    else
        add_instruction(module, SECTION_CODE, SpvOpReturn, NULL, 0);
}

void end_function(struct module *module, uint32_t value)
{
    add_return(module, value);
    add_instruction(module, SECTION_CODE, SpvOpFunctionEnd, NULL, 0);
}

void add_label(struct module *module, uint32_t label)
{
    add_instruction(module, SECTION_CODE, SpvOpLabel, WORDS(label));
}

void add_branch(struct module *module, uint32_t label)
{
    add_instruction(module, SECTION_CODE, SpvOpBranch, WORDS(label));
}

uint32_t begin_if(struct module *module, uint32_t condition)
{
    uint32_t inside = new_id(module);
    uint32_t after = new_id(module);
    add_instruction(module, SECTION_CODE, SpvOpSelectionMerge, WORDS(after, SpvSelectionControlMaskNone));
    add_instruction(module, SECTION_CODE, SpvOpBranchConditional, WORDS(condition, inside, after));
    add_label(module, inside);
    return after;
}

void end_if(struct module *module, uint32_t after)
{
    add_branch(module, after);
    add_label(module, after);
}
