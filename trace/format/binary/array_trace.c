/* A NumPy array as a trace: one tensor, whose nth element is thread n's. */
#include "trace/format/binary/npy.h"
#include "trace/format/binary/readers.h"

enum { ELEMENTS_PER_ITEM = 1 << 16 };

struct converter {
    const struct array *array;
    struct slot *slots;
};

static void convert(void *context, size_t item, unsigned worker)
{
    (void)worker;
    const struct converter *converter = context;
    const struct array *array = converter->array;
    bool wide = array->type >= TYPE_I64;
    for (uint64_t n = item * ELEMENTS_PER_ITEM; n < MIN((item + 1) * ELEMENTS_PER_ITEM, array->count); n++) {
        uint64_t bits = array_element(array, n).bits;
        converter->slots[n << wide] =
            (struct slot){(uint32_t)n, (uint32_t)bits, 0, make_label(0, array->type, KIND_TENSOR)};
        if (wide)
            converter->slots[2 * n + 1] =
                (struct slot){(uint32_t)(bits >> 32), 0, 0, make_label(0, GPUTRACE_ROLE_VALUE, KIND_MORE)};
    }
}

/* The grid is the last two axes, by all the others. */
static struct axes lay_out(const struct array *array, struct geometry *geometry)
{
    struct axes axes = default_axes(MAX(array->rank, 1));
    *geometry = (struct geometry){.size = {1, 1, 1}, .by_thread = true};
    for (unsigned axis = 0; axis < axes.rank; axis++) {
        axes.of[axis].size = array->rank && array->count ? (uint32_t)array->shape[axis] : 1;
        geometry->size[MIN(axes.rank - 1 - axis, 2)] *= axes.of[axis].size;
    }
    geometry_complete(geometry);
    return axes;
}

struct dispatch *add_array_dispatch(struct task *task, struct trace *trace, const struct array *array,
                                    const char *tag)
{
    if (array->rank > MAX_AXES || array->count >= INT32_MAX) {
        task_fail(task, GPUTRACE_E_LIMIT, "%s is over the limit of 8 axes and 2^31 elements",
                  array_text(array).text);
        return NULL;
    }
    struct symbols *symbols = trace_add_symbols(task, trace);
    struct dispatch *dispatch = symbols ? trace_add_dispatch(task, trace, symbols) : NULL;
    if (!dispatch)
        return NULL;
    struct axes axes = lay_out(array, &dispatch->geometry);
    dispatch->is_array = true;
    return symbols_name_tag(task, symbols, 0, tag) && symbols_declare(task, symbols, 0, &axes) ? dispatch
                                                                                               : NULL;
}

bool npy_read(struct task *task, struct trace *trace)
{
    struct array array;
    return npy_parse(task, trace->input.bytes, trace->input.size, &array) && array_read(task, trace, &array);
}

bool array_read(struct task *task, struct trace *trace, const struct array *array)
{
    struct dispatch *dispatch = add_array_dispatch(task, trace, array, ARRAY_TAG);
    if (!dispatch)
        return false;
    dispatch->slot_count = (uint32_t)array->count << (array->type >= TYPE_I64);
    dispatch->slots = dispatch->owned_slots =
        allocate_dense(task, dispatch->slot_count + 1, sizeof(struct slot));
    return task_running(task) &&
           (array->count || trace_note(task, &trace->if_empty, "the array has no elements")) &&
           parallel_for(task, divide_up(array->count, ELEMENTS_PER_ITEM), convert,
                        &(struct converter){array, dispatch->owned_slots});
}
