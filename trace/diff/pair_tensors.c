/* Builds each tensor that either trace has, for one pair of dispatches at a time, and has them compared. */
#include "trace/diff/pair_tensors.h"

#include "trace/analysis/tags.h"

/* The tensors are built whole, since a pair is in scope if either of its entries is. */
static void pair_by_name(struct tensor_diff *state, const char *name)
{
    struct task *task = state->totals.task;
    struct tensor tensors[2] = {{.name = name}, {.name = name}};
    for (int side = SIDE_A; side <= SIDE_B; side++) {
        const struct dispatch *dispatch = state->diff->pairs.items[state->pair].of[side];
        struct scope whole = {.trace = state->diff->scopes[side].trace};
        if (!dispatch || !tensor_measure(task, &whole, dispatch, name, &tensors[side]))
            continue;
        if (tensors[side].shape.entries)
            tensor_fill(task, &tensors[side]);
    }

    if (task_running(task) && (tensors[SIDE_A].shape.entries || tensors[SIDE_B].shape.entries))
        compare_tensors(state, name, tensors);
    tensor_free(&tensors[SIDE_A]);
    tensor_free(&tensors[SIDE_B]);
}

static bool lists_tensor(const tag_list *tags, const char *name)
{
    const struct tag_summary *tag = find_tag(tags, name);
    return tag && tag_is_tensor(tag);
}

/* Takes A's tensors, and then those that only B has. */
static void pair_all_names(struct tensor_diff *state, const tag_list tags[2])
{
    for (int side = SIDE_A; side <= SIDE_B; side++) {
        for (size_t i = 0; i < tags[side].count && task_running(state->totals.task); i++) {
            const struct tag_summary *tag = &tags[side].items[i];
            if (tag_is_tensor(tag) && (side == SIDE_A || !lists_tensor(&tags[SIDE_A], tag->name)))
                pair_by_name(state, tag->name);
        }
    }
}

bool pair_tensors(struct tensor_diff *state)
{
    struct task *task = state->totals.task;
    struct diff *diff = state->diff;
    tag_list tags[2] = {0};
    for (int side = SIDE_A; side <= SIDE_B && task_running(task); side++)
        summarise_tags(task, &diff->scopes[side], &tags[side], NULL);

    /* A set of threads can only be appended to, so the diff's sets are built again with the new threads. */
    affected_list earlier = diff->affected;
    diff->affected = (affected_list){0};
    size_t next_earlier = 0;
    for (size_t pair = 0; pair < diff->pairs.count && task_running(task); pair++) {
        bool has_earlier = next_earlier < earlier.count &&
                           earlier.items[next_earlier].dispatch == diff->pairs.items[pair].of[SIDE_B];
        if (begin_tensor_pair(state, pair)) {
            if (has_earlier)
                include_affected_threads(state, &earlier.items[next_earlier++]);
            pair_all_names(state, tags);
        }
        end_tensor_pair(state);
    }

    affected_free(&earlier);
    tag_list_free(&tags[SIDE_A]);
    tag_list_free(&tags[SIDE_B]);
    return task_running(task);
}
