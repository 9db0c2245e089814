/* The watch of operations that are legal, but often a bug: a signed overflow, a tanh that simple
 * implementations get wrong, and a sum that no longer grows. suspect_watch.glsl keeps the findings. The watch
 * of memory looks after its last kind, an atomic store that is in no order with an update. */
#include "gpu/spirv/core/recent.h"
#include "gpu/spirv/memory/accesses.h"
#include "gpu/spirv/values/float_values.h"

#include <spirv/unified1/GLSL.std.450.h>

struct suspect_watch {
    struct rewriter *rewriter;
    struct module *module;
    struct float_reader reader;
    struct map stored_in;    /* the variable that a value is stored in, by the value's id */
    struct map running_sums; /* the ids of additions to an accumulator */
};

static void note_suspect(struct rewriter *rewriter, uint32_t is_suspect, uint32_t site,
                         const uint32_t operands[3])
{
    call_helper(rewriter, HELPER_NOTE_SUSPECT,
                WORDS(is_suspect, site, add_uint_vector(&rewriter->module, operands, 3)));
    call_helper(rewriter, HELPER_SETTLE_SUSPECTS, NULL, 0);
    rewriter->keeps |= KEEPS_SUSPECTS;
}

/* ---- Signed overflow ---- */

static const struct signed_operation {
    SpvOp op;
    const char *name, *format;
} signed_operations[] = {
    {SpvOpIAdd, "add", "%d + %d overflows, and gives %d"},
    {SpvOpISub, "sub", "%d - %d overflows, and gives %d"},
    {SpvOpIMul, "mul", "%d * %d overflows, and gives %d"},
    {SpvOpSNegate, "negate", "%d - %d overflows, and gives %d"},
};

static const struct signed_operation *signed_operation_of(const struct module *module, const uint32_t *at)
{
    for (size_t i = 0; i < COUNT_OF(signed_operations); i++) {
        if (signed_operations[i].op != opcode(at))
            continue;
        const uint32_t *scalar = shape_of_type(module, operand_of(at, 0)).scalar;
        if (opcode(scalar) != SpvOpTypeInt)
            scalar = definition_of(module, operand_of(scalar, 1));
        return opcode(scalar) == SpvOpTypeInt && operand_of(scalar, 2) ? &signed_operations[i] : NULL;
    }
    return NULL;
}

/* An operand may be declared with the other signedness. */
static uint32_t signed_component(struct module *module, uint32_t id, uint32_t type, uint32_t i)
{
    struct shape shape = shape_of_type(module, type_of(module, id));
    uint32_t own_type = operand_of(shape.scalar, 0);
    uint32_t value = extract_component(module, own_type, id, shape.components, MIN(i, shape.components - 1));
    return own_type == type ? value : add_value(module, SpvOpBitcast, type, WORDS(value));
}

static uint32_t add_overflows(struct module *module, SpvOp op, uint32_t type, uint32_t a, uint32_t b,
                              uint32_t result)
{
    if (op == SpvOpIMul) {
        uint32_t wide = add_value(module, SpvOpSMulExtended,
                                  intern_type(module, SpvOpTypeStruct, WORDS(type, type)), WORDS(a, b));
        uint32_t high = add_value(module, SpvOpCompositeExtract, type, WORDS(wide, 1));
        uint32_t top_bit = uint_constant(module, operand_of(definition_of(module, type), 1) - 1);
        return add_comparison(module, SpvOpINotEqual, high,
                              add_value(module, SpvOpShiftRightArithmetic, type, WORDS(result, top_bit)));
    }

    /* The result has lost the sign of `a`, which `b` shares for a sum and lacks for a difference. */
    uint32_t lost = add_value(module, SpvOpBitwiseXor, type, WORDS(a, result));
    uint32_t other = add_value(module, SpvOpBitwiseXor, type, WORDS(b, op == SpvOpIAdd ? result : a));
    return add_comparison(module, SpvOpSLessThan,
                          add_value(module, SpvOpBitwiseAnd, type, WORDS(lost, other)),
                          null_constant(module, type));
}

static void watch_signed(struct suspect_watch *watch, const uint32_t *at,
                         const struct signed_operation *operation)
{
    struct rewriter *rewriter = watch->rewriter;
    struct module *module = watch->module;
    struct shape shape = shape_of_type(module, operand_of(at, 0));
    uint32_t type = operand_of(shape.scalar, 0);
    const char *format =
        operand_of(shape.scalar, 1) == 64 ? "a signed integer of 64 bits overflows" : operation->format;
    uint32_t site =
        add_sum(module, operation_site(rewriter, at, operation->name, format, TYPE_F32), SITE_IS_SIGNED);
    bool negates = operation->op == SpvOpSNegate;
    for (uint32_t i = 0; i < shape.components; i++) {
        uint32_t a =
            negates ? null_constant(module, type) : signed_component(module, input_of(at, 0), type, i);
        uint32_t b = signed_component(module, input_of(at, negates ? 0 : 1), type, i);
        uint32_t result = signed_component(module, operand_of(at, 1), type, i);
        const uint32_t shown[] = {add_as_uint(module, type, a), add_as_uint(module, type, b),
                                  add_as_uint(module, type, result)};
        note_suspect(rewriter, add_overflows(module, operation->op, type, a, b, result), site, shown);
    }
}

/* ---- tanh ---- */

/* The limits are the bits of the greatest floats whose exp() fits a float and a half. */
static void watch_tanh(struct suspect_watch *watch, const uint32_t *at)
{
    enum {
        MAGNITUDE = 0x7FFFFFFF,
        SINGLE_LIMIT = 0x42B17217 /* 88.72 */,
        HALF_LIMIT = 0x41316000 /* 11.09 */
    };
    struct module *module = watch->module;
    struct floats arguments = floats_of_value(&watch->reader, input_of(at, 0));
    uint32_t limit = float_width_of_value(watch->rewriter, input_of(at, 0)) == 16 ? HALF_LIMIT : SINGLE_LIMIT;
    uint32_t site =
        operation_site(watch->rewriter, at, "tanh",
                       "tanh(%s) is a NaN on drivers that compute it from exp(), which overflows", TYPE_F32);
    for (uint32_t i = 0; i < arguments.count; i++) {
        uint32_t bits = arguments.bits[i];
        uint32_t magnitude =
            add_uint_operation(module, SpvOpBitwiseAnd, bits, uint_constant(module, MAGNITUDE));
        uint32_t is_large =
            add_comparison(module, SpvOpUGreaterThan, magnitude, uint_constant(module, limit));
        uint32_t is_number =
            add_comparison(module, SpvOpULessThanEqual, magnitude, uint_constant(module, F32_INFINITY));
        note_suspect(watch->rewriter, add_both(module, is_large, is_number), site,
                     (const uint32_t[]){bits, bits, bits});
    }
}

/* ---- Accumulators ---- */

static bool is_fma(const struct rewriter *rewriter, const uint32_t *at)
{
    return (uint32_t)opcode(at) == OP_FMA || glsl_instruction(rewriter, at) == GLSLstd450Fma;
}

/* Whether the sum goes back to where its operand came from: into the same variable, or round a loop. */
static bool is_accumulator(const struct suspect_watch *watch, uint32_t operand, uint32_t sum)
{
    const uint32_t *source = definition_of(watch->module, operand);
    if (opcode(source) == SpvOpLoad)
        return map_get(&watch->stored_in, sum) == root_of(watch->module, input_of(source, 0));
    return opcode(source) == SpvOpPhi || map_get(&watch->running_sums, operand) != MAP_ABSENT;
}

/* Returns the number of the input that is an accumulator, or NO_NUMBER. */
static uint32_t find_accumulator(const struct suspect_watch *watch, const uint32_t *at)
{
    uint32_t sum = operand_of(at, 1);
    if (is_fma(watch->rewriter, at))
        return is_accumulator(watch, input_of(at, 2), sum) ? 2 : NO_NUMBER;
    if (is_accumulator(watch, input_of(at, 0), sum))
        return 0;
    return opcode(at) == SpvOpFAdd && is_accumulator(watch, input_of(at, 1), sum) ? 1 : NO_NUMBER;
}

/* A run of lost terms is reported once they add up to about 16 units in the last place. A double is not
 * watched. The sums are compared as bits, since a driver may take `a + b == a` for `b == 0`. */
static void watch_sum(struct suspect_watch *watch, const uint32_t *at)
{
    enum { SINGLE_SHARE = 0x36000000 /* 2^-19 */, HALF_SHARE = 0x3C800000 /* 2^-6 */ };
    struct rewriter *rewriter = watch->rewriter;
    struct module *module = watch->module;
    uint32_t type = operand_of(at, 0);
    uint32_t width = float_width(rewriter, type);
    uint32_t accumulator = find_accumulator(watch, at);
    if (accumulator == NO_NUMBER || (width != 16 && width != 32) || is_cooperative_matrix(module, type))
        return;
    map_put(rewriter->task, &watch->running_sums, operand_of(at, 1), 0);

    uint32_t term = readable_value(&watch->reader, input_of(at, accumulator == 0 ? 1 : 0));
    if (is_fma(rewriter, at))
        term =
            add_value(module, SpvOpFMul, type, WORDS(term, readable_value(&watch->reader, input_of(at, 1))));
    struct floats terms = floats_of(&watch->reader, type, term);
    struct floats before = floats_of(&watch->reader, type, input_of(at, accumulator));
    struct floats after = floats_of(&watch->reader, type, operand_of(at, 1));
    uint32_t site = operation_site(rewriter, at, "sum",
                                   "the sum has stopped at %s, and loses terms such as %s", TYPE_F32);
    uint32_t pair = uint_type(module, 2);
    for (uint32_t i = 0; i < after.count; i++) {
        uint32_t run = add_private_variable(rewriter, pair, null_constant(module, pair));
        uint32_t is_unchanged = add_comparison(module, SpvOpIEqual, before.bits[i], after.bits[i]);
        uint32_t share = uint_constant(module, width == 16 ? HALF_SHARE : SINGLE_SHARE);
        add_store(module, run,
                  call_helper(rewriter, HELPER_WATCH_SUM,
                              WORDS(site, add_load(module, pair, run), is_unchanged, after.bits[i],
                                    terms.bits[i], share)));
    }
    rewriter->keeps |= KEEPS_SUSPECTS;
}

/* ---- The pass ---- */

static bool is_of_plain_integers(const struct module *module, const uint32_t *at)
{
    return opcode(shape_of_type(module, operand_of(at, 0)).scalar) == SpvOpTypeInt;
}

static void watch_instruction(void *context, uint32_t *at)
{
    struct suspect_watch *watch = context;
    copy_instruction(watch->module, SECTION_CODE, at);
    if (watch->rewriter->position.in_header)
        return;

    follow_floats(&watch->reader, at);
    const struct signed_operation *operation = signed_operation_of(watch->module, at);
    if (operation && is_of_plain_integers(watch->module, at))
        watch_signed(watch, at, operation);
    else if (glsl_instruction(watch->rewriter, at) == GLSLstd450Tanh)
        watch_tanh(watch, at);
    else if (opcode(at) == SpvOpFAdd || opcode(at) == SpvOpFSub || is_fma(watch->rewriter, at))
        watch_sum(watch, at);
}

static void add_suspect_watch(struct rewriter *rewriter, void *state)
{
    (void)state;
    struct module *module = &rewriter->module;
    struct suspect_watch watch = {.rewriter = rewriter, .module = module};
    FOR_EACH_GIVEN_INSTRUCTION(at, module)
    if (opcode(at) == SpvOpStore)
        map_put(rewriter->task, &watch.stored_in, operand_of(at, 1), root_of(module, operand_of(at, 0)));
    if (float_reader_open(&watch.reader, rewriter))
        rewrite_code(rewriter, watch_instruction, &watch);
    float_reader_free(&watch.reader);
    map_free(&watch.stored_in);
    map_free(&watch.running_sums);
}

static enum unchecked_kind find_suspect_gap(const struct rewriter *rewriter, const void *state,
                                            const uint32_t *at)
{
    (void)state;
    const struct module *module = &rewriter->module;
    SpvOp op = opcode(at);
    if (op == SpvOpAtomicFAddEXT)
        return UNCHECKED_OTHER_SUMS;
    bool adds = op == SpvOpFAdd || (uint32_t)op == OP_COOPERATIVE_MATRIX_MUL_ADD ||
                op == SpvOpCooperativeMatrixMulAddNV;
    if (adds && is_cooperative_matrix(module, operand_of(at, 0)))
        return UNCHECKED_OTHER_SUMS;
    return signed_operation_of(module, at) && !is_of_plain_integers(module, at) ? UNCHECKED_OTHER_OPERANDS
                                                                                : UNCHECKED_NOTHING;
}

const struct pass suspect_watch_pass = {.instrument = add_suspect_watch, .find_gap = find_suspect_gap};
