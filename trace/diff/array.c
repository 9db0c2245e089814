/* Fits a NumPy array to a tag's tensor. It may lack the axes of size 1, be flat, or hold only the final
 * result of the iterations. */
#include "trace/analysis/tags.h"
#include "trace/base/wording.h"
#include "trace/diff/tensors.h"

static struct axes squeeze(const struct axes *axes)
{
    struct axes long_ones = {0};
    for (unsigned axis = 0; axis < axes->rank; axis++)
        if (axes->of[axis].size > 1)
            long_ones.of[long_ones.rank++] = axes->of[axis];
    return long_ones;
}

static struct axes without_iterations(struct axes axes)
{
    for (unsigned axis = 0; axis < axes.rank; axis++)
        axes.of[axis].size = is_iteration(&axes.of[axis]) ? 1 : axes.of[axis].size;
    return axes;
}

/* Gives `fitted` the model's axes with the array's sizes. Unless `exactly`, those may differ. */
static bool fit(const struct axes *array, const struct axes *model, bool exactly, struct axes *fitted)
{
    struct axes ours = squeeze(array), theirs = squeeze(model);
    bool same = ours.rank == theirs.rank;
    for (unsigned axis = 0; same && axis < ours.rank; axis++)
        same = ours.of[axis].size == theirs.of[axis].size;
    *fitted = *model;
    if (exactly)
        return axes_volume(array) == axes_volume(model) && (same || ours.rank == 1 || theirs.rank == 1);
    for (unsigned axis = 0, taken = 0; axis < model->rank; axis++)
        fitted->of[axis].size = array->rank == model->rank ? array->of[axis].size
                                : model->of[axis].size > 1 ? ours.of[taken++].size
                                                           : 1;
    return array->rank == model->rank || ours.rank == theirs.rank;
}

/* Each element keeps the last iteration that it has. */
static bool keep_final_iteration(struct task *task, struct tensor *tensor)
{
    struct axes whole = tensor->shape.axes, final = without_iterations(whole);
    uint32_t *cells = allocate(task, axes_volume(&final), sizeof *cells);
    uint64_t count = cells ? axes_volume(&whole) : 0;
    for (uint64_t cell = 0; (cell = tensor_next_written(tensor, cell, count)) < count; cell++) {
        struct tensor_index index = unflatten_index(&whole, cell);
        cells[tensor_cell(&final, &index)] = tensor->cells[cell];
    }
    free(tensor->cells);
    tensor->cells = cells;
    tensor->shape.axes = final;
    memset(tensor->shape.reached, 0, sizeof tensor->shape.reached);
    return cells;
}

static bool fit_array(struct task *task, struct tensor *array, struct tensor *tensor)
{
    struct axes fitted, final = without_iterations(tensor->shape.axes);
    for (int attempt = 0; attempt < 4; attempt++) {
        bool is_final = attempt % 2;
        if (fit(&array->shape.axes, is_final ? &final : &tensor->shape.axes, attempt < 2, &fitted)) {
            array->shape.axes = fitted;
            array->shape.indexed = false; /* its entries' own indices no longer apply */
            return !is_final || keep_final_iteration(task, tensor);
        }
    }
    struct text ours = {0}, theirs = {0};
    axes_text(&array->shape.axes, &ours);
    axes_text(&tensor->shape.axes, &theirs);
    task_fail(task, GPUTRACE_E_INVALID, "the array is [%s], which does not fit %.60s[%s]: reshape it",
              text_string(&ours), tensor->name, text_string(&theirs));
    text_free(&ours);
    text_free(&theirs);
    return false;
}

static void pair_tag(struct tensor_diff *state, const char *name)
{
    struct task *task = state->ledger.task;
    struct diff *diff = state->diff;
    enum side logged = diff->subject;
    struct scope *scope = &diff->scopes[logged], *array = &diff->scopes[!logged];
    struct tensor tensors[2] = {0};
    struct dispatch_pair pair;
    pair.of[logged] = last_dispatch_with(task, scope, name, &(size_t){0});
    pair.of[!logged] = array->trace->dispatches.items;
    /* Under a filter on more than the tag, what it leaves out of the trace is left out of the array. */
    bool partial = scope->filter && filter_uses(scope->filter) & ~(unsigned)(USES_TAG | USES_DISPATCH);
    uint64_t *nothing = partial ? selection_allocate(task, array->trace) : NULL;
    *array = (struct scope){.trace = array->trace, .index = array->index};
    if (task_running(task) && LIST_PUSH(task, &diff->pairs, pair) &&
        tensor_build(task, scope, pair.of[logged], name, &tensors[logged]) &&
        tensor_build(task, array, pair.of[!logged], ARRAY_TAG, &tensors[!logged]) &&
        fit_array(task, &tensors[!logged], &tensors[logged])) {
        array->selection = nothing;
        if (begin_tensor_pair(state, 0))
            compare_tensors(state, tensors);
        end_tensor_pair(state, &diff->affected);
    }
    array->selection = NULL;
    state->stands_for_threads = true;
    text_clear(&state->lead);
    tensor_free(&tensors[SIDE_A]);
    tensor_free(&tensors[SIDE_B]);
    free(nothing);
}

bool pair_with_array(struct tensor_diff *state)
{
    struct task *task = state->ledger.task;
    const struct scope *scope = &state->diff->scopes[state->diff->subject];
    tag_list tags;
    const struct tag_summary *tag =
        summarise_tags(task, scope, &tags, NULL)
            ? obvious_tag(
                  task, scope, &tags,
                  brief("say which tag the array is a reference for, %s", phrase(PHRASE_GIVE_TAG)).text)
            : NULL;
    if (tag)
        pair_tag(state, tag->name);
    tag_list_free(&tags);
    return task_running(task);
}
