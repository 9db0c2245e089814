/* Walks from an instruction's pointer through its access chains, typed or not, and works out the layout on
 * the way.
 */
#include "gpu/spirv/memory/accesses.h"

#include "gpu/spirv/core/grammar.h"
#include "gpu/spirv/core/pointers.h"
#include "gpu/spirv/core/recent.h"

#include <spirv/unified1/GLSL.std.450.h>

/* ---- Roots ---- */

uint32_t root_of(const struct module *module, uint32_t pointer)
{
    for (int i = 0; i < MAX_CHAINS && base_operand(definition_of(module, pointer)); i++) {
        const uint32_t *chain = definition_of(module, pointer);
        pointer = operand_of(chain, base_operand(chain));
    }
    return pointer;
}

bool is_kernel_buffer(const struct rewriter *rewriter, uint32_t variable)
{
    SpvStorageClass storage = storage_of(&rewriter->module, variable);
    if (storage != SpvStorageClassStorageBuffer && storage != SpvStorageClassUniform)
        return false;
    const struct binding *debug = find_debug_binding(rewriter->kernel);
    const struct id_facts *facts = facts_of(&rewriter->module, variable);
    return !debug || !is_variable(&rewriter->module, variable) || facts->set != debug->set ||
           facts->binding != debug->number;
}

enum storage storage_of_pointer(const struct rewriter *rewriter, uint32_t pointer)
{
    const struct module *module = &rewriter->module;
    uint32_t type = opcode(definition_of(module, type_of(module, pointer)));
    if (type != SpvOpTypePointer && type != OP_TYPE_UNTYPED_POINTER)
        return STORAGE_OTHER;
    switch (storage_of(module, pointer)) {
    case SpvStorageClassFunction:
    case SpvStorageClassPrivate:
    case SpvStorageClassPushConstant: return STORAGE_LOCAL;
    case SpvStorageClassWorkgroup: return STORAGE_SHARED;
    case SpvStorageClassPhysicalStorageBuffer: return STORAGE_ADDRESS;
    default: return is_kernel_buffer(rewriter, root_of(module, pointer)) ? STORAGE_BUFFER : STORAGE_OTHER;
    }
}

/* ---- Chains ---- */

bool find_fixed_length(const struct rewriter *rewriter, uint32_t container, uint32_t *length)
{
    const uint32_t *type = definition_of(&rewriter->module, container);
    switch ((uint32_t)opcode(type)) {
    case SpvOpTypeVector:
    case SpvOpTypeMatrix: *length = operand_of(type, 2); return true;
    case OP_TYPE_LONG_VECTOR:
    case SpvOpTypeArray: return constant_value(rewriter, operand_of(type, 2), length);
    default: return false;
    }
}

static void enter_member(const struct rewriter *rewriter, struct step *step, struct access *access)
{
    const struct module *module = &rewriter->module;
    uint32_t member = MIN(step->value, UINT16_MAX);
    step->offset = offset_of_member(rewriter, step->container, member);
    access->type = operand_of(definition_of(module, step->container), 1 + member);
    access->matrix_stride = matrix_stride_of(module, step->container, member);
    access->is_row_major = access->matrix_stride && is_row_major(module, step->container, member);
}

/* The columns of a row-major matrix lie side by side, and the components of each lie apart. */
static void enter_element(const struct rewriter *rewriter, struct step *step, struct access *access)
{
    const struct module *module = &rewriter->module;
    access->type = operand_of(definition_of(module, step->container), 1);
    step->stride =
        access->component_stride ? access->component_stride : stride_of_elements(rewriter, step->container);
    access->component_stride = 0;
    if (!is_defined_by(module, step->container, SpvOpTypeMatrix) || !access->matrix_stride)
        return;

    step->stride = access->matrix_stride;
    if (access->is_row_major) {
        step->stride = stride_of_elements(rewriter, access->type);
        access->component_stride = access->matrix_stride;
    }
}

static void enter(const struct rewriter *rewriter, struct step *step, struct access *access)
{
    if (is_defined_by(&rewriter->module, step->container, SpvOpTypeStruct))
        enter_member(rewriter, step, access);
    else
        enter_element(rewriter, step, access);
}

static struct step *add_step(const struct rewriter *rewriter, uint32_t index, uint32_t container,
                             struct access *access)
{
    if (access->depth == MAX_STEPS)
        return NULL;
    struct step *step = &access->steps[access->depth++];
    *step = (struct step){.index = index, .container = container};
    step->is_constant = constant_value(rewriter, index, &step->value);
    return step;
}

static bool append_index(const struct rewriter *rewriter, uint32_t index, struct access *access)
{
    const struct module *module = &rewriter->module;
    const uint32_t *container = definition_of(module, access->type);
    bool is_at_variable = access->depth == 0 && !access->descriptor && is_variable(module, access->root);
    bool is_array = opcode(container) == SpvOpTypeArray || opcode(container) == SpvOpTypeRuntimeArray;
    if (access->storage == STORAGE_BUFFER && is_at_variable && is_array &&
        access->type == pointee_of(module, access->root)) {
        access->descriptor = index;
        access->type = operand_of(container, 1);
        return true;
    }

    struct step *step = add_step(rewriter, index, access->type, access);
    if (step)
        enter(rewriter, step, access);
    return step != NULL;
}

bool extend_access(const struct rewriter *rewriter, uint32_t part, struct access *access)
{
    if (access->depth == MAX_STEPS)
        return false;
    struct step *step = &access->steps[access->depth++];
    *step = (struct step){.container = access->type, .is_constant = true, .value = part};
    enter(rewriter, step, access);
    return true;
}

/* The first index of a pointer's chain takes what it points to for an element of an array. */
static bool append_element(const struct rewriter *rewriter, uint32_t base, uint32_t index,
                           struct access *access)
{
    struct step *step = add_step(rewriter, index, 0, access);
    if (!step)
        return false;
    step->stride =
        decoration_of(&rewriter->module, type_of(&rewriter->module, base), SpvDecorationArrayStride);
    if (step->stride == NO_NUMBER)
        step->stride = size_of_type(rewriter, access->type);
    return true;
}

static bool starts_with_element(uint32_t op)
{
    return op == SpvOpPtrAccessChain || op == SpvOpInBoundsPtrAccessChain ||
           op == OP_UNTYPED_PTR_ACCESS_CHAIN || op == OP_UNTYPED_IN_BOUNDS_PTR_ACCESS_CHAIN;
}

/* root_of() has reached the root within MAX_CHAINS, which bounds the recursion. */
static bool gather_steps(const struct rewriter *rewriter, uint32_t pointer, struct access *access)
{
    enum { BASE_TYPE = 2 }; /* of an untyped chain, whose base follows */
    const uint32_t *chain = definition_of(&rewriter->module, pointer);
    uint32_t base = base_operand(chain);
    if (!base)
        return true;
    if ((uint32_t)opcode(chain) == OP_RAW_ACCESS_CHAIN ||
        !gather_steps(rewriter, operand_of(chain, base), access))
        return false;

    if (base != BASE_TYPE)
        access->type = operand_of(chain, BASE_TYPE);
    uint32_t next = base + 1;
    if (starts_with_element(opcode(chain)) &&
        !append_element(rewriter, operand_of(chain, base), operand_of(chain, next++), access))
        return false;
    for (; next < operand_count(chain); next++)
        if (!append_index(rewriter, operand_of(chain, next), access))
            return false;
    return true;
}

bool follow_pointer(const struct rewriter *rewriter, uint32_t pointer, struct access *access)
{
    const struct module *module = &rewriter->module;
    uint32_t root = root_of(module, pointer);
    *access = (struct access){.pointer = pointer,
                              .root = root,
                              .storage = storage_of_pointer(rewriter, pointer),
                              .type = pointee_of(module, root)};
    return !base_operand(definition_of(module, root)) && gather_steps(rewriter, pointer, access);
}

/* ---- Instructions ---- */

bool kind_of_access(SpvOp op, enum access_kind *kind)
{
    switch (op) {
    case SpvOpLoad: *kind = ACCESS_READ; return true;
    case SpvOpStore: *kind = ACCESS_WRITE; return true;
    case SpvOpAtomicLoad: *kind = ACCESS_ATOMIC_READ; return true;
    case SpvOpAtomicStore: *kind = ACCESS_ATOMIC_STORE; return true;
    default: *kind = ACCESS_ATOMIC; return opcode_info(op).class == CLASS_ATOMIC;
    }
}

static uint32_t bytes_of_access(const struct rewriter *rewriter, const struct access *access)
{
    const struct module *module = &rewriter->module;
    if (!access->component_stride)
        return extent_of_type(rewriter, access->type, access->matrix_stride, access->is_row_major);
    uint32_t components = shape_of_type(module, access->type).components;
    return (components - 1) * access->component_stride + stride_of_elements(rewriter, access->type);
}

/* Starts an access of a value of the type, which stands in for the pointee of an untyped pointer. It may be
 * 0. */
static bool start_access(const struct rewriter *rewriter, enum access_kind kind, uint32_t pointer,
                         uint32_t type, struct access *access)
{
    if (!follow_pointer(rewriter, pointer, access) || access->storage == STORAGE_OTHER)
        return false;
    access->kind = kind;
    if (type)
        access->type = type;
    access->bytes = access->storage == STORAGE_LOCAL ? 0 : bytes_of_access(rewriter, access);
    return true;
}

/* `mask` is the number of the operand that may start the instruction's memory operands. */
static uint32_t promised_alignment(const uint32_t *at, uint32_t mask)
{
    return operand_of(at, mask) & SpvMemoryAccessAlignedMask ? operand_of(at, mask + 1) : 0;
}

static bool find_plain_access(const struct rewriter *rewriter, const uint32_t *at, enum access_kind kind,
                              struct access *access)
{
    struct opcode_info info = opcode_info(opcode(at));
    uint32_t last_value = operand_of(at, opcode(at) == SpvOpStore ? 1 : 3);
    uint32_t type = info.has_result ? operand_of(at, 0) : type_of(&rewriter->module, last_value);
    if (!start_access(rewriter, kind, operand_of(at, info.first_input), type, access))
        return false;
    uint32_t mask = info.has_result ? 3 : 2;
    access->alignment = access_is_atomic(kind) ? access->bytes : promised_alignment(at, mask);
    return true;
}

static size_t find_copy(const struct rewriter *rewriter, const uint32_t *at, struct access *accesses)
{
    enum { TARGET, SOURCE, SIZE };
    const struct module *module = &rewriter->module;
    bool is_sized = opcode(at) == SpvOpCopyMemorySized;
    uint32_t size = 0;
    if (is_sized && !constant_value(rewriter, operand_of(at, SIZE), &size))
        return 0;
    uint32_t type = pointee_of(module, operand_of(at, SOURCE));
    if (!type)
        type = pointee_of(module, operand_of(at, TARGET));

    size_t count = 0;
    count += start_access(rewriter, ACCESS_READ, operand_of(at, SOURCE), type, &accesses[count]);
    count += start_access(rewriter, ACCESS_WRITE, operand_of(at, TARGET), type, &accesses[count]);
    for (size_t i = 0; is_sized && i < count; i++)
        accesses[i].bytes = size;
    return count;
}

/* `layout` and `stride` are ids. The layout is 0 or false for rows, in both vendors' forms. */
static bool find_matrix_access(const struct rewriter *rewriter, const uint32_t *at, uint32_t layout,
                               uint32_t stride, struct access *access)
{
    enum { COMPONENT = 1, SCOPE, ROWS, COLUMNS };
    const struct module *module = &rewriter->module;
    bool is_load = opcode_info(opcode(at)).has_result;
    uint32_t type = is_load ? operand_of(at, 0) : type_of(module, operand_of(at, 1));
    const uint32_t *matrix = definition_of(module, type);
    uint32_t by_columns, scope, rows, columns;
    if (!stride || !constant_value(rewriter, layout, &by_columns) || by_columns > 1 ||
        !constant_value(rewriter, operand_of(matrix, SCOPE), &scope) ||
        !constant_value(rewriter, operand_of(matrix, ROWS), &rows) ||
        !constant_value(rewriter, operand_of(matrix, COLUMNS), &columns))
        return false;

    uint32_t pointer = operand_of(at, is_load ? 2 : 0);
    uint32_t component = operand_of(matrix, COMPONENT);
    if (!start_access(rewriter, is_load ? ACCESS_READ : ACCESS_WRITE, pointer, component, access))
        return false;
    uint32_t pointee = pointee_of(module, pointer);
    access->matrix_type = type;
    access->stride = stride;
    access->stride_unit = pointee ? size_of_type(rewriter, pointee) : access->bytes;
    access->lines = by_columns ? columns : rows;
    access->line_bytes = (by_columns ? rows : columns) * access->bytes;
    access->shared_by = scope == SpvScopeWorkgroup ? SHARED_BY_GROUP : SHARED_BY_SUBGROUP;
    return access->lines > 0 && access->line_bytes > 0 && access->stride_unit > 0;
}

size_t find_accesses(const struct rewriter *rewriter, const uint32_t *at,
                     struct access accesses[MAX_ACCESSES])
{
    enum access_kind kind;
    if (kind_of_access(opcode(at), &kind))
        return find_plain_access(rewriter, at, kind, accesses);

    uint32_t extended = glsl_instruction(rewriter, at);
    if (extended == GLSLstd450Modf || extended == GLSLstd450Frexp) /* they store through a second argument */
        return start_access(rewriter, ACCESS_WRITE, input_of(at, 1), 0, accesses);

    switch ((uint32_t)opcode(at)) {
    case SpvOpCopyMemory:
    case SpvOpCopyMemorySized: return find_copy(rewriter, at, accesses);
    case OP_COOPERATIVE_MATRIX_LOAD:
        return find_matrix_access(rewriter, at, operand_of(at, 3), operand_of(at, 4), accesses);
    case OP_COOPERATIVE_MATRIX_STORE:
        return find_matrix_access(rewriter, at, operand_of(at, 2), operand_of(at, 3), accesses);
    case SpvOpCooperativeMatrixLoadNV:
        return find_matrix_access(rewriter, at, operand_of(at, 4), operand_of(at, 3), accesses);
    case SpvOpCooperativeMatrixStoreNV:
        return find_matrix_access(rewriter, at, operand_of(at, 3), operand_of(at, 2), accesses);
    default: return 0;
    }
}

bool is_direct_access(const struct rewriter *rewriter, const uint32_t *instruction,
                      const struct access *access)
{
    enum access_kind kind;
    return kind_of_access(opcode(instruction), &kind) && access->bytes > 0 &&
           is_defined_by(&rewriter->module, access->root, SpvOpVariable);
}

/* ---- Offsets ---- */

uint32_t constant_offset(const struct access *access)
{
    uint32_t offset = 0;
    for (const struct step *step = access->steps; step < access->steps + access->depth; step++)
        offset += step->offset + (step->is_constant ? step->value * step->stride : 0);
    return offset;
}

uint32_t add_offset(struct module *module, const struct access *access, const struct step *left_out)
{
    uint32_t known = constant_offset(access);
    if (left_out && left_out->is_constant)
        known -= left_out->value * left_out->stride;

    uint32_t sum = uint_constant(module, known);
    for (const struct step *step = access->steps; step < access->steps + access->depth; step++) {
        if (step->is_constant || step == left_out)
            continue;
        uint32_t term = add_product(module, index_as_uint(module, step->index), step->stride);
        sum = add_uint_operation(module, SpvOpIAdd, sum, term);
    }
    return sum;
}

unsigned count_subscripts(const struct module *module, const struct access *access)
{
    unsigned count = 0;
    for (unsigned level = 0; level < access->depth; level++)
        count += step_is_subscript(module, &access->steps[level]);
    return count;
}

void add_subscripts(struct module *module, const struct access *access, uint32_t indices[MAX_SUBSCRIPTS])
{
    size_t count = 0;
    for (const struct step *step = access->steps; step < access->steps + access->depth; step++)
        if (count < MAX_SUBSCRIPTS && step_is_subscript(module, step))
            indices[count++] =
                step->is_constant ? uint_constant(module, step->value) : index_as_uint(module, step->index);
    while (count < MAX_SUBSCRIPTS)
        indices[count++] = uint_constant(module, 0);
}
