/* Marks the ids that the kept instructions mention, and drops the functions and variables that are left. It
 * leaves alone a module in which it cannot be sure of that. */
#include "gpu/spirv/passes/isolate.h"

#include "gpu/spirv/core/instruction_key.h"

struct isolator {
    struct module *module;
    const struct kernel_interface *kernel;
    bool *is_mentioned, *is_dropped; /* by id */
    word_list operands;
    bool is_sure;
};

static uint32_t valid_id(const struct isolator *isolator, uint32_t id)
{
    return id < isolator->module->input_bound ? id : 0;
}

/* For an entry point or an execution mode. */
static bool is_ours(const struct isolator *isolator, const uint32_t *at)
{
    return operand_of(at, opcode(at) == SpvOpEntryPoint ? 1 : 0) == isolator->kernel->entry_id;
}

static bool has_other_entry_points(const struct isolator *isolator)
{
    FOR_EACH_INSTRUCTION (at, &isolator->module->sections[SECTION_ENTRY_POINTS])
        if (!is_ours(isolator, at))
            return true;
    return false;
}

static void mark_mentions(struct isolator *isolator, const uint32_t *at)
{
    if (!list_id_operands(isolator->module, at, &isolator->operands))
        isolator->is_sure = false;
    uint32_t result = result_of(isolator->module, at);
    for (size_t i = 0; i < isolator->operands.count; i++) {
        uint32_t id = operand_of(at, isolator->operands.items[i]);
        if (id != result)
            isolator->is_mentioned[valid_id(isolator, id)] = true;
    }
}

/* Follows a walk over the code, and returns whether an instruction is in a function that the kernel reaches.
 */
static bool is_reached(const struct isolator *isolator, const uint32_t *at, bool *in_reached_function)
{
    if (opcode(at) == SpvOpFunction)
        *in_reached_function = kernel_reaches(isolator->kernel, operand_of(at, 1));
    return *in_reached_function;
}

static void find_what_to_drop(struct isolator *isolator)
{
    const struct module *module = isolator->module;
    FOR_EACH_INSTRUCTION (at, &module->sections[SECTION_ENTRY_POINTS])
        if (is_ours(isolator, at))
            mark_mentions(isolator, at);
    FOR_EACH_INSTRUCTION (at, &module->sections[SECTION_GLOBALS])
        mark_mentions(isolator, at);
    bool in_reached_function = false;
    FOR_EACH_INSTRUCTION (at, &module->sections[SECTION_CODE]) {
        if (is_reached(isolator, at, &in_reached_function))
            mark_mentions(isolator, at);
        else
            isolator->is_dropped[valid_id(isolator, result_of(module, at))] = true;
    }

    isolator->is_dropped[0] = false;
    for (uint32_t id = 1; id < module->input_bound; id++) {
        if (isolator->is_dropped[id] && isolator->is_mentioned[id]) /* as old debug information does */
            isolator->is_sure = false;
        if (is_variable(module, id) && !isolator->is_mentioned[id])
            isolator->is_dropped[id] = true;
    }
}

static bool is_kept(const struct isolator *isolator, enum section section, const uint32_t *at,
                    bool *in_reached_function)
{
    switch (section) {
    case SECTION_ENTRY_POINTS: return is_ours(isolator, at);
    case SECTION_DEBUG:
        return opcode(at) != SpvOpName || !isolator->is_dropped[valid_id(isolator, operand_of(at, 0))];
    case SECTION_ANNOTATIONS: return !isolator->is_dropped[valid_id(isolator, operand_of(at, 0))];
    case SECTION_GLOBALS: return !isolator->is_dropped[valid_id(isolator, result_of(isolator->module, at))];
    default: return is_reached(isolator, at, in_reached_function);
    }
}

/* A local variable of a function that is kept stays, even if nothing mentions it, and only loses its name. */
static void drop(const struct isolator *isolator)
{
    bool in_reached_function = false;
    for (enum section section = SECTION_ENTRY_POINTS; section < SECTION_COUNT; section++) {
        word_list old = take_section(isolator->module, section);
        FOR_EACH_INSTRUCTION (at, &old)
            if (is_kept(isolator, section, at, &in_reached_function))
                copy_instruction(isolator->module, section, at);
        free(old.items);
    }
}

bool isolate_entry_point(struct module *module, const struct kernel_interface *kernel)
{
    struct isolator isolator = {.module = module, .kernel = kernel, .is_sure = true};
    if (!has_other_entry_points(&isolator))
        return false;

    isolator.is_mentioned = allocate(module->task, module->input_bound, sizeof(bool));
    isolator.is_dropped = allocate(module->task, module->input_bound, sizeof(bool));
    if (task_running(module->task))
        find_what_to_drop(&isolator);
    bool drops = task_running(module->task) && isolator.is_sure;
    if (drops)
        drop(&isolator);

    free(isolator.is_mentioned);
    free(isolator.is_dropped);
    free(isolator.operands.items);
    return drops;
}
