/* Realistic kernels, each with a planted bug and a variant without it. */
#pragma once

#include "trace/model/trace.h"

enum { MAX_DEMO_INPUTS = 2 };

struct demo {
    const char *name; /* NULL ends the list */
    const char *about;
    uint32_t groups[3];
    uint32_t push[3];
    size_t push_count;
    size_t input_counts[MAX_DEMO_INPUTS]; /* of floats; the output is the binding after the last */
    size_t output_count;
    void (*make_input)(size_t input, float *values, size_t count);
    unsigned watches; /* that it is run with */
};

/* The first is the default. */
extern const struct demo demos[];

/* NULL gives the default. An unknown name fails with a list of the known. */
const struct demo *find_demo(struct task *task, const char *name);

struct demo_options {
    const char *device, *compiler;
    bool fixed;
    unsigned watches; /* besides its own; a recording has none of them */
};

/* Runs the kernel or, if this machine cannot, opens a recording of it and says why in `fallback`. */
struct trace *demo_trace(struct task *task, const struct demo *demo, const struct demo_options *options,
                         gputrace_error *fallback);
