/* The demos: realistic kernels, each with a planted bug and a variant without it. catalogue.c lists them. */
#pragma once

#include "gpu/run/step_request.h"
#include "trace/model/trace.h"

enum { MAX_DEMO_INPUTS = 2 };

struct demo {
    const char *name; /* of its kernel, demo/kernels/NAME.comp. NULL ends the list */
    const char *about;
    uint32_t groups[3];
    uint32_t push[3];
    size_t push_count;

    /* The sizes of its buffers, in floats. The inputs are bindings 0 and on, and the output is the next. */
    size_t input_counts[MAX_DEMO_INPUTS]; /* 0 for an input that it lacks */
    size_t output_count;
    void (*make_input)(size_t input, float *values, size_t count);

    unsigned watches; /* that it is always run with */
};

/* The first is the default. */
extern const struct demo demos[];

/* NULL gives the default. An unknown name fails with a list of the known ones. */
const struct demo *find_demo(struct task *task, const char *name);

struct demo_options {
    const char *device, *compiler; /* NULL for the defaults */
    bool fixed;                    /* run the variant without the bug */
    unsigned watches;              /* besides the demo's own. A bundled trace has none of them */
    struct step_request steps;     /* nor has it any steps */
    bool without_logging;          /* compile its dbg_ calls out */
};

/* Runs the kernel. If this machine cannot, it opens a bundled trace of it instead, and says why in
 * `fallback`. */
struct trace *demo_trace(struct task *task, const struct demo *demo, const struct demo_options *options,
                         gputrace_error *fallback);
