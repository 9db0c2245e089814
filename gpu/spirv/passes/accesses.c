/* Walks from an instruction's pointer through its access chains to a variable, and turns the indices on the
 * way into an offset. Pointers that come from anything else, such as a parameter, are not followed. */
#include "gpu/spirv/passes/accesses.h"

#include "gpu/spirv/core/grammar.h"

/* ---- Finding the variable ---- */

uint32_t root_of(const struct module *module, uint32_t pointer)
{
    for (int i = 0; i < MAX_CHAINS && is_chain(definition_of(module, pointer)); i++)
        pointer = operand_of(definition_of(module, pointer), CHAIN_BASE);
    return is_defined_by(module, pointer, SpvOpVariable) ? pointer : 0;
}

static bool append_index(const struct module *module, uint32_t index, struct access *access)
{
    /* An array, a vector or a matrix names its element's type where a structure names its first member's. */
    const uint32_t *outer = definition_of(module, accessed_type(access));
    uint32_t member = opcode(outer) == SpvOpTypeStruct ? literal_of(module, index) : 0;
    if (access->depth == MAX_INDICES || member > UINT16_MAX)
        return false;

    access->indices[access->depth] = index;
    access->depth++;
    access->types[access->depth] = operand_of(outer, 1 + member);
    return true;
}

/* The pointer must have a root, which bounds the recursion. */
static bool gather_indices(const struct module *module, uint32_t pointer, struct access *access)
{
    const uint32_t *chain = definition_of(module, pointer);
    if (!is_chain(chain))
        return true;
    if (!gather_indices(module, operand_of(chain, CHAIN_BASE), access))
        return false;
    for (uint32_t i = CHAIN_FIRST_INDEX; i < operand_count(chain); i++)
        if (!append_index(module, operand_of(chain, i), access))
            return false;
    return true;
}

bool classify_access(SpvOp op, struct access *access)
{
    struct opcode_info info = opcode_info(op);
    enum access_kind kind;
    if (op == SpvOpLoad)
        kind = ACCESS_READ;
    else if (op == SpvOpStore)
        kind = ACCESS_WRITE;
    else if (info.class == CLASS_ATOMIC)
        kind = ACCESS_ATOMIC;
    else
        return false;

    *access = (struct access){.kind = kind,
                              .overwrites = op == SpvOpAtomicStore || op == SpvOpAtomicExchange,
                              .pointer_operand = info.first_input};
    return true;
}

bool is_kernel_buffer(const struct rewriter *rewriter, uint32_t variable)
{
    SpvStorageClass storage = storage_of(&rewriter->module, variable);
    if (storage != SpvStorageClassStorageBuffer && storage != SpvStorageClassUniform)
        return false;
    const struct binding *debug = find_debug_binding(rewriter->kernel);
    const struct id_facts *facts = facts_of(&rewriter->module, variable);
    return !debug || facts->set != debug->set || facts->binding != debug->number;
}

bool find_access(const struct rewriter *rewriter, const uint32_t *instruction, struct access *access)
{
    const struct module *module = &rewriter->module;
    if (!classify_access(opcode(instruction), access))
        return false;

    uint32_t pointer = operand_of(instruction, access->pointer_operand);
    access->variable = root_of(module, pointer);
    access->is_shared = storage_of(module, access->variable) == SpvStorageClassWorkgroup;
    if (!access->is_shared && !is_kernel_buffer(rewriter, access->variable))
        return false;

    access->types[0] = pointee_of(module, access->variable);
    return gather_indices(module, pointer, access);
}

struct brief access_name(const struct module *module, const struct access *access)
{
    const char *name = name_of(module, access->variable);
    if (*name)
        return brief("%.60s", name);

    uint32_t member = access->depth > 0 ? literal_of(module, access->indices[0]) : NO_NUMBER;
    FOR_EACH_INSTRUCTION (at, &module->sections[SECTION_DEBUG])
        if (opcode(at) == SpvOpMemberName && operand_of(at, 0) == access->types[0] &&
            operand_of(at, 1) == member)
            return brief("%.60s", string_operand(at, 2));

    if (access->is_shared)
        return brief("shared %%%" PRIu32, access->variable);
    return brief("binding %" PRIu32, facts_of(module, access->variable)->binding);
}

/* ---- Offsets ---- */

static uint32_t member_offset(const struct rewriter *rewriter, uint32_t structure, uint32_t member,
                              enum measure measure)
{
    if (measure == IN_BYTES) {
        uint32_t declared = member_decoration_of(&rewriter->module, structure, member, SpvDecorationOffset);
        if (declared != NO_NUMBER)
            return declared;
    }
    return offset_of_member(rewriter, structure, member, measure);
}

/* The distance between the elements that index number `level` chooses from. */
static uint32_t element_stride(const struct rewriter *rewriter, const struct access *access, unsigned level,
                               enum measure measure)
{
    if (measure == IN_BYTES) {
        uint32_t declared = decoration_of(&rewriter->module, access->types[level], SpvDecorationArrayStride);
        if (declared != NO_NUMBER)
            return declared;
    }
    bool chooses_descriptor = level == 0 && !access->is_shared; /* each buffer of an array starts at 0 */
    return chooses_descriptor ? 0 : size_of_type(rewriter, access->types[level + 1], measure);
}

struct offset offset_of_access(const struct rewriter *rewriter, const struct access *access,
                               enum measure measure)
{
    struct offset offset = {0};
    for (unsigned level = 0; level < access->depth; level++) {
        uint32_t index = 0;
        bool is_constant = constant_value(rewriter, access->indices[level], &index);
        if (is_defined_by(&rewriter->module, access->types[level], SpvOpTypeStruct))
            offset.constant += member_offset(rewriter, access->types[level], index, measure);
        else if (is_constant)
            offset.constant += index * element_stride(rewriter, access, level, measure);
        else
            offset.strides[level] = element_stride(rewriter, access, level, measure);
    }
    return offset;
}

uint32_t index_as_uint(struct module *module, uint32_t index)
{
    uint32_t type = type_of(module, index);
    uint32_t uint = uint_type(module, 1);
    if (type == uint)
        return index;
    uint32_t width = operand_of(definition_of(module, type), 1);
    return add_value(module, width == 32 ? SpvOpBitcast : SpvOpUConvert, uint, WORDS(index));
}

uint32_t add_offset(struct module *module, const struct access *access, const struct offset *offset,
                    uint32_t unit)
{
    assert(unit > 0);
    uint32_t sum = uint_constant(module, offset->constant / unit);
    for (unsigned level = 0; level < access->depth; level++) {
        if (offset->strides[level] == 0)
            continue;
        uint32_t index = index_as_uint(module, access->indices[level]);
        uint32_t stride = uint_constant(module, offset->strides[level] / unit);
        uint32_t term = add_uint_operation(module, SpvOpIMul, index, stride);
        sum = add_uint_operation(module, SpvOpIAdd, sum, term);
    }
    return sum;
}
