/* Findings about a job's outputs. They belong to elements and not to threads, so each binding that has any
 * gets a dispatch of its own in the trace, whose nth thread is its nth element. */
#pragma once

#include "trace/model/trace.h"
#include "trace/recording/verify.h"

/* Fills a resource of a loaded job with the sentinel. */
void poison_resource(const struct job *job, struct resource *resource);

/* The arguments have an item for each region, or NULL. In `varied`, a byte is nonzero if it differed between
 * runs. */
bool add_output_findings(struct task *task, struct trace *trace, const struct job *job,
                         uint8_t *const *results, uint8_t *const *varied);
