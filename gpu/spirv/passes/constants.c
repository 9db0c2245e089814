/* Evaluates constants, following OpSpecConstantOp down to its operands. */
#include "gpu/spirv/passes/constants.h"

enum { MAX_INPUTS = 3 };

/* The operands of OpSpecConstantOp that follow its result. */
enum { OPCODE_OPERAND = 2, FIRST_INPUT_OPERAND };

struct evaluator {
    const struct rewriter *rewriter;
    int steps_left; /* ends a cycle in a damaged module */
};

static bool evaluate(struct evaluator *evaluator, uint32_t id, uint32_t *value);

static bool apply(SpvOp op, const uint32_t inputs[MAX_INPUTS], uint32_t *value)
{
    uint32_t a = inputs[0];
    uint32_t b = inputs[1];
    switch (op) {
    case SpvOpIAdd: *value = a + b; break;
    case SpvOpISub: *value = a - b; break;
    case SpvOpIMul: *value = a * b; break;
    case SpvOpSDiv:
    case SpvOpUDiv: *value = a / MAX(b, 1); break;
    case SpvOpSMod:
    case SpvOpSRem:
    case SpvOpUMod: *value = a % MAX(b, 1); break;
    case SpvOpShiftLeftLogical: *value = a << (b % 32); break;
    case SpvOpShiftRightArithmetic:
    case SpvOpShiftRightLogical: *value = a >> (b % 32); break;
    case SpvOpLogicalOr:
    case SpvOpBitwiseOr: *value = a | b; break;
    case SpvOpLogicalAnd:
    case SpvOpBitwiseAnd: *value = a & b; break;
    case SpvOpNot: *value = ~a; break;
    case SpvOpLogicalNot: *value = !a; break;
    case SpvOpSConvert:
    case SpvOpUConvert: *value = a; break;
    case SpvOpSelect: *value = a ? b : inputs[2]; break;
    case SpvOpIEqual: *value = a == b; break;
    case SpvOpINotEqual: *value = a != b; break;
    case SpvOpUGreaterThan:
    case SpvOpSGreaterThan: *value = a > b; break;
    case SpvOpUGreaterThanEqual:
    case SpvOpSGreaterThanEqual: *value = a >= b; break;
    case SpvOpULessThan:
    case SpvOpSLessThan: *value = a < b; break;
    case SpvOpULessThanEqual:
    case SpvOpSLessThanEqual: *value = a <= b; break;
    default: return false;
    }
    return true;
}

/* The value that the pipeline gives a specialisation constant, or else its default. */
static uint32_t specialised_value(const struct rewriter *rewriter, uint32_t id, uint32_t default_value)
{
    const specialisation_list *given = rewriter->options->constants;
    const struct id_facts *facts = facts_of(&rewriter->module, id);
    uint32_t value = default_value;
    for (size_t i = 0; given && facts->has_spec_id && i < given->count; i++)
        if (given->items[i].id == facts->spec_id)
            value = (uint32_t)given->items[i].value.bits;
    return value;
}

static bool evaluate_expression(struct evaluator *evaluator, const uint32_t *at, uint32_t *value)
{
    SpvOp op = (SpvOp)operand_of(at, OPCODE_OPERAND);
    if (op == SpvOpCompositeExtract) { /* as in gl_WorkGroupSize.x */
        const uint32_t *vector =
            definition_of(&evaluator->rewriter->module, operand_of(at, FIRST_INPUT_OPERAND));
        uint32_t component = MIN(operand_of(at, FIRST_INPUT_OPERAND + 1), MAX_VECTOR_SIZE);
        return evaluate(evaluator, operand_of(vector, 2 + component), value);
    }

    uint32_t inputs[MAX_INPUTS] = {0};
    for (uint32_t i = 0; i < MAX_INPUTS && FIRST_INPUT_OPERAND + i < operand_count(at); i++)
        if (!evaluate(evaluator, operand_of(at, FIRST_INPUT_OPERAND + i), &inputs[i]))
            return false;
    return apply(op, inputs, value);
}

static bool evaluate(struct evaluator *evaluator, uint32_t id, uint32_t *value)
{
    if (evaluator->steps_left == 0)
        return false;
    evaluator->steps_left--;

    const struct rewriter *rewriter = evaluator->rewriter;
    const uint32_t *at = definition_of(&rewriter->module, id);
    switch (opcode(at)) {
    case SpvOpConstant: *value = operand_of(at, 2); return true;
    case SpvOpConstantTrue: *value = 1; return true;
    case SpvOpConstantFalse:
    case SpvOpConstantNull: *value = 0; return true;
    case SpvOpSpecConstant: *value = specialised_value(rewriter, id, operand_of(at, 2)); return true;
    case SpvOpSpecConstantTrue: *value = specialised_value(rewriter, id, 1) != 0; return true;
    case SpvOpSpecConstantFalse: *value = specialised_value(rewriter, id, 0) != 0; return true;
    case SpvOpSpecConstantOp: return evaluate_expression(evaluator, at, value);
    default: return false;
    }
}

bool constant_value(const struct rewriter *rewriter, uint32_t id, uint32_t *value)
{
    enum { MAX_STEPS = 1000 };
    struct evaluator evaluator = {.rewriter = rewriter, .steps_left = MAX_STEPS};
    return evaluate(&evaluator, id, value);
}
