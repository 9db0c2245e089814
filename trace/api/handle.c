/* The life of a public handle, which ends when its last owner closes it. */
#include "trace/api/handle.h"

#include "trace/api/call.h"

gputrace_trace *handle_create(struct task *task, struct trace *trace)
{
    gputrace_trace *handle = task_running(task) ? allocate(task, 1, sizeof *handle) : NULL;
    if (!handle) {
        trace_free(trace);
        return NULL;
    }
    *handle = (gputrace_trace){.trace = trace, .owners = 1};
    return handle;
}

struct trace *handle_sealed(struct task *task, gputrace_trace *handle)
{
    if (!call_hold_file(task, handle->trace->input.mapped, handle->trace->name))
        return NULL;
    if (!handle->sealed && !trace_seal(task, handle->trace))
        return NULL;
    handle->sealed = true;
    return handle->trace;
}

void gputrace_trace_close(gputrace_trace *trace)
{
    if (!trace)
        return;
    assert(trace->owners > 0);
    trace->owners--;
    if (trace->owners > 0)
        return;

    trace_free(trace->trace);
    symbols_free(&trace->names);
    free(trace);
}
