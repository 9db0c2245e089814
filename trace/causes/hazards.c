/* A breadth-first search of causes. It looks for a race, an uninitialised read, an index out of range, an
 * undefined result, a NaN or an overflow that later vanished, and a store to shared memory that one thread
 * skipped while nearly all the others made it. */
#include "trace/causes/hazards.h"

/* In steps that are looked at. It keeps an answer within a fraction of a second. */
enum { SEARCH_BUDGET = 1 << 15 };

struct hazard_search {
    struct task *task;
    search_tree tree;
    struct map seen;
    struct step_causes causes;
    uint64_t work;
};

/* If the store that a load read should have been overwritten, adds the branch that prevented that. */
static bool add_odd_skip(struct hazard_search *search, uint32_t load, const struct step_cause *cause)
{
    struct skipped_store skipped =
        find_skipped_store(cause->ref.step, search->tree.items[load].step.ref.step);
    if (!skipped.branch.thread)
        return false;
    search->work += skipped.branch.thread->steps->group_threads / 4;
    if (!is_odd_one_out(count_at_branch(skipped.branch)) || !others_overwrite(cause->ref.step, skipped))
        return false;
    struct trail_step branch = {.ref.step = skipped.branch,
                                .via = VIA_BRANCH,
                                .grounds = GROUNDS_HAZARD,
                                .role = BRANCH_SKIPPED,
                                .skipped_site = skipped.site};
    uint32_t store = (uint32_t)search->tree.count - 1;
    return LIST_PUSH(search->task, &search->tree, (struct searched_step){branch, store});
}

/* Adds a step's causes to the search. Returns the index of a hazard, or NO_INDEX. */
static uint32_t expand(struct hazard_search *search, uint32_t at)
{
    struct value_ref ref = search->tree.items[at].step.ref;
    if (!list_causes(search->task, ref, &search->causes))
        return NO_INDEX;
    enum origin origin = search->causes.writer.origin;
    search->tree.items[at].step.origin = origin;
    search->work += 1 + search->causes.list.count / 2;
    if (at > 0 && (is_faulty_origin(origin) || why_undefined(ref) || is_alarming(ref_scalar(ref))))
        return at;

    for (size_t i = 0; i < search->causes.list.count; i++) {
        const struct step_cause *cause = &search->causes.list.items[i];
        if (!cause->ref.step.thread || map_get(&search->seen, ref_key(cause->ref)) != MAP_ABSENT)
            continue;
        struct trail_step step = {.ref = cause->ref, .via = cause->via, .grounds = GROUNDS_HAZARD};
        if (!map_put(search->task, &search->seen, ref_key(cause->ref), 0) ||
            !LIST_PUSH(search->task, &search->tree, (struct searched_step){step, at}))
            break;
        if (cause->via == VIA_SHARED && add_odd_skip(search, at, cause))
            return (uint32_t)search->tree.count - 1;
    }
    return NO_INDEX;
}

bool follow_to_hazard(struct task *task, trail_list *trail)
{
    struct hazard_search search = {.task = task};
    uint32_t found = NO_INDEX;
    (void)LIST_PUSH(task, &search.tree, (struct searched_step){*LIST_LAST(trail), NO_INDEX});
    for (uint32_t at = 0; at < search.tree.count && found == NO_INDEX && search.work < SEARCH_BUDGET; at++)
        found = expand(&search, at);

    bool has_found = found != NO_INDEX && extend_trail(task, trail, &search.tree, found);
    free(search.tree.items);
    free(search.causes.list.items);
    map_free(&search.seen);
    return has_found;
}
