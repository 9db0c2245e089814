/* Pairs the arrays of two files, and checks their shapes. If the files were opened with no entries, and every
 * pair has the same elements, the arrays are compared where they lie. */
#include "trace/diff/pair_arrays.h"

#include "trace/base/wording.h"
#include "trace/diff/dense_diff.h"
#include "trace/diff/shapes.h"
#include "trace/format/binary/array_trace.h"

static const struct axes *axes_of(const struct dispatch *array)
{
    static const struct axes none;
    const struct axes *axes = symbols_axes(array->symbols, 0);
    return axes ? axes : &none;
}

/* ---- Pairing ---- */

typedef LIST(const struct dispatch *) array_list;

/* A filter on more than tags is applied to the elements, later. */
static void choose_arrays(struct task *task, const struct scope *scope, array_list *chosen)
{
    bool picks_by_name = scope->filter && filter_uses(scope->filter) == USES_TAG;
    for (size_t i = 0; i < scope->trace->dispatches.count; i++) {
        const struct dispatch *array = &scope->trace->dispatches.items[i];
        bool is_only_one = scope->trace->dispatches.count == 1;
        if (is_only_one || !picks_by_name || filter_takes_name(task, scope->filter, array_name(array)))
            (void)LIST_PUSH(task, chosen, array);
    }
}

/* The pairs come in B's order, and then those that only A has. Returns how many names both have. */
static size_t pair_by_name(struct task *task, array_list chosen[2], pair_list *pairs)
{
    struct map in_a = {0};
    for (uint32_t i = 0; i < chosen[SIDE_A].count; i++)
        map_put(task, &in_a, string_key(array_name(chosen[SIDE_A].items[i])), i);

    size_t matched = 0;
    for (size_t i = 0; i < chosen[SIDE_B].count; i++) {
        struct dispatch_pair pair = {{NULL, chosen[SIDE_B].items[i]}};
        uint32_t a = map_get(&in_a, string_key(array_name(pair.of[SIDE_B])));
        if (a != MAP_ABSENT && chosen[SIDE_A].items[a]) {
            pair.of[SIDE_A] = chosen[SIDE_A].items[a];
            chosen[SIDE_A].items[a] = NULL;
            matched++;
        }
        (void)LIST_PUSH(task, pairs, pair);
    }
    for (size_t i = 0; i < chosen[SIDE_A].count; i++)
        if (chosen[SIDE_A].items[i])
            (void)LIST_PUSH(task, pairs, (struct dispatch_pair){{chosen[SIDE_A].items[i], NULL}});
    map_free(&in_a);
    return matched;
}

static void fail_as_ambiguous(struct task *task, const struct trace *several)
{
    char names[240] = "";
    for (size_t i = 0; i < several->dispatches.count; i++)
        append_to(names, sizeof names, "%s%.40s", i > 0 ? ", " : "",
                  array_name(&several->dispatches.items[i]));
    task_fail(task, GPUTRACE_E_INVALID, "say which array of %.100s to compare, %s: %s", several->name,
              phrase(PHRASE_GIVE_TAG), names);
}

static bool make_pairs(struct task *task, struct diff *diff)
{
    array_list chosen[2] = {0};
    for (int side = SIDE_A; side <= SIDE_B; side++)
        choose_arrays(task, &diff->scopes[side], &chosen[side]);

    const struct trace *a = diff->scopes[SIDE_A].trace;
    const struct trace *b = diff->scopes[SIDE_B].trace;
    bool has_single = a->dispatches.count == 1 || b->dispatches.count == 1;
    if (has_single && chosen[SIDE_A].count == 1 && chosen[SIDE_B].count == 1)
        (void)LIST_PUSH(task, &diff->pairs,
                        (struct dispatch_pair){{chosen[SIDE_A].items[0], chosen[SIDE_B].items[0]}});
    else if (pair_by_name(task, chosen, &diff->pairs) == 0 && has_single)
        fail_as_ambiguous(task, a->dispatches.count == 1 ? b : a);
    free(chosen[SIDE_A].items);
    free(chosen[SIDE_B].items);
    return task_running(task);
}

/* What the report calls a pair. A .npy has no name of its own. */
static const char *pair_name(struct dispatch_pair pair)
{
    const struct dispatch *named = pair.of[SIDE_B];
    if (!named || (pair.of[SIDE_A] && strcmp(array_name(named), ARRAY_TAG) == 0))
        named = pair.of[SIDE_A];
    assert(named);
    return array_name(named);
}

/* ---- Shapes ---- */

/* Whether each axis of `part` is at most as long as that of `whole`, as if that were padded. */
static bool lies_within(const struct axes *part, const struct axes *whole)
{
    for (unsigned axis = 0; axis < part->rank; axis++)
        if (part->of[axis].size > whole->of[axis].size)
            return false;
    return part->rank == whole->rank;
}

static bool has_same_elements(struct dispatch_pair pair)
{
    const struct array *a = pair.of[SIDE_A]->array;
    const struct array *b = pair.of[SIDE_B]->array;
    bool one_is_empty = a && b && a->count != b->count; /* an empty array has the axes of one element */
    return !one_is_empty && shapes_match(axes_of(pair.of[SIDE_A]), axes_of(pair.of[SIDE_B]));
}

/* Among several, a pair that cannot be compared becomes two unmatched arrays. */
static bool check_shapes(struct task *task, struct diff *diff, size_t number)
{
    struct dispatch_pair pair = diff->pairs.items[number];
    if (!pair_is_matched(pair) || has_same_elements(pair))
        return true;
    const struct axes *a = axes_of(pair.of[SIDE_A]);
    const struct axes *b = axes_of(pair.of[SIDE_B]);
    bool overlaps = lies_within(a, b) || lies_within(b, a);
    if (!overlaps && diff->pairs.count == 1)
        return task_fail(task, GPUTRACE_E_INVALID,
                         "the arrays have different shapes, %s in %s and %s in %s: reshape "
                         "or transpose one",
                         shape_text(a).text, side_name(diff, SIDE_A), shape_text(b).text,
                         side_name(diff, SIDE_B));

    if (!overlaps) {
        diff->pairs.items[number].of[SIDE_A] = NULL;
        (void)LIST_PUSH(task, &diff->pairs, (struct dispatch_pair){{pair.of[SIDE_A], NULL}});
    }
    return diff_add_note(task, diff, "\"%.100s\" has the shape %s in %s and %s in %s, so %s", pair_name(pair),
                         shape_text(a).text, side_name(diff, SIDE_A), shape_text(b).text,
                         side_name(diff, SIDE_B),
                         overlaps ? "only the part that both have is compared" : "it is not compared");
}

/* Elements are named as in B, unless only A has a shape. */
static enum side choose_subject(const struct diff *diff)
{
    if (diff->pairs.count != 1 || !pair_is_matched(diff->pairs.items[0]))
        return SIDE_B;
    const struct dispatch *const *of = diff->pairs.items[0].of;
    bool only_b_is_flat = axes_of(of[SIDE_B])->rank == 1 && squeeze_axes(axes_of(of[SIDE_A])).rank > 1;
    return only_b_is_flat ? SIDE_A : SIDE_B;
}

/* ---- Comparing ---- */

static bool can_stay_dense(const struct diff *diff)
{
    if (!diff->scopes[SIDE_A].trace->lacks_elements || !diff->scopes[SIDE_B].trace->lacks_elements)
        return false;
    for (size_t i = 0; i < diff->pairs.count; i++)
        if (pair_is_matched(diff->pairs.items[i]) && !has_same_elements(diff->pairs.items[i]))
            return false;
    return true;
}

static void compare_dense(struct tensor_diff *state, size_t number)
{
    struct dispatch_pair pair = state->diff->pairs.items[number];
    if (pair_is_matched(pair)) {
        compare_dense_arrays(state, number, pair_name(pair));
        return;
    }
    enum side side = pair.of[SIDE_A] ? SIDE_A : SIDE_B;
    struct tag_diff *tag = totals_by_name(&state->totals, pair_name(pair));
    if (tag)
        tag->only[side] += pair.of[side]->array->count;
}

static void compare_entries(struct tensor_diff *state, size_t number)
{
    struct task *task = state->totals.task;
    const struct diff *diff = state->diff;
    struct dispatch_pair pair = diff->pairs.items[number];
    struct tensor tensors[2] = {0};
    for (int side = SIDE_A; side <= SIDE_B; side++) {
        struct scope whole = {.trace = diff->scopes[side].trace};
        if (pair.of[side] &&
            tensor_measure(task, &whole, pair.of[side], array_name(pair.of[side]), &tensors[side]) &&
            tensors[side].shape.entries)
            tensor_fill(task, &tensors[side]);
    }

    struct tensor *other = &tensors[other_side(diff->subject)];
    if (pair_is_matched(pair) && has_same_elements(pair)) {
        other->shape.axes = tensors[diff->subject].shape.axes;
        other->shape.indexed = false; /* its entries' own indices are along its old axes */
    }
    if (begin_tensor_pair(state, number))
        compare_tensors(state, pair_name(pair), tensors);
    end_tensor_pair(state);
    tensor_free(&tensors[SIDE_A]);
    tensor_free(&tensors[SIDE_B]);
}

bool pair_arrays(struct tensor_diff *state)
{
    struct task *task = state->totals.task;
    struct diff *diff = state->diff;
    if (!make_pairs(task, diff))
        return false;
    for (size_t i = 0; i < diff->pairs.count; i++)
        if (!check_shapes(task, diff, i))
            return false;
    diff->subject = choose_subject(diff);

    bool is_dense = can_stay_dense(diff);
    for (int side = SIDE_A; side <= SIDE_B; side++) {
        struct scope *scope = &diff->scopes[side];
        if (scope->filter && filter_uses(scope->filter) == USES_TAG) /* it has chosen the arrays */
            scope->selection = NULL;
        if (!is_dense)
            add_array_elements(task, scope->trace);
    }
    for (size_t i = 0; i < diff->pairs.count && task_running(task); i++) {
        if (is_dense)
            compare_dense(state, i);
        else
            compare_entries(state, i);
    }
    return task_running(task);
}
