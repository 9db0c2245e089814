#include "tests/support/spirv.h"

word_list rewrite_words(const uint32_t *words, size_t count)
{
    struct task task = {0};
    struct kernel_interface kernel;
    struct symbols symbols = {0};
    struct rewritten result = {0};
    if (spirv_reflect(&task, (const uint8_t *)words, count * sizeof *words, NULL, &(specialisation_list){0},
                      &kernel))
        spirv_rewrite(&task, words, count, &kernel,
                      &(struct rewrite_options){.set = 3, .watches = WATCH_NAN | WATCH_ACCESS | WATCH_RACES},
                      &symbols, &result);
    kernel_interface_free(&kernel);
    symbols_free(&symbols);
    cr_assert(!task.failed, "%s", task.error.message);
    return result.words;
}
