/* Evaluates constants, following OpSpecConstantOp down to its operands. */
#include "gpu/spirv/core/constants.h"

enum { MAX_INPUTS = 3, MAX_STEPS = 1000 };

/* The operands of OpSpecConstantOp that follow its result. */
enum { OPCODE_OPERAND = 2, FIRST_INPUT_OPERAND };

struct evaluator {
    const struct module *module;
    const specialisation_list *given;
    int steps_left; /* ends a cycle in a damaged module */
};

/* An instruction, and not a type, says whether a number is signed. */
struct number {
    uint64_t bits;
    uint32_t width;
};

static int64_t as_signed(struct number number)
{
    uint64_t sign = UINT64_C(1) << (number.width - 1);
    return (int64_t)((number.bits ^ sign) - sign);
}

/* ---- Operations. Their results may have stray bits above their width. ---- */

static bool divide(SpvOp op, struct number a, struct number b, uint64_t *result)
{
    if (b.bits == 0)
        return false;
    if (op == SpvOpUDiv || op == SpvOpUMod) {
        *result = op == SpvOpUDiv ? a.bits / b.bits : a.bits % b.bits;
        return true;
    }

    int64_t dividend = as_signed(a);
    int64_t divisor = as_signed(b);
    if (dividend == INT64_MIN && divisor == -1)
        return false;
    int64_t remainder = dividend % divisor;
    if (op == SpvOpSMod && remainder != 0 && (remainder < 0) != (divisor < 0))
        remainder += divisor;
    *result = (uint64_t)(op == SpvOpSDiv ? dividend / divisor : remainder);
    return true;
}

static bool shift(SpvOp op, struct number a, uint64_t distance, uint64_t *result)
{
    if (distance >= a.width)
        return false;
    if (op == SpvOpShiftLeftLogical)
        *result = a.bits << distance;
    else if (op == SpvOpShiftRightArithmetic && as_signed(a) < 0)
        *result = ~(~(uint64_t)as_signed(a) >> distance);
    else
        *result = a.bits >> distance;
    return true;
}

static bool compare(SpvOp op, struct number a, struct number b, uint64_t *result)
{
    switch (op) {
    case SpvOpLogicalEqual:
    case SpvOpIEqual: *result = a.bits == b.bits; return true;
    case SpvOpLogicalNotEqual:
    case SpvOpINotEqual: *result = a.bits != b.bits; return true;
    case SpvOpUGreaterThan: *result = a.bits > b.bits; return true;
    case SpvOpUGreaterThanEqual: *result = a.bits >= b.bits; return true;
    case SpvOpULessThan: *result = a.bits < b.bits; return true;
    case SpvOpULessThanEqual: *result = a.bits <= b.bits; return true;
    case SpvOpSGreaterThan: *result = as_signed(a) > as_signed(b); return true;
    case SpvOpSGreaterThanEqual: *result = as_signed(a) >= as_signed(b); return true;
    case SpvOpSLessThan: *result = as_signed(a) < as_signed(b); return true;
    case SpvOpSLessThanEqual: *result = as_signed(a) <= as_signed(b); return true;
    default: return false;
    }
}

static bool apply(SpvOp op, const struct number inputs[MAX_INPUTS], uint64_t *result)
{
    struct number a = inputs[0];
    struct number b = inputs[1];
    switch (op) {
    case SpvOpIAdd: *result = a.bits + b.bits; return true;
    case SpvOpISub: *result = a.bits - b.bits; return true;
    case SpvOpIMul: *result = a.bits * b.bits; return true;
    case SpvOpSNegate: *result = -a.bits; return true;
    case SpvOpLogicalOr:
    case SpvOpBitwiseOr: *result = a.bits | b.bits; return true;
    case SpvOpLogicalAnd:
    case SpvOpBitwiseAnd: *result = a.bits & b.bits; return true;
    case SpvOpBitwiseXor: *result = a.bits ^ b.bits; return true;
    case SpvOpLogicalNot:
    case SpvOpNot: *result = ~a.bits; return true;
    case SpvOpSConvert: *result = (uint64_t)as_signed(a); return true;
    case SpvOpUConvert: *result = a.bits; return true;
    case SpvOpSelect: *result = a.bits ? b.bits : inputs[2].bits; return true;
    case SpvOpUDiv:
    case SpvOpSDiv:
    case SpvOpUMod:
    case SpvOpSMod:
    case SpvOpSRem: return divide(op, a, b, result);
    case SpvOpShiftLeftLogical:
    case SpvOpShiftRightLogical:
    case SpvOpShiftRightArithmetic: return shift(op, a, b.bits, result);
    default: return compare(op, a, b, result);
    }
}

/* ---- Constants ---- */

static bool evaluate(struct evaluator *evaluator, uint32_t id, struct number *number);

uint64_t specialised_value(const struct module *module, const specialisation_list *given, uint32_t id,
                           uint64_t default_value)
{
    const struct id_facts *facts = facts_of(module, id);
    uint64_t value = default_value;
    for (size_t i = 0; given && facts->has_spec_id && i < given->count; i++)
        if (given->items[i].id == facts->spec_id)
            value = given->items[i].value.bits;
    return value;
}

/* As in gl_WorkGroupSize.x. */
static bool evaluate_component(struct evaluator *evaluator, const uint32_t *at, uint64_t *bits)
{
    const uint32_t *vector = definition_of(evaluator->module, operand_of(at, FIRST_INPUT_OPERAND));
    if (opcode(vector) != SpvOpConstantComposite && opcode(vector) != SpvOpSpecConstantComposite)
        return false;
    uint32_t index = MIN(operand_of(at, FIRST_INPUT_OPERAND + 1), UINT16_MAX);
    struct number component;
    if (!evaluate(evaluator, operand_of(vector, 2 + index), &component))
        return false;
    *bits = component.bits;
    return true;
}

static bool evaluate_expression(struct evaluator *evaluator, const uint32_t *at, uint64_t *bits)
{
    SpvOp op = (SpvOp)operand_of(at, OPCODE_OPERAND);
    if (op == SpvOpCompositeExtract)
        return evaluate_component(evaluator, at, bits);

    struct number inputs[MAX_INPUTS] = {{.width = 1}, {.width = 1}, {.width = 1}};
    for (uint32_t i = 0; i < MAX_INPUTS && FIRST_INPUT_OPERAND + i < operand_count(at); i++)
        if (!evaluate(evaluator, operand_of(at, FIRST_INPUT_OPERAND + i), &inputs[i]))
            return false;
    return apply(op, inputs, bits);
}

static bool evaluate_bits(struct evaluator *evaluator, uint32_t id, uint64_t *bits)
{
    const uint32_t *at = definition_of(evaluator->module, id);
    uint64_t literal = (uint64_t)operand_of(at, 3) << 32 | operand_of(at, 2);
    switch (opcode(at)) {
    case SpvOpConstant: *bits = literal; return true;
    case SpvOpConstantTrue: *bits = 1; return true;
    case SpvOpConstantFalse:
    case SpvOpConstantNull: *bits = 0; return true;
    case SpvOpSpecConstant:
        *bits = specialised_value(evaluator->module, evaluator->given, id, literal);
        return true;
    case SpvOpSpecConstantTrue:
        *bits = specialised_value(evaluator->module, evaluator->given, id, 1) != 0;
        return true;
    case SpvOpSpecConstantFalse:
        *bits = specialised_value(evaluator->module, evaluator->given, id, 0) != 0;
        return true;
    case SpvOpSpecConstantOp: return evaluate_expression(evaluator, at, bits);
    default: return false;
    }
}

/* Returns 0 unless it is an integer or a boolean. */
static uint32_t width_of(const struct module *module, uint32_t id)
{
    const uint32_t *type = definition_of(module, type_of(module, id));
    if (opcode(type) == SpvOpTypeBool)
        return 1;
    return opcode(type) == SpvOpTypeInt && operand_of(type, 1) <= 64 ? operand_of(type, 1) : 0;
}

static bool evaluate(struct evaluator *evaluator, uint32_t id, struct number *number)
{
    *number = (struct number){.width = width_of(evaluator->module, id)};
    if (evaluator->steps_left == 0 || number->width == 0)
        return false;
    evaluator->steps_left--;
    if (!evaluate_bits(evaluator, id, &number->bits))
        return false;
    number->bits &= UINT64_MAX >> (64 - number->width);
    return true;
}

bool evaluate_constant(const struct module *module, const specialisation_list *given, uint32_t id,
                       uint64_t *bits)
{
    struct evaluator evaluator = {.module = module, .given = given, .steps_left = MAX_STEPS};
    struct number number;
    if (!evaluate(&evaluator, id, &number))
        return false;
    *bits = number.bits;
    return true;
}
