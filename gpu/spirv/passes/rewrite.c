#include "gpu/spirv/passes/passes.h"
#include "trace/model/layout.h"

/* Among the string tags, each of which has a cell of its own for drops. */
enum { FIRST_NEW_TAG = 0xF00000, WATCH_SLOTS = 4 * 4, FAULT_SLOTS = 8 * 4 };

static void move_debug_buffer(struct rewriter *rewriter, const struct binding *from)
{
    FOR_EACH_INSTRUCTION (at, &rewriter->module.sections[SECTION_ANNOTATIONS]) {
        const struct id_facts *target = facts_of(&rewriter->module, operand_of(at, 0));
        if (opcode(at) != SpvOpDecorate || word_count(at) != 4 || target->set != from->set ||
            target->binding != from->number)
            continue;
        if (at[2] == SpvDecorationDescriptorSet)
            at[3] = rewriter->options->set;
        else if (at[2] == SpvDecorationBinding)
            at[3] = rewriter->options->binding;
    }
}

/* In a run of numbers that the kernel's own names leave free. */
static uint32_t first_new_tag(const struct symbols *symbols)
{
    uint32_t first = FIRST_NEW_TAG;
    for (bool clear = false; !clear && first < GPUTRACE_TAG_MASK - 0x20000; first += clear ? 0 : 0x1000) {
        clear = true;
        for (size_t i = 0; i < symbols->tags.count; i++)
            clear &= symbols->tags.items[i].number - first >= 0x1000;
    }
    return first;
}

uint32_t add_tag(struct rewriter *rewriter, const char *name, const struct message *message)
{
    struct task *task = rewriter->module.task;
    if (rewriter->next_tag >= GPUTRACE_TAG_MASK)
        task_fail(task, GPUTRACE_E_LIMIT, "the kernel has too many places to instrument");
    else if (symbols_name_tag(task, rewriter->symbols, rewriter->next_tag, name) && message)
        symbols_add_message(task, rewriter->symbols, rewriter->next_tag, message);
    return rewriter->next_tag++;
}

/* Whether each instruction runs at most once in a thread. */
static bool runs_straight(const struct module *module)
{
    FOR_EACH_INSTRUCTION (at, &module->sections[SECTION_CODE])
        if (opcode(at) == SpvOpLoopMerge || opcode(at) == SpvOpFunctionCall)
            return false;
    return true;
}

static void run_passes(struct rewriter *rewriter, struct rewritten *result)
{
    const struct binding *header_buffer = find_debug_binding(rewriter->kernel);
    bool straight = runs_straight(&rewriter->module);
    gather_sources(rewriter);
    if (header_buffer)
        move_debug_buffer(rewriter, header_buffer);
    if (rewriter->options->watches & WATCH_NAN)
        add_nan_watch(rewriter);
    if (rewriter->options->watches & WATCH_ACCESS)
        add_access_watch(rewriter);
    if (rewriter->options->watches & WATCH_RACES)
        add_race_watch(rewriter);
    replace_printf(rewriter);

    bool prints =
        helper_is_called(rewriter, HELPER_BEGIN_PRINT) || helper_is_called(rewriter, HELPER_LOG_ACCESS);
    bool faults = helper_is_called(rewriter, HELPER_WATCH_INDEX) || rewriter->races.slab_words;
    bool watches =
        helper_is_called(rewriter, HELPER_WATCH_OPERATION) || helper_is_called(rewriter, HELPER_WATCH_LOAD);
    if (prints || watches || faults) {
        uint32_t wrapper = add_wrapper(rewriter);
        size_t before = rewriter->module.sections[SECTION_CODE].count;
        link_runtime(rewriter);
        result->runtime_length = rewriter->module.sections[SECTION_CODE].count - before;
        replace_entry_point(rewriter, wrapper);
    }
    result->uses_header = header_buffer;
    result->slots_per_thread = header_buffer || (prints && !straight)
                                   ? 0
                                   : rewriter->print_slots + watches * WATCH_SLOTS + faults * FAULT_SLOTS;
    result->slab_words = rewriter->races.slab_words;
    if (header_buffer || prints || watches || faults)
        module_write(&rewriter->module, &result->words);
}

bool spirv_rewrite(struct task *task, const uint32_t *words, size_t count,
                   const struct kernel_interface *kernel, const struct rewrite_options *options,
                   struct symbols *symbols, struct rewritten *result)
{
    struct rewriter rewriter = {
        .kernel = kernel, .options = options, .symbols = symbols, .next_tag = first_new_tag(symbols)};
    *result = (struct rewritten){0};
    if (module_parse(task, words, count, &rewriter.module))
        run_passes(&rewriter, result);
    module_free(&rewriter.module);
    map_free(&rewriter.files);
    free(rewriter.new_globals.items);
    free(rewriter.new_inputs.items);
    free(rewriter.races.places.items);
    return task_running(task);
}

void drop_runtime_fences(struct rewritten *result)
{
    if (!result->words.count)
        return;
    word_list runtime = {result->words.items + result->words.count - result->runtime_length,
                         .count = result->runtime_length};
    FOR_EACH_INSTRUCTION (at, &runtime)
        if (opcode(at) == SpvOpMemoryBarrier)
            at[0] = at[1] = at[2] = 1 << SpvWordCountShift | SpvOpNop;
}

uint32_t shadow_words_for(uint32_t slab_words, uint64_t groups, bool on_cpu)
{
    enum { SLABS_ON_CPU = 128, SLABS_ON_GPU = 4096, WORDS_ON_CPU = 8 << 20 };
    enum { WORDS_ON_GPU = 24 << 20 }; /* any device can bind 32M */
    uint64_t slabs = MIN(groups ? groups : UINT64_MAX, on_cpu ? SLABS_ON_CPU : SLABS_ON_GPU);
    return slab_words
               ? (uint32_t)round_up(
                     MIN(slabs, MAX((on_cpu ? WORDS_ON_CPU : WORDS_ON_GPU) / slab_words, 1)) * slab_words, 4)
               : 0;
}

/* The next instruction of a module that has not been checked, or NULL once its functions begin. */
static const uint32_t *next_declaration(const uint32_t *words, size_t count, const uint32_t *at)
{
    size_t next = at ? (size_t)(at - words) + word_count(at) : 5;
    bool whole = next < count && word_count(words + next) > 0 && word_count(words + next) <= count - next;
    return whole && opcode(words + next) != SpvOpFunction ? words + next : NULL;
}

bool spirv_may_log(const uint32_t *words, size_t count)
{
    for (const uint32_t *at = NULL; (at = next_declaration(words, count, at));)
        if ((opcode(at) == SpvOpConstant && operand_of(at, 2) == GPUTRACE_MAGIC) ||
            (opcode(at) == SpvOpExtInstImport && strcmp(string_operand(at, 1), PRINTF_SET) == 0))
            return true;
    return false;
}

/* An optimiser folds a tag together with its type and kind. */
size_t spirv_count_tags(const uint32_t *words, size_t count, const struct symbols *symbols)
{
    size_t found = 0;
    for (const uint32_t *at = NULL; (at = next_declaration(words, count, at));)
        found += opcode(at) == SpvOpConstant &&
                 map_get(&symbols->by_number, operand_of(at, 2) & GPUTRACE_TAG_MASK) != MAP_ABSENT;
    return found;
}
