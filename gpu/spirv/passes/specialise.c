/* Makes variants of a kernel by editing its declarations, and by replacing loads of push constants. */
#include "gpu/spirv/passes/specialise.h"

/* ---- Specialisation constants ---- */

bool set_constant(struct task *task, specialisation_list *constants, uint32_t id, uint64_t bits)
{
    for (size_t i = 0; i < constants->count; i++) {
        if (constants->items[i].id == id) {
            constants->items[i].value.bits = bits;
            return true;
        }
    }
    return LIST_PUSH(task, constants, (struct specialisation){.id = id, .value.bits = bits});
}

static bool gives_group_size(const struct module *module, const struct kernel_interface *kernel,
                             uint32_t spec_id)
{
    for (size_t axis = 0; axis < 3; axis++) {
        const struct id_facts *facts = facts_of(module, kernel->group_size_ids[axis]);
        if (facts->has_spec_id && facts->spec_id == spec_id)
            return true;
    }
    return false;
}

static struct scalar default_value(const struct module *module, uint32_t id)
{
    const uint32_t *constant = definition_of(module, id);
    enum type type = scalar_type(definition_of(module, type_of(module, id)));
    uint64_t bits = (uint64_t)operand_of(constant, 3) << 32 | operand_of(constant, 2);
    if (opcode(constant) == SpvOpSpecConstantTrue)
        bits = 1;
    return (struct scalar){bits & type_mask(type), type};
}

void list_constants(const struct module *module, const struct kernel_interface *kernel,
                    specialisation_list *constants)
{
    FOR_EACH_INSTRUCTION (at, &module->sections[SECTION_ANNOTATIONS]) {
        if (opcode(at) != SpvOpDecorate || operand_of(at, 1) != SpvDecorationSpecId)
            continue;
        struct specialisation constant = {.id = operand_of(at, 2),
                                          .value = default_value(module, operand_of(at, 0))};
        if (constant.value.type != TYPE_NONE && !gives_group_size(module, kernel, constant.id))
            (void)LIST_PUSH(module->task, constants, constant);
    }
}

/* ---- The group size ---- */

bool reads_group_count(const struct module *module)
{
    for (uint32_t id = 1; id < module->input_bound; id++)
        if (is_built_in(module, id, SpvBuiltInNumWorkgroups))
            return true;
    return false;
}

/* An execution mode and a composite constant both have two operands before the three sizes. */
enum { FIRST_SIZE_OPERAND = 2, OPERANDS_WITH_SIZES = FIRST_SIZE_OPERAND + 3 };

/* For an instruction whose sizes are ids. A plain constant may serve other purposes too, so it is replaced
 * and not changed. */
static void resize_ids(struct module *module, uint32_t *at, const uint32_t size[3],
                       specialisation_list *constants)
{
    for (uint32_t axis = 0; axis < 3; axis++) {
        const struct id_facts *old = facts_of(module, operand_of(at, FIRST_SIZE_OPERAND + axis));
        if (old->has_spec_id) {
            set_constant(module->task, constants, old->spec_id, size[axis]);
            continue;
        }
        uint32_t id = new_id(module);
        add_instruction(module, SECTION_GLOBALS, SpvOpConstant, WORDS(old->type, id, size[axis]));
        set_operand(at, FIRST_SIZE_OPERAND + axis, id);
    }
}

/* The section is rebuilt, since new constants must come before the composite that uses them. */
static void resize_built_in(struct module *module, const uint32_t size[3], specialisation_list *constants)
{
    word_list globals = take_section(module, SECTION_GLOBALS);
    FOR_EACH_INSTRUCTION (at, &globals) {
        bool is_composite = opcode(at) == SpvOpConstantComposite || opcode(at) == SpvOpSpecConstantComposite;
        if (is_composite && operand_count(at) == OPERANDS_WITH_SIZES &&
            is_built_in(module, operand_of(at, 1), SpvBuiltInWorkgroupSize))
            resize_ids(module, at, size, constants);
        copy_instruction(module, SECTION_GLOBALS, at);
    }
    free(globals.items);
}

void set_group_size(struct module *module, const struct kernel_interface *kernel, const uint32_t size[3],
                    specialisation_list *constants)
{
    resize_built_in(module, size, constants);
    FOR_EACH_INSTRUCTION (at, &module->sections[SECTION_ENTRY_POINTS]) {
        if (operand_count(at) != OPERANDS_WITH_SIZES || operand_of(at, 0) != kernel->entry_id)
            continue;
        if (opcode(at) == SpvOpExecutionModeId && operand_of(at, 1) == SpvExecutionModeLocalSizeId) {
            resize_ids(module, at, size, constants);
        } else if (opcode(at) == SpvOpExecutionMode && operand_of(at, 1) == SpvExecutionModeLocalSize) {
            for (uint32_t axis = 0; axis < 3; axis++)
                set_operand(at, FIRST_SIZE_OPERAND + axis, size[axis]);
        }
    }
}

/* ---- Push constants ---- */

/* The offset in bytes of a member, an element or a 32-bit component. NO_NUMBER or more if it is unknown. */
static uint64_t offset_within(const struct module *module, uint32_t type, uint32_t index)
{
    switch (opcode(definition_of(module, type))) {
    case SpvOpTypeStruct: return member_decoration_of(module, type, index, SpvDecorationOffset);
    case SpvOpTypeArray: return (uint64_t)index * decoration_of(module, type, SpvDecorationArrayStride);
    case SpvOpTypeVector: return (uint64_t)index * sizeof(uint32_t);
    default: return NO_NUMBER;
    }
}

/* False unless the pointer is to a fixed offset among the push constants. The offset is in bytes. */
static bool find_push_offset(const struct module *module, uint32_t pointer, uint64_t *offset)
{
    const uint32_t *chain = definition_of(module, pointer);
    if (opcode(chain) != SpvOpAccessChain && opcode(chain) != SpvOpInBoundsAccessChain)
        return false;
    uint32_t base = operand_of(chain, 2);
    if (!is_defined_by(module, base, SpvOpVariable) ||
        storage_of(module, base) != SpvStorageClassPushConstant)
        return false;

    *offset = 0;
    uint32_t type = pointee_of(module, base);
    for (uint32_t i = 3; i < operand_count(chain); i++) {
        if (!is_defined_by(module, operand_of(chain, i), SpvOpConstant))
            return false;
        uint32_t index = literal_of(module, operand_of(chain, i));
        *offset += offset_within(module, type, index);
        if (*offset >= NO_NUMBER)
            return false;
        const uint32_t *outer = definition_of(module, type);
        type = operand_of(outer, opcode(outer) == SpvOpTypeStruct ? 1 + index : 1);
    }
    return true;
}

/* Returns the id of the constant that a load would yield, or 0 if the load must stay. */
static uint32_t constant_for_load(struct module *module, const uint32_t *load, const uint32_t *push,
                                  size_t words)
{
    struct shape shape = shape_of_type(module, operand_of(load, 0));
    uint64_t offset;
    if (type_infos[scalar_type(shape.scalar)].bits != 32 ||
        !find_push_offset(module, operand_of(load, 2), &offset))
        return 0;
    uint64_t first = offset / sizeof *push;
    if (first + shape.components > words)
        return 0;

    uint32_t components[MAX_VECTOR_SIZE] = {0};
    for (uint32_t i = 0; i < shape.components; i++)
        components[i] =
            intern_constant(module, SpvOpConstant, operand_of(shape.scalar, 0), WORDS(push[first + i]));
    if (shape.components == 1)
        return components[0];
    return intern_constant(module, SpvOpConstantComposite, operand_of(load, 0), components, shape.components);
}

void fold_push_constants(struct module *module, const uint32_t *push, size_t words)
{
    word_list code = take_section(module, SECTION_CODE);
    FOR_EACH_INSTRUCTION (at, &code) {
        uint32_t constant = opcode(at) == SpvOpLoad ? constant_for_load(module, at, push, words) : 0;
        if (constant)
            add_instruction(module, SECTION_CODE, SpvOpCopyObject,
                            WORDS(operand_of(at, 0), operand_of(at, 1), constant));
        else
            copy_instruction(module, SECTION_CODE, at);
    }
    free(code.items);
}
