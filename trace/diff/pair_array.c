/* Fits an array to a tag's tensor, and has the two compared. The array may lack the tensor's axes of size 1,
 * may be flat, and may hold only the final result of the tensor's iterations. */
#include "trace/diff/pair_array.h"

#include "trace/analysis/tags.h"
#include "trace/base/wording.h"

/* ---- Fitting shapes ---- */

/* The axes that are longer than 1. */
static struct axes squeeze(const struct axes *axes)
{
    struct axes squeezed = {0};
    for (unsigned axis = 0; axis < axes->rank; axis++)
        if (axes->of[axis].size > 1)
            squeezed.of[squeezed.rank++] = axes->of[axis];
    return squeezed;
}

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
    if (axes_volume(array) != axes_volume(target))
        return false;

    struct axes long_array = squeeze(array);
    struct axes long_target = squeeze(target);
    if (long_array.rank == 1 || long_target.rank == 1)
        return true;
    if (long_array.rank != long_target.rank)
        return false;
    for (unsigned axis = 0; axis < long_array.rank; axis++)
        if (long_array.of[axis].size != long_target.of[axis].size)
            return false;
    return true;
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

    struct axes long_array = squeeze(array);
    if (long_array.rank != squeeze(target).rank)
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

/* Adds the diff's one pair of dispatches, and builds its two tensors. */
static bool build_tensors(struct task *task, struct diff *diff, const char *name, struct tensor tensors[2])
{
    enum side logged = diff->subject;
    enum side array = other_side(logged);
    size_t dispatch_count;
    struct dispatch_pair pair;
    pair.of[logged] = last_dispatch_with(task, &diff->scopes[logged], name, &dispatch_count);
    pair.of[array] = diff->scopes[array].trace->dispatches.items;
    if (!task_running(task) || !LIST_PUSH(task, &diff->pairs, pair))
        return false;

    if (!tensor_build(task, &diff->scopes[logged], pair.of[logged], name, &tensors[logged]))
        return false;
    if (!tensor_build(task, &diff->scopes[array], pair.of[array], ARRAY_TAG, &tensors[array]))
        return false;
    return fit_array(task, &tensors[array], &tensors[logged]);
}

static void compare_fitted(struct tensor_diff *state, struct tensor tensors[2])
{
    struct diff *diff = state->diff;
    const struct filter *filter = diff->scopes[diff->subject].filter;
    struct scope *array_scope = &diff->scopes[other_side(diff->subject)];

    /* A filter on more than the tag and dispatch leaves elements of the trace out. Those of the array must
     * not then count as having no partner, so none of them is in scope by itself. */
    bool takes_part = filter && (filter_uses(filter) & ~(unsigned)(USES_TAG | USES_DISPATCH));
    uint64_t *empty_selection =
        takes_part ? selection_allocate(state->totals.task, array_scope->trace) : NULL;
    array_scope->selection = empty_selection;

    if (begin_tensor_pair(state, 0))
        compare_tensors(state, tensors);
    end_tensor_pair(state);
    array_scope->selection = NULL;
    free(empty_selection);
}

static void pair_tag(struct tensor_diff *state, const char *name)
{
    /* The filter speaks of the trace's tags and threads, so it does not apply to the array. */
    struct scope *array_scope = &state->diff->scopes[other_side(state->diff->subject)];
    *array_scope = (struct scope){.trace = array_scope->trace, .index = array_scope->index};

    struct tensor tensors[2] = {0};
    if (build_tensors(state->totals.task, state->diff, name, tensors))
        compare_fitted(state, tensors);
    tensor_free(&tensors[SIDE_A]);
    tensor_free(&tensors[SIDE_B]);

    /* Only one tensor was compared, so a filter on its axes says all that there is to say. */
    state->first_tensor.stands_for_threads = true;
    text_clear(&state->first_tensor.filter_prefix);
}

bool pair_with_array(struct tensor_diff *state)
{
    struct task *task = state->totals.task;
    const struct scope *scope = &state->diff->scopes[state->diff->subject];
    tag_list tags;
    if (summarise_tags(task, scope, &tags, NULL)) {
        struct brief request =
            brief("say which tag the array is a reference for, %s", phrase(PHRASE_GIVE_TAG));
        const struct tag_summary *tag = choose_default_tag(task, scope, &tags, request.text);
        if (tag)
            pair_tag(state, tag->name);
    }
    tag_list_free(&tags);
    return task_running(task);
}
