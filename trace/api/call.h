/* One call from outside. Numbers are read and printed in the C locale, whatever the program's own. */
#pragma once

#include "trace/api/handle.h"
#include "trace/report/report.h"

struct call {
    struct task task;
    struct scope scopes[2];
    struct filter *filter;
    uint64_t *selections[2];
    locale_t callers;
};

/* Readies up to two traces, and selects by the filter. Any of the three may be NULL. End it even on failure.
 */
bool call_begin(struct call *call, gputrace_trace *a, gputrace_trace *b, const char *filter);
gputrace_status call_end(struct call *call, gputrace_error *error);

/* For the caller to free. */
static inline char *call_take_json(struct call *call, const struct json *json)
{
    if (json->text.failed)
        task_out_of_memory(&call->task);
    return json->text.bytes;
}
