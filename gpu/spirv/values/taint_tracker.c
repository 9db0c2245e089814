/* Each tracked variable has a twin of the same storage that holds its taints, and each access chain into it a
 * twin chain. A function takes the taints of its arguments as further parameters. */
#include "gpu/spirv/values/taint_tracker.h"

#include "gpu/spirv/core/blocks.h"
#include "gpu/spirv/core/grammar.h"
#include "gpu/spirv/core/pointers.h"
#include "gpu/spirv/memory/access_names.h"

/* ---- Values ---- */

uint32_t taint_of(struct taint_tracker *tracker, uint32_t value)
{
    uint32_t type = type_of(tracker->module, value);
    /* A function can be an operand, as the decoder of a matrix is. Its own id holds the taint of its result.
     */
    if (!is_tracked(tracker, value) || is_defined_by(tracker->module, value, SpvOpFunction))
        return taint_constant(tracker->rewriter, type, 0);
    if (is_defined_by(tracker->module, value, SpvOpUndef))
        return taint_constant(tracker->rewriter, type, TAINT_UNWRITTEN);
    if (!tracker->taints[value])
        tracker->taints[value] = new_id(tracker->module);
    return tracker->taints[value];
}

void set_taint(struct taint_tracker *tracker, uint32_t value, uint32_t taint)
{
    if (!is_tracked(tracker, value))
        return;
    if (!tracker->taints[value]) {
        tracker->taints[value] = taint;
        return;
    }
    uint32_t type = taint_type(tracker->rewriter, type_of(tracker->module, value));
    add_instruction(tracker->module, SECTION_CODE, SpvOpCopyObject,
                    WORDS(type, tracker->taints[value], taint));
}

uint32_t locate_unwritten(struct taint_tracker *tracker, uint32_t type, uint32_t taint,
                          const struct access *access)
{
    struct rewriter *rewriter = tracker->rewriter;
    struct module *module = tracker->module;
    uint32_t parts = taint_parts(rewriter, type);
    bool is_flat = parts == 0 || is_defined_by(module, type, SpvOpTypeVector);
    if (!is_flat || !watch_is_on(rewriter, WATCH_UNDEFINED) || rewriter->position.in_header)
        return taint;

    uint32_t booleans =
        parts ? intern_type(module, SpvOpTypeVector, WORDS(bool_type(module), parts)) : bool_type(module);
    uint32_t is_unwritten = add_value(module, SpvOpIEqual, booleans,
                                      WORDS(taint, taint_constant(rewriter, type, TAINT_UNWRITTEN)));
    uint32_t any = parts ? add_value(module, SpvOpAny, bool_type(module), WORDS(is_unwritten)) : is_unwritten;
    uint32_t indices[MAX_SUBSCRIPTS];
    add_subscripts(module, access ? access : &(struct access){0}, indices);
    uint32_t site = access ? element_site_word(rewriter, access)
                           : site_word(rewriter, "variable", "a variable", TYPE_F32);
    uint32_t located = spread_taint(rewriter, type, note_unwritten(rewriter, any, site, indices));
    return add_value(module, SpvOpSelect, taint_type(rewriter, type), WORDS(is_unwritten, located, taint));
}

/* ---- Variables ---- */

static uint32_t first_taint(struct taint_tracker *tracker, uint32_t variable)
{
    uint32_t word = tracker->flow.starts_unwritten[variable] ? TAINT_UNWRITTEN : 0;
    return taint_constant(tracker->rewriter, pointee_of(tracker->module, variable), word);
}

static uint32_t type_of_twin(struct taint_tracker *tracker, uint32_t pointer, uint32_t pointee)
{
    return pointer_type(tracker->module, storage_of(tracker->module, pointer),
                        taint_type(tracker->rewriter, pointee));
}

/* The type of the parameter that carries another's taint. */
static uint32_t type_of_carrier(struct taint_tracker *tracker, uint32_t id)
{
    const struct module *module = tracker->module;
    return is_own_pointer(module, id) ? type_of_twin(tracker, id, pointee_of(module, id))
                                      : taint_type(tracker->rewriter, type_of(module, id));
}

/* It takes the indices from the instruction as it is now, where those out of range have been replaced. */
static void track_chain(struct taint_tracker *tracker, const uint32_t *at)
{
    enum { BASE = 2 };
    struct module *module = tracker->module;
    uint32_t base = operand_of(at, BASE), result = operand_of(at, 1);
    uint32_t type = pointee_of(module, base);
    uint32_t end = BASE + 1;
    if (base >= module->input_bound || result >= module->input_bound)
        return;
    for (; end < operand_count(at) && !tracker->is_within_leaf[base] &&
           taint_parts(tracker->rewriter, type) > 0;
         end++)
        type = type_of_part(module, type, MIN(literal_of(module, operand_of(at, end)), UINT16_MAX));

    tracker->is_within_leaf[result] = tracker->is_within_leaf[base] || end < operand_count(at);
    tracker->taints[result] = tracker->taints[base];
    if (end == BASE + 1)
        return;

    word_list operands = {0};
    add_words(module->task, &operands, WORDS(tracker->taints[base]));
    add_words(module->task, &operands, at + 1 + BASE + 1, end - BASE - 1);
    tracker->taints[result] = add_value(module, SpvOpAccessChain, type_of_twin(tracker, base, type),
                                        operands.items, operands.count);
    free(operands.items);
}

/* The pointer need not be tracked. */
static uint32_t load_taint(struct taint_tracker *tracker, uint32_t pointer, uint32_t type)
{
    struct module *module = tracker->module;
    if (!is_own_pointer(module, pointer) || !is_tracked(tracker, pointer))
        return taint_constant(tracker->rewriter, type, 0);
    if (tracker->is_within_leaf[pointer])
        return spread_taint(tracker->rewriter, type,
                            add_load(module, uint_type(module, 1), tracker->taints[pointer]));
    return add_load(module, taint_type(tracker->rewriter, type), tracker->taints[pointer]);
}

/* A store to a part of a leaf makes all of it defined, since the other parts cannot be told from it. */
static void store_taint(struct taint_tracker *tracker, uint32_t pointer, uint32_t taint)
{
    if (is_tracked(tracker, pointer))
        add_store(tracker->module, tracker->taints[pointer],
                  tracker->is_within_leaf[pointer] ? uint_constant(tracker->module, 0) : taint);
}

static void track_load(struct taint_tracker *tracker, const uint32_t *at)
{
    uint32_t type = operand_of(at, 0);
    struct access access;
    if (!is_tracked(tracker, operand_of(at, 1)))
        return;
    bool has_name = follow_pointer(tracker->rewriter, input_of(at, 0), &access);
    uint32_t taint = load_taint(tracker, input_of(at, 0), type);
    set_taint(tracker, operand_of(at, 1), locate_unwritten(tracker, type, taint, has_name ? &access : NULL));
}

void forget_written_taints(struct taint_tracker *tracker, const uint32_t *at)
{
    struct module *module = tracker->module;
    if (is_non_semantic(module, at) ||
        (opcode(at) != SpvOpExtInst && opcode(at) != SpvOpCopyMemorySized && !is_from_extension(opcode(at))))
        return;
    word_list ids = {0};
    list_id_operands(module, at, &ids);
    for (size_t i = 0; i < ids.count; i++) {
        uint32_t id = operand_of(at, ids.items[i]);
        if (is_own_pointer(module, id) && is_tracked(tracker, id))
            store_taint(tracker, id, taint_constant(tracker->rewriter, pointee_of(module, id), 0));
    }
    free(ids.items);
}

/* ---- Functions ---- */

static void track_function(struct taint_tracker *tracker, uint32_t *at)
{
    enum { SIGNATURE = 3 };
    struct module *module = tracker->module;
    const uint32_t *signature = definition_of(module, operand_of(at, SIGNATURE));
    word_list types = {0};
    if (operand_count(signature) > 1)
        add_words(module->task, &types, signature + 2, operand_count(signature) - 1);
    size_t own_count = types.count;

    tracker->function = operand_of(at, 1);
    for (const uint32_t *parameter = definition_of(module, tracker->function);
         (parameter = next_parameter(module, parameter));)
        if (is_tracked(tracker, operand_of(parameter, 1)))
            add_words(module->task, &types, WORDS(type_of_carrier(tracker, operand_of(parameter, 1))));
    tracker->owes_parameters = types.count > own_count && own_count > 0;
    if (tracker->owes_parameters)
        set_operand(at, SIGNATURE, intern_type(module, SpvOpTypeFunction, types.items, types.count));
    free(types.items);
}

static void add_parameters(struct taint_tracker *tracker)
{
    struct module *module = tracker->module;
    for (const uint32_t *parameter = definition_of(module, tracker->function);
         (parameter = next_parameter(module, parameter));) {
        uint32_t id = operand_of(parameter, 1);
        if (is_tracked(tracker, id))
            tracker->taints[id] =
                add_value(module, SpvOpFunctionParameter, type_of_carrier(tracker, id), NULL, 0);
    }
    tracker->owes_parameters = false;
}

static uint32_t taint_of_argument(struct taint_tracker *tracker, uint32_t argument)
{
    if (!is_own_pointer(tracker->module, argument))
        return taint_of(tracker, argument);
    if (tracker->is_within_leaf[argument])
        task_fail(tracker->module->task, GPUTRACE_E_LIMIT,
                  "the kernel passes a pointer into a local array that is too large to watch");
    return tracker->taints[argument];
}

static void track_call(struct taint_tracker *tracker, const uint32_t *at)
{
    struct module *module = tracker->module;
    uint32_t function = input_of(at, 0);
    word_list operands = {0};
    add_words(module->task, &operands, at + 1, operand_count(at));
    const uint32_t *parameter = definition_of(module, function);
    for (uint32_t i = 3; i < operand_count(at) && (parameter = next_parameter(module, parameter)); i++)
        if (is_tracked(tracker, operand_of(parameter, 1)))
            add_words(module->task, &operands, WORDS(taint_of_argument(tracker, operand_of(at, i))));
    add_instruction(module, SECTION_CODE, SpvOpFunctionCall, operands.items, operands.count);
    free(operands.items);

    uint32_t type = operand_of(at, 0);
    if (is_tracked(tracker, function))
        set_taint(tracker, operand_of(at, 1),
                  add_load(module, taint_type(tracker->rewriter, type), tracker->taints[function]));
    else if (is_tracked(tracker, operand_of(at, 1)))
        set_taint(tracker, operand_of(at, 1), taint_constant(tracker->rewriter, type, 0));
}

/* ---- All of them ---- */

static bool track_variable(struct taint_tracker *tracker, const uint32_t *at)
{
    struct module *module = tracker->module;
    SpvOp op = opcode(at);
    bool writes = op == SpvOpStore || op == SpvOpCopyMemory;
    bool makes_pointer = op == SpvOpVariable || base_operand(at);
    uint32_t pointer = operand_of(at, writes ? 0 : 1);
    if (op == SpvOpLoad)
        pointer = input_of(at, 0);
    if ((!writes && !makes_pointer && op != SpvOpLoad) || !is_own_pointer(module, pointer))
        return false;

    copy_instruction(module, SECTION_CODE, at);
    if (op == SpvOpLoad)
        track_load(tracker, at);
    else if (!is_tracked(tracker, pointer))
        return true;
    else if (op == SpvOpVariable)
        tracker->taints[pointer] = add_value(module, SpvOpVariable, type_of_carrier(tracker, pointer),
                                             WORDS(SpvStorageClassFunction, first_taint(tracker, pointer)));
    else if (op == SpvOpStore)
        store_taint(tracker, pointer, taint_of(tracker, operand_of(at, 1)));
    else if (op == SpvOpCopyMemory)
        store_taint(tracker, pointer, load_taint(tracker, operand_of(at, 1), pointee_of(module, pointer)));
    else
        track_chain(tracker, at);
    return true;
}

bool track_storage(struct taint_tracker *tracker, uint32_t *at)
{
    switch (opcode(at)) {
    case SpvOpFunctionCall: track_call(tracker, at); return true;
    case SpvOpFunction: track_function(tracker, at); break;
    case SpvOpFunctionParameter: break;
    case SpvOpLabel:
        if (tracker->owes_parameters)
            add_parameters(tracker);
        break;
    case SpvOpReturnValue:
        if (is_tracked(tracker, tracker->function))
            add_store(tracker->module, tracker->taints[tracker->function],
                      taint_of(tracker, operand_of(at, 0)));
        break;
    default: return track_variable(tracker, at);
    }
    copy_instruction(tracker->module, SECTION_CODE, at);
    return true;
}

bool taint_tracker_open(struct taint_tracker *tracker, struct rewriter *rewriter)
{
    struct module *module = &rewriter->module;
    *tracker = (struct taint_tracker){
        .rewriter = rewriter,
        .module = module,
        .taints = allocate(rewriter->task, module->input_bound, sizeof *tracker->taints),
        .is_within_leaf = allocate(rewriter->task, module->input_bound, sizeof(bool))};
    if (!find_taint_flow(rewriter, &tracker->flow))
        return false;

    for (uint32_t id = 1; id < module->input_bound; id++) {
        if (!tracker->flow.may_be_tainted[id])
            continue;
        uint32_t type = type_of(module, id);
        if (is_defined_by(module, id, SpvOpFunction))
            tracker->taints[id] =
                add_private_variable(rewriter, taint_type(rewriter, type), taint_constant(rewriter, type, 0));
        else if (is_defined_by(module, id, SpvOpVariable) && storage_of(module, id) == SpvStorageClassPrivate)
            tracker->taints[id] = add_private_variable(rewriter, taint_type(rewriter, pointee_of(module, id)),
                                                       first_taint(tracker, id));
    }
    return task_running(rewriter->task);
}

void taint_tracker_free(struct taint_tracker *tracker)
{
    taint_flow_free(&tracker->flow);
    free(tracker->taints);
    free(tracker->is_within_leaf);
}
