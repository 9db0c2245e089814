#include "gpu/spirv/passes/passes.h"

enum { SPIRV_1_4 = 0x10400 };

static const uint32_t *find_entry_point(const struct rewriter *rewriter)
{
    FOR_EACH_INSTRUCTION (at, &rewriter->module.sections[SECTION_ENTRY_POINTS])
        if (opcode(at) == SpvOpEntryPoint && operand_of(at, 1) == rewriter->kernel->entry_id &&
            operand_of(at, 0) == SpvExecutionModelGLCompute)
            return at;
    return definition_of(&rewriter->module, 0);
}

static uint32_t first_interface_operand(const uint32_t *entry_point)
{
    return 3 + (uint32_t)strlen(string_operand(entry_point, 2)) / 4;
}

/* The entry point's own variable for a built-in, or 0. */
static uint32_t find_input(const struct rewriter *rewriter, SpvBuiltIn built_in)
{
    const uint32_t *entry_point = find_entry_point(rewriter);
    for (uint32_t i = first_interface_operand(entry_point); operand_of(entry_point, i); i++)
        if (facts_of(&rewriter->module, operand_of(entry_point, i))->built_in == built_in + 1u)
            return operand_of(entry_point, i);
    return 0;
}

static uint32_t as_unsigned(struct module *module, uint32_t type, uint32_t components, uint32_t value)
{
    return type == uint_type(module, components)
               ? value
               : add_value(module, SpvOpBitcast, uint_type(module, components), WORDS(value));
}

uint32_t load_built_in(struct rewriter *rewriter, SpvBuiltIn built_in, uint32_t components)
{
    struct module *module = &rewriter->module;
    uint32_t variable = find_input(rewriter, built_in),
             type = operand_of(definition_of(module, facts_of(module, variable)->type), 2);
    if (!variable) {
        type = uint_type(module, components);
        uint32_t pointer = intern(module, SpvOpTypePointer, 0, WORDS(SpvStorageClassInput, type));
        variable = module->bound++;
        add_instruction(module, SECTION_GLOBALS, SpvOpVariable,
                        WORDS(pointer, variable, SpvStorageClassInput));
        add_instruction(module, SECTION_ANNOTATIONS, SpvOpDecorate,
                        WORDS(variable, SpvDecorationBuiltIn, built_in));
        add_words(module, &rewriter->new_inputs, WORDS(variable));
    }
    return as_unsigned(module, type, components, add_value(module, SpvOpLoad, type, WORDS(variable)));
}

/* From the module's own constants where it has them, so that specialisation still applies. */
static uint32_t build_group_size(struct rewriter *rewriter)
{
    struct module *module = &rewriter->module;
    uint32_t sizes[3];
    for (size_t axis = 0; axis < 3; axis++) {
        uint32_t id = rewriter->kernel->group_size_ids[axis];
        sizes[axis] = id ? as_unsigned(module, facts_of(module, id)->type, 1, id)
                         : uint_constant(module, rewriter->kernel->group_size[axis]);
    }
    return add_value(module, SpvOpCompositeConstruct, uint_type(module, 3), sizes, 3);
}

uint32_t add_wrapper(struct rewriter *rewriter)
{
    struct module *module = &rewriter->module;
    uint32_t nothing = intern(module, SpvOpTypeVoid, 0, NULL, 0),
             signature = intern(module, SpvOpTypeFunction, 0, WORDS(nothing));
    uint32_t wrapper =
        add_value(module, SpvOpFunction, nothing, WORDS(SpvFunctionControlMaskNone, signature));
    uint32_t label = module->bound++;
    add_instruction(module, SECTION_CODE, SpvOpLabel, WORDS(label));
    uint32_t group = load_built_in(rewriter, SpvBuiltInWorkgroupId, 3),
             groups = load_built_in(rewriter, SpvBuiltInNumWorkgroups, 3);
    uint32_t local = load_built_in(rewriter, SpvBuiltInLocalInvocationId, 3),
             size = build_group_size(rewriter);
    call_helper(rewriter, HELPER_START,
                WORDS(group, groups, local, size, uint_constant(module, rewriter->options->host_describes),
                      uint_constant(module, !rewriter->options->unfiltered)));
    start_race_watch(rewriter);
    add_value(module, SpvOpFunctionCall, nothing, WORDS(rewriter->kernel->entry_id));
    finish_race_watch(rewriter);
    if (helper_is_called(rewriter, HELPER_WATCH_OPERATION) || helper_is_called(rewriter, HELPER_WATCH_LOAD))
        call_helper(rewriter, HELPER_FINISH_WATCH, NULL, 0);
    add_instruction(module, SECTION_CODE, SpvOpReturn, NULL, 0);
    add_instruction(module, SECTION_CODE, SpvOpFunctionEnd, NULL, 0);
    return wrapper;
}

/* The module is for one pipeline, so its other entry points go: they would need the new variables too. */
void replace_entry_point(struct rewriter *rewriter, uint32_t wrapper)
{
    struct module *module = &rewriter->module;
    const uint32_t *old = find_entry_point(rewriter);
    word_list operands = {0}, section = take_section(module, SECTION_ENTRY_POINTS);
    add_words(module, &operands, old + 1, word_count(old) - 1);
    add_words(module, &operands, rewriter->new_inputs.items, rewriter->new_inputs.count);
    if (module->header[1] >= SPIRV_1_4) /* from which on the interface lists every variable */
        add_words(module, &operands, rewriter->new_globals.items, rewriter->new_globals.count);
    if (operands.count > 1) {
        operands.items[1] = wrapper;
        add_instruction(module, SECTION_ENTRY_POINTS, SpvOpEntryPoint, operands.items, operands.count);
    }
    FOR_EACH_INSTRUCTION (at, &section) {
        if (opcode(at) != SpvOpEntryPoint && word_count(at) > 1 && at[1] == rewriter->kernel->entry_id) {
            at[1] = wrapper;
            copy_instruction(module, SECTION_ENTRY_POINTS, at);
        }
    }
    free(operands.items);
    free(section.items);
}
