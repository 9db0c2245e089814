/* Integer values that flow into one another, through copies, variables, calls and arithmetic, form a class.
 * Each class gathers evidence: a cast from or to a float, arithmetic, or work on its bits. A buffer holds a
 * type if all that is stored in it, or all that is loaded from it, has evidence for that type alone. */
#include "gpu/spirv/show/held_types.h"

#include "gpu/spirv/core/grammar.h"
#include "gpu/spirv/core/pointers.h"
#include "trace/base/bits.h"

/* Evidence is a set of bits: one for each float type, and these. */
enum { IS_INTEGER = 1 << TYPE_U32, IS_BITS = 1 << TYPE_NONE };

/* Id 0 is no id, so it stands for all the memory behind device addresses. */
enum { ADDRESSED = 0 };

struct buffer_access {
    uint32_t variable;
    uint32_t value;
    enum moment moment; /* BEFORE for a load, and AFTER for a store */
};

struct inference {
    const struct module *module;
    uint32_t glsl;
    uint32_t *parents;  /* by id: another of its class, or 0 */
    unsigned *evidence; /* by the id at the root of a class */
    LIST(struct buffer_access) accesses;
    word_list operands;
    uint32_t function;
};

/* ---- Classes ---- */

static uint32_t class_of(const struct inference *in, uint32_t id)
{
    if (id >= in->module->input_bound)
        return 0;
    uint32_t root = id;
    while (in->parents[root])
        root = in->parents[root];
    while (in->parents[id]) {
        uint32_t next = in->parents[id];
        in->parents[id] = root;
        id = next;
    }
    return root;
}

static void add_evidence(const struct inference *in, uint32_t id, unsigned evidence)
{
    if (!is_constant(in->module, id))
        in->evidence[class_of(in, id)] |= evidence;
}

/* The type of a value's components, if it is a scalar or a vector. */
static enum type component_type(const struct module *module, uint32_t value)
{
    return scalar_type(shape_of_type(module, type_of(module, value)).scalar);
}

/* A constant may serve values of any class, so it joins none. */
static void join(const struct inference *in, uint32_t a, uint32_t b)
{
    uint32_t x = class_of(in, a);
    uint32_t y = class_of(in, b);
    if (x == y || x == 0 || y == 0 || is_constant(in->module, a) || is_constant(in->module, b))
        return;
    in->parents[x] = y;
    in->evidence[y] |= in->evidence[x];
}

/* ---- Instructions ---- */

/* The variable or the parameter that a pointer comes from. */
static uint32_t root_of(const struct module *module, uint32_t pointer)
{
    enum { MAX_CHAIN = 64 };
    for (int i = 0; i < MAX_CHAIN && base_operand(definition_of(module, pointer)); i++) {
        const uint32_t *chain = definition_of(module, pointer);
        pointer = operand_of(chain, base_operand(chain));
    }
    return pointer;
}

static void note_access(struct inference *in, uint32_t pointer, uint32_t value, enum moment moment)
{
    const struct module *module = in->module;
    SpvStorageClass storage = storage_of(module, pointer);
    uint32_t root = is_device_address(module, pointer) ? ADDRESSED : root_of(module, pointer);
    if (root == ADDRESSED || storage == SpvStorageClassStorageBuffer || storage == SpvStorageClassUniform)
        (void)LIST_PUSH(module->task, &in->accesses, (struct buffer_access){root, value, moment});
    else if (storage != SpvStorageClassInput && storage != SpvStorageClassPushConstant)
        join(in, root, value);
}

static void note_cast(const struct inference *in, uint32_t result, uint32_t source)
{
    enum type to = component_type(in->module, result);
    enum type from = component_type(in->module, source);
    if (type_is_float(to))
        add_evidence(in, source, 1u << to);
    else if (type_is_float(from))
        add_evidence(in, result, 1u << from);
    else
        join(in, result, source);
}

static void note_atomic(struct inference *in, const uint32_t *at)
{
    if (opcode(at) == SpvOpAtomicStore) {
        note_access(in, operand_of(at, 0), operand_of(at, 3), AFTER);
        return;
    }
    uint32_t result = operand_of(at, 1);
    note_access(in, operand_of(at, 2), result, BEFORE);
    if (opcode(at) == SpvOpAtomicCompareExchange)
        note_access(in, operand_of(at, 2), operand_of(at, 6), AFTER);
    else if (opcode(at) == SpvOpAtomicExchange)
        note_access(in, operand_of(at, 2), operand_of(at, 5), AFTER);
    else if (opcode(at) != SpvOpAtomicLoad)
        note_access(in, operand_of(at, 2), result, AFTER);
    if (opcode(at) >= SpvOpAtomicIIncrement && opcode(at) <= SpvOpAtomicISub)
        add_evidence(in, result, IS_INTEGER);
}

static void note_call(const struct inference *in, const uint32_t *at)
{
    const struct module *module = in->module;
    const uint32_t *next = definition_of(module, operand_of(at, 2));
    if (opcode(next) != SpvOpFunction)
        return;
    join(in, operand_of(at, 1), operand_of(at, 2));
    uint32_t argument = 3;
    for (; next < module->input_end && opcode(next) != SpvOpLabel; next += word_count(next))
        if (opcode(next) == SpvOpFunctionParameter)
            join(in, operand_of(next, 1), root_of(module, operand_of(at, argument++)));
}

/* What an instruction says of the integers that it takes and gives. 0 if it only moves them. */
static unsigned evidence_from(const struct inference *in, const uint32_t *at)
{
    enum { GLSL_PACK_FIRST = 54, GLSL_PACK_HALF = 58, GLSL_UNPACK_HALF = 62, GLSL_UNPACK_LAST = 65 };
    SpvOp op = opcode(at);
    uint32_t extended = is_from_set(at, in->glsl) ? operand_of(at, 3) : 0;
    if (extended == GLSL_PACK_HALF || extended == GLSL_UNPACK_HALF)
        return 1u << TYPE_F16;
    if ((extended >= GLSL_PACK_FIRST && extended <= GLSL_UNPACK_LAST) ||
        (op >= SpvOpShiftRightLogical && op <= SpvOpBitCount))
        return IS_BITS;
    bool converts = op >= SpvOpConvertFToU && op <= SpvOpConvertUToF;
    bool computes = op >= SpvOpSNegate && op <= SpvOpSMod;
    bool orders = op >= SpvOpUGreaterThan && op <= SpvOpSLessThanEqual;
    return converts || computes || orders ? IS_INTEGER : 0;
}

static bool is_integer(const struct module *module, uint32_t value)
{
    enum type type = component_type(module, value);
    return type_is_number(type) && !type_is_float(type);
}

/* The result and the operands that are integers join one class. */
static void note_operation(struct inference *in, const uint32_t *at)
{
    const struct module *module = in->module;
    struct opcode_info info = opcode_info(opcode(at));
    if (!info.has_result_type || !list_id_operands(module, at, &in->operands))
        return;
    uint32_t result = operand_of(at, 1);
    unsigned evidence = base_operand(at) ? IS_INTEGER : evidence_from(in, at);
    if (is_integer(module, result))
        add_evidence(in, result, evidence);

    for (size_t i = 0; i < in->operands.count; i++) {
        uint32_t operand = operand_of(at, in->operands.items[i]);
        if (in->operands.items[i] < info.first_input || !is_integer(module, operand))
            continue;
        add_evidence(in, operand, evidence);
        if (is_integer(module, result))
            join(in, result, operand);
    }
}

static void note_instruction(struct inference *in, const uint32_t *at)
{
    switch (opcode(at)) {
    case SpvOpFunction: in->function = operand_of(at, 1); return;
    case SpvOpReturnValue: join(in, in->function, operand_of(at, 0)); return;
    case SpvOpFunctionCall: note_call(in, at); return;
    case SpvOpLoad: note_access(in, operand_of(at, 2), operand_of(at, 1), BEFORE); return;
    case SpvOpStore: note_access(in, operand_of(at, 0), operand_of(at, 1), AFTER); return;
    case SpvOpBitcast: note_cast(in, operand_of(at, 1), operand_of(at, 2)); return;
    default:
        if (opcode_info(opcode(at)).class == CLASS_ATOMIC)
            note_atomic(in, at);
        else
            note_operation(in, at);
    }
}

/* ---- Buffers ---- */

static bool is_variable_of(const struct module *module, uint32_t variable, const struct resource *resource)
{
    if (variable == ADDRESSED || resource->type == RESOURCE_ADDRESSED)
        return variable == ADDRESSED && resource->type == RESOURCE_ADDRESSED;
    const struct id_facts *facts = facts_of(module, variable);
    return is_variable(module, variable) && facts->set == resource->set &&
           facts->binding == resource->binding;
}

/* A constant could be of any type. Any other value with no evidence, such as one that is only copied from
 * buffer to buffer, could be of another type than the rest. */
static unsigned evidence_of_value(const struct inference *in, uint32_t value)
{
    enum type type = component_type(in->module, value);
    if (type_is_float(type))
        return 1u << type;
    if (is_constant(in->module, value))
        return 0;
    unsigned evidence = in->evidence[class_of(in, value)];
    return evidence ? evidence : IS_BITS;
}

static void decide_types(const struct inference *in, struct resource *resource)
{
    unsigned evidence[MOMENTS] = {0};
    for (size_t i = 0; i < in->accesses.count; i++) {
        const struct buffer_access *access = &in->accesses.items[i];
        if (is_variable_of(in->module, access->variable, resource))
            evidence[access->moment] |= evidence_of_value(in, access->value);
    }
    for (enum moment moment = BEFORE; moment < MOMENTS; moment++) {
        unsigned own = evidence[moment] ? evidence[moment] : evidence[BEFORE] | evidence[AFTER];
        if (own == IS_INTEGER)
            resource->held_as[moment] = resource->scalar;
        else if (is_power_of_two(own))
            resource->held_as[moment] = (enum type)lowest_bit(own);
    }
}

static void infer(const struct task *task, struct inference *in, struct job *job)
{
    for (const uint32_t *at = in->module->first_function; at < in->module->input_end; at += word_count(at))
        note_instruction(in, at);
    FOR_EACH_RESOURCE (resource, job)
        if (task_running(task) &&
            (resource_is_plain_buffer(resource->type) || resource->type == RESOURCE_ADDRESSED))
            decide_types(in, resource);
}

bool infer_held_types(struct task *task, struct job *job)
{
    struct task attempt = {0};
    struct module module;
    struct inference in = {.module = &module};
    if (module_parse(&attempt, (const void *)job->spirv.bytes, job->spirv_size / sizeof(uint32_t), &module)) {
        in.glsl = find_import(&module, "GLSL.std.450");
        in.parents = allocate(&attempt, module.input_bound + 1, sizeof *in.parents);
        in.evidence = allocate(&attempt, module.input_bound + 1, sizeof *in.evidence);
    }
    if (in.parents && in.evidence)
        infer(&attempt, &in, job);

    free(in.parents);
    free(in.evidence);
    free(in.accesses.items);
    free(in.operands.items);
    module_free(&module);
    return attempt.error.status != GPUTRACE_E_NOMEM || task_out_of_memory(task);
}
