/* Finds the instructions at which a NaN could be made, arrive or leave unseen. Any that gives floats is one,
 * unless the watch follows it or it is known only to pass them on. So a new extension is listed, not missed.
 */
#include "gpu/spirv/passes/nan_gaps.h"

#include "gpu/spirv/core/grammar.h"
#include "gpu/spirv/core/recent.h"
#include "gpu/spirv/passes/float_values.h"

/* ---- Types ---- */

enum { MAX_TYPE_STEPS = 10000, MAX_TYPE_DEPTH = 64 }; /* these end a cycle in a damaged module */

/* The floats that a value holds. */
struct contents {
    bool plain;       /* IEEE scalars, vectors and matrices, which the watch can take apart */
    bool narrow;      /* bf16 or fp8 */
    bool cooperative; /* in a cooperative matrix or vector */
    bool long_vector; /* of more than four components */
    int steps;
};

static bool holds_floats(const struct contents *contents)
{
    return contents->plain || contents->narrow || contents->cooperative || contents->long_vector;
}

/* Returns how many members the watch must go through to see all of the value, up to MAX_MEMBERS. */
static uint32_t survey_type(const struct module *module, uint32_t type, int depth, struct contents *contents)
{
    const uint32_t *at = definition_of(module, type);
    if (depth > MAX_TYPE_DEPTH || contents->steps++ > MAX_TYPE_STEPS)
        return MAX_MEMBERS;
    if (float_width(module, type)) {
        contents->plain = true;
        return 0;
    }

    uint64_t members = 0;
    const uint32_t *component = definition_of(module, operand_of(at, 1));
    if (opcode(at) == SpvOpTypeFloat) {
        contents->narrow = true;
    } else if (opcode(at) == SpvOpTypeStruct) {
        for (uint32_t i = 0; i < member_count(module, at); i++)
            members += 1 + survey_type(module, member_type_of(at, i), depth + 1, contents);
    } else if (opcode(at) == SpvOpTypeArray) {
        uint64_t length = member_count(module, at);
        uint64_t each = 1 + survey_type(module, member_type_of(at, 0), depth + 1, contents);
        members = length > 0 ? length * each : MAX_MEMBERS; /* 0 is a specialised length */
    } else if (is_cooperative(opcode(at))) {
        contents->cooperative |= opcode(component) == SpvOpTypeFloat;
    } else if (opcode(at) == SpvOpTypeVector && declares_ieee_float(component)) {
        contents->long_vector = true;
    } else if (opcode(at) == SpvOpTypeVector || opcode(at) == SpvOpTypeMatrix) {
        survey_type(module, operand_of(at, 1), depth + 1, contents);
    }
    return (uint32_t)MIN(members, MAX_MEMBERS);
}

/* What keeps the watch from seeing the floats in a value of this type. */
static enum unchecked_kind gap_in_type(const struct module *module, uint32_t type)
{
    struct contents contents = {0};
    uint32_t members = survey_type(module, type, 0, &contents);
    if (contents.cooperative)
        return UNCHECKED_COOPERATIVE_FLOATS;
    if (contents.narrow)
        return UNCHECKED_NARROW_FLOATS;
    if (contents.long_vector || (contents.plain && members >= MAX_MEMBERS))
        return UNCHECKED_LARGE_VALUES;
    return UNCHECKED_NOTHING;
}

static bool type_holds_floats(const struct module *module, uint32_t type)
{
    struct contents contents = {0};
    survey_type(module, type, 0, &contents);
    return holds_floats(&contents);
}

/* ---- Instructions ---- */

/* Whether its result can be a NaN or an infinity only if an input is, or if that is meant. */
static bool only_passes_on(SpvOp op)
{
    static const SpvOp others[] = {
        SpvOpUndef,
        SpvOpFunction,
        SpvOpFunctionParameter,
        SpvOpFunctionCall,
        SpvOpPhi,
        SpvOpSelect,
        SpvOpFNegate,
        SpvOpCopyLogical,
        (SpvOp)OP_CONSTRUCT_REPLICATE,
        SpvOpImageQueryLod,
        SpvOpGroupNonUniformFMin,
        SpvOpGroupNonUniformFMax,
        SpvOpGroupNonUniformQuadBroadcast,
        SpvOpGroupNonUniformQuadSwap,
        SpvOpGroupNonUniformRotateKHR,
        SpvOpSubgroupFirstInvocationKHR,
        SpvOpSubgroupReadInvocationKHR,
    };
    bool rearranges = op >= SpvOpVectorExtractDynamic && op <= SpvOpTranspose;
    bool shuffles = op >= SpvOpGroupNonUniformBroadcast && op <= SpvOpGroupNonUniformShuffleDown;
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (op == others[i])
            return true;
    return rearranges || shuffles;
}

static enum unchecked_kind gap_in_store(const struct module *module, uint32_t pointer, uint32_t value)
{
    return leaves_thread(module, pointer) ? gap_in_type(module, type_of(module, value)) : UNCHECKED_NOTHING;
}

static enum unchecked_kind gap_in_copy(const struct module *module, uint32_t target, uint32_t source)
{
    bool crosses_boundary = leaves_thread(module, target) || is_external(module, source);
    uint32_t type = pointee_of(module, source); /* 0 if the pointer is untyped */
    return crosses_boundary && (!type || type_holds_floats(module, type)) ? UNCHECKED_LARGE_VALUES
                                                                          : UNCHECKED_NOTHING;
}

/* The watch follows the operation, if it can see both what goes in and what comes out. */
static enum unchecked_kind gap_in_operation(const struct module *module, const uint32_t *at)
{
    enum { SINGLE_WIDTH = 32 };
    uint32_t result_type = operand_of(at, 0);
    enum unchecked_kind in_result = gap_in_type(module, result_type);
    bool is_widening = opcode(at) == SpvOpFConvert && float_width(module, result_type) >= SINGLE_WIDTH;
    if (in_result || is_widening)
        return in_result;
    uint32_t first_input = operand_of(at, opcode(at) == SpvOpExtInst ? 4 : 2);
    return gap_in_type(module, type_of(module, first_input));
}

/* For an instruction whose result holds floats. */
static enum unchecked_kind gap_in_result(const struct module *module, const uint32_t *at)
{
    SpvOp op = opcode(at);
    uint32_t glsl_set = op == SpvOpExtInst ? find_import(module, "GLSL.std.450") : 0;
    enum unchecked_kind in_type = gap_in_type(module, operand_of(at, 0));
    if (operation_of(at, glsl_set))
        return gap_in_operation(module, at);
    if (only_passes_on(op) || is_from_set(at, glsl_set)) /* the rest of that set is min, floor and the like */
        return UNCHECKED_NOTHING;
    if (op == SpvOpLoad)
        return is_external(module, operand_of(at, 2)) ? in_type : UNCHECKED_NOTHING;
    if (in_type || op == SpvOpBitcast || reads_image(op))
        return in_type;

    if (opcode_info(op).class == CLASS_ATOMIC)
        return UNCHECKED_FLOAT_ATOMICS;
    return strstr(opcode_info(op).name, "Group") ? UNCHECKED_SUBGROUP_ARITHMETIC : UNCHECKED_OTHER_FLOATS;
}

enum unchecked_kind find_nan_gap(const struct rewriter *rewriter, const void *state,
                                 const uint32_t *instruction)
{
    (void)state;
    const struct module *module = &rewriter->module;
    uint32_t first = operand_of(instruction, 0);
    uint32_t second = operand_of(instruction, 1);
    switch ((uint32_t)opcode(instruction)) {
    case SpvOpStore:
    case SpvOpCooperativeMatrixStoreNV:
    case OP_COOPERATIVE_MATRIX_STORE:
    case OP_COOPERATIVE_MATRIX_STORE_TENSOR: return gap_in_store(module, first, second);
    case OP_COOPERATIVE_VECTOR_STORE: return gap_in_store(module, first, operand_of(instruction, 2));
    case SpvOpCopyMemory:
    case SpvOpCopyMemorySized: return gap_in_copy(module, first, second);
    case SpvOpAtomicStore:
        return float_width_of_value(module, operand_of(instruction, 3)) ? UNCHECKED_FLOAT_ATOMICS
                                                                        : UNCHECKED_NOTHING;
    default: break;
    }

    bool gives_floats = opcode_info(opcode(instruction)).has_result_type && type_holds_floats(module, first);
    return gives_floats ? gap_in_result(module, instruction) : UNCHECKED_NOTHING;
}
