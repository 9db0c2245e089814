/* Follows each floating-point operation that can make a NaN or an infinity, and each load and store of a
 * float, with a call that shows the runtime its bits. No control flow is added. */
#include "gpu/spirv/passes/pointers.h"

#include <spirv/unified1/GLSL.std.450.h>

enum { MAX_LEAVES = 16, F32_INFINITY = 0x7F800000, F64_INFINITY = 0x7FF00000 };

struct operation {
    const char *name, *format;
    uint32_t code;
    bool extended; /* of GLSL.std.450 */
    bool mixes;    /* a component of the result depends on other components of the operands */
};

/* Those that can only pass a NaN on, such as negation, min and floor, are not here. */
static const struct operation operations[] = {
    {"add", "%s + %s", SpvOpFAdd, false, false},
    {"sub", "%s - %s", SpvOpFSub, false, false},
    {"mul", "%s * %s", SpvOpFMul, false, false},
    {"mul", "%s * %s", SpvOpVectorTimesScalar, false, false},
    {"mul", "%s * %s", SpvOpMatrixTimesScalar, false, false},
    {"div", "%s / %s", SpvOpFDiv, false, false},
    {"rem", "rem(%s, %s)", SpvOpFRem, false, false},
    {"mod", "mod(%s, %s)", SpvOpFMod, false, false},
    {"convert", "%s to a narrower type", SpvOpFConvert, false, false},
    {"convert", "%s to a narrower type", SpvOpQuantizeToF16, false, false},
    {"convert", "an integer to a half", SpvOpConvertSToF, false, false},
    {"convert", "an integer to a half", SpvOpConvertUToF, false, false},
    {"dot", "dot of vectors that reach %s and %s", SpvOpDot, false, true},
    {"matmul", "product of operands that reach %s and %s", SpvOpVectorTimesMatrix, false, true},
    {"matmul", "product of operands that reach %s and %s", SpvOpMatrixTimesVector, false, true},
    {"matmul", "product of operands that reach %s and %s", SpvOpMatrixTimesMatrix, false, true},
    {"matmul", "product of operands that reach %s and %s", SpvOpOuterProduct, false, true},
    {"fract", "fract(%s)", GLSLstd450Fract, true, false},
    {"degrees", "degrees(%s)", GLSLstd450Degrees, true, false},
    {"sin", "sin(%s)", GLSLstd450Sin, true, false},
    {"cos", "cos(%s)", GLSLstd450Cos, true, false},
    {"tan", "tan(%s)", GLSLstd450Tan, true, false},
    {"asin", "asin(%s)", GLSLstd450Asin, true, false},
    {"acos", "acos(%s)", GLSLstd450Acos, true, false},
    {"atan", "atan(%s, %s)", GLSLstd450Atan2, true, false},
    {"sinh", "sinh(%s)", GLSLstd450Sinh, true, false},
    {"cosh", "cosh(%s)", GLSLstd450Cosh, true, false},
    {"tanh", "tanh(%s)", GLSLstd450Tanh, true, false},
    {"asinh", "asinh(%s)", GLSLstd450Asinh, true, false},
    {"acosh", "acosh(%s)", GLSLstd450Acosh, true, false},
    {"atanh", "atanh(%s)", GLSLstd450Atanh, true, false},
    {"pow", "pow(%s, %s)", GLSLstd450Pow, true, false},
    {"exp", "exp(%s)", GLSLstd450Exp, true, false},
    {"exp2", "exp2(%s)", GLSLstd450Exp2, true, false},
    {"log", "log(%s)", GLSLstd450Log, true, false},
    {"log2", "log2(%s)", GLSLstd450Log2, true, false},
    {"sqrt", "sqrt(%s)", GLSLstd450Sqrt, true, false},
    {"inversesqrt", "inversesqrt(%s)", GLSLstd450InverseSqrt, true, false},
    {"ldexp", "ldexp(%s, ...)", GLSLstd450Ldexp, true, false},
    {"fma", "fma(%s, %s, %s)", GLSLstd450Fma, true, false},
    {"mix", "mix(%s, %s, %s)", GLSLstd450FMix, true, false},
    {"smoothstep", "smoothstep(%s, %s, %s)", GLSLstd450SmoothStep, true, false},
    {"length", "length of a vector that reaches %s", GLSLstd450Length, true, true},
    {"distance", "distance of points that reach %s and %s", GLSLstd450Distance, true, true},
    {"normalize", "normalize of a vector that reaches %s", GLSLstd450Normalize, true, true},
    {"cross", "cross of vectors that reach %s and %s", GLSLstd450Cross, true, true},
    {"reflect", "reflect of vectors that reach %s and %s", GLSLstd450Reflect, true, true},
    {"refract", "refract of operands that reach %s, %s and %s", GLSLstd450Refract, true, true},
    {"determinant", "determinant of a matrix that reaches %s", GLSLstd450Determinant, true, true},
    {"inverse", "inverse of a matrix that reaches %s", GLSLstd450MatrixInverse, true, true},
};

struct watcher {
    struct rewriter *rewriter;
    struct module *module;
    uint32_t glsl_set;
    struct place place;
    struct map tags; /* by name, message and location */
};

/* The floats in a value, each as the id of its bits: see runtime.comp. */
struct leaves {
    uint32_t bits[MAX_LEAVES], count, infinity;
};

/* ---- Taking values apart ---- */

static uint32_t float_width(const struct module *module, uint32_t type)
{
    const uint32_t *definition = definition_of(module, type);
    const uint32_t *scalar =
        shape_of_type(module, opcode(definition) == SpvOpTypeMatrix ? operand_of(definition, 1) : type)
            .scalar;
    return opcode(scalar) == SpvOpTypeFloat && word_count(scalar) == 3 ? operand_of(scalar, 1) : 0;
}

static uint32_t high_word(struct module *module, uint32_t value)
{
    uint32_t halves = add_value(module, SpvOpBitcast, uint_type(module, 2), WORDS(value));
    return extract_component(module, uint_type(module, 1), halves, 2, 1);
}

static void add_vector_leaves(struct module *module, uint32_t type, uint32_t value, struct leaves *leaves)
{
    struct shape shape = shape_of_type(module, type);
    uint32_t width = operand_of(shape.scalar, 1), count = shape.components;
    if (width == 16)
        value = add_value(module, SpvOpFConvert, float_type(module, count), WORDS(value));
    if (width != 64)
        value = add_value(module, SpvOpBitcast, uint_type(module, count), WORDS(value));
    for (uint32_t i = 0; i < count && leaves->count < MAX_LEAVES; i++) {
        uint32_t component = extract_component(
            module, width == 64 ? operand_of(shape.scalar, 0) : uint_type(module, 1), value, count, i);
        leaves->bits[leaves->count++] = width == 64 ? high_word(module, component) : component;
    }
    leaves->infinity = uint_constant(module, width == 64 ? F64_INFINITY : F32_INFINITY);
}

/* None, unless it is a float or a vector or matrix of them. */
static struct leaves leaves_of(struct module *module, uint32_t type, uint32_t value)
{
    const uint32_t *definition = definition_of(module, type);
    struct leaves leaves = {0};
    if (!float_width(module, type))
        return leaves;
    if (opcode(definition) != SpvOpTypeMatrix)
        add_vector_leaves(module, type, value, &leaves);
    for (uint32_t i = 0, column = operand_of(definition, 1);
         opcode(definition) == SpvOpTypeMatrix && i < MIN(operand_of(definition, 2), 4); i++)
        add_vector_leaves(module, column, add_value(module, SpvOpCompositeExtract, column, WORDS(value, i)),
                          &leaves);
    return leaves;
}

static struct leaves leaves_of_id(struct module *module, uint32_t id)
{
    return leaves_of(module, facts_of(module, id)->type, id);
}

/* A NaN is larger than an infinity, so the largest is the worst. */
static uint32_t largest_leaf(struct watcher *w, const struct leaves *leaves)
{
    uint32_t largest = leaves->bits[0];
    for (uint32_t i = 1; i < leaves->count; i++)
        largest = call_helper(w->rewriter, HELPER_LARGER, WORDS(largest, leaves->bits[i]));
    return largest;
}

/* ---- Sites ---- */

/* Without a line to go by, each instruction has a tag of its own, with the id that `spirv-dis --raw-id`
 * shows. */
static uint32_t tag_for(struct watcher *w, const uint32_t *at, const char *name, const char *format,
                        enum type operands)
{
    struct brief full_name =
        w->place.location ? brief("%s", name) : brief("%s %%%" PRIu32, name, operand_of(at, 1));
    uint64_t key =
        string_key(full_name.text) ^ string_key(format) * 3 ^ ((uint64_t)w->place.location << 8 | operands);
    uint32_t tag = map_get(&w->tags, key);
    if (tag == MAP_ABSENT) {
        tag = add_tag(w->rewriter, full_name.text,
                      &(struct message){.format = (char *)format, .operands = operands});
        map_put(w->module->task, &w->tags, key, tag);
    }
    return uint_constant(w->module, tag);
}

static void watch_result(struct watcher *w, const uint32_t *at, const struct operation *operation,
                         const struct leaves *result)
{
    struct module *module = w->module;
    struct leaves operands[3];
    uint32_t first = operation->extended ? 4 : 2, bits[3], infinity = result->infinity;
    for (uint32_t i = 0; i < COUNT_OF(operands); i++) {
        operands[i] = leaves_of_id(module, operand_of(at, first + i));
        infinity = operands[i].count ? operands[i].infinity : infinity;
        bits[i] = !operands[i].count ? uint_constant(module, 0)
                  : operation->mixes ? largest_leaf(w, &operands[i])
                                     : operands[i].bits[0];
    }
    bool wide = float_width(module, facts_of(module, operand_of(at, first))->type) == 64;
    uint32_t tag = tag_for(w, at, operation->name, operation->format, wide ? TYPE_F64 : TYPE_F32);
    for (uint32_t c = 0; c < (operation->mixes ? 1 : result->count); c++) {
        for (size_t i = 0; i < COUNT_OF(operands); i++)
            bits[i] = !operation->mixes && c < operands[i].count ? operands[i].bits[c] : bits[i];
        uint32_t all = add_value(module, SpvOpCompositeConstruct, uint_type(module, 3), bits, 3);
        uint32_t value = operation->mixes ? largest_leaf(w, result) : result->bits[c];
        call_helper(
            w->rewriter, HELPER_WATCH_OPERATION,
            WORDS(tag, uint_constant(module, w->place.location), value, result->infinity, all, infinity));
    }
}

static bool conversion_can_overflow(const struct module *module, const uint32_t *at)
{
    uint32_t to = float_width(module, operand_of(at, 0)),
             from = float_width(module, facts_of(module, operand_of(at, 2))->type);
    return opcode(at) == SpvOpFConvert ? to < from : to == 16;
}

static const struct operation *find_operation(const struct watcher *w, const uint32_t *at)
{
    bool extended = opcode(at) == SpvOpExtInst && operand_of(at, 2) == w->glsl_set;
    uint32_t code = extended ? operand_of(at, 3) : opcode(at);
    if (!extended && (code == SpvOpFConvert || code == SpvOpConvertSToF || code == SpvOpConvertUToF) &&
        !conversion_can_overflow(w->module, at))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(operations); i++)
        if (operations[i].extended == extended && operations[i].code == code)
            return &operations[i];
    return NULL;
}

/* ---- Memory ---- */

/* Shows each float of a value, through structures and short arrays, to watch_load() or, with no tag,
 * watch_store(). */
static void watch_traffic(struct watcher *w, uint32_t tag, uint32_t type, uint32_t value, int *budget)
{
    struct module *module = w->module;
    const uint32_t *definition = definition_of(module, type);
    struct leaves leaves = leaves_of(module, type, value);
    if (leaves.count && tag)
        call_helper(
            w->rewriter, HELPER_WATCH_LOAD,
            WORDS(tag, uint_constant(module, w->place.location), largest_leaf(w, &leaves), leaves.infinity));
    else if (leaves.count)
        call_helper(w->rewriter, HELPER_WATCH_STORE, WORDS(largest_leaf(w, &leaves), leaves.infinity));

    const uint32_t *length = definition_of(module, operand_of(definition, 2));
    bool is_array = opcode(definition) == SpvOpTypeArray && opcode(length) == SpvOpConstant;
    uint32_t members = is_array                                ? operand_of(length, 2)
                       : opcode(definition) == SpvOpTypeStruct ? word_count(definition) - 2
                                                               : 0;
    for (uint32_t i = 0; i < members && --*budget > 0; i++) {
        uint32_t member = operand_of(definition, is_array ? 1 : 1 + i);
        SpvOp op = opcode(definition_of(module, member));
        if (float_width(module, member) || op == SpvOpTypeStruct || op == SpvOpTypeArray)
            watch_traffic(w, tag, member, add_value(module, SpvOpCompositeExtract, member, WORDS(value, i)),
                          budget);
    }
}

static bool is_outside_memory(SpvStorageClass storage)
{
    return storage == SpvStorageClassUniform || storage == SpvStorageClassStorageBuffer ||
           storage == SpvStorageClassPushConstant || storage == SpvStorageClassPhysicalStorageBuffer;
}

/* "binding 2 (weights)", from the variable behind a pointer or an image. */
static struct brief source_text_of(const struct module *module, uint32_t id)
{
    for (int depth = 0; depth < 16 && opcode(definition_of(module, id)) != SpvOpVariable; depth++)
        id = operand_of(definition_of(module, id), 2);
    const struct id_facts *variable = facts_of(module, id);
    const char *block = facts_of(module, operand_of(definition_of(module, variable->type), 2))->name;
    const char *name = variable->name && *variable->name ? variable->name : block;
    if (opcode(definition_of(module, id)) != SpvOpVariable ||
        storage_of(module, id) == SpvStorageClassFunction)
        return brief("a buffer");
    if (storage_of(module, id) == SpvStorageClassPushConstant)
        return brief("the push constants");
    struct brief text = variable->set ? brief("set %" PRIu32 ", ", variable->set) : (struct brief){""};
    append_to(text.text, sizeof text.text,
              name && *name && !strchr(name, '%') ? "binding %" PRIu32 " (%.40s)" : "binding %" PRIu32,
              variable->binding, name);
    return text;
}

static bool holds_floats(const struct module *module, uint32_t type)
{
    SpvOp op = opcode(definition_of(module, type));
    return float_width(module, type) || op == SpvOpTypeStruct || op == SpvOpTypeArray;
}

static void watch_arrival(struct watcher *w, const uint32_t *at, const char *name, const char *how)
{
    if (holds_floats(w->module, operand_of(at, 0)))
        watch_traffic(w, tag_for(w, at, name, how, TYPE_F32), operand_of(at, 0), operand_of(at, 1),
                      &(int){4 * MAX_LEAVES});
}

static void watch_departure(struct watcher *w, uint32_t value)
{
    watch_traffic(w, 0, facts_of(w->module, value)->type, value, &(int){4 * MAX_LEAVES});
}

/* Halves packed into an integer are out of sight from then on, so packing them counts as storing them. */
static void watch_packing(struct watcher *w, const uint32_t *at)
{
    static const struct operation packing = {"convert", "%s to a narrower type", 0, true, false};
    uint32_t pair = add_value(w->module, SpvOpExtInst, float_type(w->module, 2),
                              WORDS(w->glsl_set, GLSLstd450UnpackHalf2x16, operand_of(at, 1)));
    uint32_t bits = add_value(w->module, SpvOpBitcast, uint_type(w->module, 2), WORDS(pair));
    struct leaves halves = {.count = 2, .infinity = uint_constant(w->module, F32_INFINITY)};
    for (uint32_t i = 0; i < 2; i++)
        halves.bits[i] = extract_component(w->module, uint_type(w->module, 1), bits, 2, i);
    watch_result(w, at, &packing, &halves);
    call_helper(w->rewriter, HELPER_WATCH_STORE, WORDS(largest_leaf(w, &halves), halves.infinity));
}

static bool is_constant(const struct module *module, uint32_t id)
{
    return opcode(definition_of(module, id)) >= SpvOpConstantTrue &&
           opcode(definition_of(module, id)) <= SpvOpSpecConstantOp;
}

static void watch_instruction(struct watcher *w, const uint32_t *at)
{
    struct module *module = w->module;
    SpvOp op = opcode(at);
    uint32_t extended = op == SpvOpExtInst && operand_of(at, 2) == w->glsl_set ? operand_of(at, 3) : 0;
    const struct operation *operation = find_operation(w, at);
    if (operation && float_width(module, operand_of(at, 0))) {
        struct leaves result = leaves_of(module, operand_of(at, 0), operand_of(at, 1));
        if (result.count)
            watch_result(w, at, operation, &result);
    } else if ((op == SpvOpLoad && is_outside_memory(storage_of(module, operand_of(at, 2)))) ||
               (op >= SpvOpImageSampleImplicitLod && op <= SpvOpImageRead)) {
        watch_arrival(w, at, "load",
                      brief("arrives from %s", source_text_of(module, operand_of(at, 2)).text).text);
    } else if (extended == GLSLstd450UnpackHalf2x16 ||
               (op == SpvOpBitcast && !is_constant(module, operand_of(at, 2)) &&
                !float_width(module, facts_of(module, operand_of(at, 2))->type))) {
        watch_arrival(w, at, "unpack", "arrives in the bits of an integer");
    } else if (extended == GLSLstd450PackHalf2x16) {
        watch_packing(w, at);
    } else if (op == SpvOpStore && (is_outside_memory(storage_of(module, operand_of(at, 0))) ||
                                    storage_of(module, operand_of(at, 0)) == SpvStorageClassWorkgroup)) {
        watch_departure(w, operand_of(at, 1));
    } else if (op == SpvOpImageWrite || op == SpvOpAtomicFAddEXT) {
        watch_departure(w, operand_of(at, op == SpvOpImageWrite ? 2 : 5));
    }
}

void add_nan_watch(struct rewriter *rewriter)
{
    struct module *module = &rewriter->module;
    struct watcher watcher = {
        .rewriter = rewriter, .module = module, .glsl_set = find_import(module, "GLSL.std.450")};
    word_list code = take_section(module, SECTION_CODE);
    FOR_EACH_INSTRUCTION (at, &code) {
        follow_place(rewriter, at, &watcher.place);
        copy_instruction(module, SECTION_CODE, at);
        if (!watcher.place.in_header)
            watch_instruction(&watcher, at);
    }
    free(code.items);
    map_free(&watcher.tags);
}
