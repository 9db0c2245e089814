/* The causes of two steps at one site pair up by operand. If the two got a value from different sites, or
 * from different passes of a loop, the difference lies in a branch, and the walk goes there. */
#include "trace/causes/pair.h"

#include "trace/steps/moments.h"

#include <float.h>
#include <math.h>

/* The terms of a sum count by how far apart they are, and other operands by their ratio. */
static double distance(struct scalar a, struct scalar b, bool is_term)
{
    if (same_scalar(a, b))
        return 0;
    if (!scalar_is_finite(a) || !scalar_is_finite(b))
        return INFINITY;
    double x = scalar_to_double(a), y = scalar_to_double(b);
    double apart = is_term ? fabs(x - y) : fabs(x - y) / MAX(fabs(x), fabs(y));
    return apart > 0 ? apart : DBL_MIN; /* 0 and -0 differ too */
}

static const struct step_cause *partner_of(const struct step_cause *cause, const struct step_causes *others,
                                           size_t hint)
{
    for (size_t i = 0; i < others->list.count; i++) {
        const struct step_cause *other = &others->list.items[(hint + i) % others->list.count];
        if (other->operand == cause->operand &&
            (other->component == cause->component || others->list.count == 1))
            return other;
    }
    return NULL;
}

static bool adds_its_operands(const struct step_site *site)
{
    const char *symbol = site->arithmetic->symbol;
    return symbol &&
           (strcmp(symbol, "+") == 0 || strcmp(symbol, "-") == 0 || strcmp(symbol, "subgroupAdd") == 0);
}

static enum pair_outcome find_greatest(const struct pair_walker *walker, bool are_terms,
                                       struct step_cause found[2])
{
    const struct step_causes *causes = walker->causes;
    enum pair_outcome outcome = causes[0].list.count == causes[1].list.count ? CAUSES_AGREE : CAUSES_UNKNOWN;
    double greatest = 0;
    for (size_t i = 0; i < causes[0].list.count; i++) {
        const struct step_cause *cause = &causes[0].list.items[i];
        const struct step_cause *other = partner_of(cause, &causes[1], i);
        bool is_known = other && cause->value.type != TYPE_NONE && other->value.type != TYPE_NONE;
        double apart = is_known ? distance(cause->value, other->value, are_terms) : 0;
        if (other && !is_known && causes[0].list.count == 1)
            apart = 1; /* its only cause must be what differs */
        if (other && apart > greatest) {
            greatest = apart;
            found[0] = *cause;
            found[1] = *other;
        }
        if (!is_known)
            outcome = CAUSES_UNKNOWN;
    }
    return greatest > 0 ? FOLLOWED_DIFFERENCE : outcome;
}

bool find_parting(const struct step steps[2], struct thread_steps *const threads[2], struct value_pair *pair)
{
    for (size_t side = 0; side < 2; side++) {
        if (!steps[side].thread || aligned_step(steps[side], threads[!side]).thread)
            continue;
        struct step branch = parting_before(steps[side], threads[!side]);
        if (!branch.thread)
            continue;
        pair->of[side] = (struct value_ref){.step = branch};
        pair->of[!side] = (struct value_ref){.step = aligned_step(branch, threads[!side])};
        return true;
    }
    return false;
}

/* A load has its store, and a phi or a call's result the step that led to it. */
static bool parted_before(struct value_pair *pair, const struct step_cause found[2])
{
    enum site_kind kind = step_site(pair->of[0].step)->kind;
    if (kind != SITE_LOAD && kind != SITE_COPY && kind != SITE_PHI && kind != SITE_RETURNED)
        return false;
    struct step sources[2];
    struct thread_steps *threads[2];
    for (size_t side = 0; side < 2; side++) {
        struct step own = pair->of[side].step;
        sources[side] = found[side].ref.step;
        if (kind == SITE_PHI || kind == SITE_RETURNED)
            sources[side] = last_step_of(own.thread, own.record - 1);
        threads[side] = sources[side].thread ? sources[side].thread : own.thread;
    }
    return find_parting(sources, threads, pair);
}

static enum pair_outcome move_to_greatest(struct pair_walker *walker, struct value_pair *pair,
                                          bool may_have_parted)
{
    struct step_cause found[2];
    memset(found, 0, sizeof found);
    enum pair_outcome outcome = find_greatest(walker, adds_its_operands(step_site(pair->of[0].step)), found);
    walker->has_parted = false;
    if (may_have_parted && outcome != FOLLOWED_DIFFERENCE &&
        walker->causes[0].list.count + walker->causes[1].list.count == 1) {
        size_t side = walker->causes[1].list.count; /* only this one has a store */
        found[side] = walker->causes[side].list.items[0];
    }
    if (may_have_parted && outcome != CAUSES_AGREE && parted_before(pair, found)) {
        walker->via = VIA_BRANCH;
        walker->has_parted = true;
        return FOLLOWED_DIFFERENCE;
    }
    if (outcome != FOLLOWED_DIFFERENCE || !found[0].ref.step.thread)
        return outcome == CAUSES_AGREE ? CAUSES_AGREE : CAUSES_UNKNOWN;

    bool are_alike = found[1].ref.step.thread && found[0].ref.step.site == found[1].ref.step.site;
    pair->of[0] = found[0].ref;
    pair->of[1] = found[1].ref;
    if (!are_alike)
        pair->of[1].step = (struct step){0};
    walker->via = found[0].via;
    return FOLLOWED_DIFFERENCE;
}

enum pair_outcome follow_address(struct pair_walker *walker, struct value_pair *pair)
{
    for (size_t side = 0; side < 2; side++)
        list_index_causes(walker->task, pair->of[side].step, &walker->causes[side]);
    return move_to_greatest(walker, pair, false);
}

/* Two threads are expected to read different elements, but one thread on two devices is not. */
static bool read_different_places(const struct value_pair *pair)
{
    struct step a = pair->of[0].step, b = pair->of[1].step;
    if (step_site(a)->kind != SITE_LOAD || a.thread->logged->number != b.thread->logged->number)
        return false;
    struct address addresses[] = {access_address(a), access_address(b)};
    return addresses[0].is_known && addresses[1].is_known && addresses[0].offset != addresses[1].offset;
}

enum pair_outcome follow_difference(struct pair_walker *walker, struct value_pair *pair)
{
    if (read_different_places(pair))
        return follow_address(walker, pair);
    if (step_site(pair->of[0].step)->kind == SITE_SELECT) {
        for (size_t side = 0; side < 2; side++)
            list_operand_cause(walker->task, pair->of[side], 0, &walker->causes[side]);
        if (move_to_greatest(walker, pair, false) == FOLLOWED_DIFFERENCE) {
            walker->via = VIA_BRANCH;
            return FOLLOWED_DIFFERENCE;
        }
    }
    for (size_t side = 0; side < 2; side++)
        list_causes(walker->task, pair->of[side], &walker->causes[side]);
    return move_to_greatest(walker, pair, true);
}

void pair_walker_free(struct pair_walker *walker)
{
    free(walker->causes[0].list.items);
    free(walker->causes[1].list.items);
}
