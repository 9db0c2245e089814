/* The pass that moves the buffer of gputrace.glsl to the set and binding that the host has chosen for it. */
#include "gpu/spirv/passes/pass.h"

static void rebind_debug_buffer(struct rewriter *rewriter, void *state)
{
    (void)state;
    const struct binding *old = find_debug_binding(rewriter->kernel);
    if (!old)
        return;

    FOR_EACH_INSTRUCTION (at, &rewriter->module.sections[SECTION_ANNOTATIONS]) {
        const struct id_facts *target = facts_of(&rewriter->module, operand_of(at, 0));
        bool is_debug_buffer = target->set == old->set && target->binding == old->number;
        if (opcode(at) != SpvOpDecorate || operand_count(at) != 3 || !is_debug_buffer)
            continue;
        if (operand_of(at, 1) == SpvDecorationDescriptorSet)
            set_operand(at, 2, rewriter->options->set);
        else if (operand_of(at, 1) == SpvDecorationBinding)
            set_operand(at, 2, rewriter->options->binding);
    }
}

const struct pass rebind_pass = {.instrument = rebind_debug_buffer};
