/* A NaN arrives with a load, with a texel, or in the bits of an integer. Such an integer is followed back, to
 * name the buffer that it came from. */
#include "gpu/spirv/values/nan_arrivals.h"

#include "gpu/spirv/core/grammar.h"
#include "gpu/spirv/core/recent.h"
#include "gpu/spirv/memory/access_names.h"

#include <spirv/unified1/GLSL.std.450.h>

enum { MAX_STEPS_BACK = 16 };

/* ---- Instructions ---- */

bool is_external(const struct module *module, uint32_t pointer)
{
    SpvStorageClass storage = storage_of(module, pointer);
    return storage == SpvStorageClassUniform || storage == SpvStorageClassStorageBuffer ||
           storage == SpvStorageClassPushConstant || storage == SpvStorageClassPhysicalStorageBuffer;
}

uint32_t loaded_pointer(const uint32_t *instruction)
{
    switch ((uint32_t)opcode(instruction)) {
    case SpvOpLoad:
    case SpvOpAtomicLoad:
    case SpvOpCooperativeMatrixLoadNV:
    case OP_COOPERATIVE_MATRIX_LOAD:
    case OP_COOPERATIVE_MATRIX_LOAD_TENSOR:
    case OP_COOPERATIVE_VECTOR_LOAD: return operand_of(instruction, 2);
    default: return 0;
    }
}

uint32_t stored_value(const uint32_t *instruction)
{
    switch ((uint32_t)opcode(instruction)) {
    case SpvOpStore:
    case SpvOpCooperativeMatrixStoreNV:
    case OP_COOPERATIVE_MATRIX_STORE:
    case OP_COOPERATIVE_MATRIX_STORE_TENSOR: return operand_of(instruction, 1);
    case SpvOpImageWrite:
    case OP_COOPERATIVE_VECTOR_STORE: return operand_of(instruction, 2);
    case SpvOpAtomicStore: return operand_of(instruction, 3);
    case SpvOpAtomicExchange:
    case SpvOpAtomicFMinEXT:
    case SpvOpAtomicFMaxEXT: return operand_of(instruction, 5);
    default: return 0;
    }
}

uint32_t stored_pointer(const uint32_t *instruction)
{
    return operand_of(instruction, opcode_info(opcode(instruction)).first_input);
}

uint32_t value_given_to_lanes(const uint32_t *instruction)
{
    SpvOp op = opcode(instruction);
    if (op >= SpvOpGroupNonUniformIAdd && op <= SpvOpGroupNonUniformLogicalXor)
        return operand_of(instruction, 4);
    bool is_non_uniform = op >= SpvOpGroupNonUniformAllEqual && op <= SpvOpGroupNonUniformQuadSwap;
    if (is_non_uniform || op == SpvOpGroupNonUniformRotateKHR)
        return op == SpvOpGroupNonUniformBallotBitCount ? 0 : operand_of(instruction, 3);
    if (op == SpvOpSubgroupFirstInvocationKHR || op == SpvOpSubgroupReadInvocationKHR)
        return operand_of(instruction, 2);
    return 0;
}

/* ---- Structures and arrays ---- */

uint32_t member_count(const struct rewriter *rewriter, uint32_t type)
{
    const uint32_t *definition = definition_of(&rewriter->module, type);
    uint32_t length;
    if (opcode(definition) == SpvOpTypeStruct)
        return operand_count(definition) - 1;
    return opcode(definition) == SpvOpTypeArray && find_fixed_length(rewriter, type, &length) ? length : 0;
}

struct float_walk {
    struct float_reader *reader;
    void (*visit)(void *context, const struct floats *floats);
    void *context;
    int members_left;
};

static bool may_hold_floats(const struct rewriter *rewriter, uint32_t type)
{
    return float_width(rewriter, type) || member_count(rewriter, type) > 0;
}

static void walk_floats(struct float_walk *walk, uint32_t type, uint32_t value)
{
    struct rewriter *rewriter = walk->reader->rewriter;
    struct floats floats = floats_of(walk->reader, type, value);
    if (floats.count > 0)
        walk->visit(walk->context, &floats);

    uint32_t members = member_count(rewriter, type);
    for (uint32_t i = 0; i < members; i++) {
        walk->members_left--;
        if (walk->members_left <= 0)
            return;
        uint32_t member_type = member_type_of(definition_of(&rewriter->module, type), i);
        if (may_hold_floats(rewriter, member_type))
            walk_floats(walk, member_type,
                        add_value(&rewriter->module, SpvOpCompositeExtract, member_type, WORDS(value, i)));
    }
}

void visit_floats(struct float_reader *reader, uint32_t value,
                  void (*visit)(void *context, const struct floats *floats), void *context)
{
    struct float_walk walk = {reader, visit, context, MAX_MEMBERS};
    walk_floats(&walk, type_of(&reader->rewriter->module, value), value);
}

/* ---- Where a value comes from ---- */

struct arrival {
    struct rewriter *rewriter;
    const uint32_t *instruction;
    const uint32_t *load;   /* the load or the image read that it comes from, or NULL */
    uint32_t site, element; /* ids, once there has been a float */
    bool has_two_indices;
};

/* Names the variable behind a pointer or an image, as in "binding 2 (weights)". */
static struct brief describe_origin(const struct module *module, uint32_t id)
{
    for (int step = 0; step < MAX_STEPS_BACK && !is_variable(module, id) && !is_device_address(module, id);
         step++)
        id = root_of(module, id) != id ? root_of(module, id) : operand_of(definition_of(module, id), 2);
    if (!is_variable(module, id) || storage_of(module, id) == SpvStorageClassFunction)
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
        append_to(text.text, sizeof text.text, " (%.30s)", name);
    return text;
}

/* Fills `indices` with the first two of the element or the texel, and returns the format that names it, or
 * "". */
static const char *add_element(struct rewriter *rewriter, const uint32_t *load,
                               uint32_t indices[MAX_SUBSCRIPTS])
{
    struct module *module = &rewriter->module;
    indices[0] = indices[1] = uint_constant(module, 0);
    if (opcode(load) == SpvOpImageRead || opcode(load) == SpvOpImageFetch) {
        uint32_t coordinates = operand_of(load, 3);
        struct shape shape = shape_of_type(module, type_of(module, coordinates));
        uint32_t type = operand_of(shape.scalar, 0);
        for (uint32_t i = 0; i < MIN(shape.components, MAX_SUBSCRIPTS); i++)
            indices[i] =
                add_as_uint(module, type, extract_component(module, type, coordinates, shape.components, i));
        return shape.components == 1 ? ", in texel %d" : ", in the texel at x %d, y %d";
    }

    struct access access;
    if (!loaded_pointer(load) || !follow_pointer(rewriter, loaded_pointer(load), &access))
        return "";
    unsigned subscripts = count_subscripts(module, &access);
    if (subscripts == 0)
        return "";
    add_subscripts(module, &access, indices);
    if (is_cooperative(opcode(load)))
        return ", in the matrix that starts at element %u";
    return subscripts == 1 ? ", in element %u" : ", in element [%u][%u]";
}

static void name_arrival(struct arrival *arrival)
{
    struct rewriter *rewriter = arrival->rewriter;
    struct module *module = &rewriter->module;
    if (!arrival->load) {
        arrival->site = operation_site(rewriter, arrival->instruction, "unpack", UNPACKED_FORMAT, TYPE_F32);
        arrival->element = null_constant(module, uint_type(module, 2));
        return;
    }
    uint32_t indices[MAX_SUBSCRIPTS];
    const char *element = add_element(rewriter, arrival->load, indices);
    struct brief format =
        brief("arrives from %s%s", describe_origin(module, operand_of(arrival->load, 2)).text, element);
    arrival->site = operation_site(rewriter, arrival->instruction, "load", format.text, TYPE_F32);
    arrival->has_two_indices = strchr(element, '%') != strrchr(element, '%');
    arrival->element = add_uint_vector(module, indices, MAX_SUBSCRIPTS);
}

static void note_arrival(void *context, const struct floats *floats)
{
    struct arrival *arrival = context;
    struct rewriter *rewriter = arrival->rewriter;
    if (!arrival->site)
        name_arrival(arrival);
    call_helper(rewriter, HELPER_NOTE_ARRIVAL,
                WORDS(arrival->site, largest_of(rewriter, floats), floats->limits, arrival->element,
                      bool_constant(&rewriter->module, arrival->has_two_indices)));
    call_helper(rewriter, HELPER_SETTLE_NANS, NULL, 0);
    rewriter->keeps |= KEEPS_NANS;
}

static bool brings_external_data(const struct module *module, const uint32_t *instruction)
{
    return reads_image(opcode(instruction)) ||
           (loaded_pointer(instruction) && is_external(module, loaded_pointer(instruction)));
}

/* Whether an integer's bits are those of its first input, perhaps moved or masked. */
static bool passes_bits_on(const struct module *module, const uint32_t *at)
{
    switch (opcode(at)) {
    case SpvOpBitcast:
    case SpvOpCopyObject:
    case SpvOpUConvert:
    case SpvOpCompositeExtract: return true;
    case SpvOpShiftLeftLogical:
    case SpvOpShiftRightLogical:
    case SpvOpBitwiseAnd: return is_constant(module, input_of(at, 1));
    default: return false;
    }
}

/* A NaN that is made from a constant's bits is meant, and one that was a float before has been seen. */
static void watch_unpacking(struct float_reader *reader, const uint32_t *at)
{
    struct rewriter *rewriter = reader->rewriter;
    const struct module *module = &rewriter->module;
    uint32_t bits = input_of(at, 0);
    for (int step = 0; step < MAX_STEPS_BACK && !float_width_of_value(rewriter, bits) &&
                       passes_bits_on(module, definition_of(module, bits));
         step++)
        bits = input_of(definition_of(module, bits), 0);
    bool is_same_width = float_width_of_value(rewriter, bits) == float_width(rewriter, operand_of(at, 0));
    if (is_constant(module, bits) || is_same_width)
        return;

    struct arrival arrival = {.rewriter = rewriter, .instruction = at};
    if (brings_external_data(module, definition_of(module, bits)))
        arrival.load = definition_of(module, bits);
    visit_floats(reader, operand_of(at, 1), note_arrival, &arrival);
}

void watch_arrival(struct float_reader *reader, const uint32_t *at)
{
    struct rewriter *rewriter = reader->rewriter;
    if (brings_external_data(&rewriter->module, at))
        visit_floats(reader, operand_of(at, 1), note_arrival,
                     &(struct arrival){.rewriter = rewriter, .instruction = at, .load = at});
    else if (opcode(at) == SpvOpBitcast || glsl_instruction(rewriter, at) == GLSLstd450UnpackHalf2x16)
        watch_unpacking(reader, at);
}
