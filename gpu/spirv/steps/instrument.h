/* The rewriter that makes a kernel record its steps. It works apart from the watches, on the kernel as it was
 * given, since the steps get a run of their own. */
#pragma once

#include "gpu/spirv/steps/plan.h"

struct step_rewrite_options {
    uint32_t set, binding;                /* where the host will bind the buffer of step_buffer.h */
    const specialisation_list *constants; /* the pipeline's. The result suits no others */
    bool keeps_loops_rolled;
    bool clamps_indices; /* into local and shared arrays, as some watches do */
    bool may_be_stopped; /* by the loop watch, which is applied to the result */
};

/* `kernel` is the reflection of the same words. Free both lists even on failure. */
bool spirv_record_steps(struct task *task, const uint32_t *words, size_t count,
                        const struct kernel_interface *kernel, const struct step_rewrite_options *options,
                        word_list *rewritten, site_plan *plan);
