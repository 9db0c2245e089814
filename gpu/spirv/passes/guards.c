/* Goes through a module's code, and lets each guard that is wanted add its own before each access. */
#include "gpu/spirv/passes/guards.h"

#include "gpu/spirv/passes/guard_addresses.h"
#include "gpu/spirv/passes/guard_indices.h"

/* A function cannot tell what array its pointer came from, so the caller checks it, as if for a store. */
static void check_arguments(struct guarder *guarder, const uint32_t *call)
{
    enum { FIRST_ARGUMENT = 3 };
    for (uint32_t i = FIRST_ARGUMENT; i < operand_count(call); i++)
        check_indices(guarder, operand_of(call, i), USE_READ_WRITE);
}

static void guard_code(struct guarder *guarder, const struct guard_options *options)
{
    struct module *module = &guarder->module;
    word_list code = take_section(module, SECTION_CODE);
    word_list scratch = {0};
    dereference_list dereferences = {0};

    FOR_EACH_INSTRUCTION (at, &code) {
        list_dereferences(module, at, &scratch, &dereferences);
        for (size_t i = 0; i < dereferences.count; i++) {
            uint32_t pointer = operand_of(at, dereferences.items[i].operand);
            if (options->checks_indices)
                check_indices(guarder, pointer, dereferences.items[i].use);
            if (options->range_count > 0 && is_device_address(module, pointer))
                translate_address(guarder, at, dereferences.items[i]);
        }
        if (options->checks_indices && opcode(at) == SpvOpFunctionCall)
            check_arguments(guarder, at);
        copy_instruction(module, SECTION_CODE, at);
    }
    free(dereferences.items);
    free(scratch.items);
    free(code.items);
}

bool spirv_guard(struct task *task, const uint32_t *words, size_t count, const struct guard_options *options,
                 word_list *guarded)
{
    struct guarder guarder = {0};
    if (module_parse(task, words, count, &guarder.module) &&
        lay_out_types(&guarder.module, NULL, &guarder.layouts)) {
        declare_guard_buffer(&guarder, options->set, options->binding);
        guard_code(&guarder, options);
        add_report_function(&guarder);
        if (options->range_count > 0)
            add_translate_function(&guarder, options);
        module_write(&guarder.module, guarded);
    }
    free(guarder.layouts.by_id);
    module_free(&guarder.module);
    return task_running(task);
}
