/* A runner holds one job on a device, ready to be dispatched again and again. Its steps are runner_prepare(),
 * check_limits(), runner_open(), and then runner_dispatch() as often as is wanted. */
#pragma once

#include "gpu/run/guard_memory.h"
#include "gpu/run/job_footprint.h"
#include "gpu/run/job_memory.h"
#include "gpu/run/run_plan.h"
#include "gpu/spirv/passes/rewrite.h"
#include "gpu/vulkan/debug_buffer.h"

struct runner {
    /* From runner_prepare(). The first four are borrowed. */
    struct task *task;
    struct job *job;
    struct logging logging;
    struct symbols *symbols; /* may be NULL if logging is off */
    struct kernel_interface interface;
    word_list isolated; /* the kernel without its module's other entry points; empty if there are none */
    struct rewritten rewritten;
    struct input own_spirv; /* the kernel's, as it was given */
    struct input spirv;     /* what will run: the same, or the last of the edited copies */
    bool *written;          /* by region: whether this kernel, or the recorded one, can write it */

    /* The caller may set these before runner_open(). */
    struct kernel_cache *cache;
    bool is_replay;      /* the job's number is from a recording */
    bool checks_indices; /* count the accesses that are out of bounds */

    /* From runner_open(). */
    struct device *device;
    struct debug_buffer debug;
    struct job_footprint footprint;
    struct job_memory memory;
    word_list guarded; /* empty if the kernel needs no guard */
    struct gpu_buffer guard_buffer;
    struct pipeline pipeline;
    bool has_inputs; /* every region has been given its contents once */

    /* From runner_dispatch(). */
    struct faults faults;
};

static inline struct input words_as_input(const word_list *words)
{
    return (struct input){.bytes = (const void *)words->items, .size = words->count * sizeof *words->items};
}

/* There may be more than an integer holds. */
static inline double runner_threads(const struct runner *runner)
{
    const uint32_t *groups = runner->job->groups, *size = runner->interface.group_size;
    return (double)groups[0] * groups[1] * groups[2] * size[0] * size[1] * size[2];
}

/* Reads and rewrites the kernel, adding to `symbols`, and checks that the job has what it uses. That needs no
 * device. Close the runner even on failure. */
bool runner_prepare(struct task *task, struct job *job, struct input spirv, const struct logging *logging,
                    struct symbols *symbols, struct runner *runner);

/* Makes the memory and the pipeline. It sets `max_entries` and `only_error_offset` in the report. */
bool runner_open(struct runner *runner, struct device *device, struct run_report *report);
void runner_close(struct runner *runner);

/* Dispatches the job, starting from the memory that `inputs` had before. That is the runner's own job, or one
 * that differs from it only in regions that the kernel can write. */
bool runner_dispatch(struct runner *runner, const struct job *inputs, double *seconds);

/* Adds what the last dispatch logged to the trace, as a dispatch that took so long. */
bool runner_collect(struct runner *runner, struct trace *trace, double seconds);

/* The same for a dispatch that is still running, from another thread. The logging must have a `rescue`. */
bool runner_collect_in_flight(const struct runner *runner, struct trace *trace);

/* Throws away what the last dispatch logged. */
bool runner_discard_log(struct runner *runner);

/* Returns what the last dispatch left in each region, with NULL for those that cannot have changed. */
uint8_t **runner_results(struct runner *runner);
void free_results(const struct job *job, uint8_t **results);
