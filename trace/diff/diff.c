/* The steps of a diff. It aligns the dispatches, sets aside the threads whose digests match, pairs the
 * entries of the other threads, compares the device's statistics, and pairs the elements of tensors. It then
 * reaches a verdict, and looks for patterns in what differs. Arrays need only the tensors. */
#include "trace/diff/diff.h"

#include "trace/diff/align.h"
#include "trace/diff/clusters.h"
#include "trace/diff/device_figures.h"
#include "trace/diff/digest.h"
#include "trace/diff/pair_array.h"
#include "trace/diff/pair_arrays.h"
#include "trace/diff/pair_tensors.h"
#include "trace/diff/pair_threads.h"
#include "trace/query/iterations.h"

/* ---- Iterations ---- */

/* How many entries an entry's thread logged before it, under its tag or under any. With no index to help,
 * this reads the dispatch up to the entry. */
static uint32_t count_earlier(const struct trace *trace, const struct entry *entry, bool same_tag)
{
    const struct dispatch *dispatch = entry->dispatch;
    uint32_t count = 0;
    for (uint32_t position = dispatch->base; position < entry->position; position++) {
        if (!bit_test(trace->entries, position) || thread_at(dispatch, position) != entry->thread)
            continue;
        if (!same_tag || tag_at(dispatch, position) == entry->tag)
            count++;
    }
    return count;
}

static uint32_t element_iter(const struct entry *entry)
{
    struct tensor_index index;
    entry_index(entry, &index);
    struct axes axes = entry_axes(entry, &index);
    for (unsigned axis = 0; axis < MIN(axes.rank, index.rank); axis++)
        if (is_iteration(&axes.of[axis]))
            return (uint32_t)index.at[axis];
    return 0;
}

uint32_t difference_iter(const struct diff *diff, struct difference difference)
{
    enum side side = difference_subject(diff, difference);
    const struct scope *scope = &diff->scopes[side];
    struct entry entry = difference_entry(diff, difference, side);
    if (entry.kind == KIND_TENSOR)
        return element_iter(&entry);
    if (scope->index)
        return index_iter(scope->index, index_row_of(scope->index, entry.position));
    return count_earlier(scope->trace, &entry, true);
}

bool diff_prepare_iters(struct task *task, struct diff *diff)
{
    if (diff->differences.count == 0)
        return true;
    for (int side = SIDE_A; side <= SIDE_B; side++) {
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

/* ---- Pairing by thread ---- */

/* A tensor that is not declared shows only once its trace has been surveyed. */
static bool has_tensors(const struct diff *diff)
{
    return trace_has_tensors(diff->scopes[SIDE_A].trace) || trace_has_tensors(diff->scopes[SIDE_B].trace);
}

/* Digests save sorting, so they are of no use to a caller that has sorted already. */
static bool should_digest(const struct diff *diff)
{
    const struct filter *filter = diff->scopes[SIDE_B].filter;
    if (diff->scopes[SIDE_A].index || diff->scopes[SIDE_B].index || has_tensors(diff))
        return false;
    return !filter || filter_uses(filter) == USES_TAG;
}

/* Selects the entries to pair by thread, or leaves a selection NULL for all. If it leaves out identical
 * threads, it counts B's entries in `of_b`. The caller frees the selections. */
static void select_for_pairing(struct task *task, struct diff *diff, struct diff_totals *of_b,
                               uint64_t *selections[2])
{
    if (should_digest(diff))
        select_changed_threads(diff, of_b, selections);
    if (!trace_survey(task, diff->scopes[SIDE_A].trace, NULL) ||
        !trace_survey(task, diff->scopes[SIDE_B].trace, NULL))
        return;
    if (!has_tensors(diff))
        return;

    /* Elements pair by index, so any digests or indexes that include them are void. */
    totals_free(of_b);
    *of_b = (struct diff_totals){.task = task};
    for (int side = SIDE_A; side <= SIDE_B; side++) {
        free(selections[side]);
        selections[side] = select_where(task, diff->scopes[side].trace, "kind != tensor", NULL);
        diff->scopes[side].index = NULL;
    }
}

static bool index_both_sides(struct task *task, struct diff *diff, struct diff_totals *of_b)
{
    uint64_t *selections[2] = {NULL, NULL};
    select_for_pairing(task, diff, of_b, selections);
    for (int side = SIDE_A; side <= SIDE_B; side++) {
        struct scope *scope = &diff->scopes[side];
        if (!scope->index && task_running(task)) {
            scope->index = &diff->own_indexes[side];
            index_build(task, scope->trace, selections[side], &diff->own_indexes[side]);
        }
        free(selections[side]);
    }
    return task_running(task);
}

/* ---- Pairing everything ---- */

static void pair_two_traces(struct task *task, struct diff *diff, struct diff_totals *totals,
                            struct tensor_diff *tensors, struct site_groups *groups)
{
    if (!align_dispatches(task, diff->scopes[SIDE_A].trace, diff->scopes[SIDE_B].trace, &diff->pairs))
        return;
    struct diff_totals of_b = {.task = task};
    if (index_both_sides(task, diff, &of_b) && pair_threads(task, diff, tensors->max_listed, totals))
        count_all_pairs(&of_b, totals);
    totals_free(&of_b);
    if (!task_running(task) || !group_by_site(task, diff, &totals->first, groups))
        return;
    if (!compare_device_figures(task, diff))
        return;
    if (has_tensors(diff))
        pair_tensors(tensors);
}

/* The same difference, with its step counted as the entries that its thread logged before it. */
static struct ranked_difference with_step_in_entries(const struct diff *diff, struct ranked_difference ranked)
{
    enum side side = difference_side(ranked.at);
    struct entry entry = difference_entry(diff, ranked.at, side);
    ranked.order[BY_STEP] = count_earlier(diff->scopes[side].trace, &entry, false);
    return ranked;
}

/* Elements and other entries measure their steps differently, so the steps are counted again. */
static bool element_comes_first(const struct diff *diff, struct ranked_difference element,
                                struct ranked_difference other)
{
    if (element.present && other.present) {
        element = with_step_in_entries(diff, element);
        other = with_step_in_entries(diff, other);
    }
    return comes_first(&element, &other);
}

/* Joins what pairing by thread and pairing by element found. Only the one that holds the first difference
 * goes on to have its starting point explained. */
static void join_totals(struct diff *diff, struct diff_totals *totals, struct tensor_diff *tensors)
{
    if (totals->first.present || tensors->differing_tensors != 1)
        tensors->first_tensor.stands_for_threads = false;

    struct ranked_difference first = totals->first;
    if (element_comes_first(diff, tensors->totals.first, totals->first)) {
        first = tensors->totals.first;
        affected_free(&diff->origin);
    } else {
        tensors->first_tensor.cells.count = 0;
    }
    totals_merge(totals, &tensors->totals);
    totals->first = first;
}

static bool pair_everything(struct task *task, struct diff *diff, struct tensor_diff *tensors,
                            struct site_groups *groups)
{
    struct diff_totals totals = {.task = task};
    int arrays = trace_is_array(diff->scopes[SIDE_A].trace) + trace_is_array(diff->scopes[SIDE_B].trace);
    if (arrays == 2)
        pair_arrays(tensors);
    else if (arrays == 1)
        pair_with_array(tensors);
    else
        pair_two_traces(task, diff, &totals, tensors, groups);

    if (task_running(task)) {
        join_totals(diff, &totals, tensors);
        totals_move_to_diff(&totals, diff);
    }
    totals_free(&totals);
    return task_running(task);
}

/* ---- The verdict ---- */

static bool tag_has_differences(const struct tag_diff *tag)
{
    return tag->differing || tag->only[SIDE_A] || tag->only[SIDE_B];
}

static int compare_tag_diffs(const void *a, const void *b)
{
    const struct tag_diff *x = a;
    const struct tag_diff *y = b;
    if (tag_has_differences(x) != tag_has_differences(y))
        return tag_has_differences(x) ? -1 : 1;
    return compare_tag_names(x->name, y->name);
}

static void sum_tags(struct diff *diff)
{
    for (size_t i = 0; i < diff->tags.count; i++) {
        const struct tag_diff *tag = &diff->tags.items[i];
        diff->compared += tag->compared;
        diff->differing += tag->differing;
        diff->incomparable += tag->incomparable;
        diff->only[SIDE_A] += tag->only[SIDE_A];
        diff->only[SIDE_B] += tag->only[SIDE_B];
        error_include(&diff->largest, &tag->largest);
    }
}

static void count_unmatched(struct diff *diff)
{
    for (size_t i = 0; i < diff->pairs.count; i++) {
        if (!diff->pairs.items[i].of[SIDE_B])
            diff->unmatched[SIDE_A]++;
        if (!diff->pairs.items[i].of[SIDE_A])
            diff->unmatched[SIDE_B]++;
    }
}

/* Findings about outputs that only one side has are no difference, since the other may not have been
 * poisoned. */
static void note_unpaired_outputs(struct task *task, struct diff *diff, enum side side)
{
    const struct trace *trace = diff->scopes[side].trace;
    size_t unpaired = 0;
    for (size_t i = 0; i < trace->dispatches.count; i++)
        unpaired += holds_outputs(&trace->dispatches.items[i]);
    for (size_t i = 0; i < diff->pairs.count && unpaired > 0; i++)
        unpaired -= diff->pairs.items[i].of[side] && holds_outputs(diff->pairs.items[i].of[side]);
    if (unpaired > 0)
        diff_add_note(task, diff, "only %s has findings about %s, which `gputrace check` shows",
                      side_name(diff, side), brief_plural(unpaired, "output", "outputs").text);
}

static bool anything_differs(const struct diff *diff)
{
    if (diff->differing || diff->only[SIDE_A] || diff->only[SIDE_B] || diff->device.count)
        return true;

    /* Under a filter, an unmatched dispatch matters only through what the filter selects in it. */
    bool has_unmatched = diff->unmatched[SIDE_A] || diff->unmatched[SIDE_B];
    return has_unmatched && !diff->scopes[SIDE_B].filter;
}

static bool reach_verdict(struct task *task, struct diff *diff)
{
    LIST_SORT(&diff->tags, compare_tag_diffs);
    sum_tags(diff);
    count_unmatched(diff);
    if (diff->first.present)
        diff->first.iter = difference_iter(diff, diff->first.at);
    if (diff->worst.present)
        diff->worst.iter = difference_iter(diff, diff->worst.at);

    for (int side = SIDE_A; side <= SIDE_B; side++) {
        trace_health(task, diff->scopes[side].trace, &diff->health[side]);
        note_unpaired_outputs(task, diff, side);
    }
    diff->complete = diff->health[SIDE_A].complete && diff->health[SIDE_B].complete;
    diff->equal = diff->complete && !anything_differs(diff);
    return task_running(task);
}

/* ---- The explanation ---- */

/* The origin is worth showing only if it is a proper part of the first affected dispatch's threads. */
static bool origin_says_more(const struct diff *diff)
{
    if (diff->affected.count == 0 || diff->origin.count == 0)
        return false;
    return diff->origin.items[0].threads.count != diff->affected.items[0].threads.count;
}

static bool explain_threads(struct explainer *explainer, struct diff *diff)
{
    if (!origin_says_more(diff))
        affected_free(&diff->origin);
    if (!explain(explainer, &diff->affected, &diff->explanation))
        return false;
    if (diff->beyond_subject) { /* no filter can select threads that the subject does not have */
        free(diff->explanation.where);
        diff->explanation.where = NULL;
    }
    return explain(explainer, &diff->origin, &diff->origin_explanation);
}

static bool explain_first_tensor(struct task *task, struct tensor_diff *state)
{
    const struct differing_tensor *tensor = &state->first_tensor;
    if (tensor->filter_prefix.failed)
        return task_out_of_memory(task);
    struct element_set elements = {
        .axes = &tensor->axes,
        .indexed = tensor->indexed,
        .cells = &tensor->cells,
        .lead = tensor->stands_for_threads ? text_string(&tensor->filter_prefix) : NULL,
        .seed = state->diff->first.order[BY_THREAD],
    };
    return explain_elements(task, &elements, &state->diff->explanation) &&
           cluster_elements(task, state, &elements);
}

static void add_hints(struct task *task, struct diff *diff, struct entry entry)
{
    struct evidence evidence = {.source = entry_source(&entry),
                                .is_out_of_range =
                                    entry.kind == KIND_BOUNDS ||
                                    (!difference_is_paired(diff->first.at) && !kind_is_finding(entry.kind))};
    if (entry.kind == KIND_RACE) /* which threads it catches depends on timing */
        return;
    add_hint(task, &evidence, &diff->explanation);
    add_hint(task, &evidence, &diff->origin_explanation);
}

static void explain_differences(struct task *task, struct tensor_diff *tensors,
                                const struct site_groups *groups)
{
    struct diff *diff = tensors->diff;
    const struct scope *subject = &diff->scopes[diff->subject];
    struct entry first = difference_entry(diff, diff->first.at, difference_subject(diff, diff->first.at));
    struct explainer explainer = {
        .task = task, .trace = subject->trace, .effort = EFFORT_FULL, .seed = &first};
    if (subject->index != &diff->own_indexes[diff->subject]) /* which has only some threads */
        explainer.index = subject->index;
    if (trace_is_array(subject->trace))
        explainer.effort = EFFORT_RANGES; /* its threads are only elements, which are explained apart */
    if (!explain_threads(&explainer, diff))
        return;

    if (tensors->first_tensor.cells.count > 0)
        explain_first_tensor(task, tensors);
    else if (first.kind != KIND_TENSOR)
        cluster_threads(&explainer, groups, diff);
    for (size_t i = 0; i < diff->cluster_count && task_running(task); i++)
        diff->clusters[i].first.iter = difference_iter(diff, diff->clusters[i].first.at);
    if (task_running(task))
        add_hints(task, diff, first);
}

/* ---- The diff ---- */

bool diff_traces(struct task *task, const struct scope scopes[2], const struct tolerance *tolerance,
                 size_t max_listed, struct diff *diff)
{
    bool only_b_is_array = trace_is_array(scopes[SIDE_B].trace) && !trace_is_array(scopes[SIDE_A].trace);
    *diff = (struct diff){.scopes = {scopes[SIDE_A], scopes[SIDE_B]},
                          .tolerance = *tolerance,
                          .subject = only_b_is_array ? SIDE_A : SIDE_B};

    struct tensor_diff tensors = {.totals.task = task, .diff = diff, .max_listed = max_listed};
    struct site_groups groups = {0};
    if (pair_everything(task, diff, &tensors, &groups) && reach_verdict(task, diff) && diff->first.present)
        explain_differences(task, &tensors, &groups);
    site_groups_free(&groups);
    tensor_diff_free(&tensors);
    return task_running(task);
}

bool diff_has_tag(const struct diff *diff, const char *name)
{
    for (size_t i = 0; i < diff->tags.count; i++)
        if (strcmp(diff->tags.items[i].name, name) == 0)
            return true;
    return false;
}

void diff_free(struct diff *diff)
{
    for (size_t i = 0; i < diff->tags.count; i++)
        free(diff->tags.items[i].name);
    for (size_t i = 0; i < diff->device.count; i++)
        free(diff->device.items[i].tag);
    for (size_t i = 0; i < diff->cluster_count; i++)
        free(diff->clusters[i].pattern);
    for (size_t i = 0; i < diff->notes.count; i++)
        free(diff->notes.items[i]);
    free(diff->notes.items);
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
