/* `gputrace run`: one kernel, on a device of our own, with buffers and constants that the user gives. */
#pragma once

#include "gpu/compile/compile.h"
#include "gpu/run/run_plan.h"
#include "trace/recording/job.h"

struct run_buffer {
    uint32_t set, binding;
    const void *bytes; /* NULL to fill it with `fill` */
    uint64_t size;
    uint32_t fill;              /* POISON_WORD makes a finding of each element that stays unwritten */
    const struct array *layout; /* its type and shape, or NULL */
    bool read_back;

    /* The run sets these. */
    enum type element; /* as in struct binding */
    void *result;      /* with `read_back`, what the first dispatch left; the caller frees it */
};

struct run_options {
    const char *device; /* see device_open() */
    bool validate;
    struct run_plan run_plan;
    uint32_t groups[3];
    struct run_buffer *buffers;
    size_t buffer_count;
    const void *push;
    size_t push_size; /* in bytes, a multiple of 4 */
    specialisation_list specialisations;
};

/* Returns a sealed trace. A failure with GPUTRACE_E_DEVICE is the machine's, not the kernel's. */
struct trace *run_kernel(struct task *task, const struct kernel *kernel, struct run_options *options,
                         struct run_report *report);
