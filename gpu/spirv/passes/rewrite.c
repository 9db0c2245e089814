/* Runs the passes over a module. If any of them calls the runtime, the kernel gets a new entry point that
 * starts the runtime and lets each pass act before and after the old one, and the runtime's functions are
 * linked in.
 *
 * To add a watch, define a `struct pass` in a new file and give it a row in PASSES. */
#include "gpu/spirv/passes/rewrite.h"

#include "gpu/spirv/core/grammar.h"
#include "gpu/spirv/passes/compile_cost.h"
#include "gpu/spirv/passes/pass.h"
#include "gpu/spirv/passes/wrapper.h"

enum { ALWAYS = 0 };

/* The source extension that marks a module in which there are watches. */
static const char watched_mark[] = "gputrace_watches";

/* Each pass, in the order in which they run, and the watches that turn it on. */
#define PASSES(PASS)                                                                                         \
    PASS(rebind_pass, ALWAYS)                                                                                \
    PASS(nan_watch_pass, WATCH_NAN)                                                                          \
    PASS(suspect_watch_pass, WATCH_SUSPECT)                                                                  \
    PASS(access_watch_pass, WATCH_ACCESS)                                                                    \
    PASS(clamp_indices_pass, WATCH_RACES | WATCH_UNDEFINED)                                                  \
    PASS(undefined_watch_pass, WATCH_RACES | WATCH_UNDEFINED)                                                \
    PASS(memory_watch_pass, WATCH_RACES | WATCH_UNDEFINED | WATCH_SUSPECT)                                   \
    PASS(printf_pass, ALWAYS)                                                                                \
    PASS(loop_watch_pass, WATCH_LOOPS)

#define DECLARE_PASS(name, watch) extern const struct pass name;
PASSES(DECLARE_PASS)

#define PASS_ROW(name, watch) {&name, watch},
static const struct {
    const struct pass *pass;
    unsigned watch;
} pass_table[] = {PASSES(PASS_ROW)};

/* The passes that are turned on, each with its state. */
struct chosen_passes {
    const struct pass *passes[COUNT_OF(pass_table)];
    void *states[COUNT_OF(pass_table)];
    size_t count;
};

static bool choose_passes(struct task *task, unsigned watches, struct chosen_passes *chosen)
{
    for (size_t i = 0; i < COUNT_OF(pass_table); i++) {
        const struct pass *pass = pass_table[i].pass;
        if (pass_table[i].watch != ALWAYS && !(watches & pass_table[i].watch))
            continue;
        void *state = pass->state_size ? allocate(task, 1, pass->state_size) : NULL;
        if (pass->state_size && !state)
            return false;
        chosen->passes[chosen->count] = pass;
        chosen->states[chosen->count] = state;
        chosen->count++;
    }
    return true;
}

static void release_passes(struct chosen_passes *chosen)
{
    for (size_t i = 0; i < chosen->count; i++) {
        if (chosen->passes[i]->release)
            chosen->passes[i]->release(chosen->states[i]);
        free(chosen->states[i]);
    }
}

/* The most that a thread fills as it ends. */
static uint32_t slots_for_findings(unsigned keeps)
{
    enum { SLOTS_PER_ENTRY = 4 }; /* its first, its identity, its step and its operands */
    static const uint32_t entries[] = {NAN_ENTRIES,     UNDEFINED_ENTRIES, INDEX_ENTRIES,
                                       SUSPECT_ENTRIES, LOOP_ENTRIES,      RACE_ENTRIES}; /* by KEEPS_ bit */
    uint32_t slots = 0;
    for (size_t bit = 0; bit < COUNT_OF(entries); bit++)
        if (keeps >> bit & 1)
            slots += entries[bit] * SLOTS_PER_ENTRY;
    return slots;
}

static bool may_fill_log(const struct rewriter *rewriter)
{
    bool logs_only_findings = !find_debug_binding(rewriter->kernel) && rewriter->inline_slots == 0 &&
                              rewriter->plan->sites.count == 0;
    return !logs_only_findings ||
           slots_for_findings(rewriter->keeps) > rewriter->options->slots_for_each_thread;
}

/* Returns the id of the new entry point's function. */
static uint32_t add_wrapper(struct rewriter *rewriter, const struct chosen_passes *chosen)
{
    struct module *module = &rewriter->module;
    uint32_t wrapper = begin_wrapper(rewriter);
    if (rewriter->keeps)
        call_helper(rewriter, HELPER_START_FINDINGS, NULL, 0);
    for (size_t i = 0; i < chosen->count; i++)
        if (chosen->passes[i]->begin_thread)
            chosen->passes[i]->begin_thread(rewriter, chosen->states[i]);

    call_old_entry_point(rewriter);

    for (size_t i = 0; i < chosen->count; i++)
        if (chosen->passes[i]->end_thread)
            chosen->passes[i]->end_thread(rewriter, chosen->states[i]);
    if (rewriter->keeps)
        call_helper(rewriter, HELPER_LOG_FINDINGS,
                    WORDS(uint_constant(module, rewriter->keeps),
                          uint_constant(module, rewriter->plan->first_site_tag),
                          bool_constant(module, may_fill_log(rewriter))));
    for (size_t i = 0; i < chosen->count; i++)
        if (chosen->passes[i]->leave_thread)
            chosen->passes[i]->leave_thread(rewriter, chosen->states[i]);
    end_wrapper(rewriter);
    return wrapper;
}

/* Returns how many words the runtime's functions take at the end of the code. */
static size_t add_runtime(struct rewriter *rewriter, const struct chosen_passes *chosen)
{
    uint32_t wrapper = add_wrapper(rewriter, chosen);
    if (!task_running(rewriter->task))
        return 0;

    word_list *code = &rewriter->module.sections[SECTION_CODE];
    add_words(rewriter->task, code, rewriter->new_functions.items, rewriter->new_functions.count);
    size_t length_before = code->count;
    linker_finish(&rewriter->linker, rewriter->options->set, rewriter->options->binding);
    replace_entry_point(rewriter, wrapper);
    return code->count - length_before;
}

/* Whether a thread could run some instruction more than once. */
static bool may_repeat_instructions(const struct module *module)
{
    FOR_EACH_GIVEN_INSTRUCTION(at, module)
    if (opcode(at) == SpvOpLoopMerge || opcode(at) == SpvOpFunctionCall)
        return true;
    return false;
}

/* An instruction counts once under each kind, though several watches may miss it in the same way. */
static void count_gaps(const struct rewriter *rewriter, const struct chosen_passes *chosen,
                       const uint32_t *at, struct unchecked_counts *counts)
{
    bool is_known = opcode_info(opcode(at)).class != CLASS_UNKNOWN;
    bool is_counted[UNCHECKED_KINDS] = {[UNCHECKED_NOTHING] = true};
    for (size_t i = 0; i < chosen->count; i++) {
        if (!chosen->passes[i]->find_gap)
            continue;
        enum unchecked_kind kind = is_known ? chosen->passes[i]->find_gap(rewriter, chosen->states[i], at)
                                            : UNCHECKED_UNKNOWN_INSTRUCTIONS;
        if (!is_counted[kind])
            counts->of_kind[kind]++;
        is_counted[kind] = true;
    }
}

/* Goes through the code as it was given, as far as the entry point reaches, but for that of gputrace.glsl. */
static void count_unchecked(const struct rewriter *rewriter, const struct chosen_passes *chosen,
                            struct unchecked_counts *counts)
{
    const struct module *module = &rewriter->module;
    struct source_position position = {0};
    bool is_reached = false;
    FOR_EACH_GIVEN_INSTRUCTION(at, module)
    {
        if (opcode(at) == SpvOpFunction)
            is_reached = kernel_reaches(rewriter->kernel, operand_of(at, 1));
        if (!is_reached)
            continue;
        follow_source(&rewriter->sources, at, &position);
        if (!position.in_header)
            count_gaps(rewriter, chosen, at, counts);
    }
}

static void run_passes(struct rewriter *rewriter, const struct chosen_passes *chosen,
                       struct rewritten *result)
{
    rewriter->glsl_set = find_import(&rewriter->module, "GLSL.std.450");
    rewriter->plan->first_site_tag = rewriter->next_tag;
    if (rewriter->options->watches & ~(unsigned)WATCH_ACCESS)
        rewriter->next_tag += SITE_TAGS;
    source_map_build(&rewriter->sources, &rewriter->module, rewriter->symbols);
    for (size_t i = 0; i < chosen->count && task_running(rewriter->task); i++)
        chosen->passes[i]->instrument(rewriter, chosen->states[i]);

    if (rewriter->options->watches && task_running(rewriter->task))
        count_unchecked(rewriter, chosen, &result->unchecked);

    bool uses_header = find_debug_binding(rewriter->kernel) != NULL;
    uint32_t slots = rewriter->inline_slots + slots_for_findings(rewriter->keeps);
    if (!task_running(rewriter->task) || (slots == 0 && !uses_header))
        return;

    bool may_repeat = may_repeat_instructions(&rewriter->module);
    bool is_unbounded = uses_header || (rewriter->inline_slots > 0 && may_repeat);
    result->uses_header = uses_header;
    result->logs_inline = uses_header || rewriter->inline_slots > 0;
    result->slots_per_thread = is_unbounded ? 0 : slots;
    if (may_repeat)
        result->plan.records_per_thread = 0;
    lower_compile_cost(rewriter, &result->costly_loops);
    if (slots > 0 || runtime_is_called(rewriter))
        result->runtime_length = add_runtime(rewriter, chosen);
    if (slots > 0 && rewriter->options->watches)
        add_source_extension(&rewriter->module, watched_mark);
    module_write(&rewriter->module, &result->words);
}

bool spirv_rewrite(struct task *task, const uint32_t *words, size_t count,
                   const struct kernel_interface *kernel, const struct rewrite_options *options,
                   struct symbols *symbols, struct rewritten *result)
{
    struct rewriter rewriter = {.task = task,
                                .kernel = kernel,
                                .options = options,
                                .symbols = symbols,
                                .next_tag = first_free_tag(symbols),
                                .plan = &result->plan,
                                .notes = &result->notes};
    struct chosen_passes chosen = {0};
    *result = (struct rewritten){0};
    if (module_parse(task, words, count, &rewriter.module) && choose_passes(task, options->watches, &chosen))
        run_passes(&rewriter, &chosen, result);

    release_passes(&chosen);
    linker_free(&rewriter.linker);
    source_map_free(&rewriter.sources);
    module_free(&rewriter.module);
    free(rewriter.new_inputs.items);
    free(rewriter.new_privates.items);
    free(rewriter.new_functions.items);
    map_free(&rewriter.site_tags);
    map_free(&rewriter.taints_of_reads);
    return task_running(task);
}

void rewritten_free(struct rewritten *result)
{
    free(result->words.items);
    access_plan_free(&result->plan);
    map_free(&result->costly_loops);
    text_free(&result->notes);
    *result = (struct rewritten){0};
}

void keep_loops_rolled(struct rewritten *result)
{
    forbid_unrolling(&result->words, &result->costly_loops);
}

/* ---- For the host ---- */

void drop_runtime_fences(struct rewritten *result)
{
    if (result->words.count == 0)
        return;
    assert(result->runtime_length <= result->words.count);
    word_list runtime = {.items = result->words.items + result->words.count - result->runtime_length,
                         .count = result->runtime_length};
    FOR_EACH_INSTRUCTION (at, &runtime) {
        if (opcode(at) != SpvOpMemoryBarrier)
            continue;
        uint32_t length = word_count(at);
        for (uint32_t i = 0; i < length; i++)
            at[i] = 1u << SpvWordCountShift | SpvOpNop;
    }
}

uint32_t shadow_words_for(uint32_t group_words, uint64_t groups, bool on_cpu)
{
    enum { GROUPS_ON_CPU = 128, GROUPS_ON_GPU = 4096 };       /* more than run at once */
    enum { WORDS_ON_CPU = 8 << 20, WORDS_ON_GPU = 24 << 20 }; /* any device can bind 32M words */
    enum { SLOT_WORDS = 4 };
    if (group_words == 0)
        return 0;

    uint64_t wanted = on_cpu ? GROUPS_ON_CPU : GROUPS_ON_GPU;
    if (groups != 0 && groups < wanted)
        wanted = groups;
    uint64_t budget = on_cpu ? WORDS_ON_CPU : WORDS_ON_GPU;
    uint64_t affordable = MAX(budget / group_words, 1);
    return (uint32_t)round_up(MIN(wanted, affordable) * group_words, SLOT_WORDS);
}

/* Whether a whole instruction starts at word `at`, ahead of the first function. */
static bool is_declaration(const uint32_t *words, size_t count, size_t at)
{
    return instruction_fits(words, count, at) && opcode(words + at) != SpvOpFunction;
}

bool spirv_may_log(const uint32_t *words, size_t count)
{
    for (size_t at = SPIRV_HEADER_WORDS; is_declaration(words, count, at); at += word_count(words + at)) {
        const uint32_t *instruction = words + at;
        if (opcode(instruction) == SpvOpConstant && operand_of(instruction, 2) == GPUTRACE_MAGIC)
            return true;
        if (opcode(instruction) == SpvOpExtInstImport &&
            strcmp(string_operand(instruction, 1), PRINTF_SET) == 0)
            return true;
    }
    return false;
}

bool spirv_has_watches(const uint32_t *words, size_t count)
{
    for (size_t at = SPIRV_HEADER_WORDS; is_declaration(words, count, at); at += word_count(words + at))
        if (opcode(words + at) == SpvOpSourceExtension &&
            strcmp(string_operand(words + at, 0), watched_mark) == 0)
            return true;
    return false;
}

size_t spirv_count_tags(const uint32_t *words, size_t count, const struct symbols *symbols)
{
    size_t found = 0;
    for (size_t at = SPIRV_HEADER_WORDS; is_declaration(words, count, at); at += word_count(words + at)) {
        /* An optimiser folds a tag into one constant with its type and kind. */
        uint32_t tag = operand_of(words + at, 2) & GPUTRACE_TAG_MASK;
        if (opcode(words + at) == SpvOpConstant && map_get(&symbols->by_number, tag) != MAP_ABSENT)
            found++;
    }
    return found;
}
