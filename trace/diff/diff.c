#include "trace/diff/diff.h"

#include "trace/diff/skim.h"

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

static void count_iter(const struct diff *diff, struct landmark *landmark)
{
    if (!landmark->present)
        return;
    enum side side = difference_side(landmark->at);
    const struct index *index = diff->scopes[side].index;
    landmark->iter = index_iter(index, index_row_of(index, landmark->at.positions[side]));
}

/* Gives each scope an index, if it came without one: of the threads that may differ, or failing that of all.
 */
static bool index_sides(struct task *task, struct diff *diff, struct ledger *skimmed)
{
    const struct filter *filter = diff->scopes[SIDE_B].filter;
    uint64_t *suspects[2] = {NULL, NULL};
    if (!diff->scopes[SIDE_A].index && !diff->scopes[SIDE_B].index &&
        (!filter || filter_uses(filter) == USES_TAG))
        skim_identical_threads(diff, skimmed, suspects);
    for (int side = SIDE_A; side <= SIDE_B; side++) {
        struct scope *scope = &diff->scopes[side];
        if (!scope->index && task_running(task)) {
            scope->index = &diff->own_indexes[side];
            index_build(task, scope->trace, suspects[side], &diff->own_indexes[side]);
        }
        free(suspects[side]);
        trace_health(task, scope->trace, &diff->health[side]);
    }
    return task_running(task);
}

static bool compare_entries(struct task *task, struct diff *diff, size_t keep)
{
    struct ledger ledger = {.task = task};
    if (index_sides(task, diff, &ledger) && pair_entries(task, diff, keep, &ledger))
        ledger_publish(&ledger, diff);
    ledger_free(&ledger);
    return task_running(task);
}

static bool explain_differences(struct task *task, struct diff *diff)
{
    const struct scope *b = &diff->scopes[SIDE_B];
    struct explainer explainer = {task, b->trace, b->index == &diff->own_indexes[SIDE_B] ? NULL : b->index,
                                  .effort = EFFORT_FULL};
    if (diff->origin.count && diff->origin.items[0].threads.count == diff->affected.items[0].threads.count)
        affected_free(&diff->origin);
    bool ok = explain(&explainer, &diff->affected, &diff->explanation) &&
              explain(&explainer, &diff->origin, &diff->origin_explanation);
    if (diff->beyond_b) { /* no filter on B can select threads that it does not have */
        free(diff->explanation.where);
        diff->explanation.where = NULL;
    }
    return ok;
}

bool diff_traces(struct task *task, const struct scope scopes[2], const struct tolerance *tolerance,
                 size_t keep, struct diff *diff)
{
    *diff = (struct diff){.scopes = {scopes[SIDE_A], scopes[SIDE_B]}, .tolerance = *tolerance};
    if (!align_dispatches(task, scopes[SIDE_A].trace, scopes[SIDE_B].trace, &diff->pairs) ||
        !compare_entries(task, diff, keep) || !compare_device_figures(task, diff))
        return false;
    total_tags(diff);
    count_iter(diff, &diff->first);
    count_iter(diff, &diff->worst);

    /* Under a filter, an unmatched dispatch matters only through what the filter selects in it. */
    bool unmatched = !scopes[SIDE_B].filter && (diff->unmatched[SIDE_A] || diff->unmatched[SIDE_B]);
    diff->complete = diff->health[SIDE_A].complete && diff->health[SIDE_B].complete;
    diff->equal = diff->complete && !diff->differing && !diff->only[SIDE_A] && !diff->only[SIDE_B] &&
                  !diff->device.count && !unmatched;
    return explain_differences(task, diff);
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
