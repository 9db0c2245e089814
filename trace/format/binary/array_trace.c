/* Converts an array's elements to slots, on every core. */
#include "trace/format/binary/array_trace.h"

enum { ELEMENTS_PER_ITEM = 1 << 16 };

/* An array with no axes, or no elements, is given the shape of a single element. */
static struct axes axes_of(const struct array *array)
{
    struct axes axes = default_axes(MAX(array->rank, 1));
    bool has_shape = array->rank > 0 && array->count > 0;
    for (unsigned axis = 0; axis < axes.rank; axis++)
        axes.of[axis].size = has_shape ? (uint32_t)array->shape[axis] : 1;
    return axes;
}

/* The last axis is the grid's x, the one before it y, and all the others together are z. */
static struct geometry grid_of(const struct axes *axes)
{
    struct geometry geometry = {.size = {1, 1, 1}, .by_thread = true};
    for (unsigned axis = 0; axis < axes->rank; axis++) {
        unsigned from_last = axes->rank - 1 - axis;
        geometry.size[MIN(from_last, 2)] *= axes->of[axis].size;
    }
    geometry_complete(&geometry);
    return geometry;
}

struct dispatch *add_array_dispatch(struct task *task, struct trace *trace, const struct array *array,
                                    const char *tag)
{
    if (array->rank > MAX_AXES || array->count >= INT32_MAX) {
        task_fail(task, GPUTRACE_E_LIMIT, "%s is over the limit of %d axes and 2^31 elements",
                  array_text(array).text, MAX_AXES);
        return NULL;
    }
    struct symbols *symbols = trace_add_symbols(task, trace);
    if (!symbols)
        return NULL;
    struct dispatch *dispatch = trace_add_dispatch(task, trace, symbols);
    if (!dispatch)
        return NULL;

    struct axes axes = axes_of(array);
    dispatch->geometry = grid_of(&axes);
    dispatch->is_array = true;
    if (!symbols_name_tag(task, symbols, 0, tag) || !symbols_declare(task, symbols, 0, &axes))
        return NULL;
    return dispatch;
}

struct converter {
    const struct array *array;
    struct slot *slots;
};

/* An element takes one slot, or two if it has 64 bits. */
static void convert_item(void *context, size_t item, unsigned worker)
{
    (void)worker;
    const struct converter *converter = context;
    const struct array *array = converter->array;
    bool is_wide = type_is_wide(array->type);
    uint32_t label = make_label(0, array->type, KIND_TENSOR);
    uint32_t continuation = make_label(0, GPUTRACE_ROLE_VALUE, KIND_MORE);

    uint64_t first = item * ELEMENTS_PER_ITEM;
    uint64_t end = MIN(first + ELEMENTS_PER_ITEM, array->count);
    struct slot *next = converter->slots + first * type_words(array->type);
    for (uint64_t n = first; n < end; n++) {
        uint64_t bits = array_element(array, n).bits;
        *next++ = (struct slot){.group = (uint32_t)n, .value = (uint32_t)bits, .label = label};
        if (is_wide)
            *next++ = (struct slot){.group = (uint32_t)(bits >> 32), .label = continuation};
    }
}

bool array_read(struct task *task, struct trace *trace, const struct array *array)
{
    struct dispatch *dispatch = add_array_dispatch(task, trace, array, ARRAY_TAG);
    if (!dispatch)
        return false;

    dispatch->slot_count = (uint32_t)array->count * type_words(array->type);
    dispatch->owned_slots = allocate_dense(task, dispatch->slot_count + 1, sizeof(struct slot));
    dispatch->slots = dispatch->owned_slots;
    if (!task_running(task))
        return false;
    if (array->count == 0)
        return trace_set_once(task, &trace->if_empty, "the array has no elements");

    struct converter converter = {.array = array, .slots = dispatch->owned_slots};
    return parallel_for(task, divide_up(array->count, ELEMENTS_PER_ITEM), convert_item, &converter);
}
