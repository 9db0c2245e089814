/* Knows where each kind of instruction has its pointers. */
#include "gpu/spirv/core/pointers.h"

#include "gpu/spirv/core/grammar.h"
#include "gpu/spirv/core/recent.h"

uint32_t base_operand(const uint32_t *instruction)
{
    switch ((uint32_t)opcode(instruction)) {
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
    case SpvOpPtrAccessChain:
    case SpvOpInBoundsPtrAccessChain:
    case OP_RAW_ACCESS_CHAIN:
    case SpvOpCopyObject: return 2;
    case OP_UNTYPED_ACCESS_CHAIN:
    case OP_UNTYPED_IN_BOUNDS_ACCESS_CHAIN:
    case OP_UNTYPED_PTR_ACCESS_CHAIN:
    case OP_UNTYPED_IN_BOUNDS_PTR_ACCESS_CHAIN: return 3;
    default: return 0;
    }
}

struct lister {
    const struct module *module;
    const uint32_t *instruction;
    dereference_list *list;
};

/* Does nothing unless the operand is a pointer. `type` stands in for the pointee of an untyped one. */
static void add(const struct lister *lister, uint32_t operand, enum use use, uint32_t type)
{
    const struct module *module = lister->module;
    const uint32_t *pointer =
        definition_of(module, type_of(module, operand_of(lister->instruction, operand)));
    if (opcode(pointer) == SpvOpTypePointer)
        type = operand_of(pointer, 2);
    else if ((uint32_t)opcode(pointer) != OP_TYPE_UNTYPED_POINTER)
        return;
    (void)LIST_PUSH(module->task, lister->list, (struct dereference){operand, use, type});
}

static uint32_t type_of_operand(const struct lister *lister, uint32_t operand)
{
    return type_of(lister->module, operand_of(lister->instruction, operand));
}

/* modf and frexp store through a second argument. */
static void add_extended(const struct lister *lister)
{
    enum { NUMBER = 3, SECOND_ARGUMENT = 5, GLSL_MODF = 35, GLSL_FREXP = 51 };
    const uint32_t *at = lister->instruction;
    bool has_number = operand_of(at, NUMBER) == GLSL_MODF || operand_of(at, NUMBER) == GLSL_FREXP;
    const char *set = string_operand(definition_of(lister->module, operand_of(at, 2)), 1);
    if (has_number && strcmp(set, "GLSL.std.450") == 0)
        add(lister, SECOND_ARGUMENT, USE_WRITE, operand_of(at, 0));
}

/* Whether it is from an extension, and may go through a pointer in a way that has no case of its own. */
static bool is_opaque(const uint32_t *at)
{
    uint32_t op = opcode(at);
    bool only_names_pointers = op == OP_UNTYPED_VARIABLE || op == OP_UNTYPED_ARRAY_LENGTH ||
                               op == OP_EXT_INST_WITH_FORWARD_REFS || op == OP_CONSTRUCT_REPLICATE;
    return is_from_extension(opcode(at)) && !only_names_pointers && base_operand(at) == 0;
}

void list_dereferences(const struct module *module, const uint32_t *instruction, word_list *scratch,
                       dereference_list *list)
{
    const struct lister lister = {module, instruction, list};
    uint32_t result_type = operand_of(instruction, 0);
    list->count = 0;
    switch ((uint32_t)opcode(instruction)) {
    case SpvOpLoad:
    case SpvOpAtomicLoad:
    case SpvOpCooperativeMatrixLoadNV:
    case OP_COOPERATIVE_MATRIX_LOAD:
    case OP_COOPERATIVE_MATRIX_LOAD_TENSOR:
    case OP_COOPERATIVE_VECTOR_LOAD: add(&lister, 2, USE_READ, result_type); return;
    case SpvOpStore:
    case SpvOpCooperativeMatrixStoreNV:
    case OP_COOPERATIVE_MATRIX_STORE:
    case OP_COOPERATIVE_MATRIX_STORE_TENSOR: add(&lister, 0, USE_WRITE, type_of_operand(&lister, 1)); return;
    case OP_COOPERATIVE_VECTOR_STORE: add(&lister, 0, USE_WRITE, type_of_operand(&lister, 2)); return;
    case SpvOpAtomicStore: add(&lister, 0, USE_WRITE, type_of_operand(&lister, 3)); return;
    case SpvOpCopyMemory:
    case SpvOpCopyMemorySized:
        add(&lister, 0, USE_WRITE, pointee_of(module, operand_of(instruction, 1)));
        add(&lister, 1, USE_READ, pointee_of(module, operand_of(instruction, 0)));
        return;
    case SpvOpExtInst: add_extended(&lister); return;
    default: break;
    }

    struct opcode_info info = opcode_info(opcode(instruction));
    if (info.class == CLASS_ATOMIC) {
        add(&lister, info.first_input, USE_READ_WRITE, result_type);
    } else if (is_opaque(instruction)) {
        list_id_operands(module, instruction, scratch);
        for (size_t i = 0; i < scratch->count; i++)
            if (scratch->items[i] >= info.first_input)
                add(&lister, scratch->items[i], USE_READ_WRITE, 0);
    }
}
