/* Turns the calls that are not needed into OpNop, and then takes those out. */
#include "gpu/spirv/passes/thin_settles.h"

enum { MOST_WITHOUT_THINNING = 96, LONGEST_RUN = 32 };

static bool calls(const uint32_t *instruction, uint32_t function)
{
    return opcode(instruction) == SpvOpFunctionCall && operand_of(instruction, 2) == function;
}

static void thin_calls(word_list *code, uint32_t function)
{
    size_t count = 0;
    FOR_EACH_INSTRUCTION (at, code)
        count += calls(at, function);
    if (count <= MOST_WITHOUT_THINNING)
        return;

    uint32_t *previous = NULL;
    unsigned run = 0;
    FOR_EACH_INSTRUCTION (at, code) {
        if (opcode(at) == SpvOpLabel || run == LONGEST_RUN)
            run = 0;
        if (!calls(at, function))
            continue;
        if (run > 0)
            *previous = word_count(previous) << SpvWordCountShift | SpvOpNop;
        previous = at;
        run++;
    }
}

void thin_settles(struct rewriter *rewriter)
{
    static const enum helper settlers[] = {HELPER_SETTLE_NANS, HELPER_SETTLE_UNDEFINED,
                                           HELPER_SETTLE_SUSPECTS, HELPER_SETTLE_INDICES,
                                           HELPER_SETTLE_RACES};
    word_list code = take_section(&rewriter->module, SECTION_CODE);
    for (size_t i = 0; i < COUNT_OF(settlers); i++)
        if (helper_is_called(rewriter, settlers[i]))
            thin_calls(&code, linker_id_in_module(&rewriter->linker, rewriter->helpers[settlers[i]]));

    FOR_EACH_INSTRUCTION (at, &code)
        if (opcode(at) != SpvOpNop)
            copy_instruction(&rewriter->module, SECTION_CODE, at);
    free(code.items);
}
