/* Sorts the accesses that are not followed by their instruction and their pointer. */
#include "gpu/spirv/memory/access_gaps.h"

#include "gpu/spirv/core/pointers.h"
#include "gpu/spirv/memory/accesses.h"

/* Counts those pointers, and gives the last. */
static size_t find_watched_pointers(const struct rewriter *rewriter, const uint32_t *at, uint32_t *last)
{
    word_list scratch = {0};
    dereference_list uses = {0};
    size_t count = 0;
    list_dereferences(&rewriter->module, at, &scratch, &uses);
    for (size_t i = 0; i < uses.count; i++) {
        uint32_t pointer = operand_of(at, uses.items[i].operand);
        enum storage storage = storage_of_pointer(rewriter, pointer);
        if (storage != STORAGE_OTHER && storage != STORAGE_LOCAL) {
            *last = pointer;
            count++;
        }
    }
    free(uses.items);
    free(scratch.items);
    return count;
}

size_t count_watched_pointers(const struct rewriter *rewriter, const uint32_t *instruction)
{
    uint32_t unused;
    return find_watched_pointers(rewriter, instruction, &unused);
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
    uint32_t pointer = 0;
    if (find_watched_pointers(rewriter, instruction, &pointer) == 0)
        return UNCHECKED_NOTHING;

    enum access_kind kind;
    if (is_cooperative(op))
        return UNCHECKED_COOPERATIVE_ACCESSES;
    if (storage_of(module, pointer) == SpvStorageClassPhysicalStorageBuffer)
        return UNCHECKED_DEVICE_ADDRESSES;
    if (!is_defined_by(module, type_of(module, pointer), SpvOpTypePointer))
        return UNCHECKED_UNTYPED_POINTERS;
    bool is_passed = kind_of_access(op, &kind) && !is_variable(module, root_of(module, pointer));
    return is_passed ? UNCHECKED_PASSED_POINTERS : UNCHECKED_OTHER_ACCESSES;
}
