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

/* Takes over the trace. NULL if the task has failed. */
gputrace_trace *handle_create(struct task *task, struct trace *trace);
/* Readies the trace for analysis. NULL on failure. */
struct trace *handle_sealed(struct task *task, gputrace_trace *handle);
