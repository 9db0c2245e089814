/* Lays out the race watch's record of shared memory. For each area it chooses the unit that is tracked, a
 * "cell": the largest piece that no access splits. It also decides whether uninitialised reads of the area
 * can be detected. */
#include "gpu/spirv/memory/shadow_plan.h"

#include "gpu/spirv/core/pointers.h"
#include "gpu/spirv/memory/access_gaps.h"

enum { MAX_SHADOW_WORDS = 1 << 21, VARIABLE_ALIGNMENT = 16 };

const struct shared_variable *find_shared_variable(const struct shadow_plan *plan, uint32_t id)
{
    for (size_t i = 0; i < plan->variables.count; i++)
        if (plan->variables.items[i].id == id)
            return &plan->variables.items[i];
    return NULL;
}

struct shared_area *area_of(const struct shadow_plan *plan, uint32_t root)
{
    const struct shared_variable *variable = find_shared_variable(plan, root);
    if (variable)
        return &plan->areas.items[variable->area];
    return plan->areas.count == 1 ? plan->areas.items : NULL;
}

uint32_t words_per_cell(const struct shared_area *area)
{
    enum { PAIR = 2 };
    if (area->traits & TRAIT_HAS_ATOMIC_READS)
        return CELL_ATOMIC_READERS + PAIR;
    return (area->traits & TRAIT_HAS_ATOMICS ? CELL_ATOMICS : CELL_READERS) + PAIR;
}

/* ---- Areas ---- */

static bool is_shared_pointer(const struct rewriter *rewriter, uint32_t id)
{
    return storage_of_pointer(rewriter, id) == STORAGE_SHARED;
}

static bool has_computed_pointers(const struct rewriter *rewriter)
{
    const struct module *module = &rewriter->module;
    for (uint32_t id = 1; id < module->input_bound; id++)
        if (is_shared_pointer(rewriter, id) && !is_variable(module, root_of(module, id)))
            return true;
    return false;
}

static void add_variable(const struct rewriter *rewriter, uint32_t id, bool shares_area,
                         struct shadow_plan *plan)
{
    const struct module *module = &rewriter->module;
    if ((!shares_area || plan->areas.count == 0) &&
        !LIST_PUSH(rewriter->task, &plan->areas, (struct shared_area){.traits = TRAIT_CHECK_UNINITIALISED}))
        return;

    struct shared_area *area = LIST_LAST(&plan->areas);
    bool overlaps = has_capability(module, SpvCapabilityWorkgroupMemoryExplicitLayoutKHR) &&
                    decoration_of(module, pointee_of(module, id), SpvDecorationBlock) != NO_NUMBER;
    uint32_t start = overlaps ? 0 : (uint32_t)round_up(area->bytes, VARIABLE_ALIGNMENT);
    uint32_t size = size_of_type(rewriter, pointee_of(module, id));
    if (size == 0 || start > INT32_MAX)
        task_fail(rewriter->task, GPUTRACE_E_LIMIT,
                  "the race watch cannot work out the size of the kernel's shared memory");
    area->bytes = MAX(area->bytes, start + size);
    area->cell_bytes = (uint32_t)common_divisor(area->cell_bytes, start);

    uint32_t initialiser =
        operand_of(definition_of(module, id), is_defined_by(module, id, SpvOpVariable) ? 3 : 4);
    if (initialiser) {
        area->is_initialised = true;
        area->traits &= ~TRAIT_CHECK_UNINITIALISED;
    }
    struct shared_variable variable = {id, (uint32_t)plan->areas.count - 1, start, start + size};
    (void)LIST_PUSH(rewriter->task, &plan->variables, variable);
}

static void list_variables(const struct rewriter *rewriter, struct shadow_plan *plan)
{
    const struct module *module = &rewriter->module;
    bool shares_area = has_capability(module, SpvCapabilityWorkgroupMemoryExplicitLayoutKHR) ||
                       has_computed_pointers(rewriter);
    for (uint32_t id = 1; id < module->input_bound && task_running(rewriter->task); id++)
        if (is_variable(module, id) && is_shared_pointer(rewriter, id))
            add_variable(rewriter, id, shares_area, plan);
}

/* ---- The survey ---- */

static void split_cells(struct shared_area *area, uint32_t boundary)
{
    area->cell_bytes = (uint32_t)common_divisor(area->cell_bytes, boundary);
}

/* Shrinks the cells until the pointer is to the start of one, whatever its indices are. */
static void survey_pointer(struct shared_area *area, const struct access *access)
{
    split_cells(area, constant_offset(access));
    for (const struct step *step = access->steps; step < access->steps + access->depth; step++)
        if (!step->is_constant)
            split_cells(area, step->stride);
}

static void survey_access(struct shared_area *area, const uint32_t *at, const struct access *access,
                          struct pieces pieces)
{
    if (access->matrix_type) {
        split_cells(area, access->stride_unit);
        split_cells(area, access->line_bytes);
        return;
    }
    for (unsigned i = 0; i < pieces.count; i++) {
        split_cells(area, pieces.of[i].offset);
        split_cells(area, pieces.of[i].bytes);
    }
    if (access_is_atomic(access->kind))
        area->traits |= TRAIT_HAS_ATOMICS;
    if (access->kind == ACCESS_ATOMIC_READ || opcode(at) == SpvOpAtomicCompareExchange)
        area->traits |= TRAIT_HAS_ATOMIC_READS;
}

/* An access that is not followed may write anything. */
static void survey_instruction(const struct rewriter *rewriter, const uint8_t *used_components,
                               const uint32_t *at, struct shadow_plan *plan)
{
    struct access accesses[MAX_ACCESSES];
    size_t count = find_accesses(rewriter, at, accesses);
    bool is_followed = count > 0 || count_watched_pointers(rewriter, at) == 0;
    for (const struct access *access = accesses; access < accesses + count; access++) {
        struct shared_area *area = access->storage == STORAGE_SHARED ? area_of(plan, access->root) : NULL;
        if (area)
            survey_access(area, at, access, pieces_of(rewriter, used_components, at, access));
    }

    for (uint32_t i = 0; !is_followed && i < operand_count(at); i++) {
        uint32_t id = operand_of(at, i);
        struct shared_area *area =
            is_shared_pointer(rewriter, id) ? area_of(plan, root_of(&rewriter->module, id)) : NULL;
        if (area)
            area->traits &= ~TRAIT_CHECK_UNINITIALISED;
    }
}

/* A chain that only leads to a longer one need not end at the start of a cell. Any other pointer must: one
 * that is passed on becomes the root of others. */
static void survey_pointer_operands(const struct rewriter *rewriter, const uint32_t *at,
                                    struct shadow_plan *plan)
{
    struct access access;
    for (uint32_t i = 0; !base_operand(at) && i < operand_count(at); i++) {
        uint32_t id = operand_of(at, i);
        if (is_shared_pointer(rewriter, id) && follow_pointer(rewriter, id, &access) &&
            area_of(plan, access.root))
            survey_pointer(area_of(plan, access.root), &access);
    }
}

/* ---- The layout ---- */

static bool place_areas(const struct rewriter *rewriter, const struct sync_survey *syncs,
                        struct shadow_plan *plan)
{
    const uint32_t *size = rewriter->kernel->group_size;
    uint64_t words =
        SHADOW_HEADER_WORDS + (syncs->has_subgroup_barriers ? (uint64_t)size[0] * size[1] * size[2] : 0);
    bool has_cells = false;
    for (size_t i = 0; i < plan->areas.count; i++) {
        struct shared_area *area = &plan->areas.items[i];
        if (area->cell_bytes == 0)
            continue;
        area->first_word = (uint32_t)words;
        words += divide_up(area->bytes, area->cell_bytes) * words_per_cell(area);
        if (syncs->may_hand_over_shared_memory)
            area->traits |= TRAIT_RACES_ON_HOST;
        has_cells = true;
    }

    if (words > MAX_SHADOW_WORDS)
        return task_fail(rewriter->task, GPUTRACE_E_LIMIT,
                         "the kernel has too much shared memory for the race watch");
    if (syncs->has_group_barriers || has_cells)
        plan->words = (uint32_t)words;
    return task_running(rewriter->task);
}

bool plan_shadow(const struct rewriter *rewriter, const struct sync_survey *syncs,
                 const uint8_t *used_components, struct shadow_plan *plan)
{
    *plan = (struct shadow_plan){0};
    list_variables(rewriter, plan);
    if (!task_running(rewriter->task))
        return false;
    FOR_EACH_GIVEN_INSTRUCTION(at, &rewriter->module)
    {
        if (plan->areas.count == 0)
            break;
        survey_pointer_operands(rewriter, at, plan);
        survey_instruction(rewriter, used_components, at, plan);
    }
    return place_areas(rewriter, syncs, plan);
}

void shadow_plan_free(struct shadow_plan *plan)
{
    free(plan->variables.items);
    free(plan->areas.items);
}
