/* What a runner gives the watch of memory: the footprint of its job, and the table that tells the kernel of
 * it. */
#pragma once

#include "gpu/races/access_log.h"
#include "trace/recording/job.h"

/* Whether a binding that the kernel only reads is sure not to be written through another. */
bool job_has_constant_inputs(const struct job *job);

/* All zeros is that of a kernel which needs no table. */
struct job_footprint {
    struct footprint footprint;
    struct address_ranges ranges;
    uint32_t *table;
    uint32_t table_words;
};

/* Free it even on failure. */
bool job_footprint_create(struct task *task, const struct job *job, const struct access_plan *plan,
                          struct job_footprint *made);
void job_footprint_free(struct job_footprint *footprint);
