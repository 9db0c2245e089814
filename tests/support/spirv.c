/* Reflects a module and rewrites it, as the runner and the layer do. Any error fails the test. */
#include "tests/support/spirv.h"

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
