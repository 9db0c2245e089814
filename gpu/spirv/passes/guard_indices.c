/* Follows a pointer's access chains down through its types. An array in a buffer is as long as the bound
 * range allows. One behind a device address has no length, and is left to the guard of addresses. */
#include "gpu/spirv/passes/guard_indices.h"

#include "gpu/spirv/core/pointers.h"
#include "gpu/spirv/core/recent.h"
#include "gpu/spirv/passes/guard_layout.h"

/* How far the chains have led. */
struct position {
    uint32_t record; /* of the guard buffer, for any fault */
    uint32_t type;   /* of what the indices so far select; 0 if it is unknown */

    /* For asking the length of a runtime array. */
    uint32_t root;
    uint32_t descriptor;     /* the index into `root`, if that is an array of buffers; otherwise 0 */
    uint32_t block, member;  /* the type of the structure that was last entered, and the member */
    uint32_t indices_so_far; /* since `root` */
};

static uint32_t as_uint(struct module *module, uint32_t value)
{
    uint32_t width = operand_of(definition_of(module, type_of(module, value)), 1);
    return add_value(module, width == 32 ? SpvOpBitcast : SpvOpSConvert, uint_type(module, 1), WORDS(value));
}

/* Returns the id of the length of the runtime array at a position, or 0 if it has none that can be asked for.
 */
static uint32_t runtime_length(struct module *module, const struct position *position)
{
    uint32_t indices_to_member = position->descriptor ? 2 : 1;
    if (!position->block || position->indices_so_far != indices_to_member ||
        is_device_address(module, position->root))
        return 0;

    uint32_t word = uint_type(module, 1);
    uint32_t block = position->root;
    if (!is_defined_by(module, type_of(module, block), SpvOpTypePointer)) {
        if (position->descriptor)
            return 0;
        return add_value(module, (SpvOp)OP_UNTYPED_ARRAY_LENGTH, word,
                         WORDS(position->block, block, position->member));
    }
    if (position->descriptor) {
        uint32_t pointer =
            intern_type(module, SpvOpTypePointer, WORDS(storage_of(module, block), position->block));
        block = add_value(module, SpvOpAccessChain, pointer, WORDS(block, position->descriptor));
    }
    return add_value(module, SpvOpArrayLength, word, WORDS(block, position->member));
}

/* Returns the id of the length that an index must be below, or 0 if there is nothing to check. */
static uint32_t length_to_check(struct module *module, const struct position *position, uint32_t index)
{
    const uint32_t *type = definition_of(module, position->type);
    bool is_fixed = is_defined_by(module, index, SpvOpConstant);
    switch (opcode(type)) {
    case SpvOpTypeRuntimeArray: return runtime_length(module, position);
    case SpvOpTypeArray:
        if (is_fixed && is_defined_by(module, operand_of(type, 2), SpvOpConstant) &&
            literal_of(module, index) < literal_of(module, operand_of(type, 2)))
            return 0;
        return as_uint(module, operand_of(type, 2));
    case SpvOpTypeVector:
    case SpvOpTypeMatrix: return is_fixed ? 0 : uint_constant(module, operand_of(type, 2));
    default: return 0;
    }
}

static void follow_index(struct guarder *guarder, struct position *position, uint32_t index)
{
    struct module *module = &guarder->module;
    uint32_t length = length_to_check(module, position, index);
    if (length) {
        uint32_t number = as_uint(module, index);
        uint32_t is_past = add_comparison(module, SpvOpUGreaterThanEqual, number, length);
        report_fault(guarder, position->record, is_past, number, length);
    }

    const uint32_t *type = definition_of(module, position->type);
    if (opcode(type) == SpvOpTypeStruct) {
        position->block = position->type;
        position->member = MIN(literal_of(module, index), UINT16_MAX);
        position->type = operand_of(type, 1 + position->member);
    } else {
        if (position->indices_so_far == 0)
            position->descriptor = index;
        position->type = operand_of(type, 1);
    }
    position->indices_so_far++;
}

static void follow_chain(struct guarder *guarder, struct position *position, const uint32_t *chain)
{
    uint32_t first_index = base_operand(chain) + 1;
    uint32_t base = operand_of(chain, base_operand(chain));
    switch ((uint32_t)opcode(chain)) {
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
    case SpvOpCopyObject: break;
    case OP_UNTYPED_ACCESS_CHAIN:
    case OP_UNTYPED_IN_BOUNDS_ACCESS_CHAIN:
        *position = (struct position){.record = position->record, .type = operand_of(chain, 2), .root = base};
        break;
    default: /* it steps from one element to another, in an array that it does not name */
        *position = (struct position){.record = position->record,
                                      .type = pointee_of(&guarder->module, operand_of(chain, 1)),
                                      .root = operand_of(chain, 1)};
        return;
    }
    for (uint32_t i = first_index; i < operand_count(chain); i++)
        follow_index(guarder, position, operand_of(chain, i));
}

void check_indices(struct guarder *guarder, uint32_t pointer, enum use use)
{
    struct chains chains = chains_to(&guarder->module, pointer);
    struct position position = {.record = use & USE_WRITE ? GUARD_AT_BAD_STORE : GUARD_AT_BAD_LOAD,
                                .type = pointee_of(&guarder->module, chains.root),
                                .root = chains.root};
    for (uint32_t i = chains.count; i-- > 0;)
        follow_chain(guarder, &position, chains.links[i]);
}
