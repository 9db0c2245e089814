/* The public calls that make a trace from debug buffers, name its tags and save it. */
#include "trace/api/call.h"
#include "trace/api/handle.h"
#include "trace/format/binary/raw.h"
#include "trace/format/binary/saved.h"

gputrace_status gputrace_trace_create(const char *device, gputrace_trace **out, gputrace_error *error)
{
    struct call call;
    struct task *task = call_begin(&call);
    REQUIRE_OUTPUT(task, out);

    if (task_running(task)) {
        struct trace *trace = trace_create(task, "trace");
        if (trace && device)
            trace->device = copy_string(task, device);
        *out = handle_create(task, trace);
    }
    return call_end(&call, error);
}

/* Starts a symbol table for the dispatches to come, with the names that the caller has given so far. */
static bool begin_symbol_table(struct task *task, gputrace_trace *handle)
{
    struct symbols *table = trace_add_symbols(task, handle->trace);
    if (!table || !symbols_merge(task, table, &handle->names, true))
        return false;
    handle->current = table;
    return true;
}

/* Returns the new dispatch, or NULL on failure. */
static struct dispatch *add_dispatch(struct task *task, gputrace_trace *handle, const void *buffer,
                                     size_t size)
{
    handle->changes++; /* even a failure may move the dispatches */
    if (!handle->current && !begin_symbol_table(task, handle))
        return NULL;
    if (!raw_add_dispatch(task, handle->trace, handle->current, buffer, size, true))
        return NULL;
    handle->sealed = false;
    return LIST_LAST(&handle->trace->dispatches);
}

gputrace_status gputrace_trace_add(gputrace_trace *trace, const void *buffer, size_t size, const char *kernel,
                                   uint32_t subgroup_size, gputrace_error *error)
{
    struct call call;
    struct task *task = call_begin(&call);
    REQUIRE(task, trace);
    if (size > 0)
        REQUIRE(task, buffer);

    /* The name is copied first, so that a failure never leaves a dispatch without it. */
    char *name = kernel ? copy_string(task, kernel) : NULL;
    struct dispatch *dispatch = task_running(task) ? add_dispatch(task, trace, buffer, size) : NULL;
    if (dispatch) {
        dispatch->kernel = name;
        if (subgroup_size != 0)
            dispatch->geometry.subgroup_size = subgroup_size;
    } else {
        free(name);
    }
    return call_end(&call, error);
}

static void name_tag(struct task *task, gputrace_trace *handle, uint32_t tag, const char *name)
{
    handle->changes++;
    symbols_label_tag(task, &handle->names, tag, name);
    for (size_t i = 0; i < handle->trace->symbols.count && task_running(task); i++)
        symbols_label_tag(task, handle->trace->symbols.items[i], tag, name);
}

gputrace_status gputrace_trace_name_tag(gputrace_trace *trace, uint32_t tag, const char *name,
                                        gputrace_error *error)
{
    struct call call;
    struct task *task = call_begin(&call);
    REQUIRE(task, trace);
    if (!name || !*name)
        task_fail(task, GPUTRACE_E_INVALID, "tag %" PRIu32 " needs a name that is not empty", tag);

    if (task_running(task))
        name_tag(task, trace, tag, name);
    return call_end(&call, error);
}

static void apply_loaded_tags(struct task *task, gputrace_trace *handle, const struct symbols *loaded)
{
    handle->changes++;
    if (!begin_symbol_table(task, handle))
        return;

    /* The first file also covers the dispatches that came before it. */
    size_t tables = handle->trace->symbols.count;
    size_t first_table = handle->tags_loaded ? tables - 1 : 0;
    for (size_t i = first_table; i < tables; i++)
        symbols_merge(task, handle->trace->symbols.items[i], loaded, false);
    handle->tags_loaded = true;
}

gputrace_status gputrace_trace_load_tags(gputrace_trace *trace, const char *path, gputrace_error *error)
{
    struct call call;
    struct task *task = call_begin(&call);
    REQUIRE(task, trace);
    REQUIRE(task, path);

    struct symbols loaded = {0};
    if (task_running(task) && symbols_load(task, path, &loaded))
        apply_loaded_tags(task, trace, &loaded);
    symbols_free(&loaded);
    return call_end(&call, error);
}

void gputrace_trace_clear(gputrace_trace *trace)
{
    if (!trace)
        return;
    trace_remove_dispatches(trace->trace, 0);
    free(trace->trace->incomplete);
    free(trace->trace->damage);
    trace->trace->incomplete = NULL;
    trace->trace->damage = NULL;
    trace->sealed = false;
    trace->changes++;
}

gputrace_status gputrace_trace_save(gputrace_trace *trace, const char *path, gputrace_error *error)
{
    struct call call;
    struct task *task = call_begin(&call);
    REQUIRE(task, trace);
    REQUIRE(task, path);

    if (task_running(task) && handle_sealed(task, trace))
        trace_save(task, trace->trace, NULL, path);
    return call_end(&call, error);
}
