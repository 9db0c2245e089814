/* Finds the types and constants that the code leads to, and then what those and the code need. It drops only
 * the capabilities whose every use it knows, and leaves alone a module with an instruction that the grammar
 * lacks. */
#include "gpu/spirv/passes/drop_capabilities.h"

#include "gpu/spirv/core/grammar.h"
#include "gpu/spirv/core/recent.h"

/* What a module may need. They are combined as bits. */
enum need {
    INT_8 = 1 << 0,
    INT_16 = 1 << 1,
    INT_64 = 1 << 2,
    FLOAT_16 = 1 << 3,
    FLOAT_64 = 1 << 4,
    ANY_8 = 1 << 5,
    ANY_16 = 1 << 6,
    ATOMIC_INT_64 = 1 << 7,
    ATOMIC_ADD_16 = 1 << 8,
    ATOMIC_ADD_32 = 1 << 9,
    ATOMIC_ADD_64 = 1 << 10,
    ATOMIC_MIN_MAX = 1 << 11,
    ADDRESSES = 1 << 12,
    VARIABLE_POINTERS = 1 << 13,
    CLOCK = 1 << 14,
    IMAGES = 1 << 15,
    COOPERATIVE_MATRICES = 1 << 16,
    VOTES = 1 << 17,
    BALLOTS = 1 << 18,
    SHUFFLES = 1 << 19,
    REDUCTIONS = 1 << 20,
    CLUSTERS = 1 << 21,
    QUADS = 1 << 22,
};

/* The capabilities that can be dropped. */
static const struct {
    uint32_t capability;
    unsigned needed_by; /* any of these bits of enum need */
    uint32_t implies;   /* the module may rely on having this without declaring it */
} capability_rows[] = {
    {SpvCapabilityInt8, INT_8, SpvCapabilityShader},
    {SpvCapabilityInt16, INT_16, SpvCapabilityShader},
    {SpvCapabilityInt64, INT_64, SpvCapabilityShader},
    {SpvCapabilityFloat16, FLOAT_16, SpvCapabilityShader},
    {SpvCapabilityFloat64, FLOAT_64, SpvCapabilityShader},
    {SpvCapabilityStorageBuffer8BitAccess, ANY_8, SpvCapabilityShader},
    {SpvCapabilityUniformAndStorageBuffer8BitAccess, ANY_8, SpvCapabilityShader},
    {SpvCapabilityStoragePushConstant8, ANY_8, SpvCapabilityShader},
    {SpvCapabilityStorageBuffer16BitAccess, ANY_16, SpvCapabilityShader},
    {SpvCapabilityUniformAndStorageBuffer16BitAccess, ANY_16, SpvCapabilityShader},
    {SpvCapabilityStoragePushConstant16, ANY_16, SpvCapabilityShader},
    {SpvCapabilityInt64Atomics, ATOMIC_INT_64, SpvCapabilityInt64},
    {SpvCapabilityAtomicFloat16AddEXT, ATOMIC_ADD_16, SpvCapabilityShader},
    {SpvCapabilityAtomicFloat32AddEXT, ATOMIC_ADD_32, SpvCapabilityShader},
    {SpvCapabilityAtomicFloat64AddEXT, ATOMIC_ADD_64, SpvCapabilityShader},
    {SpvCapabilityAtomicFloat16MinMaxEXT, ATOMIC_MIN_MAX, SpvCapabilityShader},
    {SpvCapabilityAtomicFloat32MinMaxEXT, ATOMIC_MIN_MAX, SpvCapabilityShader},
    {SpvCapabilityAtomicFloat64MinMaxEXT, ATOMIC_MIN_MAX, SpvCapabilityShader},
    {SpvCapabilityPhysicalStorageBufferAddresses, ADDRESSES, SpvCapabilityShader},
    {SpvCapabilityVariablePointers, VARIABLE_POINTERS, SpvCapabilityShader},
    {SpvCapabilityVariablePointersStorageBuffer, VARIABLE_POINTERS, SpvCapabilityShader},
    {SpvCapabilityShaderClockKHR, CLOCK, SpvCapabilityShader},
    {SpvCapabilityStorageImageReadWithoutFormat, IMAGES, SpvCapabilityShader},
    {SpvCapabilityStorageImageWriteWithoutFormat, IMAGES, SpvCapabilityShader},
    {SpvCapabilityCooperativeMatrixNV, COOPERATIVE_MATRICES, SpvCapabilityShader},
    {CAPABILITY_COOPERATIVE_MATRIX, COOPERATIVE_MATRICES, SpvCapabilityShader},
    {SpvCapabilityGroupNonUniformVote, VOTES, SpvCapabilityGroupNonUniform},
    {SpvCapabilityGroupNonUniformBallot, BALLOTS | REDUCTIONS, SpvCapabilityGroupNonUniform},
    {SpvCapabilityGroupNonUniformShuffle, SHUFFLES, SpvCapabilityGroupNonUniform},
    {SpvCapabilityGroupNonUniformShuffleRelative, SHUFFLES, SpvCapabilityGroupNonUniform},
    {SpvCapabilityGroupNonUniformArithmetic, REDUCTIONS, SpvCapabilityGroupNonUniform},
    {SpvCapabilityGroupNonUniformClustered, CLUSTERS, SpvCapabilityGroupNonUniform},
    {SpvCapabilityGroupNonUniformQuad, QUADS, SpvCapabilityGroupNonUniform},
};

/* The extensions that go with them. Those that are part of Vulkan 1.1 can stay, since every device has them.
 */
static const struct {
    const char *name;
    unsigned needed_by;
} extension_rows[] = {
    {"SPV_KHR_8bit_storage", ANY_8},
    {"SPV_EXT_shader_atomic_float_add", ATOMIC_ADD_16 | ATOMIC_ADD_32 | ATOMIC_ADD_64},
    {"SPV_EXT_shader_atomic_float16_add", ATOMIC_ADD_16},
    {"SPV_EXT_shader_atomic_float_min_max", ATOMIC_MIN_MAX},
    {"SPV_KHR_physical_storage_buffer", ADDRESSES},
    {"SPV_EXT_physical_storage_buffer", ADDRESSES},
    {"SPV_KHR_shader_clock", CLOCK},
    {"SPV_NV_cooperative_matrix", COOPERATIVE_MATRICES},
    {"SPV_KHR_cooperative_matrix", COOPERATIVE_MATRICES},
};

struct dropper {
    struct module *module;
    bool *is_live;     /* by id */
    word_list pending; /* live declarations whose own operands are not yet marked */
    word_list operands;
    bool all_known; /* the grammar has every instruction that was looked at */
    unsigned needs;
};

/* ---- What is live ---- */

/* Returns the id of the type, constant or undefined value that a global instruction declares, or else 0. */
static uint32_t droppable_id(const uint32_t *at)
{
    enum opcode_class class = opcode_info(opcode(at)).class;
    if (class == CLASS_TYPE)
        return operand_of(at, 0);
    return class == CLASS_CONSTANT || opcode(at) == SpvOpUndef ? operand_of(at, 1) : 0;
}

static bool is_dead(const struct dropper *dropper, uint32_t id)
{
    const struct module *module = dropper->module;
    return id < module->input_bound && !dropper->is_live[id] && droppable_id(definition_of(module, id));
}

/* Marks the ids among an instruction's operands, from `first` on. */
static void mark_operands(struct dropper *dropper, const uint32_t *at, uint32_t first)
{
    if (!list_id_operands(dropper->module, at, &dropper->operands))
        dropper->all_known = false;
    for (size_t i = 0; i < dropper->operands.count; i++) {
        uint32_t id = operand_of(at, dropper->operands.items[i]);
        if (dropper->operands.items[i] >= first && is_dead(dropper, id)) {
            dropper->is_live[id] = true;
            (void)LIST_PUSH(dropper->module->task, &dropper->pending, id);
        }
    }
}

static void find_live_declarations(struct dropper *dropper)
{
    const struct module *module = dropper->module;
    FOR_EACH_INSTRUCTION (at, &module->sections[SECTION_ENTRY_POINTS])
        mark_operands(dropper, at, 0);
    FOR_EACH_INSTRUCTION (at, &module->sections[SECTION_ANNOTATIONS])
        mark_operands(dropper, at, is_built_in(module, operand_of(at, 0), SpvBuiltInWorkgroupSize) ? 0 : 1);
    FOR_EACH_INSTRUCTION (at, &module->sections[SECTION_GLOBALS])
        if (!droppable_id(at))
            mark_operands(dropper, at, 0);
    FOR_EACH_INSTRUCTION (at, &module->sections[SECTION_CODE])
        mark_operands(dropper, at, 0);
    while (dropper->pending.count > 0)
        mark_operands(dropper, definition_of(module, dropper->pending.items[--dropper->pending.count]), 0);
}

/* ---- What is needed ---- */

static unsigned by_width(uint32_t width, unsigned if_8, unsigned if_16, unsigned if_32, unsigned if_64)
{
    switch (width) {
    case 8: return if_8;
    case 16: return if_16;
    case 32: return if_32;
    default: return if_64;
    }
}

static bool is_logical_pointer(const struct module *module, uint32_t type)
{
    const uint32_t *definition = definition_of(module, type);
    bool is_pointer =
        opcode(definition) == SpvOpTypePointer || (uint32_t)opcode(definition) == OP_TYPE_UNTYPED_POINTER;
    return is_pointer && operand_of(definition, 1) != SpvStorageClassPhysicalStorageBuffer;
}

static unsigned needs_of_type(const struct module *module, const uint32_t *at)
{
    switch ((uint32_t)opcode(at)) {
    case SpvOpTypeInt: return by_width(operand_of(at, 1), INT_8 | ANY_8, INT_16 | ANY_16, 0, INT_64);
    case SpvOpTypeFloat:
        return by_width(operand_of(at, 1), ANY_8, declares_ieee_float(at) ? FLOAT_16 | ANY_16 : ANY_16, 0,
                        FLOAT_64);
    case SpvOpTypeImage: return IMAGES;
    case SpvOpTypeCooperativeMatrixNV:
    case OP_TYPE_COOPERATIVE_MATRIX: return COOPERATIVE_MATRICES;
    case SpvOpTypePointer:
    case OP_TYPE_UNTYPED_POINTER:
        if (operand_of(at, 1) == SpvStorageClassPhysicalStorageBuffer)
            return ADDRESSES;
        return is_logical_pointer(module, operand_of(at, 2)) ? VARIABLE_POINTERS : 0;
    default: return 0;
    }
}

/* Whether it makes or compares a pointer to a variable in a way that plain Vulkan does not allow. */
static bool has_variable_pointer(const struct module *module, const uint32_t *at)
{
    switch ((uint32_t)opcode(at)) {
    case SpvOpVariable:
    case OP_UNTYPED_VARIABLE:
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
    case SpvOpCopyObject:
    case SpvOpImageTexelPointer: return false;
    case SpvOpPtrEqual:
    case SpvOpPtrNotEqual:
    case SpvOpPtrDiff: return true;
    case SpvOpFunctionParameter:
        if (storage_of(module, operand_of(at, 1)) == SpvStorageClassFunction)
            return false;
        break;
    default: break;
    }
    return opcode_info(opcode(at)).has_result_type && is_logical_pointer(module, operand_of(at, 0));
}

static unsigned needs_of_atomic(const struct module *module, const uint32_t *at)
{
    uint32_t type = opcode(at) == SpvOpAtomicStore ? type_of(module, operand_of(at, 3)) : operand_of(at, 0);
    uint32_t width = operand_of(shape_of_type(module, type).scalar, 1);
    switch (opcode(at)) {
    case SpvOpAtomicFAddEXT: return by_width(width, 0, ATOMIC_ADD_16, ATOMIC_ADD_32, ATOMIC_ADD_64);
    case SpvOpAtomicFMinEXT:
    case SpvOpAtomicFMaxEXT: return ATOMIC_MIN_MAX;
    default: return width == 64 ? ATOMIC_INT_64 : 0;
    }
}

/* The instructions of each kind are numbered in a row. */
static unsigned needs_of_subgroup_operation(const uint32_t *at)
{
    enum { GROUP_OPERATION = 3 };
    SpvOp op = opcode(at);
    if (op >= SpvOpGroupNonUniformAll && op <= SpvOpGroupNonUniformAllEqual)
        return VOTES;
    if (op >= SpvOpGroupNonUniformBroadcast && op <= SpvOpGroupNonUniformBallotFindMSB)
        return BALLOTS;
    if (op >= SpvOpGroupNonUniformShuffle && op <= SpvOpGroupNonUniformShuffleDown)
        return SHUFFLES;
    if (op >= SpvOpGroupNonUniformIAdd && op <= SpvOpGroupNonUniformLogicalXor)
        return operand_of(at, GROUP_OPERATION) == SpvGroupOperationClusteredReduce ? CLUSTERS : REDUCTIONS;
    if (op == SpvOpGroupNonUniformQuadBroadcast || op == SpvOpGroupNonUniformQuadSwap)
        return QUADS;
    return 0;
}

static unsigned needs_of(const struct module *module, const uint32_t *at)
{
    enum opcode_class class = opcode_info(opcode(at)).class;
    if (class == CLASS_TYPE)
        return needs_of_type(module, at);
    if (class == CLASS_ATOMIC)
        return needs_of_atomic(module, at);
    if (opcode(at) == SpvOpReadClockKHR)
        return CLOCK;
    return has_variable_pointer(module, at) ? VARIABLE_POINTERS : needs_of_subgroup_operation(at);
}

static void find_needs(struct dropper *dropper)
{
    const struct module *module = dropper->module;
    FOR_EACH_INSTRUCTION (at, &module->sections[SECTION_GLOBALS])
        if (!is_dead(dropper, droppable_id(at)))
            dropper->needs |= needs_of(module, at);
    FOR_EACH_INSTRUCTION (at, &module->sections[SECTION_CODE])
        dropper->needs |= needs_of(module, at);

    for (uint32_t id = 1; id < module->input_bound; id++) {
        const struct id_facts *facts = facts_of(module, id);
        if (facts->is_built_in && facts->built_in >= SpvBuiltInSubgroupEqMask &&
            facts->built_in <= SpvBuiltInSubgroupLtMask)
            dropper->needs |= BALLOTS;
    }
}

/* ---- Dropping ---- */

/* Returns the capability if it must stay, and otherwise what must stay of those that it implies. */
static uint32_t what_must_stay(const struct dropper *dropper, uint32_t capability)
{
    for (size_t i = 0; i < COUNT_OF(capability_rows); i++)
        if (capability_rows[i].capability == capability && !(dropper->needs & capability_rows[i].needed_by))
            return what_must_stay(dropper, capability_rows[i].implies);
    return capability;
}

static bool is_unused_extension(const struct dropper *dropper, const uint32_t *at)
{
    for (size_t i = 0; i < COUNT_OF(extension_rows) && opcode(at) == SpvOpExtension; i++)
        if (strcmp(string_operand(at, 0), extension_rows[i].name) == 0)
            return !(dropper->needs & extension_rows[i].needed_by);
    return false;
}

static bool has_something_to_drop(const struct dropper *dropper)
{
    FOR_EACH_INSTRUCTION (at, &dropper->module->sections[SECTION_CAPABILITIES])
        if (what_must_stay(dropper, operand_of(at, 0)) != operand_of(at, 0))
            return true;
    FOR_EACH_INSTRUCTION (at, &dropper->module->sections[SECTION_IMPORTS])
        if (is_unused_extension(dropper, at))
            return true;
    return false;
}

static bool should_drop(const struct dropper *dropper, enum section section, const uint32_t *at)
{
    switch (section) {
    case SECTION_IMPORTS: return is_unused_extension(dropper, at);
    case SECTION_DEBUG:
        return (opcode(at) == SpvOpName || opcode(at) == SpvOpMemberName) &&
               is_dead(dropper, operand_of(at, 0));
    case SECTION_ANNOTATIONS: return is_dead(dropper, operand_of(at, 0));
    case SECTION_GLOBALS: return is_dead(dropper, droppable_id(at));
    default: return false;
    }
}

static void drop(const struct dropper *dropper)
{
    struct module *module = dropper->module;
    word_list capabilities = take_section(module, SECTION_CAPABILITIES);
    FOR_EACH_INSTRUCTION (at, &capabilities)
        add_capability(module, (SpvCapability)what_must_stay(dropper, operand_of(at, 0)));
    free(capabilities.items);

    FOR_EACH_INSTRUCTION (at, &module->sections[SECTION_MEMORY_MODEL])
        if (operand_of(at, 0) == SpvAddressingModelPhysicalStorageBuffer64 && !(dropper->needs & ADDRESSES))
            set_operand(at, 0, SpvAddressingModelLogical);

    for (enum section section = SECTION_IMPORTS; section < SECTION_CODE; section++) {
        word_list old = take_section(module, section);
        FOR_EACH_INSTRUCTION (at, &old)
            if (!should_drop(dropper, section, at))
                copy_instruction(module, section, at);
        free(old.items);
    }
}

bool drop_unused_capabilities(struct module *module)
{
    struct dropper dropper = {.module = module, .all_known = true};
    dropper.is_live = allocate(module->task, module->input_bound, sizeof *dropper.is_live);
    if (!dropper.is_live)
        return false;

    find_live_declarations(&dropper);
    find_needs(&dropper);
    bool drops = dropper.all_known && has_something_to_drop(&dropper);
    if (drops)
        drop(&dropper);

    free(dropper.is_live);
    free(dropper.pending.items);
    free(dropper.operands.items);
    return drops;
}

bool drop_new_language(struct module *module)
{
    bool drops = false;
    FOR_EACH_INSTRUCTION (at, &module->sections[SECTION_DEBUG]) {
        if (opcode(at) == SpvOpSource && operand_of(at, 0) > SpvSourceLanguageHLSL) {
            set_operand(at, 0, SpvSourceLanguageUnknown);
            drops = true;
        }
    }
    return drops;
}
