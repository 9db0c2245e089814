#include "python/bridge.h"

#include "trace/api/call.h"
#include "trace/tensor/export.h"

void bridge_free(void *block)
{
    free(block);
}

gputrace_status bridge_open(const char *path, const void *bytes, size_t size,
                            const struct bridge_options *given, gputrace_trace **out, gputrace_error *error)
{
    struct open_options options = {.tags_path = given->tags_path, .pattern = given->pattern};
    memcpy(options.size, given->size, sizeof options.size);
    memcpy(options.group_size, given->group_size, sizeof options.group_size);
    struct call call;
    call_begin(&call, NULL, NULL, NULL);
    struct trace *trace = bytes ? trace_open_bytes(&call.task, path, bytes, size, &options)
                                : trace_open(&call.task, path, &options);
    *out = handle_create(&call.task, trace);
    return call_end(&call, error);
}

gputrace_status bridge_summary(gputrace_trace *trace, const char *filter, struct bridge_report *out,
                               gputrace_error *error)
{
    struct call call;
    struct summary summary = {0};
    struct transcript text, json;
    if (call_begin(&call, trace, NULL, filter) && summarise(&call.task, call.scopes, &summary)) {
        if (transcript_begin(&call.task, false, &text))
            print_summary(&text.printer, call.scopes, &summary, true);
        if (transcript_begin(&call.task, false, &json))
            print_summary_json(&json.printer, call.scopes, &summary);
        *out = (struct bridge_report){transcript_end(&text), transcript_end(&json)};
    }
    summary_free(&summary);
    return call_end(&call, error);
}

gputrace_status bridge_diff(gputrace_trace *a, gputrace_trace *b, const char *filter,
                            const struct tolerance *tolerance, struct bridge_report *out,
                            gputrace_error *error)
{
    struct call call;
    struct diff diff = {0};
    struct transcript text, json;
    if (call_begin(&call, a, b, filter) && diff_traces(&call.task, call.scopes, tolerance, 0, &diff)) {
        if (transcript_begin(&call.task, false, &text))
            print_diff(&text.printer, &diff);
        if (transcript_begin(&call.task, false, &json))
            print_diff_json(&json.printer, &diff);
        *out = (struct bridge_report){transcript_end(&text), transcript_end(&json)};
    }
    diff_free(&diff);
    return call_end(&call, error);
}

gputrace_status bridge_labels(gputrace_trace *trace, char **json, gputrace_error *error)
{
    struct call call;
    struct json list = {0};
    tag_list tags = {0};
    json_open(&list, NULL, '[');
    if (call_begin(&call, trace, NULL, NULL) && summarise_tags(&call.task, call.scopes, &tags, NULL))
        for (size_t i = 0; i < tags.count; i++)
            if (tag_is_arrangeable(&tags.items[i]))
                json_bytes(&list, NULL, tags.items[i].name);
    json_close(&list, ']');
    *json = call_take_json(&call, &list);
    tag_list_free(&tags);
    return call_end(&call, error);
}

static char *describe_slice(struct call *call, const struct tensor *tensor, const struct array *array)
{
    struct json json = {0};
    json_open(&json, NULL, '{');
    json_tensor_shape(&json, tensor->name, &tensor->shape);
    json_string(&json, "type", type_infos[array->type].name);
    json_open(&json, "shape", '[');
    for (unsigned axis = 0; axis < array->rank; axis++)
        json_unsigned(&json, NULL, array->shape[axis]);
    json_close(&json, ']');
    json_close(&json, '}');
    return call_take_json(call, &json);
}

gputrace_status bridge_tensor(gputrace_trace *trace, const char *name, const char *view, const char *filter,
                              struct bridge_tensor *out, gputrace_error *error)
{
    struct call call;
    struct task *task = &call.task;
    struct tensor tensor = {0};
    struct dense_slice dense = {0};
    const struct dispatch *dispatch = call_begin(&call, trace, NULL, filter)
                                          ? last_dispatch_with(task, call.scopes, name, &(size_t){0})
                                          : NULL;
    if (dispatch && tensor_build(task, call.scopes, dispatch, name, &tensor)) {
        struct slice slice = whole_slice(&tensor.shape.axes);
        if ((!view || slice_parse(task, &tensor.shape.axes, view, MAX_AXES, &slice, NULL)) &&
            export_slice(task, &tensor, &slice, &dense))
            out->json = describe_slice(&call, &tensor, &dense.array);
    }
    out->data = dense.data;
    out->written = dense.written;
    tensor_free(&tensor);
    return call_end(&call, error);
}
