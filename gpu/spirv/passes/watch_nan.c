/* The NaN watch. After each floating-point operation that can make a NaN or an infinity, and each load and
 * store of a float, it adds a call that shows the runtime the bits involved. nan_watch.glsl decides what to
 * log. */
#include "gpu/spirv/passes/float_values.h"
#include "gpu/spirv/passes/nan_gaps.h"

#include "gpu/spirv/core/grammar.h"

#include <spirv/unified1/GLSL.std.450.h>

enum {
    MAX_FLOATS = MAX_VECTOR_SIZE * MAX_VECTOR_SIZE, /* in a matrix */
    MAX_OPERANDS = 3,
    SLOTS_PER_ENTRY = 4 /* its first, its identity, its step and its operands */
};

struct nan_watch {
    struct rewriter *rewriter;
    struct module *module;
    uint32_t glsl_set; /* the id of GLSL.std.450, or 0 */
    struct source_position position;
    struct map tags; /* by a hash of name, message, location and type */
};

/* The floats in a value, as the runtime takes them. All are the ids of uints. */
struct floats {
    uint32_t bits[MAX_FLOATS]; /* of a float, of a half once widened, or the high word of a double */
    uint32_t count;
    uint32_t infinity; /* in the same form */
};

/* ---- Taking values apart ---- */

static void append_float(struct floats *floats, uint32_t bits)
{
    assert(floats->count < MAX_FLOATS);
    floats->bits[floats->count++] = bits;
}

static void append_doubles(struct module *module, struct shape shape, uint32_t value, struct floats *floats)
{
    for (uint32_t i = 0; i < shape.components; i++) {
        uint32_t component =
            extract_component(module, operand_of(shape.scalar, 0), value, shape.components, i);
        uint32_t words = add_value(module, SpvOpBitcast, uint_type(module, 2), WORDS(component));
        append_float(floats, extract_component(module, uint_type(module, 1), words, 2, 1));
    }
    floats->infinity = uint_constant(module, F64_INFINITY);
}

/* Takes a value of `count` 32-bit floats. */
static void append_singles(struct module *module, uint32_t count, uint32_t value, struct floats *floats)
{
    uint32_t bits = add_value(module, SpvOpBitcast, uint_type(module, count), WORDS(value));
    for (uint32_t i = 0; i < count; i++)
        append_float(floats, extract_component(module, uint_type(module, 1), bits, count, i));
    floats->infinity = uint_constant(module, F32_INFINITY);
}

/* A driver may cancel our widening against the narrowing that made a half, as Mesa does. We then see the
 * number that went in. If that is too large for a half, this makes it the infinity that the half holds. */
static uint32_t restore_overflow(struct module *module, uint32_t bits)
{
    enum { MAGNITUDE = 0x7FFFFFFF, LEAST_OVERFLOW = 0x477FF000 /* 65520 */ };
    uint32_t magnitude = add_uint_operation(module, SpvOpBitwiseAnd, bits, uint_constant(module, MAGNITUDE));
    uint32_t excess = add_uint_operation(module, SpvOpISub, magnitude, uint_constant(module, LEAST_OVERFLOW));
    uint32_t is_too_large =
        add_comparison(module, SpvOpULessThan, excess, uint_constant(module, F32_INFINITY - LEAST_OVERFLOW));
    uint32_t sign = add_uint_operation(module, SpvOpISub, bits, magnitude);
    uint32_t infinity = add_uint_operation(module, SpvOpBitwiseOr, sign, uint_constant(module, F32_INFINITY));
    return add_uint_choice(module, is_too_large, infinity, bits);
}

/* Takes a value of `count` halves that have been widened. */
static void append_halves(struct module *module, uint32_t count, uint32_t widened, struct floats *floats)
{
    append_singles(module, count, widened, floats);
    for (uint32_t i = floats->count - count; i < floats->count; i++)
        floats->bits[i] = restore_overflow(module, floats->bits[i]);
}

static void append_vector(struct module *module, uint32_t type, uint32_t value, struct floats *floats)
{
    struct shape shape = shape_of_type(module, type);
    uint32_t width = operand_of(shape.scalar, 1);
    if (width == 64) {
        append_doubles(module, shape, value, floats);
        return;
    }
    if (width == 16) {
        uint32_t widened =
            add_value(module, SpvOpFConvert, float_type(module, shape.components), WORDS(value));
        append_halves(module, shape.components, widened, floats);
        return;
    }
    append_singles(module, shape.components, value, floats);
}

/* Adds code that takes the bits of a float, or of a vector or a matrix of them. Any other value has none. */
static struct floats floats_of(struct module *module, uint32_t type, uint32_t value)
{
    struct floats floats = {0};
    if (!float_width(module, type))
        return floats;

    const uint32_t *definition = definition_of(module, type);
    if (opcode(definition) != SpvOpTypeMatrix) {
        append_vector(module, type, value, &floats);
        return floats;
    }
    uint32_t column_type = operand_of(definition, 1);
    uint32_t columns = MIN(operand_of(definition, 2), MAX_VECTOR_SIZE);
    for (uint32_t i = 0; i < columns; i++) {
        uint32_t column = add_value(module, SpvOpCompositeExtract, column_type, WORDS(value, i));
        append_vector(module, column_type, column, &floats);
    }
    return floats;
}

/* Adds code that picks the greatest magnitude. A NaN's bits exceed an infinity's, so that is the worst. */
static uint32_t largest_of(struct nan_watch *watch, const struct floats *floats)
{
    assert(floats->count > 0);
    uint32_t largest = floats->bits[0];
    for (uint32_t i = 1; i < floats->count; i++)
        largest = call_helper(watch->rewriter, HELPER_LARGER, WORDS(largest, floats->bits[i]));
    return largest;
}

/* ---- Tags ---- */

/* Returns the id of a constant that holds the tag. Like operations on one line share a tag. With no line to
 * go by, each instruction has its own, named after the id that `spirv-dis --raw-id` shows. */
static uint32_t tag_for(struct nan_watch *watch, const uint32_t *at, const char *name, const char *format,
                        enum type operand_type)
{
    uint32_t location = watch->position.location;
    struct brief full_name = location_has_line(watch->rewriter->symbols, location)
                                 ? brief("%s", name)
                                 : brief("%s %%%" PRIu32, name, operand_of(at, 1));
    const uint64_t parts[] = {string_key(full_name.text), string_key(format), location, operand_type};
    uint64_t key = bytes_key(parts, sizeof parts);

    uint32_t tag = map_get(&watch->tags, key);
    if (tag == MAP_ABSENT) {
        struct message message = {.format = (char *)format, .operands = operand_type};
        tag = add_tag(watch->rewriter, full_name.text, &message);
        map_put(watch->module->task, &watch->tags, key, tag);
    }
    return uint_constant(watch->module, tag);
}

static uint32_t location_constant(const struct nan_watch *watch)
{
    return uint_constant(watch->module, watch->position.location);
}

/* ---- Operations ---- */

/* Adds a call to watch_operation() for each component of a result, or one for all if they depend on each
 * other. */
static void watch_result(struct nan_watch *watch, const uint32_t *at, const struct float_operation *operation,
                         const struct floats *result)
{
    struct module *module = watch->module;
    bool is_across = operation->dependence == ACROSS_COMPONENTS;
    uint32_t first_operand = opcode(at) == SpvOpExtInst ? 4 : 2;

    /* A scalar operand serves every component, and one that is no float shows as 0. */
    struct floats operands[MAX_OPERANDS];
    uint32_t shown[MAX_OPERANDS];
    uint32_t operand_infinity = result->infinity;
    for (uint32_t i = 0; i < MAX_OPERANDS; i++) {
        uint32_t id = operand_of(at, first_operand + i);
        operands[i] = floats_of(module, type_of(module, id), id);
        if (operands[i].count == 0) {
            shown[i] = uint_constant(module, 0);
            continue;
        }
        shown[i] = is_across ? largest_of(watch, &operands[i]) : operands[i].bits[0];
        operand_infinity = operands[i].infinity;
    }

    bool takes_doubles = float_width_of_value(module, operand_of(at, first_operand)) == 64;
    uint32_t tag =
        tag_for(watch, at, operation->name, operation->format, takes_doubles ? TYPE_F64 : TYPE_F32);
    uint32_t calls = is_across ? 1 : result->count;
    for (uint32_t component = 0; component < calls; component++) {
        for (size_t i = 0; i < MAX_OPERANDS; i++)
            if (!is_across && component < operands[i].count)
                shown[i] = operands[i].bits[component];
        uint32_t vector =
            add_value(module, SpvOpCompositeConstruct, uint_type(module, 3), shown, MAX_OPERANDS);
        uint32_t value = is_across ? largest_of(watch, result) : result->bits[component];
        call_helper(watch->rewriter, HELPER_WATCH_OPERATION,
                    WORDS(tag, location_constant(watch), value, result->infinity, vector, operand_infinity));
    }
}

/* Whether it is a conversion whose result can hold the magnitude of any input. */
static bool is_safe_conversion(const struct module *module, const uint32_t *at)
{
    uint32_t result_width = float_width(module, operand_of(at, 0));
    switch (opcode(at)) {
    case SpvOpFConvert: return result_width >= float_width_of_value(module, operand_of(at, 2));
    case SpvOpConvertSToF:
    case SpvOpConvertUToF: return result_width != 16;
    default: return false;
    }
}

/* Returns whether the instruction is an operation that can make a NaN or an infinity. */
static bool watch_operation(struct nan_watch *watch, const uint32_t *at)
{
    const struct float_operation *operation = operation_of(at, watch->glsl_set);
    if (!operation || is_safe_conversion(watch->module, at))
        return false;

    struct floats result = floats_of(watch->module, operand_of(at, 0), operand_of(at, 1));
    if (result.count > 0)
        watch_result(watch, at, operation, &result);
    return true;
}

/* ---- Loads and stores ---- */

/* A value on its way into the thread or out of it. */
struct transfer {
    uint32_t load_tag; /* the id of a constant, or 0 for a store */
    int members_left;
};

static bool may_hold_floats(const struct module *module, uint32_t type)
{
    return float_width(module, type) || is_defined_by(module, type, SpvOpTypeStruct) ||
           is_defined_by(module, type, SpvOpTypeArray);
}

static void report_transfer(struct nan_watch *watch, uint32_t load_tag, const struct floats *floats)
{
    uint32_t largest = largest_of(watch, floats);
    if (load_tag)
        call_helper(watch->rewriter, HELPER_WATCH_LOAD,
                    WORDS(load_tag, location_constant(watch), largest, floats->infinity));
    else
        call_helper(watch->rewriter, HELPER_WATCH_STORE, WORDS(largest, floats->infinity));
}

/* Shows the runtime each float of a value, down through structures and arrays. */
static void watch_transfer(struct nan_watch *watch, struct transfer *transfer, uint32_t type, uint32_t value)
{
    struct module *module = watch->module;
    struct floats floats = floats_of(module, type, value);
    if (floats.count > 0)
        report_transfer(watch, transfer->load_tag, &floats);

    const uint32_t *definition = definition_of(module, type);
    uint32_t members = member_count(module, definition);
    for (uint32_t i = 0; i < members; i++) {
        transfer->members_left--;
        if (transfer->members_left <= 0)
            return;
        uint32_t member_type = member_type_of(definition, i);
        if (!may_hold_floats(module, member_type))
            continue;
        uint32_t member = add_value(module, SpvOpCompositeExtract, member_type, WORDS(value, i));
        watch_transfer(watch, transfer, member_type, member);
    }
}

/* Watches the result of an instruction that brings floats into the thread. */
static void watch_incoming(struct nan_watch *watch, const uint32_t *at, const char *name, const char *message)
{
    if (!may_hold_floats(watch->module, operand_of(at, 0)))
        return;
    struct transfer load = {.load_tag = tag_for(watch, at, name, message, TYPE_F32),
                            .members_left = MAX_MEMBERS};
    watch_transfer(watch, &load, operand_of(at, 0), operand_of(at, 1));
}

static void watch_outgoing(struct nan_watch *watch, uint32_t value)
{
    /* Some compilers keep floats in buffers of integers. */
    const uint32_t *source = definition_of(watch->module, value);
    if (opcode(source) == SpvOpBitcast && float_width_of_value(watch->module, operand_of(source, 2)))
        value = operand_of(source, 2);

    struct transfer store = {.members_left = MAX_MEMBERS};
    watch_transfer(watch, &store, type_of(watch->module, value), value);
}

/* Names the variable behind a pointer or an image, as in "binding 2 (weights)". */
static struct brief describe_origin(const struct module *module, uint32_t id)
{
    enum { MAX_STEPS = 16 }; /* through chains, loads and the like, whose first input leads on */
    for (int step = 0; step < MAX_STEPS && !is_defined_by(module, id, SpvOpVariable); step++)
        id = operand_of(definition_of(module, id), 2);
    if (!is_defined_by(module, id, SpvOpVariable) || storage_of(module, id) == SpvStorageClassFunction)
        return brief("a buffer");
    if (storage_of(module, id) == SpvStorageClassPushConstant)
        return brief("the push constants");

    const struct id_facts *variable = facts_of(module, id);
    const char *name = variable_name(module, id);
    struct brief text = {""};
    if (variable->set)
        append_to(text.text, sizeof text.text, "set %" PRIu32 ", ", variable->set);
    append_to(text.text, sizeof text.text, "binding %" PRIu32, variable->binding);
    if (*name && !strchr(name, '%')) /* the text becomes a message's format */
        append_to(text.text, sizeof text.text, " (%.40s)", name);
    return text;
}

/* For a load or an image read, whose first input is the pointer or the image. */
static void watch_load(struct nan_watch *watch, const uint32_t *at)
{
    struct brief message = brief("arrives from %s", describe_origin(watch->module, operand_of(at, 2)).text);
    watch_incoming(watch, at, "load", message.text);
}

static void watch_unpacking(struct nan_watch *watch, const uint32_t *at)
{
    watch_incoming(watch, at, "unpack", "arrives in the bits of an integer");
}

/* Halves that are packed into an integer are out of sight from then on, so packing them counts as a
 * conversion and a store. */
static void watch_packing(struct nan_watch *watch, const uint32_t *at)
{
    struct module *module = watch->module;
    uint32_t unpacked = add_value(module, SpvOpExtInst, float_type(module, 2),
                                  WORDS(watch->glsl_set, GLSLstd450UnpackHalf2x16, operand_of(at, 1)));
    struct floats halves = {0};
    append_halves(module, 2, unpacked, &halves);
    watch_result(watch, at, find_core_operation(SpvOpFConvert), &halves);
    report_transfer(watch, 0, &halves);
}

/* A NaN that is made from a constant's bits is meant. */
static bool is_variable_integer(const struct module *module, uint32_t id)
{
    bool is_constant = opcode_info(opcode(definition_of(module, id))).class == CLASS_CONSTANT;
    return !is_constant && !float_width_of_value(module, id);
}

/* Watches an instruction that moves floats into the thread or out of it. */
static void watch_movement(struct nan_watch *watch, const uint32_t *at)
{
    const struct module *module = watch->module;
    uint32_t glsl_instruction = is_from_set(at, watch->glsl_set) ? operand_of(at, 3) : GLSLstd450Bad;
    switch (opcode(at)) {
    case SpvOpLoad:
        if (is_external(module, operand_of(at, 2)))
            watch_load(watch, at);
        break;
    case SpvOpStore:
        if (leaves_thread(module, operand_of(at, 0)))
            watch_outgoing(watch, operand_of(at, 1));
        break;
    case SpvOpImageWrite: watch_outgoing(watch, operand_of(at, 2)); break;
    case SpvOpAtomicFAddEXT: watch_outgoing(watch, operand_of(at, 5)); break;
    case SpvOpBitcast:
        if (is_variable_integer(module, operand_of(at, 2)))
            watch_unpacking(watch, at);
        break;
    case SpvOpExtInst:
        if (glsl_instruction == GLSLstd450UnpackHalf2x16)
            watch_unpacking(watch, at);
        else if (glsl_instruction == GLSLstd450PackHalf2x16)
            watch_packing(watch, at);
        break;
    default:
        if (reads_image(opcode(at)))
            watch_load(watch, at);
        break;
    }
}

/* ---- The pass ---- */

/* A store only decides whether an overflow is logged, so stores alone can find nothing. */
static bool can_find_anything(const struct rewriter *rewriter)
{
    return helper_is_called(rewriter, HELPER_WATCH_OPERATION) ||
           helper_is_called(rewriter, HELPER_WATCH_LOAD);
}

static void add_nan_watch(struct rewriter *rewriter, void *state)
{
    (void)state;
    struct module *module = &rewriter->module;
    struct nan_watch watch = {
        .rewriter = rewriter, .module = module, .glsl_set = find_import(module, "GLSL.std.450")};
    word_list code = take_section(module, SECTION_CODE);
    FOR_EACH_INSTRUCTION (at, &code) {
        follow_source(&rewriter->sources, at, &watch.position);
        copy_instruction(module, SECTION_CODE, at);
        if (watch.position.in_header)
            continue;
        if (!watch_operation(&watch, at))
            watch_movement(&watch, at);
    }
    free(code.items);
    map_free(&watch.tags);

    if (can_find_anything(rewriter))
        rewriter->final_slots += NAN_ORIGINS_KEPT * SLOTS_PER_ENTRY;
}

static void log_origins(struct rewriter *rewriter, void *state)
{
    (void)state;
    if (can_find_anything(rewriter))
        call_helper(rewriter, HELPER_FINISH_NAN_WATCH, NULL, 0);
}

const struct pass nan_watch_pass = {
    .instrument = add_nan_watch, .end_thread = log_origins, .find_gap = find_nan_gap};
