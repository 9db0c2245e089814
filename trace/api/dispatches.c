/* The public call that lists a trace's dispatches. */
#include "trace/api/call.h"
#include "trace/api/handle.h"
#include "trace/api/result.h"
#include "trace/model/scan.h"

/* The trace must have been surveyed. */
static const gputrace_dispatch *publish_dispatch(struct result_builder *builder, const struct trace *trace,
                                                 const struct dispatch *dispatch)
{
    const struct geometry *geometry = &dispatch->geometry;
    gputrace_dispatch out = {
        .struct_size = sizeof out,
        .kernel = result_string(builder, dispatch->kernel),
        .dropped = dispatch_dropped(dispatch),
        .subgroup_size = geometry->subgroup_size,
        .in_flight = dispatch->in_flight,
    };
    for (uint32_t i = 0; i < dispatch_blocks(dispatch); i++)
        out.entries += trace->surveys[dispatch->first_block + i].entries;

    /* Any other sizes are only guesses from the threads that a text log mentions. */
    if (geometry->known == KNOWS_ALL) {
        memcpy(out.size, geometry->size, sizeof out.size);
        memcpy(out.group_size, geometry->group_size, sizeof out.group_size);
    }
    return result_copy(builder, &out, sizeof out);
}

static gputrace_dispatches *publish_dispatches(struct task *task, const struct trace *trace)
{
    struct result_builder builder;
    gputrace_dispatches *out = result_begin(task, sizeof *out, &builder);
    if (!out)
        return NULL;

    const gputrace_dispatch **items = result_allocate(&builder, trace->dispatches.count, sizeof *items);
    for (size_t i = 0; i < trace->dispatches.count && task_running(task); i++)
        items[i] = publish_dispatch(&builder, trace, &trace->dispatches.items[i]);
    *out = (gputrace_dispatches){
        .struct_size = sizeof *out,
        .count = trace->dispatches.count,
        .items = items,
        .device = result_string(&builder, trace->device),
    };
    return result_finish(&builder);
}

gputrace_status gputrace_trace_dispatches(gputrace_trace *trace, gputrace_dispatches **out,
                                          gputrace_error *error)
{
    struct call call;
    struct task *task = call_begin(&call);
    REQUIRE_OUTPUT(task, out);
    REQUIRE(task, trace);

    struct trace *sealed = task_running(task) ? handle_sealed(task, trace) : NULL;
    if (sealed && trace_survey(task, sealed, NULL))
        *out = publish_dispatches(task, sealed);
    return call_end(&call, error);
}
