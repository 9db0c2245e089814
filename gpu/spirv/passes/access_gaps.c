/* Sorts the accesses that are not followed by their instruction and their pointer. */
#include "gpu/spirv/passes/access_gaps.h"

#include "gpu/spirv/core/grammar.h"
#include "gpu/spirv/core/pointers.h"
#include "gpu/spirv/passes/accesses.h"

/* Whether the pointer is to shared memory, or to any buffer but the debug buffer. */
static bool points_to_watched_memory(const struct rewriter *rewriter, uint32_t pointer)
{
    SpvStorageClass storage = storage_of(&rewriter->module, pointer);
    if (storage == SpvStorageClassWorkgroup || storage == SpvStorageClassPhysicalStorageBuffer)
        return true;
    uint32_t root = root_of(&rewriter->module, pointer);
    if (root)
        return is_kernel_buffer(rewriter, root);
    return storage == SpvStorageClassStorageBuffer || storage == SpvStorageClassUniform;
}

/* The first such pointer that the instruction goes through, or 0. */
static uint32_t find_watched_pointer(const struct rewriter *rewriter, const uint32_t *at)
{
    word_list scratch = {0};
    dereference_list uses = {0};
    uint32_t found = 0;
    list_dereferences(&rewriter->module, at, &scratch, &uses);
    for (size_t i = 0; i < uses.count && !found; i++)
        if (points_to_watched_memory(rewriter, operand_of(at, uses.items[i].operand)))
            found = operand_of(at, uses.items[i].operand);
    free(uses.items);
    free(scratch.items);
    return found;
}

/* A sampler defines what lies beyond an image's edge, so sampling is not among these. */
static bool indexes_image(SpvOp op)
{
    return op == SpvOpImageRead || op == SpvOpImageWrite || op == SpvOpImageFetch ||
           op == SpvOpImageTexelPointer || op == SpvOpImageSparseRead || op == SpvOpImageSparseFetch;
}

enum unchecked_kind why_access_is_missed(const struct rewriter *rewriter, const uint32_t *instruction)
{
    const struct module *module = &rewriter->module;
    SpvOp op = opcode(instruction);
    if (indexes_image(op))
        return UNCHECKED_IMAGES;
    uint32_t pointer = find_watched_pointer(rewriter, instruction);
    if (!pointer)
        return UNCHECKED_NOTHING;

    struct access access;
    if (is_cooperative(op))
        return UNCHECKED_COOPERATIVE_ACCESSES;
    if (storage_of(module, pointer) == SpvStorageClassPhysicalStorageBuffer)
        return UNCHECKED_DEVICE_ADDRESSES;
    if (!is_defined_by(module, type_of(module, pointer), SpvOpTypePointer))
        return UNCHECKED_UNTYPED_POINTERS;
    return classify_access(op, &access) ? UNCHECKED_PASSED_POINTERS : UNCHECKED_OTHER_ACCESSES;
}

static bool is_constant(const struct module *module, uint32_t id)
{
    return opcode_info(opcode(definition_of(module, id))).class == CLASS_CONSTANT;
}

bool indexes_local_array(const struct rewriter *rewriter, const uint32_t *instruction)
{
    const struct module *module = &rewriter->module;
    struct access access;
    if (!classify_access(opcode(instruction), &access))
        return false;
    uint32_t pointer = operand_of(instruction, access.pointer_operand);
    SpvStorageClass storage = storage_of(module, pointer);
    if (storage != SpvStorageClassFunction && storage != SpvStorageClassPrivate &&
        storage != SpvStorageClassPushConstant)
        return false;

    const uint32_t *chain = definition_of(module, pointer);
    for (int step = 0; step < MAX_CHAINS && is_chain(chain); step++) {
        for (uint32_t i = CHAIN_FIRST_INDEX; i < operand_count(chain); i++)
            if (!is_constant(module, operand_of(chain, i)))
                return true;
        chain = definition_of(module, operand_of(chain, CHAIN_BASE));
    }
    return false;
}
