/* Running one kernel on a device of our own. */
#pragma once

#include "gpu/source/compile.h"
#include "gpu/spirv/reflect.h"
#include "trace/query/filter.h"

enum { DEFAULT_RUN_ENTRIES = 1 << 22 };

/* A NaN whether it is read as f32, f16 or bf16. */
#define POISON_WORD 0x7FED7FEDu

struct run_buffer {
    uint32_t set, binding;
    const void *bytes; /* NULL to fill it with `fill` */
    uint64_t size;
    uint32_t fill;
    bool read_back;
    enum type element; /* set by the run: see struct binding */
    void *result;      /* if so, what the last dispatch left; the caller frees it */
};

struct run_options {
    const char *device; /* see device_open() */
    bool validate;
    bool watch_nan;
    uint32_t groups[3];
    uint32_t repeat; /* each dispatch starts from the same inputs */
    uint64_t max_entries;
    const struct filter *only;
    struct run_buffer *buffers;
    size_t buffer_count;
    const void *push;
    size_t push_size;
    specialisation_list specialisations;
};

struct run_report {
    uint64_t max_entries;     /* lowered, if the device could not bind so many */
    size_t only_error_offset; /* SIZE_MAX unless the error lies in that filter */
    double first_seconds;     /* to build the pipeline and finish the first dispatch */
    double best_seconds;      /* of the fastest dispatch */
};

/* Returns a sealed trace. A failure with GPUTRACE_E_DEVICE is the machine's, not the kernel's. */
struct trace *run_kernel(struct task *task, const struct kernel *kernel, struct run_options *options,
                         struct run_report *report);
