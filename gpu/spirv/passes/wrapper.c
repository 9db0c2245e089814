/* Builds the wrapper's function, and gives it the old entry point's name, interface and execution modes. */
#include "gpu/spirv/passes/wrapper.h"

#include "gpu/spirv/core/entry_point.h"

/* ---- Built-ins ---- */

static uint32_t load_input(struct rewriter *rewriter, SpvBuiltIn built_in, uint32_t components)
{
    return load_built_in(&rewriter->module, rewriter->kernel, built_in, components, &rewriter->new_inputs);
}

/* It uses the module's own constants where there are any, so that specialisation still applies. */
static uint32_t add_group_size(struct rewriter *rewriter)
{
    struct module *module = &rewriter->module;
    uint32_t sizes[3];
    for (size_t axis = 0; axis < 3; axis++) {
        uint32_t constant = rewriter->kernel->group_size_ids[axis];
        if (constant)
            sizes[axis] = add_as_unsigned(module, type_of(module, constant), 1, constant);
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
    uint32_t lane = load_input(rewriter, SpvBuiltInSubgroupLocalInvocationId, 1);
    uint32_t size = load_input(rewriter, SpvBuiltInSubgroupSize, 1);
    call_helper(rewriter, HELPER_START_SUBGROUPS, WORDS(lane, size));
}

uint32_t begin_wrapper(struct rewriter *rewriter)
{
    struct module *module = &rewriter->module;
    uint32_t wrapper = new_id(module);
    begin_function(module, wrapper, void_type(module), (uint32_t[1]){0}, 0);

    uint32_t group_id = load_input(rewriter, SpvBuiltInWorkgroupId, 3);
    uint32_t groups = load_input(rewriter, SpvBuiltInNumWorkgroups, 3);
    uint32_t local_id = load_input(rewriter, SpvBuiltInLocalInvocationId, 3);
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
    end_function(&rewriter->module, 0);
}

/* ---- The entry point ---- */

void replace_entry_point(struct rewriter *rewriter, uint32_t wrapper)
{
    const word_list *new_globals = &rewriter->linker.new_globals;
    word_list *variables = &rewriter->new_inputs;
    if (rewriter->module.version >= SPIRV_1_4) { /* the interface lists every variable, not only the inputs */
        add_words(rewriter->task, variables, new_globals->items, new_globals->count);
        add_words(rewriter->task, variables, rewriter->new_privates.items, rewriter->new_privates.count);
    }
    move_entry_point(&rewriter->module, rewriter->kernel, wrapper, variables);
}
