/* Findings about a job's outputs: elements that it left unwritten, and elements that vary between runs. They
 * belong to elements and not to threads, so each binding that has any gets a dispatch of its own in the
 * trace, whose nth thread stands for its nth element. */
#pragma once

#include "trace/model/trace.h"
#include "trace/recording/job.h"

/* Fills the initial contents of a resource with POISON_WORD. The job must be loaded. */
void poison_resource(const struct job *job, struct resource *resource);

/* `results` and `varied` each have an item for every region, which may be NULL. In `varied`, a byte is
 * nonzero if it differed between runs. */
bool add_output_findings(struct task *task, struct trace *trace, const struct job *job,
                         uint8_t *const *results, uint8_t *const *varied);
