/* What the public handle holds. */
#pragma once

#include "trace/model/trace.h"

struct gputrace_trace {
    struct trace *trace;
    struct symbols names;    /* from gputrace_trace_name_tag(), for every table that is added */
    struct symbols *current; /* for the next dispatch */
    bool tags_loaded;
    bool sealed;
};

/* Readies the trace for analysis. NULL on failure. */
struct trace *handle_sealed(struct task *task, gputrace_trace *handle);
