/* Reflects a module and rewrites it, as the runner and the layer do. Any error fails the test. */
#include "tests/support/spirv.h"

#include "gpu/spirv/steps/instrument.h"

struct rewritten rewrite_in_full(const uint32_t *words, size_t count, unsigned watches)
{
    struct task task = {0};
    struct kernel_interface kernel;
    struct symbols symbols = {0};
    struct rewritten result = {0};
    specialisation_list no_constants = {0};
    struct rewrite_options options = {.set = 3, .watches = watches, .loop_limit = 1000};
    if (spirv_reflect(&task, (const uint8_t *)words, count * sizeof *words, NULL, &no_constants, &kernel))
        spirv_rewrite(&task, words, count, &kernel, &options, &symbols, &result);

    kernel_interface_free(&kernel);
    symbols_free(&symbols);
    cr_assert(!task.failed, "%s", task.error.message);
    return result;
}

word_list rewrite_with_watches(const uint32_t *words, size_t count, unsigned watches)
{
    struct rewritten result = rewrite_in_full(words, count, watches);
    word_list rewritten = result.words;
    result.words = (word_list){0};
    rewritten_free(&result);
    return rewritten;
}

word_list rewrite_words(const uint32_t *words, size_t count)
{
    return rewrite_with_watches(words, count, ~0u);
}

word_list rewrite_for_steps(const uint32_t *words, size_t count)
{
    struct task task = {0};
    struct kernel_interface kernel;
    specialisation_list constants = {0};
    struct step_rewrite_options options = {
        .set = 3, .constants = &constants, .keeps_loops_rolled = true, .clamps_indices = true};
    word_list rewritten = {0};
    site_plan plan = {0};
    if (spirv_reflect(&task, (const void *)words, count * sizeof *words, NULL, &constants, &kernel))
        cr_assert(spirv_record_steps(&task, words, count, &kernel, &options, &rewritten, &plan), "%s",
                  task.error.message);
    kernel_interface_free(&kernel);
    free(plan.items);
    return rewritten;
}
