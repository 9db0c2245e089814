#include "trace/api/call.h"

bool call_begin(struct call *call, gputrace_trace *a, gputrace_trace *b, const char *filter)
{
    *call = (struct call){.callers = uselocale(neutral_locale())};
    struct task *task = &call->task;
    struct trace *traces[] = {a ? handle_sealed(task, a) : NULL, b ? handle_sealed(task, b) : NULL};
    size_t offset = 0;
    if (!task_running(task))
        return false;
    call->filter = filter ? filter_parse(task, filter, &offset) : NULL;
    for (size_t i = 0; i < 2 && call->filter && traces[i] && task_running(task); i++)
        filter_check(task, call->filter, traces[i], traces[!i], &offset);
    if (!task_running(task))
        return task_blame(task, brief("filter, column %zu", offset + 1).text);
    for (size_t i = 0; i < 2 && traces[i] && task_running(task); i++) {
        call->selections[i] = call->filter ? select_matching(task, traces[i], call->filter, NULL) : NULL;
        call->scopes[i] = (struct scope){traces[i], call->filter, call->selections[i], NULL};
    }
    return task_running(task);
}

gputrace_status call_end(struct call *call, gputrace_error *error)
{
    free(call->selections[0]);
    free(call->selections[1]);
    filter_free(call->filter);
    uselocale(call->callers);
    return task_finish(&call->task, error);
}
