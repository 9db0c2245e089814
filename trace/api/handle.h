/* The public handle of a trace: the trace itself, and what the calls that make one keep between them. */
#pragma once

#include "trace/model/trace.h"

struct gputrace_trace {
    struct trace *trace;
    unsigned owners;  /* the caller until it closes the handle, and each open cursor */
    uint64_t changes; /* lets a cursor tell that the trace is no longer the one that it started on */
    bool sealed;      /* trace_seal() has run since the last change to the dispatches */

    struct symbols names;    /* from gputrace_trace_name_tag(), for every table that is added */
    struct symbols *current; /* the table for the next dispatch, or NULL if there is none yet */
    bool tags_loaded;        /* gputrace_trace_load_tags() has succeeded before */
};

/* Wraps a trace, which it takes over. If the task has failed or does so here, frees it and returns NULL. */
gputrace_trace *handle_create(struct task *task, struct trace *trace);

/* Returns the trace, ready for analysis until the call ends, or NULL on failure. `task` must be a call's. */
struct trace *handle_sealed(struct task *task, gputrace_trace *handle);
