/* Builds the wrapper's function, and gives it the old entry point's name, interface and execution modes. */
#include "gpu/spirv/passes/wrapper.h"

/* The operands of OpEntryPoint. The variables of its interface follow the name. */
enum { ENTRY_MODEL, ENTRY_FUNCTION, ENTRY_NAME };

/* The kernel's OpEntryPoint. In a damaged module it may be in no section where we look: then an OpNop. */
static const uint32_t *find_entry_point(const struct rewriter *rewriter)
{
    FOR_EACH_INSTRUCTION (at, &rewriter->module.sections[SECTION_ENTRY_POINTS])
        if (opcode(at) == SpvOpEntryPoint && operand_of(at, ENTRY_MODEL) == SpvExecutionModelGLCompute &&
            operand_of(at, ENTRY_FUNCTION) == rewriter->kernel->entry_id)
            return at;
    return definition_of(&rewriter->module, 0);
}

/* ---- Built-ins ---- */

/* The entry point's own variable for a built-in, or 0. */
static uint32_t find_input(const struct rewriter *rewriter, SpvBuiltIn built_in)
{
    const uint32_t *entry_point = find_entry_point(rewriter);
    uint32_t first = ENTRY_NAME + string_words(string_operand(entry_point, ENTRY_NAME));
    for (uint32_t i = first; i < operand_count(entry_point); i++)
        if (is_built_in(&rewriter->module, operand_of(entry_point, i), built_in))
            return operand_of(entry_point, i);
    return 0;
}

static uint32_t declare_input(struct rewriter *rewriter, SpvBuiltIn built_in, uint32_t type)
{
    struct module *module = &rewriter->module;
    uint32_t pointer = pointer_type(module, SpvStorageClassInput, type);
    uint32_t variable = new_id(module);
    add_instruction(module, SECTION_GLOBALS, SpvOpVariable, WORDS(pointer, variable, SpvStorageClassInput));
    add_instruction(module, SECTION_ANNOTATIONS, SpvOpDecorate,
                    WORDS(variable, SpvDecorationBuiltIn, built_in));
    add_words(rewriter->task, &rewriter->new_inputs, WORDS(variable));
    return variable;
}

/* A module may declare its built-ins and its group size as signed. */
static uint32_t as_unsigned(struct module *module, uint32_t type, uint32_t components, uint32_t value)
{
    uint32_t unsigned_type = uint_type(module, components);
    return type == unsigned_type ? value : add_value(module, SpvOpBitcast, unsigned_type, WORDS(value));
}

/* Adds code that loads a built-in as unsigned, declaring it if need be. Load each one only once. */
static uint32_t load_built_in(struct rewriter *rewriter, SpvBuiltIn built_in, uint32_t components)
{
    struct module *module = &rewriter->module;
    uint32_t variable = find_input(rewriter, built_in);
    uint32_t type = pointee_of(module, variable);
    if (!variable) {
        type = uint_type(module, components);
        variable = declare_input(rewriter, built_in, type);
    }
    uint32_t value = add_value(module, SpvOpLoad, type, WORDS(variable));
    return as_unsigned(module, type, components, value);
}

/* It uses the module's own constants where there are any, so that specialisation still applies. */
static uint32_t add_group_size(struct rewriter *rewriter)
{
    struct module *module = &rewriter->module;
    uint32_t sizes[3];
    for (size_t axis = 0; axis < 3; axis++) {
        uint32_t constant = rewriter->kernel->group_size_ids[axis];
        if (constant)
            sizes[axis] = as_unsigned(module, type_of(module, constant), 1, constant);
        else
            sizes[axis] = uint_constant(module, rewriter->kernel->group_size[axis]);
    }
    return add_value(module, SpvOpCompositeConstruct, uint_type(module, 3), sizes, 3);
}

/* ---- The function ---- */

/* The built-ins came with SPIR-V 1.3, and every device has them. */
static void start_subgroups(struct rewriter *rewriter)
{
    struct module *module = &rewriter->module;
    add_capability(module, SpvCapabilityGroupNonUniform);
    module->version = MAX(module->version, SPIRV_1_3);
    uint32_t lane = load_built_in(rewriter, SpvBuiltInSubgroupLocalInvocationId, 1);
    uint32_t size = load_built_in(rewriter, SpvBuiltInSubgroupSize, 1);
    call_helper(rewriter, HELPER_START_SUBGROUPS, WORDS(lane, size));
}

uint32_t begin_wrapper(struct rewriter *rewriter)
{
    struct module *module = &rewriter->module;
    uint32_t wrapper = new_id(module);
    begin_function(module, wrapper, void_type(module), (uint32_t[1]){0}, 0);

    uint32_t group_id = load_built_in(rewriter, SpvBuiltInWorkgroupId, 3);
    uint32_t groups = load_built_in(rewriter, SpvBuiltInNumWorkgroups, 3);
    uint32_t local_id = load_built_in(rewriter, SpvBuiltInLocalInvocationId, 3);
    uint32_t size = add_group_size(rewriter);
    uint32_t host_describes = uint_constant(module, rewriter->options->host_describes);
    uint32_t may_filter = uint_constant(module, !rewriter->options->unfiltered);
    call_helper(rewriter, HELPER_START, WORDS(group_id, groups, local_id, size, host_describes, may_filter));
    if (rewriter->needs_subgroups)
        start_subgroups(rewriter);
    return wrapper;
}

void call_old_entry_point(struct rewriter *rewriter)
{
    struct module *module = &rewriter->module;
    add_value(module, SpvOpFunctionCall, void_type(module), WORDS(rewriter->kernel->entry_id));
}

void end_wrapper(struct rewriter *rewriter)
{
    add_return(&rewriter->module, 0);
    add_instruction(&rewriter->module, SECTION_CODE, SpvOpFunctionEnd, NULL, 0);
}

/* ---- The entry point ---- */

static void add_entry_point(struct rewriter *rewriter, const uint32_t *old, uint32_t wrapper)
{
    const word_list *new_globals = &rewriter->linker.new_globals;
    word_list operands = {0};
    add_words(rewriter->task, &operands, old + 1, operand_count(old));
    add_words(rewriter->task, &operands, rewriter->new_inputs.items, rewriter->new_inputs.count);
    if (rewriter->module.version >= SPIRV_1_4) { /* the interface lists every variable, not only the inputs */
        add_words(rewriter->task, &operands, new_globals->items, new_globals->count);
        add_words(rewriter->task, &operands, rewriter->new_privates.items, rewriter->new_privates.count);
    }

    if (operands.count > ENTRY_FUNCTION) {
        operands.items[ENTRY_FUNCTION] = wrapper;
        add_instruction(&rewriter->module, SECTION_ENTRY_POINTS, SpvOpEntryPoint, operands.items,
                        operands.count);
    }
    free(operands.items);
}

/* The other entry points go, since they would need the new variables too, and the module serves one pipeline.
 */
void replace_entry_point(struct rewriter *rewriter, uint32_t wrapper)
{
    const uint32_t *old = find_entry_point(rewriter);
    word_list section = take_section(&rewriter->module, SECTION_ENTRY_POINTS);
    add_entry_point(rewriter, old, wrapper);
    FOR_EACH_INSTRUCTION (at, &section) {
        bool is_our_mode = opcode(at) != SpvOpEntryPoint && operand_of(at, 0) == rewriter->kernel->entry_id;
        if (is_our_mode) {
            set_operand(at, 0, wrapper);
            copy_instruction(&rewriter->module, SECTION_ENTRY_POINTS, at);
        }
    }
    free(section.items);
}
