/* The NaN watch. It shows the runtime the bits of each floating-point operation that can make a NaN or an
 * infinity, of each float that arrives from memory, and of each that leaves the thread or decides something.
 * nan_watch.glsl works out what to log. */
#include "gpu/spirv/core/grammar.h"
#include "gpu/spirv/core/recent.h"
#include "gpu/spirv/values/float_operations.h"
#include "gpu/spirv/values/nan_arrivals.h"
#include "gpu/spirv/values/nan_gaps.h"

#include <spirv/unified1/GLSL.std.450.h>

enum { MAX_OPERANDS = 3, MAGNITUDE = 0x7FFFFFFF };

struct nan_watch {
    struct rewriter *rewriter;
    struct module *module;
    struct float_reader reader;
    uint32_t printf_set;
};

static void settle(struct nan_watch *watch)
{
    call_helper(watch->rewriter, HELPER_SETTLE_NANS, NULL, 0);
}

/* Component `i` of an operand. A scalar serves every component. */
static uint32_t component_of(const struct floats *floats, uint32_t i)
{
    return floats->bits[i < floats->count ? i : 0];
}

/* ---- Operations ---- */

/* Notes each component of a result, or one for all if they depend on each other. An operand that is no float
 * shows as 0. */
static void note_result(struct nan_watch *watch, uint32_t site, enum dependence dependence,
                        const struct floats *result, const struct floats operands[MAX_OPERANDS])
{
    struct rewriter *rewriter = watch->rewriter;
    bool is_across = dependence == ACROSS_COMPONENTS;
    uint32_t operand_limits = operands[0].count ? operands[0].limits : result->limits;
    for (uint32_t component = 0; component < (is_across ? 1 : result->count); component++) {
        uint32_t shown[MAX_OPERANDS];
        for (size_t i = 0; i < MAX_OPERANDS; i++) {
            if (operands[i].count == 0)
                shown[i] = uint_constant(watch->module, 0);
            else
                shown[i] =
                    is_across ? largest_of(rewriter, &operands[i]) : component_of(&operands[i], component);
        }
        uint32_t vector = add_uint_vector(watch->module, shown, MAX_OPERANDS);
        uint32_t value = is_across ? largest_of(rewriter, result) : result->bits[component];
        call_helper(rewriter, HELPER_NOTE_OPERATION,
                    WORDS(site, value, result->limits, vector, operand_limits,
                          bool_constant(watch->module, operands[2].count != 0)));
        settle(watch);
    }
    rewriter->keeps |= KEEPS_NANS;
}

static uint32_t site_of(struct nan_watch *watch, const uint32_t *at, const struct float_operation *operation,
                        uint32_t operand)
{
    bool takes_doubles = float_width_of_value(watch->rewriter, operand) == 64;
    return operation_site(watch->rewriter, at, operation->name, operation->format,
                          takes_doubles ? TYPE_F64 : TYPE_F32);
}

/* Replaces each float with the greatest magnitude among the lanes that the operation takes in. `how` is its
 * group operation, and `cluster` the id of its cluster's size, or 0. */
static void spread_over_lanes(struct nan_watch *watch, uint32_t how, uint32_t cluster, struct floats *floats)
{
    struct module *module = watch->module;
    SpvCapability capability =
        cluster ? SpvCapabilityGroupNonUniformClustered : SpvCapabilityGroupNonUniformArithmetic;
    for (uint32_t i = 0; i < floats->count; i++) {
        uint32_t magnitude =
            add_uint_operation(module, SpvOpBitwiseAnd, floats->bits[i], uint_constant(module, MAGNITUDE));
        const uint32_t operands[] = {how, magnitude, cluster};
        floats->bits[i] = add_subgroup_value(watch->rewriter, capability, SpvOpGroupNonUniformUMax,
                                             uint_type(module, 1), operands, cluster ? 3 : 2);
    }
}

/* Whether it is a conversion whose result can hold the magnitude of any input, or is told to saturate. */
static bool is_safe_conversion(const struct rewriter *rewriter, const uint32_t *at)
{
    uint32_t result_width = float_width(rewriter, operand_of(at, 0));
    SpvOp op = opcode(at);
    if (op != SpvOpFConvert && op != SpvOpConvertSToF && op != SpvOpConvertUToF)
        return false;
    if (result_width == 8)
        return decoration_of(&rewriter->module, operand_of(at, 1),
                             (SpvDecoration)DECORATION_SATURATED_CONVERSION) != NO_NUMBER;
    return op == SpvOpFConvert ? result_width > float_width_of_value(rewriter, input_of(at, 0))
                               : result_width > 16;
}

/* What is loaded from memory has really been narrow. */
static void watch_widening(struct nan_watch *watch, const uint32_t *at)
{
    struct rewriter *rewriter = watch->rewriter;
    const uint32_t *source = definition_of(watch->module, input_of(at, 0));
    bool is_loaded =
        loaded_pointer(source) && storage_of_pointer(rewriter, loaded_pointer(source)) != STORAGE_LOCAL;
    if (is_loaded || float_width_of_value(rewriter, input_of(at, 0)) >= 32 ||
        float_width(rewriter, operand_of(at, 0)) != 32)
        return;
    struct floats narrow = floats_of_value(&watch->reader, input_of(at, 0));
    struct floats wide = floats_of_value(&watch->reader, operand_of(at, 1));
    for (uint32_t i = 0; i < wide.count; i++)
        call_helper(rewriter, HELPER_NOTE_WIDENING, WORDS(wide.bits[i], narrow.limits));
}

/* The elements of a cooperative matrix may be made from those of any lane. */
static void watch_operation(struct nan_watch *watch, const uint32_t *at,
                            const struct float_operation *operation)
{
    struct module *module = watch->module;
    if (opcode(at) == SpvOpFConvert)
        watch_widening(watch, at);
    if (is_safe_conversion(watch->rewriter, at))
        return;
    struct floats result = floats_of_value(&watch->reader, operand_of(at, 1));
    if (result.count == 0)
        return;

    struct floats operands[MAX_OPERANDS];
    for (uint32_t i = 0; i < MAX_OPERANDS; i++) {
        operands[i] = floats_of_value(&watch->reader, input_of(at, i));
        if (is_cooperative_matrix(module, type_of(module, input_of(at, i))))
            spread_over_lanes(watch, SpvGroupOperationReduce, 0, &operands[i]);
    }
    bool is_matrix = is_cooperative_matrix(module, operand_of(at, 0));
    struct float_operation shown = *operation;
    if (is_matrix && operation->dependence == BY_COMPONENT)
        shown.format = cooperative_format(operation);
    note_result(watch, site_of(watch, at, &shown, input_of(at, 0)), operation->dependence, &result, operands);

    /* These overflow easily, and a NaN that comes of it would take the place of their note. */
    if (opcode(at) == SpvOpFDiv ||
        (opcode(at) == SpvOpExtInst && glsl_instruction(watch->rewriter, at) != GLSLstd450Fma))
        call_helper(watch->rewriter, HELPER_SETTLE_NANS_NOW, NULL, 0);
}

static void watch_subgroup_arithmetic(struct nan_watch *watch, const uint32_t *at)
{
    enum { HOW = 3, VALUE, CLUSTER };
    struct floats result = floats_of_value(&watch->reader, operand_of(at, 1));
    if (result.count == 0 || operand_of(at, HOW) > SpvGroupOperationClusteredReduce)
        return;
    struct floats operands[MAX_OPERANDS] = {floats_of_value(&watch->reader, operand_of(at, VALUE))};
    spread_over_lanes(watch, operand_of(at, HOW), operand_of(at, CLUSTER), &operands[0]);
    uint32_t site = site_of(watch, at, find_core_operation(opcode(at)), operand_of(at, VALUE));
    note_result(watch, site, BY_COMPONENT, &result, operands);
}

/* ---- Floats that leave the thread, or decide something ---- */

static void note_store(void *context, const struct floats *floats)
{
    struct nan_watch *watch = context;
    call_helper(watch->rewriter, HELPER_NOTE_STORE,
                WORDS(largest_of(watch->rewriter, floats), floats->limits));
    settle(watch);
}

static void watch_outgoing(struct nan_watch *watch, uint32_t value)
{
    /* Some compilers keep floats in buffers of integers. */
    const uint32_t *source = definition_of(watch->module, value);
    if (opcode(source) == SpvOpBitcast && float_width_of_value(watch->rewriter, input_of(source, 0)))
        value = input_of(source, 0);
    visit_floats(&watch->reader, value, note_store, watch);
}

/* The sum that an atomic has stored is worked out again from what it found. */
static void watch_atomic_sum(struct nan_watch *watch, const uint32_t *at)
{
    enum { TERM = 5 };
    uint32_t type = operand_of(at, 0);
    uint32_t term = readable_value(&watch->reader, operand_of(at, TERM));
    uint32_t sum = add_value(watch->module, SpvOpFAdd, type, WORDS(operand_of(at, 1), term));
    struct floats result = floats_of(&watch->reader, type, sum);
    if (result.count == 0)
        return;
    struct floats operands[MAX_OPERANDS] = {floats_of(&watch->reader, type, operand_of(at, 1)),
                                            floats_of(&watch->reader, type, term)};
    note_result(watch, site_of(watch, at, find_core_operation(SpvOpFAdd), operand_of(at, TERM)), BY_COMPONENT,
                &result, operands);
    note_store(watch, &result);
}

/* Halves that are packed into an integer are out of sight from then on, so packing them counts as a
 * conversion and a store. */
static void watch_packing(struct nan_watch *watch, const uint32_t *at)
{
    struct module *module = watch->module;
    uint32_t unpacked =
        add_value(module, SpvOpExtInst, float_type(module, 2),
                  WORDS(watch->rewriter->glsl_set, GLSLstd450UnpackHalf2x16, operand_of(at, 1)));
    struct floats halves = floats_of(&watch->reader, type_of(module, input_of(at, 0)), unpacked);
    if (halves.count == 0)
        return;
    halves.limits = limits_of_half(module);
    struct floats operands[MAX_OPERANDS] = {floats_of_value(&watch->reader, input_of(at, 0))};
    note_result(watch, site_of(watch, at, find_core_operation(SpvOpFConvert), 0), BY_COMPONENT, &halves,
                operands);
    note_store(watch, &halves);
}

/* Shows the runtime what became of each float operand from `first` on. `helper` takes that operand and the
 * result. */
static void watch_fate(struct nan_watch *watch, const uint32_t *at, uint32_t first, enum helper helper)
{
    struct rewriter *rewriter = watch->rewriter;
    bool gives_same_floats = opcode(at) == SpvOpSelect || opcode(at) == SpvOpExtInst;
    struct floats result =
        gives_same_floats ? floats_of_value(&watch->reader, operand_of(at, 1)) : (struct floats){0};
    bool has_any = false;
    for (uint32_t operand = first; operand < operand_count(at); operand++) {
        struct floats floats = floats_of_value(&watch->reader, operand_of(at, operand));
        for (uint32_t i = 0; i < floats.count; i++) {
            uint32_t outcome = result.count ? component_of(&result, i) : uint_constant(watch->module, 0);
            if (result.count > 1 && result.count != floats.count)
                outcome = largest_of(rewriter, &result);
            call_helper(rewriter, helper, WORDS(floats.bits[i], outcome, floats.limits));
            has_any = true;
        }
    }
    if (has_any && helper == HELPER_NOTE_CHOICE)
        call_helper(rewriter, HELPER_SETTLE_NANS_NOW, NULL, 0);
}

/* Any function may give a number for a NaN, depending on the driver. Three are defined to. */
static void watch_extended(struct nan_watch *watch, const uint32_t *at)
{
    enum { FIRST_INPUT = 4 };
    switch (glsl_instruction(watch->rewriter, at)) {
    case GLSLstd450Bad:
        if (is_from_set(at, watch->printf_set))
            watch_fate(watch, at, FIRST_INPUT, HELPER_NOTE_USE);
        break;
    case GLSLstd450Fma:
    case GLSLstd450FAbs: break;
    case GLSLstd450PackHalf2x16: watch_packing(watch, at); break;
    case GLSLstd450NMin:
    case GLSLstd450NMax:
    case GLSLstd450NClamp: watch_fate(watch, at, FIRST_INPUT, HELPER_NOTE_CHOICE); break;
    default: watch_fate(watch, at, FIRST_INPUT, HELPER_NOTE_USE); break;
    }
}

/* The texel that a NaN chooses is anyone's guess. */
static void watch_coordinates(struct nan_watch *watch, const uint32_t *at)
{
    struct floats floats = floats_of_value(&watch->reader, input_of(at, 1));
    if (floats.count > 0)
        call_helper(
            watch->rewriter, HELPER_NOTE_USE,
            WORDS(largest_of(watch->rewriter, &floats), uint_constant(watch->module, 0), floats.limits));
}

static bool leaves_thread(const struct rewriter *rewriter, uint32_t pointer)
{
    return storage_of_pointer(rewriter, pointer) != STORAGE_LOCAL;
}

static void watch_departures(struct nan_watch *watch, const uint32_t *at)
{
    SpvOp op = opcode(at);
    bool is_comparison = op >= SpvOpFOrdEqual && op <= SpvOpFUnordGreaterThanEqual;
    if (op == SpvOpIsNan || op == SpvOpSelect || (is_comparison && input_of(at, 0) == input_of(at, 1))) {
        watch_fate(watch, at, 2, HELPER_NOTE_CHOICE);
    } else if (is_comparison || op == SpvOpConvertFToS || op == SpvOpConvertFToU || op == SpvOpBitcast) {
        watch_fate(watch, at, 2, HELPER_NOTE_USE);
    } else if (op == SpvOpExtInst) {
        watch_extended(watch, at);
    } else if (reads_image(op)) {
        watch_coordinates(watch, at);
    } else if (op == SpvOpAtomicFAddEXT) {
        watch_atomic_sum(watch, at);
    } else if (stored_value(at) &&
               (op == SpvOpImageWrite || leaves_thread(watch->rewriter, stored_pointer(at)))) {
        watch_outgoing(watch, stored_value(at));
    } else if (value_given_to_lanes(at)) {
        watch_outgoing(watch, value_given_to_lanes(at));
    }
}

/* ---- The pass ---- */

/* A logging call takes the bits of what it is given. Nothing else that gputrace.glsl does is the kernel's. */
static void watch_instruction(void *context, uint32_t *at)
{
    struct nan_watch *watch = context;
    struct rewriter *rewriter = watch->rewriter;
    copy_instruction(watch->module, SECTION_CODE, at);
    if (rewriter->position.in_header) {
        if (opcode(at) == SpvOpBitcast)
            watch_fate(watch, at, 2, HELPER_NOTE_USE);
        return;
    }

    follow_floats(&watch->reader, at);
    const struct float_operation *operation = operation_of(rewriter, at);
    if (opcode(at) == SpvOpGroupNonUniformFAdd || opcode(at) == SpvOpGroupNonUniformFMul) {
        watch_subgroup_arithmetic(watch, at);
        watch_outgoing(watch, operand_of(at, 1));
    } else if (operation) {
        watch_operation(watch, at, operation);
    } else {
        watch_arrival(&watch->reader, at);
    }
    watch_departures(watch, at);
}

static void add_nan_watch(struct rewriter *rewriter, void *state)
{
    (void)state;
    struct nan_watch watch = {.rewriter = rewriter,
                              .module = &rewriter->module,
                              .printf_set = find_import(&rewriter->module, PRINTF_SET)};
    if (float_reader_open(&watch.reader, rewriter))
        rewrite_code(rewriter, watch_instruction, &watch);
    float_reader_free(&watch.reader);
}

const struct pass nan_watch_pass = {.instrument = add_nan_watch, .find_gap = find_nan_gap};
