/* Turns the handles and the filter of a public call into the scopes that the analyses take. */
#include "trace/api/query.h"

struct filter *parse_callers_filter(struct task *task, const char *text, const struct trace *trace,
                                    const struct trace *other)
{
    size_t error_offset = 0;
    struct filter *filter = filter_parse(task, text, &error_offset);
    if (filter && filter_check(task, filter, trace, other, &error_offset) && other)
        filter_check(task, filter, other, trace, &error_offset);
    if (task_running(task))
        return filter;

    filter_free(filter);
    task_blame(task, brief("filter, column %zu", error_offset + 1).text);
    return NULL;
}

static bool select_side(struct task *task, struct query *query, size_t side, struct trace *trace)
{
    if (query->filter)
        query->selections[side] = select_matching(task, trace, query->filter, NULL);
    query->scopes[side] =
        (struct scope){.trace = trace, .filter = query->filter, .selection = query->selections[side]};
    return task_running(task);
}

bool query_open(struct task *task, gputrace_trace *a, gputrace_trace *b, const char *filter,
                struct query *query)
{
    *query = (struct query){0};
    if (!task_running(task))
        return false;

    struct trace *first = handle_sealed(task, a);
    struct trace *second = b ? handle_sealed(task, b) : NULL;
    if (!task_running(task))
        return false;

    if (filter) {
        query->filter = parse_callers_filter(task, filter, first, second);
        if (!query->filter)
            return false;
    }
    if (!select_side(task, query, 0, first))
        return false;
    return !second || select_side(task, query, 1, second);
}

void query_free(struct query *query)
{
    free(query->selections[0]);
    free(query->selections[1]);
    filter_free(query->filter);
    *query = (struct query){0};
}
