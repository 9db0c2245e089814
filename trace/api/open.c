/* The public calls that open a file, or its bytes, as a trace. */
#include "trace/open/open.h"

#include "trace/api/call.h"
#include "trace/api/handle.h"

ASSERT_NO_TAIL_PADDING(gputrace_open_options, before);

/* Translates the caller's options into those that the readers take. Fails if the task has already. */
static bool translate_options(struct task *task, const gputrace_open_options *given, struct open_options *out)
{
    gputrace_open_options options;
    read_options(task, given, &options, sizeof options);
    *out = (struct open_options){
        .is_steady = true,
        .tags_path = options.tags,
        .pattern = options.pattern,
        .binding = {.has_dispatch = options.dispatch != NULL,
                    .dispatch = options.dispatch ? *options.dispatch : 0,
                    .binding = options.binding,
                    .layout = options.layout,
                    .before = options.before != 0},
    };

    if (!options.size[0] && (options.size[1] || options.size[2]))
        return task_fail(task, GPUTRACE_E_INVALID, "`size` has a y or z but no x");
    if (!options.group_size[0] && (options.group_size[1] || options.group_size[2]))
        return task_fail(task, GPUTRACE_E_INVALID, "`group_size` has a y or z but no x");
    for (int axis = 0; axis < 3; axis++) {
        if (options.size[0])
            out->size[axis] = MAX(options.size[axis], 1);
        if (options.group_size[0])
            out->group_size[axis] = MAX(options.group_size[axis], 1);
    }
    return task_running(task);
}

gputrace_status gputrace_trace_open_file(const char *path, const gputrace_open_options *options,
                                         gputrace_trace **out, gputrace_error *error)
{
    struct call call;
    struct task *task = call_begin(&call);
    REQUIRE_OUTPUT(task, out);
    REQUIRE(task, path);

    struct open_options translated;
    if (translate_options(task, options, &translated))
        *out = handle_create(task, trace_open(task, path, &translated));
    return call_end(&call, error);
}

gputrace_status gputrace_trace_open_bytes(const char *name, const void *bytes, size_t size,
                                          const gputrace_open_options *options, gputrace_trace **out,
                                          gputrace_error *error)
{
    struct call call;
    struct task *task = call_begin(&call);
    REQUIRE_OUTPUT(task, out);
    if (size > 0)
        REQUIRE(task, bytes);

    struct open_options translated;
    if (translate_options(task, options, &translated))
        *out = handle_create(task, trace_open_bytes(task, name ? name : "buffer", bytes, size, &translated));
    return call_end(&call, error);
}

gputrace_status gputrace_trace_open(const char *path, gputrace_trace **out, gputrace_error *error)
{
    return gputrace_trace_open_file(path, NULL, out, error);
}
