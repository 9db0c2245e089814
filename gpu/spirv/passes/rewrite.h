/* Making an unchanged kernel log. */
#pragma once

#include "gpu/spirv/core/module.h"
#include "gpu/spirv/core/reflect.h"
#include "gpu/spirv/passes/watches.h"
#include "trace/model/symbols.h"

struct rewrite_options {
    uint32_t set, binding; /* for the debug buffer */
    unsigned watches;
    const specialisation_list *constants; /* may be NULL */

    /* Promises that make the start of each thread cheaper. */
    bool host_describes; /* of the header's words about the grid, the kernel need set only the groups and
                            version */
    bool unfiltered;     /* there is no --only */
};

struct rewritten {
    word_list words;       /* empty if the kernel has nothing to log */
    size_t runtime_length; /* its last so many words are our functions */
    bool uses_header;
    uint32_t slab_words;       /* of shadow memory, for each group that runs at once */
    uint32_t slots_per_thread; /* the most that a thread can log, or 0 if there is no telling */
};

/* Binds the buffer of gputrace.glsl where the options say, turns printf into entries, and adds the watches.
 * The new tags, and any source files in the module's debug information, are added to `symbols`.
 * Free the words even on failure. */
bool spirv_rewrite(struct task *task, const uint32_t *words, size_t count,
                   const struct kernel_interface *kernel, const struct rewrite_options *options,
                   struct symbols *symbols, struct rewritten *result);

/* A CPU device runs a group on one core, so the watches need no fences there. lavapipe takes each for a
 * barrier, which would put the kernel's own out of step. */
void drop_runtime_fences(struct rewritten *result);

/* For GPUTRACE_AT_SHADOW_WORDS. `groups` is 0 if unknown. */
uint32_t shadow_words_for(uint32_t slab_words, uint64_t groups, bool on_cpu);

/* Whether a module of any stage seems to have printf or gputrace.glsl calls. It costs one quick pass. */
bool spirv_may_log(const uint32_t *words, size_t count);
/* How many of the table's tag numbers occur among the module's constants. */
size_t spirv_count_tags(const uint32_t *words, size_t count, const struct symbols *symbols);
