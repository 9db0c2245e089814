#include "trace/diff/diff.h"

#include "trace/diff/skim.h"
#include "trace/diff/tensors.h"

static bool tag_has_differences(const struct tag_diff *tag)
{
    return tag->differing || tag->only[SIDE_A] || tag->only[SIDE_B];
}

static int compare_tag_diffs(const void *a, const void *b)
{
    const struct tag_diff *x = a, *y = b;
    int order = tag_has_differences(y) - tag_has_differences(x);
    return order ? order : compare_tag_names(x->name, y->name);
}

static void total_tags(struct diff *diff)
{
    LIST_SORT(&diff->tags, compare_tag_diffs);
    for (size_t i = 0; i < diff->tags.count; i++) {
        const struct tag_diff *tag = &diff->tags.items[i];
        diff->compared += tag->compared;
        diff->differing += tag->differing;
        diff->incomparable += tag->incomparable;
        diff->only[SIDE_A] += tag->only[SIDE_A];
        diff->only[SIDE_B] += tag->only[SIDE_B];
        error_include(&diff->largest, &tag->largest);
    }
    for (size_t i = 0; i < diff->pairs.count; i++)
        for (int side = SIDE_A; side <= SIDE_B; side++)
            diff->unmatched[side] += !diff->pairs.items[i].of[!side];
}

/* How many entries its thread logged before it, under its tag or under any. This reads the dispatch. */
static uint32_t count_earlier(const struct trace *trace, const struct entry *entry, bool same_tag)
{
    const struct dispatch *dispatch = entry->dispatch;
    uint32_t count = 0;
    for (uint32_t position = dispatch->base; position < entry->position; position++)
        count += bit_test(trace->entries, position) && thread_at(dispatch, position) == entry->thread &&
                 (!same_tag || tag_at(dispatch, position) == entry->tag);
    return count;
}

uint32_t difference_iter(const struct diff *diff, struct difference difference)
{
    enum side side = difference_subject(diff, difference);
    const struct index *index = diff->scopes[side].index;
    struct entry entry = difference_entry(diff, difference, side);
    struct tensor_index place;
    if (entry.kind != KIND_TENSOR || !entry_index(&entry, &place))
        return index ? index_iter(index, index_row_of(index, entry.position))
                     : count_earlier(diff->scopes[side].trace, &entry, true);
    struct axes axes = entry_axes(&entry, &place);
    for (unsigned axis = 0; axis < MIN(axes.rank, place.rank); axis++)
        if (is_iteration(&axes.of[axis]))
            return (uint32_t)place.at[axis];
    return 0;
}

bool diff_prepare_iters(struct task *task, struct diff *diff)
{
    for (int side = SIDE_A; side <= SIDE_B && diff->differences.count > 0; side++) {
        struct scope *scope = &diff->scopes[side];
        struct index *own = &diff->own_indexes[side];
        if (trace_is_array(scope->trace))
            continue;
        if (!scope->index) {
            if (!index_whole_threads(task, scope->trace, scope->selection, own))
                return false;
            scope->index = own;
        }
        if (scope->index == own && !index_count_long_threads(task, own))
            return false;
    }
    return true;
}

static bool has_tensors(const struct diff *diff)
{
    return trace_has_tensors(diff->scopes[SIDE_A].trace) || trace_has_tensors(diff->scopes[SIDE_B].trace);
}

/* Selects what must be paired by thread: the threads that may differ, or failing that all but tensors. */
static void narrow_down(struct task *task, struct diff *diff, struct ledger *skimmed, uint64_t *suspects[2])
{
    const struct filter *filter = diff->scopes[SIDE_B].filter;
    if (!diff->scopes[SIDE_A].index && !diff->scopes[SIDE_B].index && !has_tensors(diff) &&
        (!filter || filter_uses(filter) == USES_TAG))
        skim_identical_threads(diff, skimmed, suspects);
    if (!trace_survey(task, diff->scopes[SIDE_A].trace, NULL) ||
        !trace_survey(task, diff->scopes[SIDE_B].trace, NULL) || !has_tensors(diff))
        return;
    ledger_free(skimmed);
    *skimmed = (struct ledger){.task = task};
    for (int side = SIDE_A; side <= SIDE_B; side++) {
        free(suspects[side]);
        suspects[side] = select_where(task, diff->scopes[side].trace, "kind != tensor", NULL);
        diff->scopes[side].index = NULL;
    }
}

static bool pair_by_thread(struct task *task, struct diff *diff, size_t keep, struct ledger *ledger)
{
    uint64_t *suspects[2] = {NULL, NULL};
    narrow_down(task, diff, ledger, suspects);
    for (int side = SIDE_A; side <= SIDE_B; side++) {
        struct scope *scope = &diff->scopes[side];
        if (!scope->index && task_running(task)) {
            scope->index = &diff->own_indexes[side];
            index_build(task, scope->trace, suspects[side], &diff->own_indexes[side]);
        }
        free(suspects[side]);
    }
    return task_running(task) && pair_entries(task, diff, keep, ledger);
}

/* The two sorts of landmark count steps in their own ways, so they are counted again. */
static bool tensor_comes_first(const struct diff *diff, struct landmark tensor, struct landmark other)
{
    struct landmark *both[] = {&tensor, &other};
    for (size_t i = 0; i < 2 && tensor.present && other.present; i++) {
        enum side side = difference_side(both[i]->at);
        struct entry entry = difference_entry(diff, both[i]->at, side);
        both[i]->order[1] = count_earlier(diff->scopes[side].trace, &entry, false);
    }
    return landmark_precedes(&tensor, &other);
}

static void compare_entries(struct task *task, struct diff *diff, struct tensor_diff *tensors)
{
    struct ledger ledger = {.task = task};
    if (trace_is_array(diff->scopes[SIDE_A].trace) != trace_is_array(diff->scopes[SIDE_B].trace))
        pair_with_array(tensors);
    else if (align_dispatches(task, diff->scopes[SIDE_A].trace, diff->scopes[SIDE_B].trace, &diff->pairs) &&
             pair_by_thread(task, diff, tensors->keep, &ledger) && compare_device_figures(task, diff) &&
             has_tensors(diff))
        pair_tensors(tensors);
    if (task_running(task)) {
        bool tensor_first = tensor_comes_first(diff, tensors->ledger.first, ledger.first);
        struct landmark first = tensor_first ? tensors->ledger.first : ledger.first;
        tensors->stands_for_threads &= !ledger.first.present && tensors->differing_tensors == 1;
        if (tensor_first)
            affected_free(&diff->origin);
        else
            tensors->elements.count = 0;
        ledger_merge(&ledger, &tensors->ledger);
        ledger.first = first;
        ledger_publish(&ledger, diff);
    }
    ledger_free(&ledger);
}

static bool explain_differences(struct task *task, struct diff *diff, const struct tensor_diff *tensors)
{
    const struct scope *subject = &diff->scopes[diff->subject];
    struct explainer explainer = {task, subject->trace,
                                  subject->index == &diff->own_indexes[diff->subject] ? NULL : subject->index,
                                  .effort = trace_is_array(subject->trace) ? EFFORT_RANGES : EFFORT_FULL};
    if (!diff->affected.count ||
        (diff->origin.count && diff->origin.items[0].threads.count == diff->affected.items[0].threads.count))
        affected_free(&diff->origin);
    bool ok = explain(&explainer, &diff->affected, &diff->explanation) &&
              explain(&explainer, &diff->origin, &diff->origin_explanation);
    if (diff->beyond_b) { /* no filter on B can select threads that it does not have */
        free(diff->explanation.where);
        diff->explanation.where = NULL;
    }
    struct element_set elements = {&tensors->axes, tensors->indexed, &tensors->elements,
                                   tensors->stands_for_threads ? text_string(&tensors->lead) : NULL};
    return ok && (tensors->lead.failed ? task_out_of_memory(task)
                                       : explain_elements(task, &elements, &diff->explanation));
}

static void conclude(struct task *task, struct diff *diff)
{
    total_tags(diff);
    diff->first.iter = diff->first.present ? difference_iter(diff, diff->first.at) : 0;
    diff->worst.iter = diff->worst.present ? difference_iter(diff, diff->worst.at) : 0;
    for (int side = SIDE_A; side <= SIDE_B; side++)
        trace_health(task, diff->scopes[side].trace, &diff->health[side]);

    /* Under a filter, an unmatched dispatch matters only through what the filter selects in it. */
    bool unmatched = !diff->scopes[SIDE_B].filter && (diff->unmatched[SIDE_A] || diff->unmatched[SIDE_B]);
    diff->complete = diff->health[SIDE_A].complete && diff->health[SIDE_B].complete;
    diff->equal = diff->complete && !diff->differing && !diff->only[SIDE_A] && !diff->only[SIDE_B] &&
                  !diff->device.count && !unmatched;
}

bool diff_traces(struct task *task, const struct scope scopes[2], const struct tolerance *tolerance,
                 size_t keep, struct diff *diff)
{
    bool against_array = trace_is_array(scopes[SIDE_B].trace) && !trace_is_array(scopes[SIDE_A].trace);
    *diff = (struct diff){.scopes = {scopes[SIDE_A], scopes[SIDE_B]},
                          .tolerance = *tolerance,
                          .subject = against_array ? SIDE_A : SIDE_B};
    struct tensor_diff tensors = {.ledger.task = task, .diff = diff, .keep = keep};
    compare_entries(task, diff, &tensors);
    if (task_running(task))
        conclude(task, diff);
    if (task_running(task))
        explain_differences(task, diff, &tensors);
    tensor_diff_free(&tensors);
    return task_running(task);
}

void diff_free(struct diff *diff)
{
    for (size_t i = 0; i < diff->tags.count; i++)
        free(diff->tags.items[i].name);
    for (size_t i = 0; i < diff->device.count; i++)
        free(diff->device.items[i].tag);
    index_free(&diff->own_indexes[SIDE_A]);
    index_free(&diff->own_indexes[SIDE_B]);
    affected_free(&diff->affected);
    explanation_free(&diff->explanation);
    affected_free(&diff->origin);
    explanation_free(&diff->origin_explanation);
    free(diff->pairs.items);
    free(diff->tags.items);
    free(diff->device.items);
    free(diff->differences.items);
    free(diff->fork.tag);
    *diff = (struct diff){0};
}
