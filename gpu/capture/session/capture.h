/* Running a program under the layer. */
#pragma once

#include "gpu/capture/session/spool.h"
#include "gpu/compile/preprocess.h"
#include "gpu/spirv/passes/watches.h"

#define DEFAULT_CAPTURE_ENTRIES UINT64_MAX /* the layer chooses */

struct capture_options {
    char *const *command; /* ends with NULL */
    const char *trace_path;
    const char *only; /* a filter, or NULL */
    string_list tag_files;
    uint64_t max_entries;
    double timeout; /* in seconds; 0 for none */
    unsigned watches;
    const struct record_settings *recording; /* in place of a trace, or NULL */
};

struct capture_report {
    int status; /* as a shell would give it */
    bool max_entries_lowered;
    uint32_t dispatches;
    const char *why_empty; /* set only if the trace has nothing else to tell */
};

bool capture_program(struct task *task, const struct capture_options *options, struct capture_report *report);
