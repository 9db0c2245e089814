/* One job on a device, ready to be dispatched again and again. */
#pragma once

#include "gpu/run/exercise.h"
#include "gpu/run/job_memory.h"
#include "gpu/spirv/passes/rewrite.h"
#include "gpu/vulkan/debug_buffer.h"

struct runner {
    struct task *task;
    struct job *job;
    struct logging logging;
    struct symbols *symbols;
    struct kernel_interface interface;
    struct rewritten rewritten;
    struct input spirv; /* the kernel's, or the rewritten words */
    bool *written;      /* by region: whether this kernel, or the recorded one, can write it */

    struct device *device;
    struct debug_buffer debug;
    struct job_memory memory;
    struct pipeline pipeline;
    bool restored;
};

/* Reads and rewrites the kernel, adding to `symbols`, and checks that the job has what it uses. That needs no
 * device. Close the runner even on failure. */
bool runner_prepare(struct task *task, struct job *job, struct input spirv, const struct logging *logging,
                    struct symbols *symbols, struct runner *runner);
/* Call check_limits() first. */
bool runner_open(struct runner *runner, struct device *device, struct run_report *report);
void runner_close(struct runner *runner);

/* From the memory that `inputs` had before; it is the runner's job or one of the same shape. */
bool runner_dispatch(struct runner *runner, const struct job *inputs, double *seconds);
/* Adds the last dispatch to the trace. */
bool runner_collect(struct runner *runner, struct trace *trace);
/* By region, with NULL for those that cannot have changed. */
uint8_t **runner_results(struct runner *runner);
void free_results(const struct job *job, uint8_t **results);

/* exercise.c: opens a prepared runner, and adds its dispatches and what they show to the trace. Returns the
 * first one's results. */
uint8_t **exercise_job(struct runner *runner, struct device *device, const struct exercise *exercise,
                       struct trace *trace, struct run_report *report);
