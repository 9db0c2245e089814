/* Fits an array to a tag's tensor, and has the two compared. The array may lack the tensor's axes of size 1,
 * may be flat, and may hold only the final result of the tensor's iterations. */
#include "trace/diff/pair_array.h"

#include "trace/analysis/tags.h"
#include "trace/base/wording.h"
#include "trace/diff/shapes.h"
#include "trace/format/binary/array_trace.h"

/* ---- Fitting shapes ---- */

/* The same axes, with a size of 1 for each iteration axis. */
static struct axes without_iterations(const struct axes *axes)
{
    struct axes final = *axes;
    for (unsigned axis = 0; axis < axes->rank; axis++)
        if (is_iteration(&axes->of[axis]))
            final.of[axis].size = 1;
    return final;
}

/* A way to fit an array. It gives the array axes that have the target's rank and names, or returns false. */
typedef bool fit_function(const struct axes *array, const struct axes *target, struct axes *fitted);

/* The array has just the target's elements: it has the same sizes but for 1s, or one of the two is flat. */
static bool fit_exactly(const struct axes *array, const struct axes *target, struct axes *fitted)
{
    *fitted = *target;
    return shapes_match(array, target);
}

/* The array has the target's rank, with or without the 1s. It keeps its own sizes, so some elements will have
 * no partner. */
static bool fit_by_rank(const struct axes *array, const struct axes *target, struct axes *fitted)
{
    *fitted = *target;
    if (array->rank == target->rank) {
        for (unsigned axis = 0; axis < target->rank; axis++)
            fitted->of[axis].size = array->of[axis].size;
        return true;
    }

    struct axes long_array = squeeze_axes(array);
    if (long_array.rank != squeeze_axes(target).rank)
        return false;
    unsigned taken = 0;
    for (unsigned axis = 0; axis < target->rank; axis++)
        if (target->of[axis].size > 1)
            fitted->of[axis].size = long_array.of[taken++].size;
    return true;
}

/* Shrinks a tensor's iteration axes to size 1. Each element keeps the last iteration that was written. */
static bool keep_final_iteration(struct task *task, struct tensor *tensor)
{
    struct axes whole = tensor->shape.axes;
    struct axes final = without_iterations(&tensor->shape.axes);
    uint32_t *cells = allocate(task, axes_volume(&final), sizeof *cells);
    if (!cells)
        return false;

    uint64_t count = axes_volume(&whole);
    uint64_t cell = tensor_next_written(tensor, 0, count);
    while (cell < count) {
        struct tensor_index index = unflatten_index(&whole, cell);
        cells[tensor_cell(&final, &index)] = tensor->cells[cell];
        cell = tensor_next_written(tensor, cell + 1, count);
    }

    free(tensor->cells);
    tensor->cells = cells;
    tensor->shape.axes = final;
    memset(tensor->shape.reached, 0, sizeof tensor->shape.reached);
    return true;
}

static bool fail_to_fit(struct task *task, const struct tensor *array, const struct tensor *tensor)
{
    struct text array_axes = {0};
    struct text tensor_axes = {0};
    axes_text(&array->shape.axes, &array_axes);
    axes_text(&tensor->shape.axes, &tensor_axes);
    task_fail(task, GPUTRACE_E_INVALID, "the array is [%s], which does not fit %.60s[%s]: reshape it",
              text_string(&array_axes), tensor->name, text_string(&tensor_axes));
    text_free(&array_axes);
    text_free(&tensor_axes);
    return false;
}

/* Gives the two the same axes, by the first way that fits. */
static bool fit_array(struct task *task, struct tensor *array, struct tensor *tensor)
{
    static const struct {
        fit_function *fit;
        bool final_only;
    } ways[] = {{fit_exactly, false}, {fit_exactly, true}, {fit_by_rank, false}, {fit_by_rank, true}};

    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        struct axes target =
            ways[i].final_only ? without_iterations(&tensor->shape.axes) : tensor->shape.axes;
        struct axes fitted;
        if (!ways[i].fit(&array->shape.axes, &target, &fitted))
            continue;

        array->shape.axes = fitted;
        array->shape.indexed = false; /* its entries' own indices are along its old axes */
        if (ways[i].final_only)
            return keep_final_iteration(task, tensor);
        return true;
    }
    return fail_to_fit(task, array, tensor);
}

/* ---- Comparing ---- */

/* A tag, and the array that is its reference. */
struct reference {
    const char *tag;
    const struct dispatch *logged, *array;
};

typedef LIST(struct reference) reference_list;

static void add_reference(struct task *task, const struct scope *scope, const char *tag,
                          const struct dispatch *array, reference_list *references)
{
    size_t dispatch_count;
    const struct dispatch *logged = last_dispatch_with(task, scope, tag, &dispatch_count);
    if (logged)
        (void)LIST_PUSH(task, references, (struct reference){tag, logged, array});
}

static int compare_references(const void *a, const void *b)
{
    const struct reference *x = a;
    const struct reference *y = b;
    if (x->logged != y->logged)
        return compare_u64(x->logged->number, y->logged->number);
    return compare_u64(x->array->number, y->array->number);
}

/* Arrays go with the tags of their names. If there is only one, it may have any name. */
static void find_references(struct task *task, struct diff *diff, const tag_list *tags,
                            reference_list *references)
{
    const struct scope *scope = &diff->scopes[diff->subject];
    const struct trace *arrays = diff->scopes[other_side(diff->subject)].trace;
    for (size_t i = 0; i < arrays->dispatches.count && task_running(task); i++) {
        const struct dispatch *array = &arrays->dispatches.items[i];
        const struct tag_summary *tag = array->kernel ? find_tag(tags, array_name(array)) : NULL;
        if (tag)
            add_reference(task, scope, tag->name, array, references);
        else if (arrays->dispatches.count > 1 && !scope->filter)
            diff_add_note(task, diff, "the trace has no tag \"%.100s\", so that array is not compared",
                          array_name(array));
    }
    LIST_SORT(references, compare_references);
    if (references->count > 0)
        return;
    if (arrays->dispatches.count > 1) {
        task_fail(task, GPUTRACE_E_INVALID, "no array of %.200s has the name of a tag that is to be compared",
                  arrays->name);
        return;
    }

    struct brief request = brief("say which tag the array is a reference for, %s", phrase(PHRASE_GIVE_TAG));
    const struct tag_summary *tag = choose_default_tag(task, scope, tags, request.text);
    if (tag)
        add_reference(task, scope, tag->name, arrays->dispatches.items, references);
}

static void compare_with_reference(struct tensor_diff *state, const struct reference *reference)
{
    struct task *task = state->totals.task;
    enum side logged = state->diff->subject;
    enum side array = other_side(logged);
    struct scope whole_array = {.trace = state->diff->scopes[array].trace};
    struct tensor tensors[2] = {0};
    if (tensor_build(task, &state->diff->scopes[logged], reference->logged, reference->tag,
                     &tensors[logged]) &&
        tensor_build(task, &whole_array, reference->array, array_name(reference->array), &tensors[array]) &&
        fit_array(task, &tensors[array], &tensors[logged]))
        compare_tensors(state, reference->tag, tensors);
    tensor_free(&tensors[SIDE_A]);
    tensor_free(&tensors[SIDE_B]);
}

/* The diff gets a pair for each dispatch that logged some of the tags. */
static void compare_references_by_dispatch(struct tensor_diff *state, const reference_list *references)
{
    struct diff *diff = state->diff;
    for (size_t i = 0; i < references->count && task_running(state->totals.task);) {
        struct dispatch_pair pair;
        pair.of[diff->subject] = references->items[i].logged;
        pair.of[other_side(diff->subject)] = references->items[i].array;
        if (!LIST_PUSH(state->totals.task, &diff->pairs, pair))
            return;
        begin_tensor_pair(state, diff->pairs.count - 1);
        for (; i < references->count && references->items[i].logged == pair.of[diff->subject]; i++)
            if (task_running(state->totals.task))
                compare_with_reference(state, &references->items[i]);
        end_tensor_pair(state);
    }
}

static void compare_all(struct tensor_diff *state, const reference_list *references)
{
    struct diff *diff = state->diff;
    const struct filter *filter = diff->scopes[diff->subject].filter;
    struct scope *array_scope = &diff->scopes[other_side(diff->subject)];

    /* The filter speaks of the trace's tags and threads, so it does not apply to the array. If it is on more
     * than the tag and dispatch, it leaves elements of the trace out. Those of the array must not then count
     * as having no partner, so none of them is in scope by itself. */
    bool takes_part = filter && (filter_uses(filter) & ~(unsigned)(USES_TAG | USES_DISPATCH));
    uint64_t *empty_selection =
        takes_part ? selection_allocate(state->totals.task, array_scope->trace) : NULL;
    array_scope->filter = NULL;
    array_scope->selection = empty_selection;
    compare_references_by_dispatch(state, references);
    array_scope->selection = NULL;
    free(empty_selection);

    /* If only one tensor was compared, a filter on its axes says all that there is to say. */
    if (references->count == 1) {
        state->first_tensor.stands_for_threads = true;
        text_clear(&state->first_tensor.filter_prefix);
    }
}

bool pair_with_array(struct tensor_diff *state)
{
    struct task *task = state->totals.task;
    struct diff *diff = state->diff;
    tag_list tags = {0};
    reference_list references = {0};
    if (add_array_elements(task, diff->scopes[other_side(diff->subject)].trace) &&
        summarise_tags(task, &diff->scopes[diff->subject], &tags, NULL))
        find_references(task, diff, &tags, &references);
    if (task_running(task))
        compare_all(state, &references);
    free(references.items);
    tag_list_free(&tags);
    return task_running(task);
}
