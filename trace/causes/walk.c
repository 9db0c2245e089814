/* At each step the walk takes the first of these that there is: a cause that is not finite, one that differs
 * from the good thread's, the only cause, one that leads to a hazard, and a guess. Where a value turns out to
 * be a constant, it goes on to the branch that chose that constant. */
#include "trace/causes/walk.h"

#include "trace/causes/guesses.h"
#include "trace/causes/hazards.h"
#include "trace/causes/pair.h"
#include "trace/steps/moments.h"

enum { MAX_TRAIL = 1 << 17, MAX_GUESSES = 8 };

struct walker {
    struct task *task;
    trail_list *trail;
    struct step_causes causes; /* of the last step */
    struct pair_walker pairs;
    struct map
        crossings; /* the steps that were reached from another thread, which a race could bring round again */
    bool has_sought_hazards;
    uint32_t guesses;
};

static bool go_to(struct walker *walker, struct trail_step step)
{
    if (step.ref.step.thread != LIST_LAST(walker->trail)->ref.step.thread) {
        if (map_get(&walker->crossings, ref_key(step.ref)) != MAP_ABSENT)
            return false;
        map_put(walker->task, &walker->crossings, ref_key(step.ref), 0);
    }
    return LIST_PUSH(walker->task, walker->trail, step);
}

/* ---- Causes that stand out ---- */

/* A NaN comes before an infinity. */
static const struct step_cause *find_non_finite_cause(const struct step_causes *causes)
{
    const struct step_cause *found = NULL;
    for (size_t i = 0; i < causes->list.count; i++) {
        const struct step_cause *cause = &causes->list.items[i];
        bool is_worse = !found || (scalar_is_nan(cause->value) && !scalar_is_nan(found->value));
        if (cause->ref.step.thread && !scalar_is_finite(cause->value) && is_worse)
            found = cause;
    }
    return found;
}

/* An infinity that the good thread has too, or that loses a maximum, is no cause. */
static bool follow_non_finite(struct walker *walker)
{
    struct trail_step last = *LIST_LAST(walker->trail);
    const struct step_cause *cause = find_non_finite_cause(&walker->causes);
    enum family family = step_site(last.ref.step)->arithmetic->family;
    if (!cause || last.good.step.thread || walker->causes.list.count == 1)
        return false;
    if ((family == FAMILY_MAXIMUM || family == FAMILY_MINIMUM) && scalar_is_inf(cause->value) &&
        !same_scalar(cause->value, ref_scalar(last.ref)))
        return false;
    return go_to(walker,
                 (struct trail_step){.ref = cause->ref, .via = cause->via, .grounds = GROUNDS_NOT_FINITE});
}

static bool follow_good_thread(struct walker *walker)
{
    struct value_pair pair = {{LIST_LAST(walker->trail)->ref, LIST_LAST(walker->trail)->good}};
    if (!pair.of[1].step.thread || follow_difference(&walker->pairs, &pair) != FOLLOWED_DIFFERENCE)
        return false;
    return go_to(walker, (struct trail_step){.ref = pair.of[0],
                                             .good = pair.of[1],
                                             .via = walker->pairs.via,
                                             .grounds = GROUNDS_DIFFERS,
                                             .role = walker->pairs.has_parted ? BRANCH_PARTED : BRANCH_NONE});
}

/* ---- Constants ---- */

static bool go_to_branch(struct walker *walker, struct step branch, enum branch_role role,
                         uint32_t skipped_site)
{
    struct trail_step step = {
        .ref.step = branch, .via = VIA_BRANCH, .role = role, .skipped_site = skipped_site};
    return branch.thread && go_to(walker, step);
}

/* Which branch brought a constant to one step of the trail, if any did. */
static bool follow_choice_at(struct walker *walker, size_t at)
{
    struct value_ref ref = walker->trail->items[at].ref;
    enum site_kind kind = step_site(ref.step)->kind;
    if (kind == SITE_SELECT) {
        list_operand_cause(walker->task, ref, 0, &walker->causes);
        struct value_ref condition =
            walker->causes.list.count ? walker->causes.list.items[0].ref : (struct value_ref){0};
        return condition.step.thread &&
               go_to(walker, (struct trail_step){.ref = condition, .via = VIA_BRANCH, .role = BRANCH_CHOSE});
    }
    if (kind == SITE_PHI || kind == SITE_RETURNED) {
        struct step before = last_step_of(ref.step.thread, ref.step.record - 1);
        if (!before.thread || gap_between(before, ref.step))
            return false;
        return go_to_branch(walker,
                            step_site(before)->kind == SITE_BRANCH ? before : controlling_branch(before),
                            BRANCH_CHOSE, 0);
    }
    if (kind != SITE_STORE)
        return false;
    struct skipped_store skipped = at > 0
                                       ? find_skipped_store(ref.step, walker->trail->items[at - 1].ref.step)
                                       : (struct skipped_store){0};
    if (go_to_branch(walker, skipped.branch, BRANCH_SKIPPED, skipped.site)) {
        LIST_LAST(walker->trail)->grounds = skipped.is_sure ? GROUNDS_ONLY_CAUSE : GROUNDS_GUESS;
        return true;
    }
    return go_to_branch(walker, controlling_branch(ref.step), BRANCH_CHOSE, 0);
}

/* Tries each step that has only handed the constant on, from where it began. */
static bool follow_choice(struct walker *walker)
{
    for (size_t at = walker->trail->count; at-- > 0;) {
        const struct trail_step *step = &walker->trail->items[at];
        if (!passes_value_on(step->ref.step) || step_site(step->ref.step)->kind == SITE_BRANCH)
            return false;
        bool was_chosen = step->via == VIA_BRANCH;
        if (follow_choice_at(walker, at))
            return true;
        if (was_chosen)
            return false;
    }
    return false;
}

/* ---- Indices ---- */

static bool is_built_in(struct step step)
{
    struct address address = step_site(step)->kind == SITE_LOAD ? access_address(step) : (struct address){0};
    return address_variable(step_program(step), &address)->kind == VARIABLE_INPUT;
}

/* An input is right, but it may be the wrong one. The index that was worked out last is the likeliest to be.
 */
static bool follow_index(struct walker *walker)
{
    struct trail_step last = *LIST_LAST(walker->trail);
    struct value_pair pair = {.of = {last.ref, last.good}};
    struct trail_step index = {.is_index = true,
                               .grounds = last.origin == ORIGIN_INPUT ? GROUNDS_GUESS : GROUNDS_HAZARD};
    if (last.good.step.thread && follow_address(&walker->pairs, &pair) == FOLLOWED_DIFFERENCE) {
        index = (struct trail_step){
            .ref = pair.of[0], .good = pair.of[1], .is_index = true, .grounds = GROUNDS_DIFFERS};
        return go_to(walker, index);
    }
    list_index_causes(walker->task, last.ref.step, &walker->causes);
    for (size_t i = 0; i < walker->causes.list.count; i++) {
        struct value_ref ref = walker->causes.list.items[i].ref;
        if (ref.step.thread && (!index.ref.step.thread || step_is_before(index.ref.step, ref.step)))
            index.ref = ref;
    }
    return index.ref.step.thread && !(index.grounds == GROUNDS_GUESS && is_built_in(index.ref.step)) &&
           go_to(walker, index);
}

/* It is not if the value is wrong in itself, or if the trail has come by way of some other explanation. */
static bool is_index_in_doubt(const struct walker *walker)
{
    const struct trail_step *last = LIST_LAST(walker->trail);
    if (last->origin != ORIGIN_INPUT || step_site(last->ref.step)->kind != SITE_LOAD ||
        !scalar_is_finite(ref_scalar(last->ref)))
        return false;
    for (size_t i = 0; i < walker->trail->count; i++) {
        const struct trail_step *step = &walker->trail->items[i];
        if (step->role != BRANCH_NONE || step->ends_accumulation || step->grounds == GROUNDS_NOT_FINITE)
            return false;
    }
    return true;
}

/* ---- The walk ---- */

static bool follow_weaker_grounds(struct walker *walker)
{
    const struct step_cause *only = NULL;
    size_t count = 0;
    for (size_t i = 0; i < walker->causes.list.count; i++) {
        if (walker->causes.list.items[i].ref.step.thread) {
            only = &walker->causes.list.items[i];
            count++;
        }
    }
    if (count == 0 && is_index_in_doubt(walker))
        return follow_index(walker);
    if (count == 0)
        return LIST_LAST(walker->trail)->origin == ORIGIN_STEP && follow_choice(walker);
    if (count == 1)
        return go_to(walker, (struct trail_step){.ref = only->ref, .via = only->via});

    bool may_seek = !walker->has_sought_hazards;
    walker->has_sought_hazards = true;
    if (may_seek && follow_to_hazard(walker->task, walker->trail))
        return true;
    return ++walker->guesses <= MAX_GUESSES && follow_guess(walker->task, walker->trail);
}

static bool take_step(struct walker *walker)
{
    struct trail_step *last = LIST_LAST(walker->trail);
    if (!list_causes(walker->task, last->ref, &walker->causes))
        return false;
    last->origin = walker->causes.writer.origin;
    if (last->origin == ORIGIN_RACE)
        return false;
    bool is_stray_store =
        site_writes(step_site(last->ref.step)) && access_address(last->ref.step).is_out_of_range;
    if (last->origin == ORIGIN_OUT_OF_RANGE || is_stray_store) {
        walker->has_sought_hazards = true;
        last->good = (struct value_ref){0};
        return follow_index(walker);
    }
    if (why_undefined(last->ref) || last->role != BRANCH_NONE)
        walker->has_sought_hazards = true;
    return follow_good_thread(walker) || follow_non_finite(walker) || follow_weaker_grounds(walker);
}

bool lay_trail(struct task *task, struct value_ref start, struct thread_steps *good, trail_list *trail)
{
    struct walker walker = {.task = task, .trail = trail, .pairs.task = task};
    struct trail_step first = {.ref = start, .good = start};
    first.good.step = good ? aligned_step(start.step, good) : (struct step){0};
    bool goes_on = LIST_PUSH(task, trail, first);

    struct value_pair parting;
    if (goes_on && good && !first.good.step.thread &&
        find_parting((struct step[]){start.step, {0}}, (struct thread_steps *[]){start.step.thread, good},
                     &parting))
        go_to(&walker, (struct trail_step){.ref = parting.of[0],
                                           .good = parting.of[1],
                                           .via = VIA_BRANCH,
                                           .grounds = GROUNDS_DIFFERS,
                                           .role = BRANCH_PARTED});
    while (goes_on && trail->count < MAX_TRAIL)
        goes_on = take_step(&walker);

    free(walker.causes.list.items);
    pair_walker_free(&walker.pairs);
    map_free(&walker.crossings);
    return !goes_on && walker.guesses <= MAX_GUESSES;
}
