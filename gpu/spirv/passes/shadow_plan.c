/* Lays out the race watch's record of shared memory. For each shared variable it chooses the unit that is
 * tracked, a "cell": the largest piece that no access splits. It also decides whether uninitialised reads of
 * the variable can be detected. */
#include "gpu/spirv/passes/shadow_plan.h"

#include "gpu/spirv/core/grammar.h"

enum { MAX_SHADOW_WORDS = 1 << 21 };
enum { COMPONENT_BITS = 8, ALL_COMPONENTS = (1 << COMPONENT_BITS) - 1 };

struct shared_variable *find_shared_variable(const struct shadow_plan *plan, uint32_t id)
{
    for (size_t i = 0; i < plan->variables.count; i++)
        if (plan->variables.items[i].id == id)
            return &plan->variables.items[i];
    return NULL;
}

bool is_barrier(const struct rewriter *rewriter, const uint32_t *instruction, SpvScope scope)
{
    uint32_t given;
    if (opcode(instruction) != SpvOpControlBarrier ||
        !constant_value(rewriter, operand_of(instruction, 0), &given))
        return false;
    return given == (uint32_t)scope;
}

/* ---- Which components are used. A swizzle loads its whole vector and then picks from it, so the load alone
 * would show races on components that the thread never wanted. ---- */

static void mark_components(const struct module *module, const struct shadow_plan *plan, uint32_t id,
                            unsigned components)
{
    if (id < module->input_bound)
        plan->components_used[id] |= (uint8_t)components;
}

static void mark_shuffle(const struct module *module, const struct shadow_plan *plan, const uint32_t *at)
{
    enum { FIRST_VECTOR = 2, SECOND_VECTOR, FIRST_PICK };
    uint32_t first_size = shape_of_type(module, type_of(module, operand_of(at, FIRST_VECTOR))).components;
    for (uint32_t i = FIRST_PICK; i < operand_count(at); i++) {
        uint32_t pick = operand_of(at, i);
        if (pick == UINT32_MAX) /* the result's component is undefined */
            continue;
        if (pick < first_size)
            mark_components(module, plan, operand_of(at, FIRST_VECTOR), 1u << pick);
        else
            mark_components(module, plan, operand_of(at, SECOND_VECTOR),
                            1u << (pick - first_size) % COMPONENT_BITS);
    }
}

/* Any use but an extraction or a shuffle is taken to need every component. */
static void find_used_components(const struct module *module, const struct shadow_plan *plan)
{
    word_list ids = {0};
    FOR_EACH_INSTRUCTION (at, &module->sections[SECTION_CODE]) {
        if (opcode(at) == SpvOpCompositeExtract) {
            mark_components(module, plan, operand_of(at, 2), 1u << operand_of(at, 3) % COMPONENT_BITS);
        } else if (opcode(at) == SpvOpVectorShuffle) {
            mark_shuffle(module, plan, at);
        } else {
            uint32_t first_input = opcode_info(opcode(at)).first_input;
            list_id_operands(module, at, &ids);
            for (size_t i = 0; i < ids.count; i++)
                if (ids.items[i] >= first_input)
                    mark_components(module, plan, operand_of(at, ids.items[i]), ALL_COMPONENTS);
        }
    }
    free(ids.items);
}

unsigned partly_used_components(const struct module *module, const struct shadow_plan *plan,
                                const uint32_t *instruction, const struct access *access)
{
    const uint32_t *type = definition_of(module, accessed_type(access));
    uint32_t result = operand_of(instruction, 1);
    if (opcode(instruction) != SpvOpLoad || opcode(type) != SpvOpTypeVector || result >= module->input_bound)
        return 0;

    unsigned all = (1u << MIN(operand_of(type, 2), COMPONENT_BITS)) - 1;
    unsigned used = plan->components_used[result] & all;
    return used == all ? 0 : used;
}

/* ---- The survey ---- */

/* A variable can be read before it is written unless it has an initialiser, or others may overlap it. */
static void list_variables(const struct module *module, struct shadow_plan *plan)
{
    plan->may_overlap = has_capability(module, SpvCapabilityWorkgroupMemoryExplicitLayoutKHR);
    FOR_EACH_INSTRUCTION (at, &module->sections[SECTION_GLOBALS]) {
        if (opcode(at) != SpvOpVariable || operand_of(at, 2) != SpvStorageClassWorkgroup)
            continue;
        struct shared_variable variable = {.id = operand_of(at, 1), .is_initialised = operand_of(at, 3) != 0};
        if (!variable.is_initialised && !plan->may_overlap)
            variable.traits = TRAIT_CHECK_UNINITIALISED;
        (void)LIST_PUSH(module->task, &plan->variables, variable);
    }
}

/* Shrinks the variable's cells until this access covers only whole ones, whatever its indices are. */
static void survey_access(const struct rewriter *rewriter, const struct shadow_plan *plan, const uint32_t *at,
                          const struct access *access)
{
    struct shared_variable *variable = find_shared_variable(plan, access->variable);
    if (!variable)
        return;

    struct offset offset = offset_of_access(rewriter, access, IN_SCALARS);
    uint64_t scalars = common_divisor(variable->scalars_per_cell, offset.constant);
    scalars = common_divisor(scalars, size_of_type(rewriter, accessed_type(access), IN_SCALARS));
    for (unsigned level = 0; level < access->depth; level++)
        scalars = common_divisor(scalars, offset.strides[level]);
    if (partly_used_components(&rewriter->module, plan, at, access))
        scalars = 1;
    variable->scalars_per_cell = (uint32_t)scalars;

    if (access->kind == ACCESS_ATOMIC)
        variable->traits |= TRAIT_HAS_ATOMICS;
}

/* Whether a pointer among its operands may be written through out of our sight, as by a call, a copy or the
 * store of a cooperative matrix. */
static bool may_write_unseen(SpvOp op)
{
    return op == SpvOpFunctionCall || op == SpvOpCopyMemory || op == SpvOpPhi || op == SpvOpSelect ||
           op == SpvOpPtrAccessChain || is_from_extension(op);
}

static void survey_unseen_writes(const struct module *module, const struct shadow_plan *plan,
                                 const uint32_t *at, word_list *ids)
{
    list_id_operands(module, at, ids);
    for (size_t i = 0; i < ids->count; i++) {
        uint32_t root = root_of(module, operand_of(at, ids->items[i]));
        struct shared_variable *variable = find_shared_variable(plan, root);
        if (variable)
            variable->traits &= ~TRAIT_CHECK_UNINITIALISED;
    }
}

static void survey_code(const struct rewriter *rewriter, struct shadow_plan *plan)
{
    word_list ids = {0};
    FOR_EACH_INSTRUCTION (at, &rewriter->module.sections[SECTION_CODE]) {
        struct access access;
        if (is_barrier(rewriter, at, SpvScopeWorkgroup))
            plan->has_barriers = true;
        else if (is_barrier(rewriter, at, SpvScopeSubgroup))
            plan->has_subgroup_barriers = true;
        else if (find_access(rewriter, at, &access))
            survey_access(rewriter, plan, at, &access);
        else if (may_write_unseen(opcode(at)))
            survey_unseen_writes(&rewriter->module, plan, at, &ids);
    }
    free(ids.items);
}

/* An access of very many cells is watched only in part, so the rest may be written unseen. The sizes of the
 * cells must be settled. */
static void survey_large_accesses(const struct rewriter *rewriter, const struct shadow_plan *plan)
{
    FOR_EACH_INSTRUCTION (at, &rewriter->module.sections[SECTION_CODE]) {
        struct access access;
        if (!find_access(rewriter, at, &access))
            continue;
        struct shared_variable *variable = find_shared_variable(plan, access.variable);
        if (!variable)
            continue;
        uint64_t scalars = size_of_type(rewriter, accessed_type(&access), IN_SCALARS);
        if (scalars > (uint64_t)variable->scalars_per_cell * MAX_CELLS_PER_ACCESS)
            variable->traits &= ~TRAIT_CHECK_UNINITIALISED;
    }
}

/* ---- The layout ---- */

static bool place_variables(const struct rewriter *rewriter, struct shadow_plan *plan)
{
    uint64_t words = SHADOW_HEADER_WORDS;
    for (size_t i = 0; i < plan->variables.count; i++) {
        struct shared_variable *variable = &plan->variables.items[i];
        if (variable->scalars_per_cell == 0)
            continue;
        uint32_t scalars = size_of_type(rewriter, pointee_of(&rewriter->module, variable->id), IN_SCALARS);
        uint64_t needed = divide_up(scalars, variable->scalars_per_cell) * words_per_cell(variable);
        if (needed == 0 || words + needed > MAX_SHADOW_WORDS)
            return task_fail(rewriter->task, GPUTRACE_E_LIMIT,
                             "the race watch cannot work out the size of the kernel's shared memory");
        variable->first_word = (uint32_t)words;
        words += needed;
    }

    if (plan->has_barriers || words > SHADOW_HEADER_WORDS)
        plan->words = (uint32_t)words;
    return task_running(rewriter->task);
}

bool plan_shadow(const struct rewriter *rewriter, struct shadow_plan *plan)
{
    const struct module *module = &rewriter->module;
    *plan = (struct shadow_plan){.components_used = allocate(rewriter->task, module->input_bound, 1)};
    if (!plan->components_used)
        return false;

    list_variables(module, plan);
    find_used_components(module, plan);
    survey_code(rewriter, plan);
    survey_large_accesses(rewriter, plan);
    return place_variables(rewriter, plan);
}

void shadow_plan_free(struct shadow_plan *plan)
{
    free(plan->variables.items);
    free(plan->components_used);
}
