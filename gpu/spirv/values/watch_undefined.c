/* The watch of undefined values. It gives each operation's result the taints of its operands, adds its own
 * where they are outside its domain, and shows the runtime each taint that is used. undefined_watch.glsl says
 * why.
 *
 * The race watch runs it too, with reads of unwritten shared memory as the only origins. */
#include "gpu/spirv/core/blocks.h"
#include "gpu/spirv/core/grammar.h"
#include "gpu/spirv/core/pointers.h"
#include "gpu/spirv/values/domains.h"
#include "gpu/spirv/values/shuffles.h"
#include "gpu/spirv/values/taint_tracker.h"

struct undefined_watch {
    struct rewriter *rewriter;
    struct module *module;
    struct taint_tracker tracker;
    struct float_reader reader;
    const uint32_t *held_merge; /* it must stay just before its branch, so it waits while that is looked at */
    word_list ids;
};

static bool finds_undefined(const struct undefined_watch *watch)
{
    return watch_is_on(watch->rewriter, WATCH_UNDEFINED) && !watch->rewriter->position.in_header;
}

static bool is_tracked_value(const struct undefined_watch *watch, uint32_t id)
{
    return is_plain_value(watch->module, id) && is_tracked(&watch->tracker, id);
}

/* The instruction as the kernel had it, before any pass replaced an index. */
static const uint32_t *as_given(const struct module *module, const uint32_t *at)
{
    return base_operand(at) ? definition_of(module, operand_of(at, 1)) : at;
}

/* Replaces `watch->ids` with the tracked values among the instruction's operands. */
static void list_tracked_operands(struct undefined_watch *watch, const uint32_t *at)
{
    list_id_operands(watch->module, at, &watch->ids);
    size_t count = 0;
    for (size_t i = 0; i < watch->ids.count; i++) {
        uint32_t id = operand_of(at, watch->ids.items[i]);
        if (watch->ids.items[i] >= opcode_info(opcode(at)).first_input && is_tracked_value(watch, id))
            watch->ids.items[count++] = id;
    }
    watch->ids.count = count;
}

/* ---- Copies ---- */

/* Whether it only moves values or their parts about, so that its taint is made in the same way. */
static bool is_copy(SpvOp op)
{
    return op == SpvOpPhi || op == SpvOpSelect || op == SpvOpCopyObject || op == SpvOpCopyLogical ||
           (op >= SpvOpVectorExtractDynamic && op <= SpvOpCompositeInsert);
}

/* A load of a scalar or a vector, and any operation, give an origin to what was unwritten. */
static bool may_lack_origin(const struct module *module, uint32_t id)
{
    SpvOp op = opcode(definition_of(module, id));
    bool is_aggregate = scalar_type(shape_of_type(module, type_of(module, id)).scalar) == TYPE_NONE;
    return is_copy(op) || is_aggregate || op == SpvOpUndef || op == SpvOpFunctionParameter ||
           op == SpvOpFunctionCall || value_between_lanes(definition_of(module, id));
}

/* Whether the taints of the operands and the result have all the parts that the instruction names. */
static bool parts_are_mirrored(const struct undefined_watch *watch, const uint32_t *at)
{
    const struct module *module = watch->module;
    SpvOp op = opcode(at);
    bool has_parts = taint_parts(watch->rewriter, operand_of(at, 0)) > 0;
    if (op == SpvOpSelect)
        return has_parts || is_defined_by(module, type_of(module, input_of(at, 0)), SpvOpTypeBool);
    if (op == SpvOpCompositeConstruct)
        return has_parts;
    if (op == SpvOpVectorShuffle)
        return has_parts && taint_parts(watch->rewriter, type_of(module, input_of(at, 0))) > 0 &&
               taint_parts(watch->rewriter, type_of(module, input_of(at, 1))) > 0;
    if (op == SpvOpVectorExtractDynamic || op == SpvOpVectorInsertDynamic)
        return taint_parts(watch->rewriter, type_of(module, input_of(at, 0))) > 0;
    if (op != SpvOpCompositeExtract && op != SpvOpCompositeInsert)
        return true;

    uint32_t composite = op == SpvOpCompositeExtract ? 2 : 3;
    uint32_t type = type_of(module, operand_of(at, composite));
    for (uint32_t i = composite + 1; i < operand_count(at); i++) {
        if (operand_of(at, i) >= taint_parts(watch->rewriter, type))
            return false;
        type = type_of_part(module, type, operand_of(at, i));
    }
    return true;
}

/* Whether operand `i` of a copy is a value that is moved, and not a label, a literal, a condition or an
 * index. */
static bool is_moved(const uint32_t *at, uint32_t i)
{
    switch (opcode(at)) {
    case SpvOpPhi: return i % 2 == 0;
    case SpvOpSelect: return i > 2;
    case SpvOpCompositeConstruct: return true;
    case SpvOpVectorShuffle:
    case SpvOpVectorInsertDynamic:
    case SpvOpCompositeInsert: return i <= 3;
    default: return i == 2;
    }
}

/* Adds the same instruction on taints. A phi may have been referred to already, and nothing may come before
 * it. */
static uint32_t mirror_copy(struct undefined_watch *watch, const uint32_t *at)
{
    struct module *module = watch->module;
    bool is_phi = opcode(at) == SpvOpPhi;
    uint32_t taint = is_phi ? taint_of(&watch->tracker, operand_of(at, 1)) : new_id(module);
    word_list operands = {0};
    add_words(module->task, &operands, WORDS(taint_type(watch->rewriter, operand_of(at, 0)), taint));
    for (uint32_t i = 2; i < operand_count(at); i++)
        add_words(module->task, &operands,
                  WORDS(is_moved(at, i) ? taint_of(&watch->tracker, operand_of(at, i)) : operand_of(at, i)));
    add_instruction(module, SECTION_CODE, opcode(at) == SpvOpCopyLogical ? SpvOpCopyObject : opcode(at),
                    operands.items, operands.count);
    free(operands.items);
    return taint;
}

/* ---- Operations ---- */

/* Joins two taints of a scalar or a vector, component by component. Either may be 0, which stands for none.
 */
static uint32_t join_components(struct undefined_watch *watch, uint32_t type, uint32_t first, uint32_t second)
{
    struct module *module = watch->module;
    uint32_t parts = taint_parts(watch->rewriter, type);
    if (parts == 0 || !first || !second)
        return join_taints(module, first, second);
    uint32_t booleans = intern_type(module, SpvOpTypeVector, WORDS(bool_type(module), parts));
    uint32_t is_clean =
        add_value(module, SpvOpIEqual, booleans, WORDS(first, taint_constant(watch->rewriter, type, 0)));
    return add_value(module, SpvOpSelect, uint_type(module, parts), WORDS(is_clean, second, first));
}

/* What an operand adds to the taint of a result. `flat_type` is the result's if that is a vector, and
 * otherwise 0. */
static uint32_t share_of_operand(struct undefined_watch *watch, uint32_t id, uint32_t flat_type)
{
    struct rewriter *rewriter = watch->rewriter;
    uint32_t type = type_of(watch->module, id);
    uint32_t taint = taint_of(&watch->tracker, id);
    bool is_alike = is_defined_by(watch->module, type, SpvOpTypeVector) &&
                    taint_parts(rewriter, type) == taint_parts(rewriter, flat_type);
    if (!is_alike)
        taint = spread_taint(rewriter, flat_type, any_taint(rewriter, type, taint));
    return may_lack_origin(watch->module, id) ? locate_unwritten(&watch->tracker, flat_type, taint, NULL)
                                              : taint;
}

/* `false && x` is defined whatever x is, and so is `true || x`. */
static uint32_t unless_decided(struct undefined_watch *watch, const uint32_t *at, uint32_t taint)
{
    struct module *module = watch->module;
    uint32_t zero = uint_constant(module, 0);
    for (uint32_t i = 0; i < 2; i++) {
        uint32_t operand = input_of(at, i);
        uint32_t decides = opcode(at) == SpvOpLogicalOr ? operand : add_negation(module, operand);
        uint32_t is_defined = add_comparison(module, SpvOpIEqual, taint_of(&watch->tracker, operand), zero);
        taint = add_uint_choice(module, add_both(module, decides, is_defined), zero, taint);
    }
    return taint;
}

/* An operand's taint comes before the operation's own, since it is the earlier cause. */
static uint32_t taint_of_operation(struct undefined_watch *watch, const uint32_t *at)
{
    struct rewriter *rewriter = watch->rewriter;
    uint32_t type = operand_of(at, 0);
    uint32_t flat_type = is_defined_by(watch->module, type, SpvOpTypeVector) ? type : 0;
    uint32_t taint = 0;
    list_tracked_operands(watch, as_given(watch->module, at));
    for (size_t i = 0; i < watch->ids.count; i++)
        taint =
            join_components(watch, flat_type, taint, share_of_operand(watch, watch->ids.items[i], flat_type));
    if (finds_undefined(watch) && domain_can_be_checked(rewriter, at))
        taint = join_components(watch, flat_type, taint, check_domain(&watch->reader, at));

    if (!taint)
        return taint_constant(rewriter, type, 0);
    if (!flat_type && (opcode(at) == SpvOpLogicalAnd || opcode(at) == SpvOpLogicalOr) &&
        is_defined_by(watch->module, type, SpvOpTypeBool))
        return unless_decided(watch, at, taint);
    return flat_type ? taint : spread_taint(rewriter, type, taint);
}

static uint32_t taint_of_shuffle(struct undefined_watch *watch, const uint32_t *at)
{
    struct rewriter *rewriter = watch->rewriter;
    uint32_t type = operand_of(at, 0);
    uint32_t value = value_between_lanes(at);
    uint32_t moved = is_tracked(&watch->tracker, value)
                         ? move_taint_between_lanes(rewriter, at, taint_of(&watch->tracker, value))
                         : 0;
    uint32_t own = finds_undefined(watch) && reads_other_lane(at)
                       ? spread_taint(rewriter, type, check_source_lane(rewriter, at))
                       : 0;
    return own || moved ? join_components(watch, type, own, moved) : taint_constant(rewriter, type, 0);
}

static uint32_t taint_of_copy_result(struct undefined_watch *watch, const uint32_t *at)
{
    uint32_t type = operand_of(at, 0);
    uint32_t taint = mirror_copy(watch, at);
    bool is_flat =
        taint_parts(watch->rewriter, type) == 0 || is_defined_by(watch->module, type, SpvOpTypeVector);
    if (opcode(at) != SpvOpSelect || !is_flat || !is_tracked(&watch->tracker, input_of(at, 0)))
        return taint;
    return join_components(watch, type, share_of_operand(watch, input_of(at, 0), type), taint);
}

/* A value that is put into a part of a leaf makes all of it defined, as a store does. */
static void give_taint(struct undefined_watch *watch, const uint32_t *at)
{
    struct taint_tracker *tracker = &watch->tracker;
    SpvOp op = opcode(at);
    uint32_t result = operand_of(at, 1);
    if (op == SpvOpPhi)
        mirror_copy(watch, at);
    else if (reads_shared_memory(watch->rewriter, at))
        map_put(watch->module->task, &watch->rewriter->taints_of_reads, result, taint_of(tracker, result));
    else if (is_copy(op) && parts_are_mirrored(watch, at))
        set_taint(tracker, result, taint_of_copy_result(watch, at));
    else if (op == SpvOpCompositeInsert)
        set_taint(tracker, result, taint_constant(watch->rewriter, operand_of(at, 0), 0));
    else if (value_between_lanes(at))
        set_taint(tracker, result, taint_of_shuffle(watch, at));
    else if (op != SpvOpUndef)
        set_taint(tracker, result, taint_of_operation(watch, at));
}

/* ---- Uses ---- */

/* An image may have fewer channels than the four of a texel, so only the first is sure to be stored. */
static void use_value(struct undefined_watch *watch, const uint32_t *at, uint32_t id)
{
    struct rewriter *rewriter = watch->rewriter;
    uint32_t type = type_of(watch->module, id);
    uint32_t taint = taint_of(&watch->tracker, id);
    bool is_texel =
        opcode(at) == SpvOpImageWrite && id == operand_of(at, 2) && taint_parts(rewriter, type) > 0;
    uint32_t word =
        is_texel ? add_uint_component(watch->module, taint, 0) : taint_of_copy(rewriter, type, taint);
    if (may_lack_origin(watch->module, id))
        word = locate_unwritten(&watch->tracker, 0, word, NULL);
    call_helper(rewriter, HELPER_USE_VALUE, WORDS(word));
}

static void watch_uses(struct undefined_watch *watch, const uint32_t *at)
{
    SpvOp op = opcode(at);
    bool is_chain = base_operand(at) && op != SpvOpCopyObject;
    bool decides = op == SpvOpBranchConditional || op == SpvOpSwitch;
    if (watch->rewriter->position.in_header ||
        (!is_chain && !decides && !acts_on_memory(watch->rewriter, at)))
        return;
    list_tracked_operands(watch, as_given(watch->module, at));
    for (size_t i = 0; i < watch->ids.count; i++)
        use_value(watch, at, watch->ids.items[i]);
}

/* ---- The pass ---- */

/* The taint comes before the operation, so that its finding is earlier than any NaN that the operation makes.
 */
static void watch_instruction(void *context, uint32_t *at)
{
    struct undefined_watch *watch = context;
    SpvOp op = opcode(at);
    if (op == SpvOpSelectionMerge || op == SpvOpLoopMerge) {
        watch->held_merge = at;
        return;
    }
    watch_uses(watch, at);
    if (watch->held_merge)
        copy_instruction(watch->module, SECTION_CODE, watch->held_merge);
    watch->held_merge = NULL;

    if (!track_storage(&watch->tracker, at)) {
        if (opcode_info(op).has_result_type && is_tracked_value(watch, operand_of(at, 1)))
            give_taint(watch, at);
        copy_instruction(watch->module, SECTION_CODE, at);
        forget_written_taints(&watch->tracker, at);
    }
    if (finds_undefined(watch))
        follow_floats(&watch->reader, at);
}

static void add_undefined_watch(struct rewriter *rewriter, void *state)
{
    (void)state;
    struct undefined_watch watch = {.rewriter = rewriter, .module = &rewriter->module};
    if (taint_tracker_open(&watch.tracker, rewriter) && float_reader_open(&watch.reader, rewriter))
        rewrite_code(rewriter, watch_instruction, &watch);
    taint_tracker_free(&watch.tracker);
    float_reader_free(&watch.reader);
    free(watch.ids.items);
}

static enum unchecked_kind find_undefined_gap(const struct rewriter *rewriter, const void *state,
                                              const uint32_t *at)
{
    (void)state;
    const struct module *module = &rewriter->module;
    if (!watch_is_on(rewriter, WATCH_UNDEFINED))
        return UNCHECKED_NOTHING;
    if (has_domain(rewriter, at) && !domain_can_be_checked(rewriter, at))
        return UNCHECKED_OTHER_OPERANDS;
    uint32_t root = opcode(at) == SpvOpLoad ? root_of(module, input_of(at, 0)) : 0;
    bool may_be_blank = is_own_pointer(module, root) && !operand_of(definition_of(module, root), 3);
    return may_be_blank && is_too_large_to_taint(rewriter, pointee_of(module, root)) ? UNCHECKED_LARGE_LOCALS
                                                                                     : UNCHECKED_NOTHING;
}

const struct pass undefined_watch_pass = {.instrument = add_undefined_watch, .find_gap = find_undefined_gap};
