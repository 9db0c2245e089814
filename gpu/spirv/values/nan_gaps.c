/* Finds the instructions at which a NaN could be made, arrive or leave unseen. Any that gives floats is one,
 * unless the watch follows it or it is known only to pass them on. So a new extension is listed, not missed.
 */
#include "gpu/spirv/values/nan_gaps.h"

#include "gpu/spirv/core/grammar.h"
#include "gpu/spirv/core/recent.h"
#include "gpu/spirv/values/float_operations.h"
#include "gpu/spirv/values/nan_arrivals.h"

/* ---- Types ---- */

enum { MAX_TYPE_STEPS = 10000, MAX_TYPE_DEPTH = 64 }; /* these end a cycle in a damaged module */

/* The floats that a value holds. */
struct contents {
    bool plain;       /* the watch can take them apart */
    bool cooperative; /* in a cooperative matrix of a whole group */
    bool long_vector; /* of more than MAX_FLOATS */
    int steps;
};

/* Returns how many members the watch must go through to see all of the value, up to MAX_MEMBERS. */
static uint32_t survey_type(const struct rewriter *rewriter, uint32_t type, int depth,
                            struct contents *contents)
{
    const struct module *module = &rewriter->module;
    const uint32_t *at = definition_of(module, type);
    if (depth > MAX_TYPE_DEPTH || contents->steps++ > MAX_TYPE_STEPS)
        return MAX_MEMBERS;
    if (float_width(rewriter, type)) {
        contents->plain = true;
        return 0;
    }

    uint64_t members = 0;
    bool is_of_floats = is_defined_by(module, operand_of(at, 1), SpvOpTypeFloat);
    if (opcode(at) == SpvOpTypeStruct) {
        for (uint32_t i = 0; i < member_count(rewriter, type); i++)
            members += 1 + survey_type(rewriter, member_type_of(at, i), depth + 1, contents);
    } else if (opcode(at) == SpvOpTypeArray) {
        uint64_t length = member_count(rewriter, type);
        uint64_t each = 1 + survey_type(rewriter, member_type_of(at, 0), depth + 1, contents);
        members = length > 0 ? length * each : MAX_MEMBERS;
    } else if (is_cooperative_matrix(module, type)) {
        contents->cooperative |= is_of_floats;
    } else if (opcode(at) == SpvOpTypeVector || (uint32_t)opcode(at) == OP_TYPE_LONG_VECTOR) {
        contents->long_vector |= is_of_floats;
    }
    return (uint32_t)MIN(members, MAX_MEMBERS);
}

/* What keeps the watch from seeing the floats in a value of this type. */
static enum unchecked_kind gap_in_type(const struct rewriter *rewriter, uint32_t type)
{
    struct contents contents = {0};
    uint32_t members = survey_type(rewriter, type, 0, &contents);
    if (contents.cooperative)
        return UNCHECKED_COOPERATIVE_FLOATS;
    if (contents.long_vector || (contents.plain && members >= MAX_MEMBERS))
        return UNCHECKED_LARGE_VALUES;
    return UNCHECKED_NOTHING;
}

static bool type_holds_floats(const struct rewriter *rewriter, uint32_t type)
{
    struct contents contents = {0};
    survey_type(rewriter, type, 0, &contents);
    return contents.plain || contents.cooperative || contents.long_vector;
}

/* ---- Instructions ---- */

/* Whether its result can be a NaN or an infinity only if an input is, or if that is meant. */
static bool only_passes_on(const uint32_t *at)
{
    static const SpvOp others[] = {
        SpvOpUndef,         SpvOpFunction,    SpvOpFunctionParameter,
        SpvOpFunctionCall,  SpvOpPhi,         SpvOpSelect,
        SpvOpFNegate,       SpvOpCopyLogical, (SpvOp)OP_CONSTRUCT_REPLICATE,
        SpvOpImageQueryLod,
    };
    SpvOp op = opcode(at);
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (op == others[i])
            return true;
    bool rearranges = op >= SpvOpVectorExtractDynamic && op <= SpvOpTranspose;
    return rearranges || value_given_to_lanes(at) || opcode_info(op).class == CLASS_ATOMIC;
}

static enum unchecked_kind gap_in_copy(const struct rewriter *rewriter, uint32_t target, uint32_t source)
{
    const struct module *module = &rewriter->module;
    bool crosses_boundary =
        storage_of_pointer(rewriter, target) != STORAGE_LOCAL || is_external(module, source);
    uint32_t type = pointee_of(module, source); /* 0 if the pointer is untyped */
    return crosses_boundary && (!type || type_holds_floats(rewriter, type)) ? UNCHECKED_LARGE_VALUES
                                                                            : UNCHECKED_NOTHING;
}

/* For an instruction whose result holds floats. */
static enum unchecked_kind gap_in_result(const struct rewriter *rewriter, const uint32_t *at)
{
    const struct module *module = &rewriter->module;
    SpvOp op = opcode(at);
    enum unchecked_kind in_type = gap_in_type(rewriter, operand_of(at, 0));
    if (operation_of(rewriter, at))
        return in_type ? in_type : gap_in_type(rewriter, type_of(module, input_of(at, 0)));
    if (only_passes_on(at) ||
        glsl_instruction(rewriter, at)) /* the rest of that set is min, floor and the like */
        return UNCHECKED_NOTHING;
    if (loaded_pointer(at))
        return is_external(module, loaded_pointer(at)) ? in_type : UNCHECKED_NOTHING;
    if (in_type || op == SpvOpBitcast || reads_image(op))
        return in_type;
    return is_cooperative(op) ? UNCHECKED_COOPERATIVE_FLOATS : UNCHECKED_OTHER_FLOATS;
}

enum unchecked_kind find_nan_gap(const struct rewriter *rewriter, const void *state,
                                 const uint32_t *instruction)
{
    (void)state;
    SpvOp op = opcode(instruction);
    uint32_t first = operand_of(instruction, 0);
    if (op == SpvOpCopyMemory || op == SpvOpCopyMemorySized)
        return gap_in_copy(rewriter, first, operand_of(instruction, 1));
    if (stored_value(instruction) &&
        storage_of_pointer(rewriter, stored_pointer(instruction)) != STORAGE_LOCAL)
        return gap_in_type(rewriter, type_of(&rewriter->module, stored_value(instruction)));

    bool gives_floats = opcode_info(op).has_result_type && type_holds_floats(rewriter, first);
    return gives_floats ? gap_in_result(rewriter, instruction) : UNCHECKED_NOTHING;
}
