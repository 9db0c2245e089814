/* Shortens a trail in two passes. The first keeps assignments, branches and operations, and joins each of the
 * former to the operation behind it. The second folds what goes round a loop into one link. */
#include "trace/causes/chain.h"

#include "trace/causes/guesses.h"
#include "trace/causes/walk.h"
#include "trace/steps/assignments.h"

typedef LIST(struct chain_link) link_list;

enum { LEAST_FOLDED = 3, MAX_LINKS = 40 };

/* ---- Links ---- */

static bool makes_value(const struct trail_step *step)
{
    return !passes_value_on(step->ref.step) || step->origin != ORIGIN_STEP;
}

static bool heads_link(const struct trail_step *step)
{
    return step->role != BRANCH_NONE || is_assignment(step->ref.step);
}

/* Debug information may name a value that is stored in the same variable too. */
static bool repeats_link(const struct chain_link *link, const struct trail_step *step)
{
    return !link->source.step.thread && link->step.role == BRANCH_NONE && step->role == BRANCH_NONE &&
           step->ref.step.thread == link->step.ref.step.thread && step_site(step->ref.step)->name &&
           strcmp(step_site(step->ref.step)->name, assigned_variable(link->step.ref.step).text) == 0;
}

static bool may_join(const struct chain_link *link, const struct trail_step *step)
{
    const struct step_site *head = step_site(link->step.ref.step), *site = step_site(step->ref.step);
    bool is_near = same_source_line(head->line, site->line) || !step_program(step->ref.step)->has_source;
    return !link->source.step.thread && step->ref.step.thread == link->step.ref.step.thread && is_near;
}

static void make_links(struct task *task, const trail_list *trail, link_list *links)
{
    enum via via = VIA_OPERAND;
    enum grounds grounds = GROUNDS_ONLY_CAUSE;
    bool is_index = false;
    for (size_t i = 0; i < trail->count && task_running(task); i++) {
        struct trail_step step = trail->items[i];
        via = MAX(via, step.via);
        grounds = MAX(grounds, step.grounds);
        is_index = is_index || step.is_index;
        bool is_head = i == 0 || (heads_link(&step) && !repeats_link(LIST_LAST(links), &step));
        if (!is_head && !makes_value(&step))
            continue;

        if (is_head || is_index || via >= VIA_SHARED || !may_join(LIST_LAST(links), &step)) {
            step.via = via;
            step.grounds = grounds;
            step.is_index = is_index;
            is_index = false;
            via = VIA_OPERAND;
            grounds = GROUNDS_ONLY_CAUSE;
            if (!LIST_PUSH(task, links, (struct chain_link){.step = step}))
                return;
        }
        if (makes_value(&step)) {
            struct chain_link *link = LIST_LAST(links);
            link->source = step.ref;
            link->step.origin = step.origin;
            link->step.terms = step.terms;
            link->step.ends_accumulation = step.ends_accumulation;
            via = VIA_OPERAND;
        }
    }
}

/* ---- Folding ---- */

static struct step working_step(const struct chain_link *link)
{
    return link->source.step.thread ? link->source.step : link->step.ref.step;
}

/* Links with one key are the same statement, in a loop or unrolled. */
static uint64_t link_key(const struct chain_link *link)
{
    const struct step_site *site = step_site(working_step(link));
    if (step_program(link->step.ref.step)->has_source)
        return mix_keys((uintptr_t)site->line.file + site->line.line, string_key(site->op));
    return site->arithmetic->family != FAMILY_NONE ? UINT64_MAX - site->arithmetic->family
                                                   : working_step(link).site;
}

/* The last link of the run that starts at one, and that comes round to it again and again. */
static size_t end_of_run(const link_list *links, const struct map *counts, size_t first, uint32_t *repeats)
{
    uint64_t key = link_key(&links->items[first]);
    size_t last = first;
    *repeats = 0;
    for (size_t i = first + 1; i < links->count; i++) {
        const struct chain_link *link = &links->items[i];
        if (map_get(counts, link_key(link)) < LEAST_FOLDED || link->step.role != BRANCH_NONE ||
            link->step.origin != ORIGIN_STEP)
            break;
        if (link_key(link) == key) {
            last = i;
            ++*repeats;
        }
    }
    return last;
}

/* Its last pass is kept if something happened there: the trail ends, or a value stopped being finite. */
static bool is_worth_keeping(const link_list *links, size_t last)
{
    struct step step = working_step(&links->items[last]);
    if (last + 1 == links->count || !same_accumulation(step, step) ||
        why_undefined(links->items[last].source))
        return true;
    struct scalar value = ref_scalar(links->items[last].step.ref),
                  cause = ref_scalar(links->items[last + 1].step.ref);
    return scalar_is_finite(value) != scalar_is_finite(cause) || scalar_is_nan(value) != scalar_is_nan(cause);
}

/* How many terms a total has is decided by the branch that ends its loop. */
static void add_loop_end(struct task *task, struct chain *chain, uint32_t total)
{
    const struct chain_link *link = &chain->links.items[total];
    if (link->of == NO_INDEX ||
        chain->links.items[link->of].step.ref.step.thread != link->step.ref.step.thread)
        return;
    struct step branch = loop_exit_between(link->step.ref.step, chain->links.items[link->of].step.ref.step);
    if (!branch.thread)
        return;
    struct chain_link end = {.step = {.ref.step = branch, .via = VIA_BRANCH, .role = BRANCH_ENDED_LOOP},
                             .of = total};
    struct step test = defining_step(branch, site_value_id(step_program(branch), step_site(branch)));
    if (test.thread && !passes_value_on(test))
        end.source.step = test;
    (void)LIST_PUSH(task, &chain->links, end);
}

static void fold_links(struct task *task, const link_list *links, struct chain *chain)
{
    struct map counts = {0};
    for (size_t i = 0; i < links->count; i++)
        map_put(task, &counts, link_key(&links->items[i]),
                map_get(&counts, link_key(&links->items[i])) % MAP_ABSENT + 1);

    uint32_t previous = NO_INDEX;
    size_t at = 0;
    while (at < links->count && chain->links.count < MAX_LINKS && task_running(task)) {
        struct chain_link link = links->items[at];
        size_t last = end_of_run(links, &counts, at, &link.folded);
        if (link.folded + 1 < LEAST_FOLDED) {
            link.folded = 0;
            at++;
        } else {
            at = is_worth_keeping(links, last) ? last : last + 1;
        }
        link.of = previous;
        previous = (uint32_t)chain->links.count;
        chain->has_guesses = chain->has_guesses || link.step.grounds == GROUNDS_GUESS;
        if (LIST_PUSH(task, &chain->links, link) && link.step.ends_accumulation)
            add_loop_end(task, chain, previous);
    }
    chain->is_whole = chain->is_whole && at == links->count;
    map_free(&counts);
}

bool explain_value(struct task *task, struct value_ref start, struct thread_steps *good, struct chain *chain)
{
    trail_list trail = {0};
    link_list links = {0};
    *chain = (struct chain){.good = good};
    chain->is_whole = lay_trail(task, start, good, &trail);
    make_links(task, &trail, &links);
    if (links.count > 0 && is_assignment(start.step))
        links.items[0].step.via = VIA_VARIABLE;
    fold_links(task, &links, chain);
    free(trail.items);
    free(links.items);
    return steps_ok(task, start.step.thread->steps);
}

struct chain_link link_of_value(struct task *task, struct value_ref ref)
{
    struct chain_link link = {.step.ref = ref, .of = NO_INDEX};
    struct step_causes causes = {0};
    struct trail_step step = {.ref = ref};
    while (list_causes(task, step.ref, &causes) && may_join(&link, &step)) {
        step.origin = causes.writer.origin;
        if (makes_value(&step) || step_site(step.ref.step)->kind == SITE_LOAD) {
            link.source = step.ref;
            link.step.origin = step.origin;
        } else if (causes.list.count == 1 && causes.list.items[0].ref.step.thread) {
            step.ref = causes.list.items[0].ref;
        } else {
            break;
        }
    }
    free(causes.list.items);
    return link;
}
