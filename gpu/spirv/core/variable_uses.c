/* Walks each function that an entry point reaches, once. A pointer that leaves our sight, such as the
 * argument of a call, is taken to be both read and written through. */
#include "gpu/spirv/core/variable_uses.h"

#include "gpu/spirv/core/grammar.h"
#include "gpu/spirv/core/recent.h"

struct walker {
    const struct module *module;
    const struct type_layouts *layouts;
    struct variable_uses *uses;
    word_list pending; /* functions that are called, and not yet walked */
    word_list operands;
    dereference_list dereferences;
};

static uint32_t root_of(const struct walker *walker, uint32_t id)
{
    return is_variable(walker->module, id) ? id : use_of(walker->uses, id)->root;
}

/* Marks the variable behind the pointer or image in operand `i`, and returns it. */
static struct variable_use *mark(const struct walker *walker, const uint32_t *at, uint32_t i, enum use use)
{
    struct variable_use *variable = use_of(walker->uses, root_of(walker, operand_of(at, i)));
    variable->how |= USE_ANY | use;
    return variable;
}

/* For an instruction whose result leads to the same variable as its operand `i`. */
static void pass_on_root(const struct walker *walker, const uint32_t *at, uint32_t i)
{
    use_of(walker->uses, operand_of(at, 1))->root = root_of(walker, operand_of(at, i));
    mark(walker, at, i, USE_ANY);
}

static void mark_dereference(const struct walker *walker, const uint32_t *at, struct dereference dereference)
{
    const struct module *module = walker->module;
    uint32_t pointer = operand_of(at, dereference.operand);
    const struct type_layout *type = layout_of(walker->layouts, dereference.type);

    if (is_device_address(module, pointer)) {
        struct variable_use *addresses = &walker->uses->addresses;
        addresses->how |= dereference.use;
        if (!type->is_pointer || (dereference.use & USE_WRITE))
            addresses->views = merge_elements(addresses->views, type->element);
    } else if (storage_of(module, pointer) == SpvStorageClassUniformConstant && opcode(at) == SpvOpLoad) {
        /* Loading an image or a sampler yields a handle, and reads nothing of what is bound. */
        pass_on_root(walker, at, dereference.operand);
    } else {
        struct variable_use *variable = mark(walker, at, dereference.operand, dereference.use);
        if (!is_defined_by(module, type_of(module, pointer), SpvOpTypePointer))
            variable->views = merge_elements(variable->views, type->element);
    }
}

static void add_callee(struct walker *walker, uint32_t id)
{
    if (!is_defined_by(walker->module, id, SpvOpFunction) || use_of(walker->uses, id)->is_called)
        return;
    use_of(walker->uses, id)->is_called = true;
    (void)LIST_PUSH(walker->module->task, &walker->pending, id);
}

/* Besides OpFunctionCall, some instructions of cooperative matrices take a function. */
static void add_callees(struct walker *walker, const uint32_t *at)
{
    list_id_operands(walker->module, at, &walker->operands);
    for (size_t i = 0; i < walker->operands.count; i++)
        add_callee(walker, operand_of(at, walker->operands.items[i]));
}

static void mark_all_operands(struct walker *walker, const uint32_t *at)
{
    list_id_operands(walker->module, at, &walker->operands);
    for (size_t i = 0; i < walker->operands.count; i++)
        mark(walker, at, walker->operands.items[i], USE_READ_WRITE);
}

/* Marks what an instruction does other than by going through a pointer. */
static void mark_other_uses(struct walker *walker, const uint32_t *at)
{
    switch ((uint32_t)opcode(at)) {
    case SpvOpArrayLength: mark(walker, at, 2, USE_ANY)->length_taken = true; break;
    case OP_UNTYPED_ARRAY_LENGTH: mark(walker, at, 3, USE_ANY)->length_taken = true; break;
    case SpvOpImageRead:
    case SpvOpImageSparseRead: mark(walker, at, 2, USE_READ); break;
    case SpvOpImageWrite: mark(walker, at, 0, USE_WRITE); break;
    case SpvOpStore: mark(walker, at, 1, USE_READ_WRITE); break;
    case SpvOpBitcast: pass_on_root(walker, at, 2); break;
    case SpvOpFunctionCall:
    case SpvOpReturnValue:
    case SpvOpSelect:
    case SpvOpImageTexelPointer: mark_all_operands(walker, at); break;
    default:
        if (base_operand(at))
            pass_on_root(walker, at, base_operand(at));
        else if (opcode_info(opcode(at)).class == CLASS_UNKNOWN)
            mark_all_operands(walker, at);
        break;
    }
}

/* Returns the next instruction of a function, or NULL at its end. */
static const uint32_t *next_in_function(const struct module *module, const uint32_t *at)
{
    const uint32_t *next = at + word_count(at);
    bool is_inside =
        next < module->input_end && opcode(next) != SpvOpFunctionEnd && opcode(next) != SpvOpFunction;
    return is_inside ? next : NULL;
}

static void walk_function(struct walker *walker, uint32_t function)
{
    const struct module *module = walker->module;
    const uint32_t *start = definition_of(module, function);
    for (const uint32_t *at = start; at; at = next_in_function(module, at)) {
        list_dereferences(module, at, &walker->operands, &walker->dereferences);
        for (size_t i = 0; i < walker->dereferences.count; i++)
            mark_dereference(walker, at, walker->dereferences.items[i]);
        mark_other_uses(walker, at);
        if (opcode(at) == SpvOpFunctionCall || is_from_extension(opcode(at)))
            add_callees(walker, at);
    }

    /* These come last, since an operand may be defined further down. */
    for (const uint32_t *at = start; at; at = next_in_function(module, at))
        if (opcode(at) == SpvOpPhi)
            mark_all_operands(walker, at);
}

bool find_variable_uses(const struct module *module, const struct type_layouts *layouts,
                        uint32_t entry_function, struct variable_uses *uses)
{
    *uses = (struct variable_uses){.count = module->input_bound};
    uses->by_id = allocate(module->task, uses->count, sizeof *uses->by_id);
    if (!uses->by_id)
        return false;

    struct walker walker = {.module = module, .layouts = layouts, .uses = uses};
    add_callee(&walker, entry_function);
    while (walker.pending.count > 0 && task_running(module->task))
        walk_function(&walker, walker.pending.items[--walker.pending.count]);

    free(walker.pending.items);
    free(walker.operands.items);
    free(walker.dereferences.items);
    return task_running(module->task);
}
