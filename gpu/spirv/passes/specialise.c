#include "gpu/spirv/passes/specialise.h"

/* ---- Constants ---- */

bool set_constant(struct task *task, specialisation_list *constants, uint32_t id, uint64_t bits)
{
    for (size_t i = 0; i < constants->count; i++) {
        if (constants->items[i].id == id) {
            constants->items[i].value.bits = bits;
            return true;
        }
    }
    return LIST_PUSH(task, constants, (struct specialisation){id, .value.bits = bits});
}

void list_constants(const struct module *module, const struct kernel_interface *kernel,
                    specialisation_list *constants)
{
    const uint32_t *sizes = kernel->group_size_ids;
    FOR_EACH_INSTRUCTION (at, &module->sections[SECTION_ANNOTATIONS]) {
        uint32_t id = operand_of(at, 0);
        if (opcode(at) != SpvOpDecorate || operand_of(at, 1) != SpvDecorationSpecId)
            continue;
        bool gives_size = false;
        for (size_t axis = 0; axis < 3; axis++)
            gives_size |=
                decoration_of(module, sizes[axis], NO_NUMBER, SpvDecorationSpecId) == operand_of(at, 2);
        const uint32_t *constant = definition_of(module, id),
                       *type = definition_of(module, facts_of(module, id)->type);
        bool is_float = opcode(type) == SpvOpTypeFloat;
        struct scalar value = {(uint64_t)operand_of(constant, 3) << 32 | operand_of(constant, 2),
                               number_type(is_float, operand_of(type, 1), is_float || operand_of(type, 2))};
        if (opcode(type) == SpvOpTypeBool)
            value = (struct scalar){opcode(constant) == SpvOpSpecConstantTrue, TYPE_BOOL};
        value.bits &= type_mask(value.type);
        if (!gives_size && value.type)
            (void)LIST_PUSH(module->task, constants,
                            (struct specialisation){operand_of(at, 2), .value = value});
    }
}

bool reads_group_count(const struct module *module)
{
    for (uint32_t id = 1; id < module->input_bound; id++)
        if (facts_of(module, id)->built_in == SpvBuiltInNumWorkgroups + 1u)
            return true;
    return false;
}

/* ---- The group size ---- */

/* A plain constant may serve other purposes too, so it is replaced and not changed. */
static void resize_ids(struct module *module, uint32_t ids[3], const uint32_t size[3],
                       specialisation_list *constants)
{
    for (size_t axis = 0; axis < 3; axis++) {
        uint32_t spec_id = decoration_of(module, ids[axis], NO_NUMBER, SpvDecorationSpecId),
                 type = facts_of(module, ids[axis])->type;
        if (spec_id != NO_NUMBER) {
            set_constant(module->task, constants, spec_id, size[axis]);
        } else {
            ids[axis] = module->bound++;
            add_instruction(module, SECTION_GLOBALS, SpvOpConstant, WORDS(type, ids[axis], size[axis]));
        }
    }
}

void set_group_size(struct module *module, const struct kernel_interface *kernel, const uint32_t size[3],
                    specialisation_list *constants)
{
    word_list globals = take_section(module, SECTION_GLOBALS);
    FOR_EACH_INSTRUCTION (at, &globals) {
        bool is_composite = opcode(at) == SpvOpConstantComposite || opcode(at) == SpvOpSpecConstantComposite;
        if (is_composite && word_count(at) == 6 &&
            facts_of(module, at[2])->built_in == SpvBuiltInWorkgroupSize + 1u)
            resize_ids(module, at + 3, size, constants);
        copy_instruction(module, SECTION_GLOBALS, at);
    }
    free(globals.items);
    FOR_EACH_INSTRUCTION (at, &module->sections[SECTION_ENTRY_POINTS]) {
        if (word_count(at) != 6 || at[1] != kernel->entry_id)
            continue;
        if (opcode(at) == SpvOpExecutionMode && at[2] == SpvExecutionModeLocalSize)
            memcpy(at + 3, size, 3 * sizeof *size);
        else if (opcode(at) == SpvOpExecutionModeId && at[2] == SpvExecutionModeLocalSizeId)
            resize_ids(module, at + 3, size, constants);
    }
}

/* ---- Push constants ---- */

/* In bytes; NO_NUMBER unless it is a fixed place among the push constants. */
static uint32_t push_offset(const struct module *module, uint32_t pointer)
{
    const uint32_t *chain = definition_of(module, pointer),
                   *variable = definition_of(module, operand_of(chain, 2));
    if ((opcode(chain) != SpvOpAccessChain && opcode(chain) != SpvOpInBoundsAccessChain) ||
        opcode(variable) != SpvOpVariable || operand_of(variable, 2) != SpvStorageClassPushConstant)
        return NO_NUMBER;
    uint64_t offset = 0;
    uint32_t type_id = operand_of(definition_of(module, operand_of(variable, 0)), 2);
    for (uint32_t i = 3; operand_of(chain, i) && offset < NO_NUMBER; i++) {
        const uint32_t *index = definition_of(module, operand_of(chain, i)),
                       *type = definition_of(module, type_id);
        uint32_t n = operand_of(index, 2);
        if (opcode(index) != SpvOpConstant || opcode(type) == SpvOpTypeMatrix)
            return NO_NUMBER;
        offset += opcode(type) == SpvOpTypeStruct ? decoration_of(module, type_id, n, SpvDecorationOffset)
                  : opcode(type) == SpvOpTypeArray
                      ? (uint64_t)n * decoration_of(module, type_id, NO_NUMBER, SpvDecorationArrayStride)
                      : (uint64_t)n * sizeof(uint32_t);
        type_id = operand_of(type, opcode(type) == SpvOpTypeStruct ? n + 1 : 1);
    }
    return (uint32_t)MIN(offset, NO_NUMBER);
}

/* 0 if the load must stay. */
static uint32_t constant_for_load(struct module *module, const uint32_t *load, const uint32_t *push,
                                  size_t words)
{
    uint32_t first = push_offset(module, operand_of(load, 2)) / 4, parts[4];
    struct shape shape = shape_of_type(module, operand_of(load, 0));
    bool is_number = opcode(shape.scalar) == SpvOpTypeInt || opcode(shape.scalar) == SpvOpTypeFloat;
    if (!is_number || operand_of(shape.scalar, 1) != 32 || shape.components - 1 >= 4 ||
        first + shape.components > words)
        return 0;
    for (uint32_t i = 0; i < shape.components; i++)
        parts[i] = intern(module, SpvOpConstant, operand_of(shape.scalar, 0), WORDS(push[first + i]));
    return shape.components == 1
               ? parts[0]
               : intern(module, SpvOpConstantComposite, operand_of(load, 0), parts, shape.components);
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
