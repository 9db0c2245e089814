/* The rewriter, which makes a compiled kernel log without a change to its source. */
#pragma once

#include "gpu/spirv/core/module.h"
#include "gpu/spirv/core/reflect.h"
#include "gpu/spirv/passes/rewrite_options.h"
#include "gpu/spirv/passes/unchecked.h"
#include "gpu/spirv/runtime/access_plan.h"

struct rewritten {
    word_list words;           /* empty if the kernel has nothing to log */
    size_t runtime_length;     /* how many words at the end are the runtime's functions */
    bool uses_header;          /* the kernel has calls of gputrace.glsl */
    bool logs_inline;          /* it logs as it runs, and not only its findings as it ends */
    uint32_t slots_per_thread; /* the most that a thread can log, records aside; 0 if that is unknown */
    struct unchecked_counts unchecked; /* what the watches cannot see, even if `words` is empty */
    struct access_plan plan;
    struct map costly_loops; /* see compile_cost.h */
    struct text notes;       /* for the user, each ended by a line break */
};

/* Binds the buffer of gputrace.glsl where the options say, turns printf into entries, and adds the watches.
 * `kernel` is the reflection of the same words. The new tags, and any source files in the module's debug
 * information, are added to `symbols`. Free the result even on failure. */
bool spirv_rewrite(struct task *task, const uint32_t *words, size_t count,
                   const struct kernel_interface *kernel, const struct rewrite_options *options,
                   struct symbols *symbols, struct rewritten *result);
void rewritten_free(struct rewritten *result);

/* Removes the memory barriers of the watches, for a CPU device. That runs a group on one core, so it needs
 * none, and lavapipe takes each for a control barrier, which would put the kernel's own out of step. */
void drop_runtime_fences(struct rewritten *result);

/* Tells the driver not to unroll the loops where that would make many copies of the watches' checks. */
void keep_loops_rolled(struct rewritten *result);

/* How many words of shadow memory to put after the debug buffer, for GPUTRACE_AT_SHADOW_WORDS. `group_words`
 * is what one group needs, and `groups` is 0 if their number is unknown. */
uint32_t shadow_words_for(uint32_t group_words, uint64_t groups, bool on_cpu);

/* These read only a module's declarations, without parsing it. It may be of any stage, or damaged. */

/* Whether it seems to have printf or gputrace.glsl calls. */
bool spirv_may_log(const uint32_t *words, size_t count);
/* Whether the rewriter has added watches to it, as in a recording of `gputrace run --watch-nan`. */
bool spirv_has_watches(const uint32_t *words, size_t count);
/* How many of its constants hold a tag number that is in the table. */
size_t spirv_count_tags(const uint32_t *words, size_t count, const struct symbols *symbols);
