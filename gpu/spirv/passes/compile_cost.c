/* Goes through the code to estimate how many copies of each call the driver will make, by inlining and
 * unrolling, and then again for each thing that it changes. */
#include "gpu/spirv/passes/compile_cost.h"

#include "gpu/spirv/core/blocks.h"

enum {
    MOST_WITHOUT_THINNING = 32, /* copies */
    MOST_COPIES_OF_CHECK = 16,
    LONGEST_RUN = 128,
    MOST_PASSES_UNROLLED = 32, /* by Mesa, unless it is asked to */
    USUAL_PASSES = 8,          /* of a loop that asks to be unrolled, if we cannot tell */
    MANY_COPIES = 1024,
    DEEPEST_LOOPS = 16,
    DEEPEST_CALLS = 4, /* that copies are followed through */
};

/* ---- Copies ---- */

/* The operands of OpLoopMerge. */
enum { LOOP_EXIT, LOOP_CONTROL = 2 };

struct open_loop {
    uint32_t *merge;
    uint32_t copies; /* that it makes of its body; 0 before its first test */
};

/* Follows the instructions of the code in order. */
struct copy_counter {
    struct rewriter *rewriter;
    struct map by_function;
    uint32_t function;
    LIST(struct open_loop) loops; /* around the current instruction, from the outermost */
    uint32_t copies;              /* of that instruction */
};

/* A loop whose first test is against a constant is taken to make that many passes. */
static uint32_t copies_by_loop(const struct rewriter *rewriter, const uint32_t *merge, uint32_t condition)
{
    const uint32_t *test = definition_of(&rewriter->module, condition);
    uint32_t control = operand_of(merge, LOOP_CONTROL), bound = 0;
    bool is_comparison = opcode(test) >= SpvOpIEqual && opcode(test) <= SpvOpSLessThanEqual;
    bool is_known = is_comparison && constant_value(rewriter, input_of(test, 1), &bound) && bound > 0;
    if (control == SpvLoopControlUnrollMask)
        return is_known ? bound : USUAL_PASSES;
    return control == SpvLoopControlMaskNone && is_known && bound <= MOST_PASSES_UNROLLED ? bound : 1;
}

static uint32_t copies_of_function(const struct copy_counter *counter, uint32_t function)
{
    uint32_t copies = map_get(&counter->by_function, function);
    return copies == MAP_ABSENT ? 1 : copies;
}

static void recount(struct copy_counter *counter)
{
    uint64_t copies = copies_of_function(counter, counter->function);
    for (size_t i = 0; i < MIN(counter->loops.count, DEEPEST_LOOPS); i++)
        copies = MIN(copies * MAX(counter->loops.items[i].copies, 1), MANY_COPIES);
    counter->copies = (uint32_t)copies;
}

static void count_copies(struct copy_counter *counter, uint32_t *at)
{
    struct task *task = counter->rewriter->task;
    struct open_loop *loop = counter->loops.count ? LIST_LAST(&counter->loops) : NULL;
    SpvOp op = opcode(at);
    if (op == SpvOpFunction) {
        counter->function = operand_of(at, 1);
        counter->loops.count = 0;
    } else if (op == SpvOpLoopMerge) {
        (void)LIST_PUSH(task, &counter->loops, (struct open_loop){at, 0});
    } else if (op == SpvOpBranchConditional && loop && loop->copies == 0) {
        loop->copies = copies_by_loop(counter->rewriter, loop->merge, operand_of(at, 0));
    } else if (op == SpvOpLabel && loop && operand_of(loop->merge, LOOP_EXIT) == operand_of(at, 0)) {
        counter->loops.count--;
    } else if (op == SpvOpFunctionCall && counter->copies > copies_of_function(counter, input_of(at, 0))) {
        map_put(task, &counter->by_function, input_of(at, 0), counter->copies);
    }
    recount(counter);
}

static void count_copies_of_functions(struct copy_counter *counter)
{
    for (unsigned depth = 0; depth < DEEPEST_CALLS; depth++)
        FOR_EACH_INSTRUCTION (at, &counter->rewriter->module.sections[SECTION_CODE])
            count_copies(counter, at);
}

static bool calls(const uint32_t *instruction, uint32_t function)
{
    return opcode(instruction) == SpvOpFunctionCall && input_of(instruction, 0) == function;
}

/* ---- Loops ---- */

/* Lists the loops around a check that ask to be unrolled, and any that has too many copies of it inside. */
static void list_costly_loops(struct copy_counter *counter, uint32_t settler, struct map *costly)
{
    FOR_EACH_INSTRUCTION (at, &counter->rewriter->module.sections[SECTION_CODE]) {
        count_copies(counter, at);
        uint64_t copies = 1;
        for (size_t i = calls(at, settler) ? MIN(counter->loops.count, DEEPEST_LOOPS) : 0; i-- > 0;) {
            const struct open_loop *loop = &counter->loops.items[i];
            if (operand_of(loop->merge, LOOP_CONTROL) == SpvLoopControlUnrollMask ||
                (loop->copies > 1 && copies * loop->copies > MOST_COPIES_OF_CHECK))
                map_put(counter->rewriter->task, costly, operand_of(loop->merge, LOOP_EXIT), 0);
            else
                copies *= MAX(loop->copies, 1);
        }
    }
}

void forbid_unrolling(word_list *words, const struct map *costly_loops)
{
    for (size_t i = SPIRV_HEADER_WORDS; i < words->count; i += word_count(words->items + i)) {
        uint32_t *at = words->items + i;
        if (opcode(at) == SpvOpLoopMerge && map_get(costly_loops, operand_of(at, LOOP_EXIT)) != MAP_ABSENT)
            set_operand(at, LOOP_CONTROL, SpvLoopControlDontUnrollMask);
    }
}

/* ---- Thinning ---- */

static bool has_too_many(struct copy_counter *counter, const word_list *code, uint32_t settler)
{
    uint64_t copies = 0;
    FOR_EACH_INSTRUCTION (at, code) {
        count_copies(counter, at);
        copies += calls(at, settler) ? counter->copies : 0;
    }
    return copies > MOST_WITHOUT_THINNING;
}

/* A call that is due goes in before the end of a block that has one copy. The NaN watch keeps so much that it
 * has none in any loop, where that would take registers from the kernel. */
static void thin_calls(struct copy_counter *counter, enum helper settler, uint32_t function)
{
    struct rewriter *rewriter = counter->rewriter;
    word_list code = take_section(&rewriter->module, SECTION_CODE);
    unsigned unsettled = 0;
    FOR_EACH_INSTRUCTION (at, &code) {
        bool is_due = unsettled >= LONGEST_RUN && calls(at, function);
        bool may_settle =
            counter->copies == 1 && (settler != HELPER_SETTLE_NANS || counter->loops.count == 0);
        if (may_settle && (is_due || (unsettled > 0 && ends_block(opcode(at))))) {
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

void lower_compile_cost(struct rewriter *rewriter, struct map *costly_loops)
{
    static const enum helper settlers[] = {HELPER_SETTLE_NANS, HELPER_SETTLE_UNDEFINED,
                                           HELPER_SETTLE_SUSPECTS, HELPER_SETTLE_INDICES,
                                           HELPER_SETTLE_RACES};
    struct copy_counter counter = {.rewriter = rewriter, .copies = 1};
    count_copies_of_functions(&counter);
    for (size_t i = 0; i < COUNT_OF(settlers); i++) {
        if (!helper_is_called(rewriter, settlers[i]))
            continue;
        uint32_t function = linker_id_in_module(&rewriter->linker, rewriter->helpers[settlers[i]]);
        list_costly_loops(&counter, function, costly_loops);
        if (has_too_many(&counter, &rewriter->module.sections[SECTION_CODE], function))
            thin_calls(&counter, settlers[i], function);
    }
    map_free(&counter.by_function);
    free(counter.loops.items);
}
