/* The entries that a public call looks at: one trace or two, under the caller's filter. */
#pragma once

#include "trace/api/handle.h"
#include "trace/query/select.h"

/* All zeros is safe to free. */
struct query {
    struct scope scopes[2]; /* the second is all zeros unless two traces are compared */
    struct filter *filter;
    uint64_t *selections[2];
};

/* Parses a filter and checks it against a trace, and against `other` unless that is NULL. The error gives the
 * column. Returns NULL on failure. */
struct filter *parse_callers_filter(struct task *task, const char *text, const struct trace *trace,
                                    const struct trace *other);

/* Readies trace `a`, and `b` unless it is NULL, and selects the entries of each. `filter` may be NULL. It
 * returns false at once if the task has failed already, and then does not touch the traces. Free the query
 * in either case. */
bool query_open(struct task *task, gputrace_trace *a, gputrace_trace *b, const char *filter,
                struct query *query);
void query_free(struct query *query);
