/* Goes through the code to estimate how many copies of each call the driver will make, by inlining and
 * unrolling, and then again for each watch that has too many. */
#include "gpu/spirv/passes/thin_settles.h"

#include "gpu/spirv/core/blocks.h"

enum {
    MOST_WITHOUT_THINNING = 40, /* copies */
    LONGEST_RUN = 128,
    MOST_PASSES_UNROLLED = 32, /* by Mesa, unless it is asked to */
    MANY_COPIES = 1024,
    DEEPEST_CALLS = 4, /* that copies are followed through */
};

/* ---- Copies ---- */

struct open_loop {
    uint32_t exit;         /* a label */
    uint32_t outer_copies; /* of the code around it */
    bool is_asked_to_unroll, is_measured;
};

/* Follows the instructions of the code in order. */
struct copy_counter {
    struct rewriter *rewriter;
    struct map by_function;
    LIST(struct open_loop) loops;
    uint32_t copies; /* of the current instruction */
};

/* A loop whose first test is against a constant is taken to make that many passes. */
static void measure_loop(struct copy_counter *counter, struct open_loop *loop, uint32_t condition)
{
    const uint32_t *test = definition_of(&counter->rewriter->module, condition);
    uint32_t bound;
    loop->is_measured = true;
    if (opcode(test) < SpvOpIEqual || opcode(test) > SpvOpSLessThanEqual ||
        !constant_value(counter->rewriter, input_of(test, 1), &bound))
        return;
    if (bound <= MOST_PASSES_UNROLLED || loop->is_asked_to_unroll)
        counter->copies = (uint32_t)MIN((uint64_t)counter->copies * MAX(bound, 1), MANY_COPIES);
}

static uint32_t copies_of_function(const struct copy_counter *counter, uint32_t function)
{
    uint32_t copies = map_get(&counter->by_function, function);
    return copies == MAP_ABSENT ? 1 : copies;
}

static void count_copies(struct copy_counter *counter, const uint32_t *at)
{
    enum { LOOP_CONTROL = 2 };
    struct task *task = counter->rewriter->task;
    struct open_loop *loop = counter->loops.count ? LIST_LAST(&counter->loops) : NULL;
    SpvOp op = opcode(at);
    if (op == SpvOpFunction) {
        counter->copies = copies_of_function(counter, operand_of(at, 1));
        counter->loops.count = 0;
    } else if (op == SpvOpLoopMerge) {
        bool is_asked = operand_of(at, LOOP_CONTROL) & SpvLoopControlUnrollMask;
        (void)LIST_PUSH(task, &counter->loops,
                        (struct open_loop){operand_of(at, 0), counter->copies, is_asked, false});
    } else if (op == SpvOpBranchConditional && loop && !loop->is_measured) {
        measure_loop(counter, loop, operand_of(at, 0));
    } else if (op == SpvOpLabel && loop && loop->exit == operand_of(at, 0)) {
        counter->copies = loop->outer_copies;
        counter->loops.count--;
    } else if (op == SpvOpFunctionCall && counter->copies > copies_of_function(counter, input_of(at, 0))) {
        map_put(task, &counter->by_function, input_of(at, 0), counter->copies);
    }
}

/* ---- Thinning ---- */

static bool calls(const uint32_t *instruction, uint32_t function)
{
    return opcode(instruction) == SpvOpFunctionCall && input_of(instruction, 0) == function;
}

static bool has_too_many(struct copy_counter *counter, const word_list *code, uint32_t settler)
{
    uint64_t copies = 0;
    FOR_EACH_INSTRUCTION (at, code) {
        count_copies(counter, at);
        copies += calls(at, settler) ? counter->copies : 0;
    }
    return copies > MOST_WITHOUT_THINNING;
}

/* A call that is due goes in before the end of a block that has one copy. */
static void thin_calls(struct copy_counter *counter, enum helper settler, uint32_t function)
{
    struct rewriter *rewriter = counter->rewriter;
    word_list code = take_section(&rewriter->module, SECTION_CODE);
    unsigned unsettled = 0;
    FOR_EACH_INSTRUCTION (at, &code) {
        bool is_due = unsettled >= LONGEST_RUN && calls(at, function);
        if (counter->copies == 1 && (is_due || (unsettled > 0 && ends_block(opcode(at))))) {
            call_helper(rewriter, settler, NULL, 0);
            unsettled = 0;
        }
        count_copies(counter, at);
        if (opcode(at) == SpvOpFunction)
            unsettled = 0;
        if (calls(at, function))
            unsettled++;
        else
            copy_instruction(&rewriter->module, SECTION_CODE, at);
    }
    free(code.items);
}

void thin_settles(struct rewriter *rewriter)
{
    static const enum helper settlers[] = {HELPER_SETTLE_NANS, HELPER_SETTLE_UNDEFINED,
                                           HELPER_SETTLE_SUSPECTS, HELPER_SETTLE_INDICES,
                                           HELPER_SETTLE_RACES};
    const word_list *code = &rewriter->module.sections[SECTION_CODE];
    struct copy_counter counter = {.rewriter = rewriter, .copies = 1};
    for (unsigned depth = 0; depth < DEEPEST_CALLS; depth++)
        FOR_EACH_INSTRUCTION (at, code)
            count_copies(&counter, at);

    for (size_t i = 0; i < COUNT_OF(settlers); i++) {
        if (!helper_is_called(rewriter, settlers[i]))
            continue;
        uint32_t function = linker_id_in_module(&rewriter->linker, rewriter->helpers[settlers[i]]);
        if (has_too_many(&counter, code, function))
            thin_calls(&counter, settlers[i], function);
    }
    map_free(&counter.by_function);
    free(counter.loops.items);
}
