/* A segment ends with its block, at a call and at a barrier, so that records come in the order of execution
 * and each lies on one side of every barrier. It also ends when it grows long, so that few values wait in
 * registers to be written. */
#include "gpu/spirv/steps/plan.h"

#include "gpu/spirv/core/blocks.h"
#include "gpu/spirv/core/constants.h"
#include "gpu/spirv/core/embedded_source.h"
#include "gpu/spirv/core/grammar.h"
#include "gpu/spirv/core/instruction_key.h"
#include "gpu/spirv/core/pointers.h"

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

enum { SEGMENT_WORDS = 63 };

/* What is done with a result, as bits. */
enum { USED_BY_SUM = 1, USED_OTHERWISE = 2 };

struct planner {
    const struct module *module;
    const struct type_table *types;
    site_plan *plan;
    uint32_t debug_info_set;
    uint8_t *uses; /* by id */

    bool segment_is_open;
    uint32_t segment_words;
};

bool is_group_barrier(const struct type_table *types, const uint32_t *instruction)
{
    uint64_t scope = SpvScopeWorkgroup;
    if (opcode(instruction) != SpvOpControlBarrier)
        return false;
    evaluate_constant(types->module, types->constants, operand_of(instruction, 0), &scope);
    return scope != SpvScopeSubgroup;
}

uint32_t output_pointer(const struct module *module, const uint32_t *instruction)
{
    word_list scratch = {0};
    dereference_list writes = {0};
    if (opcode(instruction) == SpvOpExtInst)
        list_dereferences(module, instruction, &scratch, &writes);
    uint32_t pointer = writes.count ? operand_of(instruction, writes.items[0].operand) : 0;
    free(writes.items);
    free(scratch.items);
    return pointer;
}

/* ---- Products ---- */

static void find_uses(struct planner *planner)
{
    const struct module *module = planner->module;
    word_list ids = {0};
    for (const uint32_t *at = module->first_function; at < module->input_end; at += word_count(at)) {
        if (is_non_semantic(module, at))
            continue;
        bool is_sum = opcode(at) == SpvOpFAdd || opcode(at) == SpvOpFSub;
        uint32_t first_input = opcode_info(opcode(at)).first_input;
        list_id_operands(module, at, &ids);
        for (size_t i = 0; i < ids.count; i++)
            if (ids.items[i] >= first_input && operand_of(at, ids.items[i]) < module->input_bound)
                planner->uses[operand_of(at, ids.items[i])] |= is_sum ? USED_BY_SUM : USED_OTHERWISE;
    }
    free(ids.items);
}

/* A driver fuses a product into a sum only if nothing else reads it. */
static bool may_be_fused(const struct planner *planner, const uint32_t *at)
{
    bool is_product = opcode(at) == SpvOpFMul || opcode(at) == SpvOpVectorTimesScalar;
    return is_product && planner->uses[result_of(planner->module, at)] == USED_BY_SUM;
}

/* ---- Sites ---- */

static bool is_step(const struct planner *planner, const uint32_t *at)
{
    const struct module *module = planner->module;
    switch (opcode(at)) {
    case SpvOpNop:
    case SpvOpFunction:
    case SpvOpFunctionEnd:
    case SpvOpLabel:
    case SpvOpLoopMerge:
    case SpvOpSelectionMerge:
    case SpvOpUndef: return false;
    case SpvOpStore:
        return !is_of_header(module, operand_of(at, 0)) &&
               !is_of_header(module, pointee_of(module, operand_of(at, 0)));
    case SpvOpFunctionCall:
        if (is_of_header(module, operand_of(at, 2)) &&
            is_defined_by(module, operand_of(at, 0), SpvOpTypeVoid))
            return false;
        break;
    default: break;
    }
    if (is_non_semantic(module, at))
        return is_from_set(at, planner->debug_info_set) &&
               operand_of(at, 3) == NonSemanticShaderDebugInfo100DebugValue;
    uint32_t result = result_of(module, at);
    return !is_variable(module, result) && !is_of_header(module, type_of(module, result));
}

static void add_site(struct planner *planner, const uint32_t *at, uint32_t words, uint32_t flags)
{
    /* Phis take their values all at once, so a block's stay together. */
    bool is_full = planner->segment_words + words > SEGMENT_WORDS && words > 0 && opcode(at) != SpvOpPhi &&
                   opcode(at) != SpvOpFunctionParameter;
    if (!planner->segment_is_open || is_full) {
        flags |= SITE_STARTS_SEGMENT;
        planner->segment_is_open = true;
        planner->segment_words = 0;
    }
    planner->segment_words += words;
    struct logged_site site = {
        .at = (uint32_t)(at - planner->module->input) + SPIRV_HEADER_WORDS, .words = words, .flags = flags};
    (void)LIST_PUSH(planner->module->task, planner->plan, site);
}

static void plan_instruction(struct planner *planner, const uint32_t *at)
{
    const struct module *module = planner->module;
    uint32_t words = type_with_id(planner->types, type_of(module, result_of(module, at)))->words;
    if (words > MAX_RECORDED_WORDS)
        words = 0;

    if (opcode(at) == SpvOpFunctionCall && !is_of_header(module, operand_of(at, 2))) {
        add_site(planner, at, 0, 0);
        planner->segment_is_open = false;
        add_site(planner, at, words, SITE_IS_RETURNED);
    } else if (may_be_fused(planner, at)) {
        add_site(planner, at, 0, SITE_IS_DERIVED);
    } else {
        add_site(planner, at, words, 0);
    }

    /* Such an output is loaded for its record, which must therefore come at once. */
    uint32_t output = output_pointer(module, at);
    if (output) {
        planner->segment_words = 0; /* so that its sites stay together */
        add_site(planner, at,
                 MIN(type_with_id(planner->types, pointee_of(module, output))->words, SEGMENT_WORDS),
                 SITE_IS_OUTPUT);
        add_site(planner, at, 0, SITE_STORES_OUTPUT);
    }
    if (output || ends_block(opcode(at)) || opcode(at) == SpvOpControlBarrier)
        planner->segment_is_open = false;
}

bool plan_steps(const struct type_table *types, const struct kernel_interface *kernel, site_plan *plan)
{
    const struct module *module = types->module;
    struct planner planner = {
        .module = module, .types = types, .plan = plan, .debug_info_set = find_debug_info_set(module)};
    planner.uses = allocate(module->task, module->input_bound, sizeof *planner.uses);
    if (!planner.uses)
        return false;
    find_uses(&planner);

    bool is_recorded = false;
    for (const uint32_t *at = module->first_function; at < module->input_end; at += word_count(at)) {
        if (opcode(at) == SpvOpFunction)
            is_recorded =
                kernel_reaches(kernel, operand_of(at, 1)) && !is_of_header(module, operand_of(at, 1));
        if (is_recorded && is_step(&planner, at))
            plan_instruction(&planner, at);
    }
    free(planner.uses);
    return task_running(module->task);
}
