/* Each operation has a row, with the test of one component and the words of its finding. The rules are those
 * of the specifications of SPIR-V and GLSL.std.450. A negative operand of sqrt or log is left to the NaN
 * watch. */
#include "gpu/spirv/values/domains.h"

#include "gpu/spirv/passes/taints.h"

#include <math.h>
#include <spirv/unified1/GLSL.std.450.h>

enum { MAX_INPUTS = 4, SHOWN_OPERANDS = 3, MAGNITUDE = 0x7FFFFFFF };

/* One component of an operand. All are ids. A float of under 32 bits has been widened. */
struct operand {
    uint32_t value, type;
    uint32_t shown;    /* a uint: an integer's value, or a float's bits as the runtime takes them */
    uint32_t infinity; /* of a float, in that form; a plain number */
};

/* One component of an operation. */
struct trial {
    struct module *module;
    const uint32_t *result_type; /* of a scalar */
    struct operand operands[MAX_INPUTS];
    uint32_t count;
};

/* ---- Floats ---- */

static uint32_t compare_float(const struct trial *trial, uint32_t i, SpvOp op, double number)
{
    const struct operand *operand = &trial->operands[i];
    struct scalar rounded = scalar_round(number, operand->infinity == F64_INFINITY ? TYPE_F64 : TYPE_F32);
    const uint32_t words[] = {(uint32_t)rounded.bits, (uint32_t)(rounded.bits >> 32)};
    uint32_t constant =
        intern_constant(trial->module, SpvOpConstant, operand->type, words, type_words(rounded.type));
    return add_comparison(trial->module, op, operand->value, constant);
}

/* It reads the bits, since a driver may assume that no float is a NaN. */
static uint32_t any_is_nan(const struct trial *trial)
{
    struct module *module = trial->module;
    uint32_t found = 0;
    for (const struct operand *operand = trial->operands; operand < trial->operands + trial->count;
         operand++) {
        uint32_t magnitude =
            add_uint_operation(module, SpvOpBitwiseAnd, operand->shown, uint_constant(module, MAGNITUDE));
        found = add_either(
            module, found,
            add_comparison(module, SpvOpUGreaterThan, magnitude, uint_constant(module, operand->infinity)));
    }
    return found;
}

static uint32_t float_divisor_is_zero(const struct trial *trial)
{
    return compare_float(trial, 1, SpvOpFOrdEqual, 0);
}

static uint32_t is_bad_power(const struct trial *trial)
{
    uint32_t base_is_zero = compare_float(trial, 0, SpvOpFOrdEqual, 0);
    uint32_t of_zero =
        add_both(trial->module, base_is_zero, compare_float(trial, 1, SpvOpFOrdLessThanEqual, 0));
    return add_either(trial->module, of_zero, compare_float(trial, 0, SpvOpFOrdLessThan, 0));
}

static uint32_t is_origin(const struct trial *trial)
{
    uint32_t y_is_zero = compare_float(trial, 0, SpvOpFOrdEqual, 0);
    return add_both(trial->module, y_is_zero, compare_float(trial, 1, SpvOpFOrdEqual, 0));
}

static uint32_t is_beyond_one(const struct trial *trial)
{
    uint32_t is_above = compare_float(trial, 0, SpvOpFOrdGreaterThan, 1);
    return add_either(trial->module, is_above, compare_float(trial, 0, SpvOpFOrdLessThan, -1));
}

static uint32_t reaches_one(const struct trial *trial)
{
    uint32_t is_above = compare_float(trial, 0, SpvOpFOrdGreaterThanEqual, 1);
    return add_either(trial->module, is_above, compare_float(trial, 0, SpvOpFOrdLessThanEqual, -1));
}

static uint32_t is_below_one(const struct trial *trial)
{
    return compare_float(trial, 0, SpvOpFOrdLessThan, 1);
}

static uint32_t edges_are_reversed(const struct trial *trial)
{
    return add_comparison(trial->module, SpvOpFOrdGreaterThanEqual, trial->operands[0].value,
                          trial->operands[1].value);
}

static uint32_t float_bounds_are_reversed(const struct trial *trial)
{
    return add_comparison(trial->module, SpvOpFOrdGreaterThan, trial->operands[1].value,
                          trial->operands[2].value);
}

static uint32_t is_bad_float_clamp(const struct trial *trial)
{
    uint32_t has_nan = any_is_nan(trial);
    return add_either(trial->module, has_nan, float_bounds_are_reversed(trial));
}

/* A conversion cuts off the fraction, so what lies just below the least integer still fits. */
static uint32_t is_outside(const struct trial *trial, double least, double end)
{
    struct module *module = trial->module;
    uint32_t is_below = compare_float(trial, 0, SpvOpFOrdLessThan, least);
    is_below = add_both(module, is_below, compare_float(trial, 0, SpvOpFOrdLessThanEqual, least - 1));
    uint32_t is_beyond =
        add_either(module, is_below, compare_float(trial, 0, SpvOpFOrdGreaterThanEqual, end));
    return add_either(module, is_beyond, any_is_nan(trial));
}

static int width_of_result(const struct trial *trial)
{
    return (int)MIN(operand_of(trial->result_type, 1), 64);
}

static uint32_t misses_signed_range(const struct trial *trial)
{
    return is_outside(trial, -ldexp(1, width_of_result(trial) - 1), ldexp(1, width_of_result(trial) - 1));
}

static uint32_t misses_unsigned_range(const struct trial *trial)
{
    return is_outside(trial, 0, ldexp(1, width_of_result(trial)));
}

/* ---- Integers ---- */

static uint32_t is_zero(struct module *module, uint32_t type, uint32_t value)
{
    return add_comparison(module, SpvOpIEqual, value, null_constant(module, type));
}

static uint32_t divisor_is_zero(const struct trial *trial)
{
    return is_zero(trial->module, trial->operands[1].type, trial->operands[1].value);
}

/* The least integer is the one that is negative both itself and once it is negated. */
static uint32_t is_bad_signed_division(const struct trial *trial)
{
    struct module *module = trial->module;
    const struct operand *a = &trial->operands[0], *b = &trial->operands[1];
    uint32_t negated = add_value(module, SpvOpSNegate, a->type, WORDS(a->value));
    uint32_t signs = add_value(module, SpvOpBitwiseAnd, a->type, WORDS(a->value, negated));
    uint32_t is_least = add_comparison(module, SpvOpSLessThan, signs, null_constant(module, a->type));
    uint32_t is_minus_one = is_zero(module, b->type, add_value(module, SpvOpNot, b->type, WORDS(b->value)));
    uint32_t overflows = add_both(module, is_least, is_minus_one);
    return add_either(module, overflows, divisor_is_zero(trial));
}

static uint32_t exceeds_width(const struct trial *trial, uint32_t number, uint32_t less)
{
    return add_comparison(trial->module, SpvOpUGreaterThan, number,
                          uint_constant(trial->module, (uint32_t)width_of_result(trial) - less));
}

static uint32_t shifts_too_far(const struct trial *trial)
{
    return exceeds_width(trial, trial->operands[1].shown, 1);
}

static uint32_t field_is_too_wide(const struct trial *trial)
{
    struct module *module = trial->module;
    uint32_t offset = trial->operands[trial->count - 2].shown;
    uint32_t count = trial->operands[trial->count - 1].shown;
    uint32_t found = exceeds_width(trial, offset, 0);
    found = add_either(module, found, exceeds_width(trial, count, 0));
    return add_either(module, found,
                      exceeds_width(trial, add_uint_operation(module, SpvOpIAdd, offset, count), 0));
}

static uint32_t signed_bounds_are_reversed(const struct trial *trial)
{
    return add_comparison(trial->module, SpvOpSGreaterThan, trial->operands[1].value,
                          trial->operands[2].value);
}

static uint32_t unsigned_bounds_are_reversed(const struct trial *trial)
{
    return add_comparison(trial->module, SpvOpUGreaterThan, trial->operands[1].value,
                          trial->operands[2].value);
}

/* ---- The table ---- */

struct domain {
    uint32_t code; /* an opcode, or the number of an extended instruction */
    uint32_t inputs;
    uint32_t (*is_undefined)(const struct trial *trial);
    const char *name;
    const char *format;
    uint32_t first_shown;    /* the input that the format starts with */
    const char *wide_format; /* in place of one that shows integers, if those have 64 bits */
};

#define BY_ZERO       "an integer is divided by zero"
#define BY_ZERO_OR_SO "an integer is divided by zero, or the least one by -1"
#define SHIFT_FORMAT  "a shift by %d, which is not below the width of its operand"
#define FIELD_FORMAT  "a bit field of offset %d and size %d does not fit its operand"
#define CLAMP_FORMAT  "clamp has its bounds the wrong way round"

static const struct domain core_domains[] = {
    {SpvOpUDiv, 2, divisor_is_zero, "div", "%u / %u divides by zero", 0, BY_ZERO},
    {SpvOpUMod, 2, divisor_is_zero, "mod", "%u %% %u divides by zero", 0, BY_ZERO},
    {SpvOpSDiv, 2, is_bad_signed_division, "div", "%d / %d has no value", 0, BY_ZERO_OR_SO},
    {SpvOpSMod, 2, is_bad_signed_division, "mod", "%d %% %d has no value", 0, BY_ZERO_OR_SO},
    {SpvOpSRem, 2, is_bad_signed_division, "rem", "%d %% %d has no value", 0, BY_ZERO_OR_SO},
    {SpvOpShiftLeftLogical, 2, shifts_too_far, "shift", SHIFT_FORMAT, 1, NULL},
    {SpvOpShiftRightLogical, 2, shifts_too_far, "shift", SHIFT_FORMAT, 1, NULL},
    {SpvOpShiftRightArithmetic, 2, shifts_too_far, "shift", SHIFT_FORMAT, 1, NULL},
    {SpvOpBitFieldInsert, 4, field_is_too_wide, "bitfieldInsert", FIELD_FORMAT, 2, NULL},
    {SpvOpBitFieldSExtract, 3, field_is_too_wide, "bitfieldExtract", FIELD_FORMAT, 1, NULL},
    {SpvOpBitFieldUExtract, 3, field_is_too_wide, "bitfieldExtract", FIELD_FORMAT, 1, NULL},
    {SpvOpFMod, 2, float_divisor_is_zero, "mod", "mod(%s, %s) divides by zero", 0, NULL},
    {SpvOpFRem, 2, float_divisor_is_zero, "rem", "rem(%s, %s) divides by zero", 0, NULL},
    {SpvOpConvertFToS, 1, misses_signed_range, "convert",
     "%s does not fit the signed integer that it becomes", 0, NULL},
    {SpvOpConvertFToU, 1, misses_unsigned_range, "convert",
     "%s does not fit the unsigned integer that it becomes", 0, NULL},
};

static const struct domain glsl_domains[] = {
    {GLSLstd450Pow, 2, is_bad_power, "pow", "pow(%s, %s) needs a base above 0, or 0 with an exponent above 0",
     0, NULL},
    {GLSLstd450Atan2, 2, is_origin, "atan", "atan(%s, %s) has no angle", 0, NULL},
    {GLSLstd450Asin, 1, is_beyond_one, "asin", "asin(%s) needs an argument from -1 to 1", 0, NULL},
    {GLSLstd450Acos, 1, is_beyond_one, "acos", "acos(%s) needs an argument from -1 to 1", 0, NULL},
    {GLSLstd450Atanh, 1, reaches_one, "atanh", "atanh(%s) needs an argument between -1 and 1", 0, NULL},
    {GLSLstd450Acosh, 1, is_below_one, "acosh", "acosh(%s) needs an argument of at least 1", 0, NULL},
    {GLSLstd450SmoothStep, 3, edges_are_reversed, "smoothstep",
     "smoothstep(%s, %s, %s) needs its first edge below its second", 0, NULL},
    {GLSLstd450FMin, 2, any_is_nan, "min", "min(%s, %s) may give either, since one is a NaN", 0, NULL},
    {GLSLstd450FMax, 2, any_is_nan, "max", "max(%s, %s) may give either, since one is a NaN", 0, NULL},
    {GLSLstd450FClamp, 3, is_bad_float_clamp, "clamp",
     "clamp(%s, %s, %s) needs its bounds in order, and no NaN", 0, NULL},
    {GLSLstd450NClamp, 3, float_bounds_are_reversed, "clamp", "clamp(%s, %s, %s) needs its bounds in order",
     0, NULL},
    {GLSLstd450SClamp, 3, signed_bounds_are_reversed, "clamp", "clamp(%d, %d, %d) needs its bounds in order",
     0, CLAMP_FORMAT},
    {GLSLstd450UClamp, 3, unsigned_bounds_are_reversed, "clamp",
     "clamp(%u, %u, %u) needs its bounds in order", 0, CLAMP_FORMAT},
};

static const struct domain *domain_of(const struct rewriter *rewriter, const uint32_t *at)
{
    uint32_t extended = glsl_instruction(rewriter, at);
    const struct domain *rows = extended ? glsl_domains : core_domains;
    size_t count = extended ? COUNT_OF(glsl_domains) : COUNT_OF(core_domains);
    for (size_t i = 0; i < count; i++)
        if (rows[i].code == (extended ? extended : (uint32_t)opcode(at)))
            return &rows[i];
    return NULL;
}

/* Most divisors and shifts are constants, which need no test. */
static bool is_plainly_defined(const struct rewriter *rewriter, const uint32_t *at,
                               const struct domain *domain)
{
    uint32_t second;
    if (!constant_value(rewriter, input_of(at, 1), &second))
        return false;
    if (domain->is_undefined == shifts_too_far)
        return second < operand_of(shape_of_type(&rewriter->module, operand_of(at, 0)).scalar, 1);
    bool divides = domain->is_undefined == divisor_is_zero || domain->is_undefined == is_bad_signed_division;
    return divides && second > 0 && second < INT8_MAX;
}

bool has_domain(const struct rewriter *rewriter, const uint32_t *instruction)
{
    const struct domain *domain = domain_of(rewriter, instruction);
    return domain && !is_plainly_defined(rewriter, instruction, domain);
}

bool domain_can_be_checked(const struct rewriter *rewriter, const uint32_t *instruction)
{
    SpvOp scalar = opcode(shape_of_type(&rewriter->module, operand_of(instruction, 0)).scalar);
    return has_domain(rewriter, instruction) && (scalar == SpvOpTypeInt || scalar == SpvOpTypeFloat);
}

/* ---- Checking ---- */

/* A scalar serves every component. */
static struct operand take_operand(struct float_reader *reader, uint32_t id, uint32_t component)
{
    struct module *module = &reader->rewriter->module;
    struct shape shape = shape_of_type(module, type_of(module, id));
    struct operand operand = {.type = operand_of(shape.scalar, 0)};
    component = MIN(component, shape.components - 1);
    operand.value =
        extract_component(module, operand.type, readable_value(reader, id), shape.components, component);
    if (opcode(shape.scalar) != SpvOpTypeFloat) {
        operand.shown = add_as_uint(module, operand.type, operand.value);
        return operand;
    }

    uint32_t width = operand_of(shape.scalar, 1);
    operand.shown = floats_of(reader, operand.type, operand.value).bits[0];
    operand.infinity = width == 64 ? F64_INFINITY : F32_INFINITY;
    if (width < 32) {
        operand.type = float_type(module, 1);
        operand.value = add_value(module, SpvOpFConvert, operand.type, WORDS(operand.value));
    }
    return operand;
}

uint32_t check_domain(struct float_reader *reader, const uint32_t *at)
{
    struct rewriter *rewriter = reader->rewriter;
    struct module *module = &rewriter->module;
    const struct domain *domain = domain_of(rewriter, at);
    struct shape result = shape_of_type(module, operand_of(at, 0));
    bool is_wide = operand_of(shape_of_type(module, type_of(module, input_of(at, 0))).scalar, 1) == 64;
    const char *format = is_wide && domain->wide_format ? domain->wide_format : domain->format;
    uint32_t site = operation_site(rewriter, at, domain->name, format, is_wide ? TYPE_F64 : TYPE_F32);

    uint32_t taints[MAX_VECTOR_SIZE];
    for (uint32_t component = 0; component < result.components; component++) {
        struct trial trial = {.module = module, .result_type = result.scalar, .count = domain->inputs};
        for (uint32_t i = 0; i < domain->inputs; i++)
            trial.operands[i] = take_operand(reader, input_of(at, i), component);
        uint32_t shown[SHOWN_OPERANDS];
        for (uint32_t i = 0; i < SHOWN_OPERANDS; i++)
            shown[i] = domain->first_shown + i < domain->inputs
                           ? trial.operands[domain->first_shown + i].shown
                           : uint_constant(module, 0);
        taints[component] = note_undefined(rewriter, domain->is_undefined(&trial), site, shown);
    }
    return result.components == 1 ? taints[0] : add_uint_vector(module, taints, result.components);
}
