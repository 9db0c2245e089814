/* The public call that gives a tag's values as a packed array. */
#include "trace/api/call.h"
#include "trace/api/query.h"
#include "trace/api/result.h"
#include "trace/tensor/export.h"

ASSERT_NO_TAIL_PADDING(gputrace_tensor_options, view);

/* One for each axis of the array: the slice's free axes, and "" for the components of vectors. */
static const char **publish_axis_names(struct result_builder *builder, const struct axes *axes,
                                       const struct slice *slice, unsigned rank)
{
    struct slice_layout slice_layout = lay_out_slice(slice, axes);
    const char **names = result_allocate(builder, rank, sizeof *names);
    for (unsigned i = 0; names && i < rank; i++) {
        const char *name = i < slice_layout.rank ? axes->of[slice_layout.items[i]->axis].name : "";
        names[i] = result_string(builder, name);
    }
    return names;
}

/* Takes over the arrays of `dense`. */
static gputrace_tensor *publish_tensor(struct task *task, const struct tensor_shape *shape,
                                       const struct slice *slice, struct dense_slice *dense)
{
    struct result_builder builder;
    gputrace_tensor *out = result_begin(task, sizeof *out, &builder);
    if (!out)
        return NULL;

    const struct array *array = &dense->array;
    *out = (gputrace_tensor){
        .struct_size = sizeof *out,
        .dispatch = shape->dispatch->number,
        .type = result_string(&builder, type_infos[array->type].name),
        .element_size = element_size(array->type),
        .element_count = array->count,
        .rank = array->rank,
        .shape = result_copy(&builder, array->shape, array->rank * sizeof *array->shape),
        .axis_names = publish_axis_names(&builder, &shape->axes, slice, array->rank),
        .data = result_adopt(&builder, dense->data),
        .written = result_adopt(&builder, dense->written),
        .out_of_range = shape->out_of_range,
        .overflowed = tensor_overflowed(shape),
    };
    *dense = (struct dense_slice){0};
    return result_finish(&builder);
}

static gputrace_tensor *export_view(struct task *task, const struct tensor *tensor, const char *view)
{
    struct slice slice = whole_slice(&tensor->shape.axes);
    if (view && !slice_parse(task, &tensor->shape.axes, view, MAX_AXES, &slice, NULL))
        return NULL;

    struct dense_slice dense;
    gputrace_tensor *out = NULL;
    if (export_slice(task, tensor, &slice, &dense))
        out = publish_tensor(task, &tensor->shape, &slice, &dense);
    dense_slice_free(&dense);
    return out;
}

static gputrace_tensor *read_tensor(struct task *task, const struct scope *scope, const char *tag,
                                    const char *view)
{
    size_t dispatch_count;
    const struct dispatch *dispatch = last_dispatch_with(task, scope, tag, &dispatch_count);
    if (!dispatch) {
        task_fail(task, GPUTRACE_E_NOT_FOUND, "no entry%s has the tag \"%.100s\"",
                  scope->filter ? " that the filter selects" : "", tag);
        return NULL;
    }

    struct tensor tensor;
    gputrace_tensor *out = NULL;
    if (tensor_build(task, scope, dispatch, tag, &tensor))
        out = export_view(task, &tensor, view);
    tensor_free(&tensor);
    return out;
}

gputrace_status gputrace_trace_tensor(gputrace_trace *trace, const char *tag,
                                      const gputrace_tensor_options *options, gputrace_tensor **out,
                                      gputrace_error *error)
{
    struct call call;
    struct task *task = call_begin(&call);
    gputrace_tensor_options settings;
    REQUIRE_OUTPUT(task, out);
    REQUIRE(task, trace);
    REQUIRE(task, tag);
    read_options(task, options, &settings, sizeof settings);

    struct query query;
    if (query_open(task, trace, NULL, settings.filter, &query))
        *out = read_tensor(task, query.scopes, tag, settings.view);
    query_free(&query);
    return call_end(&call, error);
}
