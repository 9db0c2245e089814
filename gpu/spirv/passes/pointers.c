#include "gpu/spirv/passes/pointers.h"

enum { MAX_DEPTH = 24, MAX_SIZE = 1 << 28 };

/* ---- Constants ---- */

static bool apply(SpvOp op, const uint32_t *x, uint32_t *value)
{
    switch (op) {
    case SpvOpIAdd: *value = x[0] + x[1]; return true;
    case SpvOpISub: *value = x[0] - x[1]; return true;
    case SpvOpIMul: *value = x[0] * x[1]; return true;
    case SpvOpSDiv:
    case SpvOpUDiv: *value = x[0] / MAX(x[1], 1); return true;
    case SpvOpSMod:
    case SpvOpSRem:
    case SpvOpUMod: *value = x[0] % MAX(x[1], 1); return true;
    case SpvOpShiftLeftLogical: *value = x[0] << x[1] % 32; return true;
    case SpvOpShiftRightArithmetic:
    case SpvOpShiftRightLogical: *value = x[0] >> x[1] % 32; return true;
    case SpvOpLogicalOr:
    case SpvOpBitwiseOr: *value = x[0] | x[1]; return true;
    case SpvOpLogicalAnd:
    case SpvOpBitwiseAnd: *value = x[0] & x[1]; return true;
    case SpvOpNot: *value = ~x[0]; return true;
    case SpvOpLogicalNot: *value = !x[0]; return true;
    case SpvOpSConvert:
    case SpvOpUConvert: *value = x[0]; return true;
    case SpvOpSelect: *value = x[0] ? x[1] : x[2]; return true;
    case SpvOpIEqual: *value = x[0] == x[1]; return true;
    case SpvOpINotEqual: *value = x[0] != x[1]; return true;
    default: /* the comparisons, by pairs of unsigned and signed: > >= < <= */
        *value = op <= SpvOpSGreaterThan        ? x[0] > x[1]
                 : op <= SpvOpSGreaterThanEqual ? x[0] >= x[1]
                 : op <= SpvOpSLessThan         ? x[0] < x[1]
                                                : x[0] <= x[1];
        return op >= SpvOpUGreaterThan && op <= SpvOpSLessThanEqual;
    }
}

static uint32_t specialised(const struct rewriter *rewriter, uint32_t id, uint32_t value)
{
    const specialisation_list *given = rewriter->options->constants;
    uint32_t spec_id = decoration_of(&rewriter->module, id, NO_NUMBER, SpvDecorationSpecId);
    for (size_t i = 0; given && i < given->count; i++)
        value = given->items[i].id == spec_id ? (uint32_t)given->items[i].value.bits : value;
    return value;
}

/* Sizes are never negative, so signs are ignored. The budget ends a cycle. */
static bool evaluate(const struct rewriter *rewriter, uint32_t id, int *budget, uint32_t *value)
{
    const uint32_t *at = definition_of(&rewriter->module, id);
    uint32_t operands[3] = {0};
    if (--*budget < 0)
        return false;
    switch (opcode(at)) {
    case SpvOpConstant: *value = operand_of(at, 2); return true;
    case SpvOpConstantTrue:
    case SpvOpConstantNull:
    case SpvOpConstantFalse: *value = opcode(at) == SpvOpConstantTrue; return true;
    case SpvOpSpecConstant: *value = specialised(rewriter, id, operand_of(at, 2)); return true;
    case SpvOpSpecConstantTrue:
    case SpvOpSpecConstantFalse:
        *value = specialised(rewriter, id, opcode(at) == SpvOpSpecConstantTrue) != 0;
        return true;
    case SpvOpSpecConstantOp: break;
    default: return false;
    }
    if (operand_of(at, 2) == SpvOpCompositeExtract)
        return evaluate(
            rewriter,
            operand_of(definition_of(&rewriter->module, operand_of(at, 3)), 2 + MIN(operand_of(at, 4), 4)),
            budget, value);
    for (uint32_t i = 0; i < COUNT_OF(operands) && operand_of(at, 3 + i); i++)
        if (!evaluate(rewriter, operand_of(at, 3 + i), budget, &operands[i]))
            return false;
    return apply((SpvOp)operand_of(at, 2), operands, value);
}

bool constant_value(const struct rewriter *rewriter, uint32_t id, uint32_t *value)
{
    return evaluate(rewriter, id, &(int){1000}, value);
}

/* ---- Layout ---- */

struct extent {
    uint32_t size, alignment;
};

/* A structure's size is that of its first `members`, with the padding that the next one needs. */
static struct extent extent_of(const struct rewriter *rewriter, uint32_t type, enum measure measure,
                               uint32_t members, int *budget)
{
    const uint32_t *at = definition_of(&rewriter->module, type);
    SpvOp op = opcode(at);
    if (op >= SpvOpTypeBool && op <= SpvOpTypeFloat) {
        uint32_t size = measure == IN_SCALARS ? 1
                        : op == SpvOpTypeBool ? 4
                                              : MIN(MAX(operand_of(at, 1) / 8, 1), 8);
        return (struct extent){size, size};
    }
    uint32_t count = operand_of(at, 2), parts = op == SpvOpTypeStruct ? word_count(at) - 2 : 1, alignment = 1;
    bool is_known = op == SpvOpTypeStruct || op == SpvOpTypeVector || op == SpvOpTypeMatrix ||
                    (op == SpvOpTypeArray && constant_value(rewriter, count, &count));
    uint64_t size = 0;
    for (uint32_t i = 0; is_known && i < parts && i <= members; i++) {
        struct extent part = --*budget > 0
                                 ? extent_of(rewriter, operand_of(at, 1 + i), measure, NO_NUMBER, budget)
                                 : (struct extent){0, 1};
        size = round_up(size, part.alignment) + (i == members            ? 0
                                                 : op == SpvOpTypeStruct ? part.size
                                                                         : (uint64_t)part.size * count);
        alignment = MAX(alignment, part.alignment);
        is_known = part.size;
    }
    size = members == NO_NUMBER ? round_up(size, alignment) : size;
    return (struct extent){is_known && size < MAX_SIZE ? (uint32_t)size : 0, alignment};
}

uint32_t size_of_type(const struct rewriter *rewriter, uint32_t type, enum measure measure)
{
    return extent_of(rewriter, type, measure, NO_NUMBER, &(int){500}).size;
}

struct offset offset_of_access(const struct rewriter *rewriter, const struct access *access,
                               enum measure measure)
{
    const struct module *module = &rewriter->module;
    struct offset offset = {0};
    for (unsigned i = 0; i < access->count; i++) {
        uint32_t type = access->types[i], index = 0;
        bool is_constant = constant_value(rewriter, access->indices[i], &index),
             is_struct = opcode(definition_of(module, type)) == SpvOpTypeStruct;
        uint32_t step = measure == IN_SCALARS
                            ? NO_NUMBER
                            : decoration_of(module, type, is_struct ? index : NO_NUMBER,
                                            is_struct ? SpvDecorationOffset : SpvDecorationArrayStride);
        if (step == NO_NUMBER && is_struct)
            step = extent_of(rewriter, type, measure, index, &(int){500}).size;
        else if (step == NO_NUMBER) /* an array of buffers has no stride */
            step = i == 0 && !access->is_shared ? 0 : size_of_type(rewriter, access->types[i + 1], measure);
        offset.constant += is_struct ? step : step * index;
        offset.strides[i] = is_constant || is_struct ? 0 : step;
    }
    return offset;
}

/* ---- Accesses ---- */

SpvStorageClass storage_of(const struct module *module, uint32_t pointer)
{
    return (SpvStorageClass)operand_of(definition_of(module, facts_of(module, pointer)->type), 1);
}

static bool is_chain(const uint32_t *at)
{
    return opcode(at) == SpvOpAccessChain || opcode(at) == SpvOpInBoundsAccessChain ||
           opcode(at) == SpvOpCopyObject;
}

uint32_t root_of(const struct module *module, uint32_t pointer)
{
    for (int depth = 0; depth < MAX_DEPTH && is_chain(definition_of(module, pointer)); depth++)
        pointer = operand_of(definition_of(module, pointer), 2);
    return opcode(definition_of(module, pointer)) == SpvOpVariable ? pointer : 0;
}

static bool gather_indices(const struct module *module, uint32_t pointer, struct access *access)
{
    const uint32_t *chain = definition_of(module, pointer);
    if (!is_chain(chain))
        return true;
    if (!gather_indices(module, operand_of(chain, 2), access))
        return false;
    for (uint32_t i = 3; operand_of(chain, i); i++) {
        const uint32_t *type = definition_of(module, access->types[access->count]);
        uint32_t member =
            opcode(type) == SpvOpTypeStruct ? operand_of(definition_of(module, operand_of(chain, i)), 2) : 0;
        if (access->count == MAX_INDICES || member > UINT16_MAX)
            return false;
        access->indices[access->count++] = operand_of(chain, i);
        access->types[access->count] = operand_of(type, 1 + member);
    }
    return true;
}

bool find_access(const struct rewriter *rewriter, const uint32_t *at, struct access *access)
{
    const struct module *module = &rewriter->module;
    const struct binding *debug = find_debug_binding(rewriter->kernel);
    SpvOp op = opcode(at);
    bool is_atomic = (op >= SpvOpAtomicLoad && op <= SpvOpAtomicXor) || op == SpvOpAtomicFAddEXT ||
                     op == SpvOpAtomicFMinEXT || op == SpvOpAtomicFMaxEXT;
    if (!is_atomic && op != SpvOpLoad && op != SpvOpStore)
        return false;
    *access = (struct access){is_atomic         ? ACCESS_ATOMIC
                              : op == SpvOpLoad ? ACCESS_READ
                                                : ACCESS_WRITE,
                              op == SpvOpAtomicStore || op == SpvOpAtomicExchange,
                              .pointer_operand = op == SpvOpStore || op == SpvOpAtomicStore ? 0 : 2};
    uint32_t pointer = operand_of(at, access->pointer_operand);
    const struct id_facts *variable = facts_of(module, access->variable = root_of(module, pointer));
    SpvStorageClass storage = storage_of(module, access->variable);
    bool is_buffer = storage == SpvStorageClassStorageBuffer || storage == SpvStorageClassUniform;
    access->is_shared = storage == SpvStorageClassWorkgroup;
    access->types[0] = operand_of(definition_of(module, variable->type), 2);
    return (access->is_shared ||
            (is_buffer && !(debug && variable->set == debug->set && variable->binding == debug->number))) &&
           gather_indices(module, pointer, access);
}

struct brief access_name(const struct module *module, const struct access *access)
{
    const struct id_facts *variable = facts_of(module, access->variable);
    uint32_t member = access->count ? operand_of(definition_of(module, access->indices[0]), 2) : NO_NUMBER;
    if (variable->name && *variable->name)
        return brief("%.60s", variable->name);
    FOR_EACH_INSTRUCTION (at, &module->sections[SECTION_DEBUG])
        if (opcode(at) == SpvOpMemberName && operand_of(at, 0) == access->types[0] &&
            operand_of(at, 1) == member)
            return brief("%.60s", string_operand(at, 2));
    return access->is_shared ? brief("shared %%%" PRIu32, access->variable)
                             : brief("binding %" PRIu32, variable->binding);
}

/* ---- Code ---- */

uint32_t index_as_uint(struct module *module, uint32_t index)
{
    uint32_t type = facts_of(module, index)->type, uint = uint_type(module, 1);
    return type == uint
               ? index
               : add_value(module,
                           operand_of(definition_of(module, type), 1) == 32 ? SpvOpBitcast : SpvOpUConvert,
                           uint, WORDS(index));
}

uint32_t add_offset(struct module *module, const struct access *access, const struct offset *offset,
                    uint32_t unit)
{
    uint32_t sum = uint_constant(module, offset->constant / unit), uint = uint_type(module, 1);
    for (unsigned i = 0; i < access->count; i++) {
        if (!offset->strides[i])
            continue;
        uint32_t term = add_value(module, SpvOpIMul, uint,
                                  WORDS(index_as_uint(module, access->indices[i]),
                                        uint_constant(module, offset->strides[i] / unit)));
        sum = add_value(module, SpvOpIAdd, uint, WORDS(sum, term));
    }
    return sum;
}
