/* The public calls that make a trace. */
#include "trace/api/handle.h"
#include "trace/format/binary/readers.h"
#include "trace/format/binary/saved.h"
#include "trace/model/buffer.h"
#include "trace/open/open.h"

_Static_assert(GPUTRACE_BUFFER_HEADER_SIZE == HEADER_BYTES, "the public size is the layout's");

const char *gputrace_version(void)
{
    return GPUTRACE_VERSION;
}

size_t gputrace_buffer_size(uint64_t max_entries)
{
    uint64_t overhead = GPUTRACE_OVERHEAD_SLOTS(GPUTRACE_MAX_SCALE);
    return max_entries <= MAX_BUFFER_BYTES / SLOT_BYTES - overhead ? (overhead + max_entries) * SLOT_BYTES
                                                                   : 0;
}

void gputrace_buffer_init(void *header, size_t buffer_size)
{
    uint32_t words[GPUTRACE_HEADER_WORDS] = {[GPUTRACE_AT_SIZE] =
                                                 (uint32_t)MIN(buffer_size, MAX_BUFFER_BYTES)};
    if (buffer_size >= gputrace_buffer_size(0))
        words[GPUTRACE_AT_SCALE] = GPUTRACE_MAX_SCALE;
    memcpy(header, words, sizeof words);
}

void gputrace_buffer_set_grid(void *header, const uint32_t groups[3], const uint32_t group_size[3])
{
    memcpy((char *)header + sizeof(uint32_t) * GPUTRACE_AT_GIVEN_GROUPS, groups, 3 * sizeof *groups);
    memcpy((char *)header + sizeof(uint32_t) * GPUTRACE_AT_GIVEN_SIZE, group_size, 3 * sizeof *group_size);
}

gputrace_trace *handle_create(struct task *task, struct trace *trace)
{
    gputrace_trace *handle = task_running(task) ? allocate(task, 1, sizeof *handle) : NULL;
    if (handle)
        *handle = (gputrace_trace){.trace = trace};
    else
        trace_free(trace);
    return handle;
}

gputrace_status gputrace_trace_create(const char *device, gputrace_trace **out, gputrace_error *error)
{
    struct task task = {0};
    struct trace *trace = trace_create(&task, "trace");
    if (trace && device)
        trace->device = copy_string(&task, device);
    *out = handle_create(&task, trace);
    return task_finish(&task, error);
}

gputrace_status gputrace_trace_open(const char *path, gputrace_trace **out, gputrace_error *error)
{
    struct task task = {0};
    locale_t callers = uselocale(neutral_locale());
    struct trace *trace = trace_open(&task, path, NULL);
    uselocale(callers);
    *out = handle_create(&task, trace);
    return task_finish(&task, error);
}

void gputrace_trace_close(gputrace_trace *trace)
{
    if (!trace)
        return;
    trace_free(trace->trace);
    symbols_free(&trace->names);
    free(trace);
}

static bool begin_table(struct task *task, gputrace_trace *handle)
{
    struct symbols *table = trace_add_symbols(task, handle->trace);
    if (!table || !symbols_merge(task, table, &handle->names, true))
        return false;
    handle->current = table;
    return true;
}

gputrace_status gputrace_trace_add(gputrace_trace *trace, const void *buffer, size_t size, const char *kernel,
                                   uint32_t subgroup_size, gputrace_error *error)
{
    struct task task = {0};
    char *name = kernel ? copy_string(&task, kernel) : NULL;
    if (task_running(&task) && (trace->current || begin_table(&task, trace)) &&
        raw_add_dispatch(&task, trace->trace, trace->current, buffer, size, true)) {
        LIST_LAST(&trace->trace->dispatches)->kernel = name;
        LIST_LAST(&trace->trace->dispatches)->geometry.subgroup_size = subgroup_size;
        trace->sealed = false;
    } else {
        free(name);
    }
    return task_finish(&task, error);
}

gputrace_status gputrace_trace_name_tag(gputrace_trace *trace, uint32_t tag, const char *name,
                                        gputrace_error *error)
{
    struct task task = {0};
    if (!name || !*name)
        task_fail(&task, GPUTRACE_E_INVALID, "tag %" PRIu32 " needs a name that is not empty", tag);
    else
        symbols_label_tag(&task, &trace->names, tag, name);
    for (size_t i = 0; i < trace->trace->symbols.count && task_running(&task); i++)
        symbols_label_tag(&task, trace->trace->symbols.items[i], tag, name);
    return task_finish(&task, error);
}

gputrace_status gputrace_trace_load_tags(gputrace_trace *trace, const char *path, gputrace_error *error)
{
    struct task task = {0};
    struct symbols loaded = {0};
    if (symbols_load(&task, path, &loaded) && begin_table(&task, trace)) {
        size_t tables = trace->trace->symbols.count;
        for (size_t i = trace->tags_loaded ? tables - 1 : 0; i < tables; i++)
            symbols_merge(&task, trace->trace->symbols.items[i], &loaded, false);
        trace->tags_loaded = true;
    }
    symbols_free(&loaded);
    return task_finish(&task, error);
}

void gputrace_trace_clear(gputrace_trace *trace)
{
    trace_remove_dispatches(trace->trace, 0);
    free(trace->trace->incomplete);
    free(trace->trace->damage);
    trace->trace->incomplete = trace->trace->damage = NULL;
    trace->sealed = false;
}

struct trace *handle_sealed(struct task *task, gputrace_trace *handle)
{
    handle->sealed = handle->sealed || trace_seal(task, handle->trace);
    return handle->sealed ? handle->trace : NULL;
}

gputrace_status gputrace_trace_save(gputrace_trace *trace, const char *path, gputrace_error *error)
{
    struct task task = {0};
    if (handle_sealed(&task, trace))
        trace_save(&task, trace->trace, NULL, path);
    return task_finish(&task, error);
}
