/* Finds and declares an entry point's built-ins, and moves it to another function. */
#include "gpu/spirv/core/entry_point.h"

/* The operands of OpEntryPoint. The variables of its interface follow the name. */
enum { ENTRY_MODEL, ENTRY_FUNCTION, ENTRY_NAME };

/* The kernel's OpEntryPoint. In a damaged module it may be in no section where we look: then an OpNop. */
static const uint32_t *find_entry_instruction(const struct module *module,
                                              const struct kernel_interface *kernel)
{
    FOR_EACH_INSTRUCTION (at, &module->sections[SECTION_ENTRY_POINTS])
        if (opcode(at) == SpvOpEntryPoint && operand_of(at, ENTRY_MODEL) == SpvExecutionModelGLCompute &&
            operand_of(at, ENTRY_FUNCTION) == kernel->entry_id)
            return at;
    return definition_of(module, 0);
}

/* ---- Built-ins ---- */

/* The entry point's own variable for a built-in, or 0. */
static uint32_t find_input(const struct module *module, const uint32_t *entry_point, SpvBuiltIn built_in)
{
    uint32_t first = ENTRY_NAME + string_words(string_operand(entry_point, ENTRY_NAME));
    for (uint32_t i = first; i < operand_count(entry_point); i++)
        if (is_built_in(module, operand_of(entry_point, i), built_in))
            return operand_of(entry_point, i);
    return 0;
}

static uint32_t declare_input(struct module *module, SpvBuiltIn built_in, uint32_t type)
{
    uint32_t pointer = pointer_type(module, SpvStorageClassInput, type);
    uint32_t variable = new_id(module);
    add_instruction(module, SECTION_GLOBALS, SpvOpVariable, WORDS(pointer, variable, SpvStorageClassInput));
    add_instruction(module, SECTION_ANNOTATIONS, SpvOpDecorate,
                    WORDS(variable, SpvDecorationBuiltIn, built_in));
    return variable;
}

uint32_t add_as_unsigned(struct module *module, uint32_t type, uint32_t components, uint32_t value)
{
    uint32_t unsigned_type = uint_type(module, components);
    return type == unsigned_type ? value : add_value(module, SpvOpBitcast, unsigned_type, WORDS(value));
}

uint32_t load_built_in(struct module *module, const struct kernel_interface *kernel, SpvBuiltIn built_in,
                       uint32_t components, word_list *new_inputs)
{
    uint32_t variable = find_input(module, find_entry_instruction(module, kernel), built_in);
    uint32_t type = pointee_of(module, variable);
    if (!variable) {
        type = uint_type(module, components);
        variable = declare_input(module, built_in, type);
        add_words(module->task, new_inputs, WORDS(variable));
    }
    return add_as_unsigned(module, type, components, add_load(module, type, variable));
}

/* ---- Moving it ---- */

static void add_entry_point(struct module *module, const uint32_t *old, uint32_t function,
                            const word_list *variables)
{
    word_list operands = {0};
    add_words(module->task, &operands, old + 1, operand_count(old));
    add_words(module->task, &operands, variables->items, variables->count);
    if (operands.count > ENTRY_FUNCTION) {
        operands.items[ENTRY_FUNCTION] = function;
        add_instruction(module, SECTION_ENTRY_POINTS, SpvOpEntryPoint, operands.items, operands.count);
    }
    free(operands.items);
}

void move_entry_point(struct module *module, const struct kernel_interface *kernel, uint32_t function,
                      const word_list *variables)
{
    const uint32_t *old = find_entry_instruction(module, kernel);
    word_list section = take_section(module, SECTION_ENTRY_POINTS);
    add_entry_point(module, old, function, variables);
    FOR_EACH_INSTRUCTION (at, &section) {
        bool is_our_mode = opcode(at) != SpvOpEntryPoint && operand_of(at, 0) == kernel->entry_id;
        if (is_our_mode) {
            set_operand(at, 0, function);
            copy_instruction(module, SECTION_ENTRY_POINTS, at);
        }
    }
    free(section.items);
}
