/* Gives arrays their dispatches, and converts their elements to slots, on every core. */
#include "trace/format/binary/array_trace.h"

#include "trace/base/wording.h"

enum {
    ELEMENTS_PER_ITEM = 1 << 16,
    FEW_SLOTS = 64 /* positions come in runs of so many, so a dispatch can grow to it without moving others */
};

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

bool add_array(struct task *task, struct trace *trace, const struct array *array, const char *name)
{
    struct dispatch *dispatch = add_array_dispatch(task, trace, array, name ? name : ARRAY_TAG);
    if (!dispatch)
        return false;
    trace->lacks_elements = true;
    dispatch->array = allocate(task, 1, sizeof *dispatch->array);
    if (dispatch->array)
        *dispatch->array = *array;
    if (name)
        dispatch->kernel = copy_string(task, name);
    return task_running(task);
}

bool name_array_axes(struct task *task, struct trace *trace, const char *names)
{
    const struct dispatch *dispatch = LIST_LAST(&trace->dispatches);
    struct axes shape = axes_of(dispatch->array);
    struct axes axes;
    if (!axes_parse(task, names, strlen(names), &axes))
        return false;
    if (axes.rank != shape.rank)
        return task_fail(task, GPUTRACE_E_INVALID, "[%.100s] are not the axes of %s", names,
                         array_text(dispatch->array).text);

    for (unsigned axis = 0; axis < axes.rank; axis++)
        axes.of[axis].size = shape.of[axis].size;
    return symbols_declare(task, trace->symbols.items[dispatch->symbols->number], 0, &axes);
}

/* ---- Types ---- */

static bool retype(struct task *task, struct trace *trace, struct dispatch *dispatch,
                   const struct array *layout, bool has_shape)
{
    struct array *array = dispatch->array;
    array->type = layout->type;
    array->fp8 = layout->fp8;
    array->is_raw = false;
    trace->was_retyped = true;
    if (!has_shape)
        return true;
    if (layout->count != array->count || array->fortran_order)
        return task_fail(task, GPUTRACE_E_INVALID, "%s cannot be reshaped to %s", array_text(array).text,
                         array_text(layout).text);

    array->rank = layout->rank;
    memcpy(array->shape, layout->shape, sizeof array->shape);
    struct axes axes = axes_of(array);
    dispatch->geometry = grid_of(&axes);
    return symbols_declare(task, trace->symbols.items[dispatch->symbols->number], 0, &axes);
}

bool type_raw_arrays(struct task *task, struct trace *trace, const char *layout)
{
    struct array wanted = {0};
    if (layout && !array_parse_layout(task, layout, 0, &wanted))
        return false;
    for (size_t i = 0; i < trace->dispatches.count && task_running(task); i++) {
        struct dispatch *dispatch = &trace->dispatches.items[i];
        const struct array *array = dispatch->array;
        size_t size = array_item_size(array);
        bool can_take_it = layout && size == array_item_size(&wanted) && !type_is_float(array->type);
        bool has_it = layout && array->type == wanted.type && array->fp8 == wanted.fp8;
        if (can_take_it || has_it)
            retype(task, trace, dispatch, &wanted, strchr(layout, '['));
        else if (array->is_raw)
            task_fail(task, GPUTRACE_E_INVALID,
                      "it holds raw items of %s, as NumPy saves the floats that it lacks: give their type, "
                      "as in %s %s",
                      brief_plural(size, "byte", "bytes").text, phrase(PHRASE_LAYOUT),
                      size == 1 ? "e4m3 or e5m2" : "bf16");
    }
    return task_running(task);
}

/* ---- Elements ---- */

/* An element takes one slot, or two if it has 64 bits. Returns the slot after it. */
static struct slot *write_element(const struct array *array, uint64_t n, struct slot *next)
{
    uint64_t bits = array_element(array, n).bits;
    *next++ = (struct slot){
        .group = (uint32_t)n, .value = (uint32_t)bits, .label = make_label(0, array->type, KIND_TENSOR)};
    if (type_is_wide(array->type))
        *next++ = (struct slot){.group = (uint32_t)(bits >> 32),
                                .label = make_label(0, GPUTRACE_ROLE_VALUE, KIND_MORE)};
    return next;
}

struct converter {
    const struct array *array;
    struct slot *slots;
};

static void convert_item(void *context, size_t item, unsigned worker)
{
    (void)worker;
    const struct converter *converter = context;
    const struct array *array = converter->array;
    uint64_t first = item * ELEMENTS_PER_ITEM;
    uint64_t end = MIN(first + ELEMENTS_PER_ITEM, array->count);
    struct slot *next = converter->slots + first * type_words(array->type);
    for (uint64_t n = first; n < end; n++)
        next = write_element(array, n, next);
}

static bool give_slots(struct task *task, struct dispatch *dispatch, uint64_t room)
{
    free(dispatch->owned_slots);
    dispatch->owned_slots = allocate_dense(task, room + 1, sizeof(struct slot));
    dispatch->slots = dispatch->owned_slots;
    dispatch->slot_count = 0;
    dispatch->fp8 = dispatch->array->fp8;
    return dispatch->slots != NULL;
}

static void note_how_it_is_shown(struct task *task, struct trace *trace, const struct array *array)
{
    if (array->count == 0)
        trace_set_once(task, &trace->if_empty, "the array has no elements");
    if (array->fp8)
        trace_add_note(task, trace, brief("its %s values are shown as f16", array_type_name(array)).text);
}

bool add_array_elements(struct task *task, struct trace *trace)
{
    if (!trace->lacks_elements)
        return true;
    uint64_t slots = 0;
    for (size_t i = 0; i < trace->dispatches.count; i++) {
        const struct array *array = trace->dispatches.items[i].array;
        slots += array->count * type_words(array->type);
    }
    if (slots > physical_memory() / sizeof(struct slot))
        return task_fail(task, GPUTRACE_E_LIMIT,
                         "it has too many elements to explore in this machine's memory: save a part of it. "
                         "`gputrace diff` with no --where compares arrays of any size");

    for (size_t i = 0; i < trace->dispatches.count; i++) {
        struct dispatch *dispatch = &trace->dispatches.items[i];
        const struct array *array = dispatch->array;
        uint32_t slot_count = (uint32_t)array->count * type_words(array->type);
        if (!give_slots(task, dispatch, slot_count))
            return false;
        dispatch->slot_count = slot_count;
        struct converter converter = {.array = array, .slots = dispatch->owned_slots};
        parallel_for(task, divide_up(array->count, ELEMENTS_PER_ITEM), convert_item, &converter);
        note_how_it_is_shown(task, trace, array);
    }
    trace->lacks_elements = false;
    return task_running(task) && trace_seal(task, trace);
}

/* Each array has its first element from the start, so that it has its run of positions. */
bool leave_array_elements(struct task *task, struct trace *trace)
{
    for (size_t i = 0; i < trace->dispatches.count; i++) {
        struct dispatch *dispatch = &trace->dispatches.items[i];
        if (!give_slots(task, dispatch, FEW_SLOTS))
            return false;
        if (dispatch->array->count > 0)
            array_entry(trace, dispatch, 0);
        note_how_it_is_shown(task, trace, dispatch->array);
    }
    return trace_seal(task, trace);
}

uint32_t array_entry(struct trace *trace, const struct dispatch *dispatch, uint64_t n)
{
    struct dispatch *own = &trace->dispatches.items[dispatch->number];
    uint32_t first = own->slot_count;
    struct slot *slots = own->owned_slots;
    for (uint32_t at = 0; at < first; at += type_words(own->array->type))
        if (slots[at].group == n)
            return own->base + at;

    assert(trace->lacks_elements && first + 2 <= FEW_SLOTS);
    own->slot_count = (uint32_t)(write_element(own->array, n, slots + first) - slots);
    return own->base + first;
}
