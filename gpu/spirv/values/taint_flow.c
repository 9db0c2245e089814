/* Marks the origins, and then goes over the code until the marks spread no further. It takes no notice of the
 * order in which instructions run. A taint that is always 0 does no harm, and the driver mostly compiles it
 * away. */
#include "gpu/spirv/values/taint_flow.h"

#include "gpu/spirv/core/blocks.h"
#include "gpu/spirv/core/grammar.h"
#include "gpu/spirv/core/recent.h"
#include "gpu/spirv/values/domains.h"
#include "gpu/spirv/values/nan_arrivals.h"
#include "gpu/spirv/values/shuffles.h"

/* After so many, everything is marked. Real kernels take a few. */
enum { MAX_ROUNDS = 32 };

bool is_own_pointer(const struct module *module, uint32_t id)
{
    SpvStorageClass storage = storage_of(module, id);
    return is_defined_by(module, type_of(module, id), SpvOpTypePointer) &&
           (storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate);
}

bool is_plain_value(const struct module *module, uint32_t id)
{
    uint32_t type = opcode(definition_of(module, type_of(module, id)));
    bool is_pointer = type == SpvOpTypePointer || type == OP_TYPE_UNTYPED_POINTER;
    bool is_handle = type == SpvOpTypeImage || type == SpvOpTypeSampler || type == SpvOpTypeSampledImage;
    return is_pointer ? is_device_address(module, id)
                      : type != SpvOpNop && type != SpvOpTypeVoid && !is_handle;
}

bool may_be_tainted(const struct module *module, const struct taint_flow *flow, uint32_t id)
{
    if (is_own_pointer(module, id))
        id = root_of(module, id);
    return id < module->input_bound && flow->may_be_tainted[id];
}

bool reads_shared_memory(const struct rewriter *rewriter, const uint32_t *instruction)
{
    struct opcode_info info = opcode_info(opcode(instruction));
    bool reads = loaded_pointer(instruction) || (info.class == CLASS_ATOMIC && info.has_result);
    return reads && watch_is_on(rewriter, WATCH_RACES) &&
           storage_of_pointer(rewriter, input_of(instruction, 0)) == STORAGE_SHARED;
}

bool acts_on_memory(const struct rewriter *rewriter, const uint32_t *instruction)
{
    SpvOp op = opcode(instruction);
    if (reads_image(op) || op == SpvOpImageWrite || op == SpvOpImageTexelPointer ||
        opcode_info(op).class == CLASS_ATOMIC)
        return true;
    uint32_t pointer = stored_value(instruction) ? stored_pointer(instruction) : loaded_pointer(instruction);
    return pointer && !is_own_pointer(&rewriter->module, pointer);
}

/* ---- Origins ---- */

/* What is known of a variable from the instructions so far. */
enum first_use { NOT_USED, WRITTEN_IN_FIRST_BLOCK, WRITTEN_IN_BLOCK, MAY_BE_UNWRITTEN };

struct variable_state {
    enum first_use use;
    uint32_t block; /* in which it was first written */
};

static void note_use_of(struct variable_state *state, bool is_whole_store, uint32_t block,
                        bool is_first_block)
{
    if (state->use == NOT_USED && is_whole_store)
        *state = (struct variable_state){is_first_block ? WRITTEN_IN_FIRST_BLOCK : WRITTEN_IN_BLOCK, block};
    else if (state->use == NOT_USED || (state->use == WRITTEN_IN_BLOCK && state->block != block))
        state->use = MAY_BE_UNWRITTEN;
}

/* A function's variable is sure to be written if its first use is a store to all of it, and that is in the
 * function's first block, or in the only block that uses it. A word that only looks like its id errs on the
 * safe side. */
static void find_unwritten_variables(const struct rewriter *rewriter, struct taint_flow *flow)
{
    const struct module *module = &rewriter->module;
    struct variable_state *states = allocate(rewriter->task, module->input_bound, sizeof *states);
    if (!states)
        return;

    uint32_t block = 0, blocks = 0;
    FOR_EACH_GIVEN_INSTRUCTION(at, module)
    {
        if (opcode(at) == SpvOpFunction)
            blocks = 0;
        if (opcode(at) == SpvOpLabel) {
            block = operand_of(at, 0);
            blocks++;
        }
        if (opcode(at) == SpvOpVariable || is_non_semantic(module, at))
            continue;
        for (uint32_t i = 0; i < operand_count(at); i++)
            if (is_defined_by(module, operand_of(at, i), SpvOpVariable))
                note_use_of(&states[operand_of(at, i)], opcode(at) == SpvOpStore && i == 0, block,
                            blocks == 1);
    }

    for (uint32_t id = 1; id < module->input_bound; id++) {
        bool is_blank = is_defined_by(module, id, SpvOpVariable) && is_own_pointer(module, id) &&
                        !operand_of(definition_of(module, id), 3);
        bool is_global = storage_of(module, id) == SpvStorageClassPrivate && !is_of_header(module, id);
        flow->starts_unwritten[id] = is_blank && (is_global || states[id].use == MAY_BE_UNWRITTEN);
    }
    free(states);
}

static void mark_origins(const struct rewriter *rewriter, struct taint_flow *flow)
{
    const struct module *module = &rewriter->module;
    bool finds_undefined = watch_is_on(rewriter, WATCH_UNDEFINED);
    if (finds_undefined)
        find_unwritten_variables(rewriter, flow);

    struct source_position position = {0};
    FOR_EACH_GIVEN_INSTRUCTION(at, module)
    {
        follow_source(&rewriter->sources, at, &position);
        uint32_t result = operand_of(at, 1);
        if (result >= module->input_bound || !opcode_info(opcode(at)).has_result_type)
            continue;
        bool may_be_undefined =
            finds_undefined && (domain_can_be_checked(rewriter, at) || reads_other_lane(at));
        if (position.in_header_function)
            flow->starts_unwritten[result] = false;
        if (!position.in_header && (may_be_undefined || reads_shared_memory(rewriter, at)))
            flow->may_be_tainted[result] = true;
    }
    for (uint32_t id = 1; id < module->input_bound; id++) {
        bool is_undefined =
            finds_undefined && is_defined_by(module, id, SpvOpUndef) && is_plain_value(module, id);
        flow->may_be_tainted[id] |= flow->starts_unwritten[id] || is_undefined;
    }
}

/* ---- Spreading ---- */

struct spreader {
    const struct rewriter *rewriter;
    struct taint_flow *flow;
    bool marks_all, has_changed;
    uint32_t function;
    word_list ids;
};

/* Marks `to`, which may be a pointer or a function, if `from` is marked. */
static void pass_on(struct spreader *spreader, uint32_t from, uint32_t to)
{
    const struct module *module = &spreader->rewriter->module;
    bool is_function = is_defined_by(module, to, SpvOpFunction);
    if (!is_function && is_own_pointer(module, to))
        to = root_of(module, to);
    bool can_be_marked = is_plain_value(module, to) || (!is_function && is_own_pointer(module, to));
    if (can_be_marked && !spreader->flow->may_be_tainted[to] &&
        (spreader->marks_all || may_be_tainted(module, spreader->flow, from))) {
        spreader->flow->may_be_tainted[to] = true;
        spreader->has_changed = true;
    }
}

static void spread_through_call(struct spreader *spreader, const uint32_t *at)
{
    const struct module *module = &spreader->rewriter->module;
    const uint32_t *parameter = definition_of(module, input_of(at, 0));
    for (uint32_t i = 3; i < operand_count(at) && (parameter = next_parameter(module, parameter)); i++) {
        pass_on(spreader, operand_of(at, i), operand_of(parameter, 1));
        if (is_own_pointer(module, operand_of(at, i)))
            pass_on(spreader, operand_of(parameter, 1), operand_of(at, i));
    }
    pass_on(spreader, input_of(at, 0), operand_of(at, 1));
}

static void spread_through(struct spreader *spreader, const uint32_t *at)
{
    const struct module *module = &spreader->rewriter->module;
    struct opcode_info info = opcode_info(opcode(at));
    switch (opcode(at)) {
    case SpvOpFunction: spreader->function = operand_of(at, 1); return;
    case SpvOpFunctionCall: spread_through_call(spreader, at); return;
    case SpvOpReturnValue: pass_on(spreader, operand_of(at, 0), spreader->function); return;
    case SpvOpStore:
    case SpvOpCopyMemory:
        if (is_own_pointer(module, operand_of(at, 0)))
            pass_on(spreader, operand_of(at, 1), operand_of(at, 0));
        return;
    default: break;
    }
    if (!info.has_result_type || !is_plain_value(module, operand_of(at, 1)) ||
        acts_on_memory(spreader->rewriter, at))
        return;

    list_id_operands(module, at, &spreader->ids);
    for (size_t i = 0; i < spreader->ids.count; i++) {
        uint32_t id = operand_of(at, spreader->ids.items[i]);
        if (spreader->ids.items[i] >= info.first_input &&
            (opcode(at) == SpvOpLoad || is_plain_value(module, id)))
            pass_on(spreader, id, operand_of(at, 1));
    }
}

bool find_taint_flow(const struct rewriter *rewriter, struct taint_flow *flow)
{
    const struct module *module = &rewriter->module;
    *flow = (struct taint_flow){allocate(rewriter->task, module->input_bound, sizeof(bool)),
                                allocate(rewriter->task, module->input_bound, sizeof(bool))};
    if (!task_running(rewriter->task))
        return false;
    mark_origins(rewriter, flow);

    struct spreader spreader = {.rewriter = rewriter, .flow = flow, .has_changed = true};
    for (int round = 0; spreader.has_changed && task_running(rewriter->task); round++) {
        spreader.marks_all = round >= MAX_ROUNDS;
        spreader.has_changed = false;
        FOR_EACH_GIVEN_INSTRUCTION(at, module)
        spread_through(&spreader, at);
    }
    free(spreader.ids.items);
    return task_running(rewriter->task);
}

void taint_flow_free(struct taint_flow *flow)
{
    free(flow->may_be_tainted);
    free(flow->starts_unwritten);
}
