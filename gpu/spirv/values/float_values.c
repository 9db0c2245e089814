/* Takes floats of every format apart into words, and keeps the stand-ins for products. */
#include "gpu/spirv/values/float_values.h"

#include "gpu/spirv/core/recent.h"
#include "gpu/spirv/memory/accesses.h"

/* ---- Types ---- */

bool is_cooperative_matrix(const struct module *module, uint32_t type)
{
    uint32_t op = opcode(definition_of(module, type));
    return op == OP_TYPE_COOPERATIVE_MATRIX || op == SpvOpTypeCooperativeMatrixNV;
}

const uint32_t *float_type_in(const struct rewriter *rewriter, uint32_t type)
{
    const struct module *module = &rewriter->module;
    if (is_defined_by(module, type, SpvOpTypeMatrix))
        type = operand_of(definition_of(module, type), 1);

    const uint32_t *outer = definition_of(module, type);
    uint32_t number;
    if (is_cooperative_matrix(module, type)) {
        if (!constant_value(rewriter, operand_of(outer, 2), &number) || number != SpvScopeSubgroup)
            return NULL;
        type = operand_of(outer, 1);
    } else if (opcode(outer) != SpvOpTypeArray && find_fixed_length(rewriter, type, &number)) {
        if (number == 0 || number > MAX_FLOATS)
            return NULL;
        type = operand_of(outer, 1);
    }
    return is_defined_by(module, type, SpvOpTypeFloat) ? definition_of(module, type) : NULL;
}

uint32_t float_width(const struct rewriter *rewriter, uint32_t type)
{
    const uint32_t *scalar = float_type_in(rewriter, type);
    return scalar ? operand_of(scalar, 1) : 0;
}

/* ---- Limits ---- */

/* A driver may cancel our widening against the narrowing that made a float, as Mesa does. We then see the
 * number that went in. So the second limit is the least that the narrow type would round to infinity, as the
 * bits of a float. */
enum {
    HALF_OVERFLOW = 0x477FF000, /* 65520 */
    BFLOAT16_OVERFLOW = 0x7F7F8000,
    E5M2_OVERFLOW = 0x47700000, /* 61440 */
    E4M3_OVERFLOW = 0x43E80001, /* just over 464. The type has no infinity, and holds a NaN instead */
};

static uint32_t limits_constant(struct module *module, uint32_t infinity, uint32_t overflow)
{
    uint32_t parts[] = {uint_constant(module, infinity), uint_constant(module, overflow)};
    return intern_constant(module, SpvOpConstantComposite, uint_type(module, 2), parts, 2);
}

uint32_t limits_of_half(struct module *module)
{
    return limits_constant(module, F32_INFINITY, HALF_OVERFLOW);
}

static uint32_t limits_of(struct module *module, const uint32_t *scalar)
{
    switch (operand_of(scalar, 1)) {
    case 64: return limits_constant(module, F64_INFINITY, F64_INFINITY);
    case 16:
        return limits_constant(module, F32_INFINITY,
                               declares_ieee_float(scalar) ? HALF_OVERFLOW : BFLOAT16_OVERFLOW);
    case 8:
        return limits_constant(module, F32_INFINITY,
                               operand_of(scalar, 2) == ENCODING_E4M3 ? E4M3_OVERFLOW : E5M2_OVERFLOW);
    default: return limits_constant(module, F32_INFINITY, F32_INFINITY);
    }
}

/* ---- Taking values apart ---- */

static uint32_t bits_of_scalar(struct module *module, uint32_t width, uint32_t value)
{
    if (width == 64)
        return add_uint_component(module, add_value(module, SpvOpBitcast, uint_type(module, 2), WORDS(value)),
                                  1);
    if (width != 32)
        value = add_value(module, SpvOpFConvert, float_type(module, 1), WORDS(value));
    return add_value(module, SpvOpBitcast, uint_type(module, 1), WORDS(value));
}

/* A module that may only load and store narrow floats may not take a vector of them apart, so that is widened
 * whole. */
static void append_vector(struct rewriter *rewriter, uint32_t type, uint32_t value, struct floats *floats)
{
    struct module *module = &rewriter->module;
    const uint32_t *scalar = float_type_in(rewriter, type);
    uint32_t component_type = operand_of(scalar, 0);
    uint32_t width = operand_of(scalar, 1);
    uint32_t count = 1;
    bool is_vector = find_fixed_length(rewriter, type, &count);
    if (width < 32 && shape_of_type(module, type).components > 1) {
        value = add_value(module, SpvOpFConvert, float_type(module, count), WORDS(value));
        component_type = float_type(module, 1);
        width = 32;
    }
    for (uint32_t i = 0; i < count && floats->count < MAX_FLOATS; i++) {
        uint32_t component =
            is_vector ? add_value(module, SpvOpCompositeExtract, component_type, WORDS(value, i)) : value;
        floats->bits[floats->count++] = bits_of_scalar(module, width, component);
    }
}

/* Adds a function with a loop over the thread's own elements of a cooperative matrix, whose number only the
 * driver knows. */
static uint32_t add_scanner(struct rewriter *rewriter, uint32_t type)
{
    struct module *module = &rewriter->module;
    const uint32_t *scalar = float_type_in(rewriter, type);
    uint32_t uint = uint_type(module, 1), zero = uint_constant(module, 0);
    uint32_t function = new_id(module), matrix = type;
    uint32_t start = new_id(module), loop = new_id(module), end = new_id(module);
    uint32_t next = new_id(module), largest = new_id(module);
    bool is_khronos = is_defined_by(module, type, (SpvOp)OP_TYPE_COOPERATIVE_MATRIX);
    SpvOp length_op = is_khronos ? (SpvOp)OP_COOPERATIVE_MATRIX_LENGTH : SpvOpCooperativeMatrixLengthNV;

    word_list suspended = suspend_code(rewriter);
    begin_function(module, function, uint, &matrix, 1);
    uint32_t copy = add_value(module, SpvOpVariable, pointer_type(module, SpvStorageClassFunction, type),
                              WORDS(SpvStorageClassFunction));
    add_store(module, copy, matrix);
    uint32_t length = add_value(module, length_op, uint, WORDS(type));
    add_branch(module, start);
    add_label(module, start);
    add_branch(module, loop);

    add_label(module, loop);
    uint32_t index = add_value(module, SpvOpPhi, uint, WORDS(zero, start, next, loop));
    uint32_t so_far = add_value(module, SpvOpPhi, uint, WORDS(zero, start, largest, loop));
    uint32_t element_pointer = pointer_type(module, SpvStorageClassFunction, operand_of(scalar, 0));
    uint32_t element = add_load(module, operand_of(scalar, 0),
                                add_value(module, SpvOpAccessChain, element_pointer, WORDS(copy, index)));
    uint32_t larger = call_helper(rewriter, HELPER_LARGER,
                                  WORDS(so_far, bits_of_scalar(module, operand_of(scalar, 1), element)));
    add_instruction(module, SECTION_CODE, SpvOpCopyObject, WORDS(uint, largest, larger));
    add_instruction(module, SECTION_CODE, SpvOpIAdd, WORDS(uint, next, index, uint_constant(module, 1)));
    uint32_t has_more = add_comparison(module, SpvOpULessThan, next, length);
    add_instruction(module, SECTION_CODE, SpvOpLoopMerge, WORDS(end, loop, SpvLoopControlUnrollMask));
    add_instruction(module, SECTION_CODE, SpvOpBranchConditional, WORDS(has_more, loop, end));

    add_label(module, end);
    add_return(module, largest);
    finish_new_function(rewriter, suspended);
    return function;
}

static uint32_t largest_in_matrix(struct float_reader *reader, uint32_t type, uint32_t value)
{
    struct module *module = &reader->rewriter->module;
    uint32_t scanner = map_get(&reader->scanners, type);
    if (scanner == MAP_ABSENT) {
        scanner = add_scanner(reader->rewriter, type);
        map_put(module->task, &reader->scanners, type, scanner);
    }
    return add_value(module, SpvOpFunctionCall, uint_type(module, 1), WORDS(scanner, value));
}

struct floats floats_of(struct float_reader *reader, uint32_t type, uint32_t value)
{
    struct rewriter *rewriter = reader->rewriter;
    struct module *module = &rewriter->module;
    const uint32_t *scalar = float_type_in(rewriter, type);
    if (!scalar)
        return (struct floats){0};

    struct floats floats = {.limits = limits_of(module, scalar)};
    const uint32_t *definition = definition_of(module, type);
    value = readable_value(reader, value);
    if (is_cooperative_matrix(module, type)) {
        floats.bits[floats.count++] = largest_in_matrix(reader, type, value);
    } else if (opcode(definition) == SpvOpTypeMatrix) {
        uint32_t column_type = operand_of(definition, 1);
        for (uint32_t i = 0; i < MIN(operand_of(definition, 2), MAX_VECTOR_SIZE); i++)
            append_vector(rewriter, column_type,
                          add_value(module, SpvOpCompositeExtract, column_type, WORDS(value, i)), &floats);
    } else {
        append_vector(rewriter, type, value, &floats);
    }
    return floats;
}

uint32_t largest_of(struct rewriter *rewriter, const struct floats *floats)
{
    assert(floats->count > 0);
    uint32_t largest = floats->bits[0];
    for (uint32_t i = 1; i < floats->count; i++)
        largest = call_helper(rewriter, HELPER_LARGER, WORDS(largest, floats->bits[i]));
    return largest;
}

/* ---- Stand-ins ---- */

/* Whether it only moves floats or turns their signs, which does not keep a driver from fusing. */
static bool is_transparent(SpvOp op)
{
    return op == SpvOpFNegate || op == SpvOpCopyObject || op == SpvOpCompositeExtract ||
           op == SpvOpCompositeConstruct || op == SpvOpCompositeInsert || op == SpvOpVectorShuffle;
}

bool float_reader_open(struct float_reader *reader, struct rewriter *rewriter)
{
    const struct module *module = &rewriter->module;
    *reader = (struct float_reader){
        .rewriter = rewriter, .may_be_added = allocate(rewriter->task, module->input_bound, sizeof(bool))};
    if (!reader->may_be_added)
        return false;

    FOR_EACH_GIVEN_INSTRUCTION(at, module)
    {
        SpvOp op = opcode(at);
        bool stores_locally =
            op == SpvOpStore && storage_of_pointer(rewriter, operand_of(at, 0)) == STORAGE_LOCAL;
        if (op != SpvOpFAdd && op != SpvOpFSub && !is_transparent(op) && !stores_locally)
            continue;
        for (uint32_t i = stores_locally ? 1 : 2; i < operand_count(at); i++)
            if (operand_of(at, i) < module->input_bound)
                reader->may_be_added[operand_of(at, i)] = true;
    }
    return true;
}

void float_reader_free(struct float_reader *reader)
{
    free(reader->may_be_added);
    map_free(&reader->stand_ins);
    map_free(&reader->stored);
    map_free(&reader->scanners);
    free(reader->ids.items);
}

uint32_t readable_value(const struct float_reader *reader, uint32_t value)
{
    uint32_t stand_in = map_get(&reader->stand_ins, value);
    return stand_in == MAP_ABSENT ? value : stand_in;
}

/* The first factor is multiplied by a 1 that the driver cannot know, so that it cannot merge the two
 * products. */
static uint32_t add_second_product(struct float_reader *reader, const uint32_t *at)
{
    struct rewriter *rewriter = reader->rewriter;
    struct module *module = &rewriter->module;
    uint32_t type = operand_of(at, 0);
    uint32_t scalar = operand_of(float_type_in(rewriter, type), 0);
    uint32_t unknown = add_sum(module, call_helper(rewriter, HELPER_OPAQUE_ZERO, NULL, 0), 1);
    uint32_t one = add_value(module, SpvOpConvertUToF, scalar, WORDS(unknown));

    SpvOp scale = SpvOpVectorTimesScalar;
    if (type == scalar)
        scale = SpvOpFMul;
    else if (is_defined_by(module, type, SpvOpTypeMatrix))
        scale = SpvOpMatrixTimesScalar;
    uint32_t factor = add_value(module, scale, type, WORDS(readable_value(reader, input_of(at, 0)), one));
    return add_value(module, opcode(at), type, WORDS(factor, readable_value(reader, input_of(at, 1))));
}

/* Repeats an instruction on the stand-ins of its operands. Returns 0 if none has one. */
static uint32_t repeat_on_stand_ins(struct float_reader *reader, const uint32_t *at)
{
    struct module *module = &reader->rewriter->module;
    list_id_operands(module, at, &reader->ids);
    word_list operands = {0};
    add_words(module->task, &operands, at + 1, operand_count(at));
    bool has_any = false;
    for (size_t i = 0; i < reader->ids.count && task_running(module->task); i++) {
        uint32_t *operand = &operands.items[reader->ids.items[i]];
        has_any |= readable_value(reader, *operand) != *operand;
        *operand = readable_value(reader, *operand);
    }

    bool is_whole = operands.count > 2;
    uint32_t result = has_any && is_whole ? add_value(module, opcode(at), operands.items[0],
                                                      operands.items + 2, operands.count - 2)
                                          : 0;
    free(operands.items);
    return result;
}

static bool is_fusable_product(const struct float_reader *reader, const uint32_t *at)
{
    const struct rewriter *rewriter = reader->rewriter;
    SpvOp op = opcode(at);
    if (op != SpvOpFMul && op != SpvOpVectorTimesScalar && op != SpvOpMatrixTimesScalar)
        return false;
    uint32_t result = operand_of(at, 1);
    return result < rewriter->module.input_bound && reader->may_be_added[result] &&
           float_type_in(rewriter, operand_of(at, 0)) &&
           !is_cooperative_matrix(&rewriter->module, operand_of(at, 0));
}

/* A driver sees through variables. A stand-in follows its product through one, as far as the next label or
 * call. */
void follow_floats(struct float_reader *reader, const uint32_t *at)
{
    const struct module *module = &reader->rewriter->module;
    SpvOp op = opcode(at);
    uint64_t stretch = (uint64_t)reader->stretch << 32;
    uint32_t stand_in = 0;
    if (op == SpvOpLabel || op == SpvOpFunctionCall || op == SpvOpCopyMemory) {
        reader->stretch++;
    } else if (op == SpvOpStore && storage_of_pointer(reader->rewriter, operand_of(at, 0)) == STORAGE_LOCAL) {
        uint32_t variable = root_of(module, operand_of(at, 0));
        bool is_whole = variable == operand_of(at, 0);
        map_put(module->task, &reader->stored, stretch | variable,
                is_whole ? map_get(&reader->stand_ins, operand_of(at, 1)) : MAP_ABSENT);
    } else if (op == SpvOpLoad) {
        stand_in = map_get(&reader->stored, stretch | operand_of(at, 2));
    } else if (is_fusable_product(reader, at)) {
        stand_in = add_second_product(reader, at);
    } else if (is_transparent(op)) {
        stand_in = repeat_on_stand_ins(reader, at);
    }
    if (stand_in != 0 && stand_in != MAP_ABSENT)
        map_put(module->task, &reader->stand_ins, operand_of(at, 1), stand_in);
}
