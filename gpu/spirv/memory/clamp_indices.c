/* The pass that makes an index past a local or shared array choose element 0 instead, since it could crash a
 * CPU device or spoil a watch's own variables. The watch of memory reports the index as the kernel gave it.
 */
#include "gpu/spirv/core/pointers.h"
#include "gpu/spirv/memory/accesses.h"

static void clamp_chain(void *context, uint32_t *at)
{
    struct rewriter *rewriter = context;
    struct module *module = &rewriter->module;
    struct access access = {0};
    bool is_chain = base_operand(at) && !rewriter->position.in_header &&
                    follow_pointer(rewriter, operand_of(at, 1), &access);
    bool is_watched = access.storage == STORAGE_LOCAL ||
                      (access.storage == STORAGE_SHARED && watch_is_on(rewriter, WATCH_RACES));

    /* The chain's own indices are the last steps. */
    uint32_t operand = operand_count(at) - 1;
    for (unsigned level = access.depth; is_chain && is_watched && level-- > 0 && operand > base_operand(at);
         operand--) {
        const struct step *step = &access.steps[level];
        uint32_t length;
        if (!find_fixed_length(rewriter, step->container, &length) ||
            (step->is_constant && step->value < length))
            continue;
        uint32_t index = index_as_uint(module, step->index);
        uint32_t is_inside = add_comparison(module, SpvOpULessThan, index, uint_constant(module, length));
        set_operand(at, operand, add_uint_choice(module, is_inside, index, uint_constant(module, 0)));
    }
    copy_instruction(module, SECTION_CODE, at);
}

static void clamp_indices(struct rewriter *rewriter, void *state)
{
    (void)state;
    rewrite_code(rewriter, clamp_chain, rewriter);
}

const struct pass clamp_indices_pass = {.instrument = clamp_indices};
