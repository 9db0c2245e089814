/* Running a program under the layer, for `gputrace capture` and `gputrace record`. */
#pragma once

#include "gpu/capture/session/spool.h"
#include "gpu/compile/preprocess.h"
#include "gpu/spirv/passes/watches.h"

#define DEFAULT_CAPTURE_ENTRIES UINT64_MAX /* the layer chooses */

struct capture_options {
    char *const *command;   /* ends with NULL */
    const char *trace_path; /* NULL for a recording */
    const char *only;       /* a filter, or NULL */
    string_list tag_files;
    uint64_t max_entries; /* of each dispatch */
    double timeout;       /* in seconds; 0 for none */
    unsigned watches;
    uint32_t loop_limit; /* for WATCH_LOOPS */
    struct dispatch_choice choice;
    bool takes_times;
    const struct record_settings *recording; /* what to record in place of a trace, or NULL */

    /* Called now and then while the driver takes long to compile instrumented kernels. May be NULL. */
    void (*on_slow_compile)(double seconds);
};

struct capture_report {
    int status;               /* the program's, as a shell would give it */
    bool kept_old_output;     /* the program failed before its first dispatch. Nothing below is then set */
    bool max_entries_lowered; /* a device could not bind so many */
    uint32_t dispatches;      /* that the program submitted */
    const char *why_empty; /* what to say if nothing was logged or recorded; NULL if the trace says enough */
    struct trace *trace;   /* as it was written, for the caller to free; NULL for a recording */
};

/* Returns once the program has ended. It changes this process's environment. A failure of the program is no
 * failure of this. */
bool capture_program(struct task *task, const struct capture_options *options, struct capture_report *report);

/* Finds the file of the layer that capture_program() would use. */
bool capture_find_layer(struct task *task, struct path *layer);
