/* The watch that stops a thread in a loop that does not end. Each loop counts its passes from the time that
 * it is entered. At its top, a thread that is over the limit returns from its function, and then from each
 * caller. A return adds no way into any other block, so the kernel's phis need no new values.
 *
 * The test splits a block, whose last part gets a new label. So this pass comes after all the others. */
#include "gpu/spirv/core/blocks.h"
#include "gpu/spirv/passes/pass.h"

/* The operands of OpLoopMerge. */
enum { LOOP_EXIT, LOOP_CONTINUE };

struct loop_watch {
    struct rewriter *rewriter;
    struct module *module;

    /* From the survey. */
    struct map counters;      /* the variable of each watched loop, by the label of its exit */
    struct map closed_blocks; /* those that no return may be added to, by label */
    struct map may_stop;      /* the ids of functions with a loop or a call */

    struct map last_labels; /* of the blocks that have been split, by their first */
    const uint32_t *function;
    uint32_t block;
    bool is_split;
    uint32_t counter_to_clear; /* of the loop that this block is the exit of, or 0 */
};

/* ---- The survey ---- */

/* SPIR-V allows no return in a continue construct, which is the last step of a loop, as the `i++` of a `for`
 * is. Its blocks run from the continue target to the loop's exit. A call in a loop's first block is tested
 * with the loop. */
static void survey_loops(struct loop_watch *watch)
{
    struct task *task = watch->rewriter->task;
    struct map exits = {0}; /* by continue target */
    struct source_position position = {0};
    uint32_t function = 0, block = 0, closed_until = 0;
    FOR_EACH_GIVEN_INSTRUCTION(at, watch->module)
    {
        follow_source(&watch->rewriter->sources, at, &position);
        SpvOp op = opcode(at);
        if (op == SpvOpFunction) {
            function = operand_of(at, 1);
            closed_until = 0;
        } else if (op == SpvOpLabel) {
            block = operand_of(at, 0);
            if (block == closed_until)
                closed_until = 0;
            if (!closed_until && map_get(&exits, block) != MAP_ABSENT)
                closed_until = map_get(&exits, block);
            if (closed_until)
                map_put(task, &watch->closed_blocks, block, 0);
        } else if (op == SpvOpLoopMerge) {
            map_put(task, &exits, operand_of(at, LOOP_CONTINUE), operand_of(at, LOOP_EXIT));
            map_put(task, &watch->closed_blocks, block, 0);
            if (!closed_until)
                map_put(task, &watch->counters, operand_of(at, LOOP_EXIT), new_id(watch->module));
        }
        if ((op == SpvOpLoopMerge || op == SpvOpFunctionCall) && !position.in_header_function)
            map_put(task, &watch->may_stop, function, 0);
    }
    map_free(&exits);
}

/* ---- Adding the tests ---- */

static uint32_t counter_of(const struct loop_watch *watch, const uint32_t *at)
{
    return opcode(at) == SpvOpLoopMerge ? map_get(&watch->counters, operand_of(at, LOOP_EXIT)) : MAP_ABSENT;
}

/* A function's variables start afresh at each call, so a return from within a loop leaves no count behind. */
static void declare_counters(struct loop_watch *watch)
{
    struct module *module = watch->module;
    uint32_t type = pointer_type(module, SpvStorageClassFunction, uint_type(module, 1));
    if (opcode(watch->function) != SpvOpFunction)
        return;
    for (const uint32_t *at = watch->function; at < module->input_end && opcode(at) != SpvOpFunctionEnd;
         at += word_count(at))
        if (counter_of(watch, at) != MAP_ABSENT)
            add_instruction(
                module, SECTION_CODE, SpvOpVariable,
                WORDS(type, counter_of(watch, at), SpvStorageClassFunction, uint_constant(module, 0)));
}

static void return_if(struct loop_watch *watch, uint32_t condition)
{
    struct module *module = watch->module;
    uint32_t type = operand_of(watch->function, 0);
    uint32_t after = begin_if(module, condition);
    add_return(module,
               is_defined_by(module, type, SpvOpTypeVoid) ? 0 : add_value(module, SpvOpUndef, type, NULL, 0));
    add_label(module, after);
    watch->is_split = true;
}

static void start_last_part(struct loop_watch *watch, uint32_t label)
{
    add_branch(watch->module, label);
    add_label(watch->module, label);
    map_put(watch->rewriter->task, &watch->last_labels, watch->block, label);
    watch->is_split = false;
}

/* A loop of one block is its own continue target. The last part then takes that over. */
static void watch_loop(struct loop_watch *watch, uint32_t *at, uint32_t counter)
{
    struct rewriter *rewriter = watch->rewriter;
    struct module *module = watch->module;
    uint32_t passes = add_load(module, uint_type(module, 1), counter);
    add_store(module, counter, add_sum(module, passes, 1));
    uint32_t site = uint_constant(
        module, site_word(rewriter, "loop", "the loop had not ended after %u passes", TYPE_F32));
    uint32_t must_stop =
        call_helper(rewriter, HELPER_MUST_STOP,
                    WORDS(site, passes, uint_constant(module, rewriter->options->loop_limit)));
    rewriter->keeps |= KEEPS_LOOP;

    uint32_t test = new_id(module), last = new_id(module);
    if (operand_count(at) > LOOP_CONTINUE && operand_of(at, LOOP_CONTINUE) == watch->block)
        set_operand(at, LOOP_CONTINUE, last);
    copy_instruction(module, SECTION_CODE, at);
    add_branch(module, test);
    add_label(module, test);
    return_if(watch, must_stop);
    start_last_part(watch, last);
}

static void enter_block(struct loop_watch *watch, uint32_t label)
{
    uint32_t counter = map_get(&watch->counters, label);
    if (watch->block == 0)
        declare_counters(watch);
    watch->block = label;
    watch->counter_to_clear = counter == MAP_ABSENT ? 0 : counter;
}

static void watch_instruction(void *context, uint32_t *at)
{
    struct loop_watch *watch = context;
    struct module *module = watch->module;
    SpvOp op = opcode(at);
    if (watch->counter_to_clear && !may_precede_code(module, at)) {
        add_store(module, watch->counter_to_clear, uint_constant(module, 0));
        watch->counter_to_clear = 0;
    }
    if (counter_of(watch, at) != MAP_ABSENT) {
        watch_loop(watch, at, counter_of(watch, at));
        return;
    }
    if (ends_block(op) && watch->is_split)
        start_last_part(watch, new_id(module));
    copy_instruction(module, SECTION_CODE, at);

    bool may_have_stopped =
        op == SpvOpFunctionCall && map_get(&watch->may_stop, input_of(at, 0)) != MAP_ABSENT;
    if (op == SpvOpFunction) {
        watch->function = definition_of(module, operand_of(at, 1));
        watch->block = 0;
    } else if (op == SpvOpLabel) {
        enter_block(watch, operand_of(at, 0));
    } else if (may_have_stopped && map_get(&watch->closed_blocks, watch->block) == MAP_ABSENT) {
        return_if(watch, call_helper(watch->rewriter, HELPER_HAS_STOPPED, NULL, 0));
    }
}

/* A phi names the block that each value comes from, which is now the last part of that block. */
static void redirect_phis(struct loop_watch *watch)
{
    FOR_EACH_INSTRUCTION (at, &watch->module->sections[SECTION_CODE]) {
        for (uint32_t i = 3; opcode(at) == SpvOpPhi && i < operand_count(at); i += 2) {
            uint32_t last = map_get(&watch->last_labels, operand_of(at, i));
            if (last != MAP_ABSENT)
                set_operand(at, i, last);
        }
    }
}

static void add_loop_watch(struct rewriter *rewriter, void *state)
{
    struct loop_watch *watch = state;
    watch->rewriter = rewriter;
    watch->module = &rewriter->module;
    watch->function = definition_of(watch->module, 0);
    survey_loops(watch);
    if (watch->counters.count == 0)
        return;
    rewrite_code(rewriter, watch_instruction, watch);
    redirect_phis(watch);
}

static enum unchecked_kind find_loop_gap(const struct rewriter *rewriter, const void *state,
                                         const uint32_t *instruction)
{
    (void)rewriter;
    return opcode(instruction) == SpvOpLoopMerge && counter_of(state, instruction) == MAP_ABSENT
               ? UNCHECKED_LOOPS
               : UNCHECKED_NOTHING;
}

static void release_loop_watch(void *state)
{
    struct loop_watch *watch = state;
    map_free(&watch->counters);
    map_free(&watch->closed_blocks);
    map_free(&watch->may_stop);
    map_free(&watch->last_labels);
}

const struct pass loop_watch_pass = {
    .state_size = sizeof(struct loop_watch),
    .instrument = add_loop_watch,
    .find_gap = find_loop_gap,
    .release = release_loop_watch,
};
