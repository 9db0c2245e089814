/* A product is explained by its zero, a maximum by its winner, a sum by its largest term, and anything else
 * by the operand that was worked out last: one that was only read from an input is the least likely to be
 * wrong. */
#include "trace/causes/guesses.h"

#include "trace/steps/assignments.h"

#include <math.h>

enum { MAX_HANDOVERS = 32, MAX_ACCUMULATED_STEPS = 1 << 16, FMA_ADDEND = 2 };

struct guesser {
    struct task *task;
    search_tree tree;
    struct step_causes causes, scratch;
};

/* Follows a value through loads, stores and the like, adding them to the tree. Returns the index of the step
 * that worked it out, or NO_INDEX if it is an input or a constant. */
static uint32_t find_maker(struct guesser *guesser, uint32_t from, struct step_cause cause)
{
    for (int i = 0; i < MAX_HANDOVERS && cause.ref.step.thread; i++) {
        struct trail_step step = {.ref = cause.ref, .via = cause.via};
        if (!LIST_PUSH(guesser->task, &guesser->tree, (struct searched_step){step, from}))
            break;
        from = (uint32_t)guesser->tree.count - 1;
        if (!passes_value_on(cause.ref.step))
            return from;
        list_causes(guesser->task, cause.ref, &guesser->scratch);
        if (guesser->scratch.list.count != 1 || guesser->scratch.writer.origin != ORIGIN_STEP)
            break;
        cause = guesser->scratch.list.items[0];
    }
    return NO_INDEX;
}

/* ---- One operation ---- */

static bool is_fma(const struct step_site *site)
{
    return site->arithmetic->family == FAMILY_SUM && site->operand_count > FMA_ADDEND &&
           site->kind == SITE_OPERATION;
}

/* How much of a result a cause accounts for, where its value can tell. Otherwise 0. */
static double weight_of(struct value_ref ref, struct scalar result, const struct step_cause *cause)
{
    const struct step_site *site = step_site(ref.step);
    double value = cause->value.type == TYPE_NONE ? NAN : scalar_to_double(cause->value);
    if (is_fma(site) && cause->operand < FMA_ADDEND)
        value = scalar_to_double(operand_scalar(ref.step, 0, ref.component)) *
                scalar_to_double(operand_scalar(ref.step, 1, ref.component));
    switch (site->arithmetic->family) {
    case FAMILY_SUM:
        return isnan(value) || (!type_is_float(result.type) && site->kind == SITE_OPERATION) ? 0
                                                                                             : fabs(value);
    case FAMILY_MAXIMUM:
    case FAMILY_MINIMUM:
    case FAMILY_ALL:
    case FAMILY_ANY: return same_scalar(cause->value, result);
    default:
        return site->kind == SITE_SUBGROUP && cause->value.type == TYPE_BOOL &&
               cause->value.bits; /* a ballot */
    }
}

/* Among causes of equal weight. */
static double rank_of(struct guesser *guesser, struct value_ref ref, const struct step_cause *cause)
{
    const struct step_site *site = step_site(ref.step);
    bool is_factor = site->arithmetic->is_product || (is_fma(site) && cause->operand < FMA_ADDEND);
    if (is_factor && cause->value.type != TYPE_NONE && scalar_to_double(cause->value) == 0)
        return INFINITY;

    size_t count = guesser->tree.count;
    uint32_t maker = find_maker(guesser, NO_INDEX, *cause);
    struct step made = maker == NO_INDEX ? (struct step){0} : guesser->tree.items[maker].step.ref.step;
    guesser->tree.count = count;
    if (!made.thread)
        return 0;
    return 1.0 + step_number(made.thread == ref.step.thread ? made : cause->ref.step);
}

/* `carried` has a bit for each of the first causes that is not to be chosen. */
static bool choose_cause(struct guesser *guesser, trail_list *trail, uint32_t carried)
{
    struct value_ref ref = LIST_LAST(trail)->ref;
    list_causes(guesser->task, ref, &guesser->causes);
    const struct step_cause *best = NULL;
    double best_weight = 0, best_rank = 0;
    for (size_t i = 0; i < guesser->causes.list.count; i++) {
        const struct step_cause *cause = &guesser->causes.list.items[i];
        if (!cause->ref.step.thread || (i < MAX_ARITHMETIC_OPERANDS && carried >> i & 1))
            continue;
        double weight = weight_of(ref, ref_scalar(ref), cause);
        double rank = best && weight < best_weight ? 0 : rank_of(guesser, ref, cause);
        if (!best || weight > best_weight || (weight == best_weight && rank > best_rank)) {
            best = cause;
            best_weight = weight;
            best_rank = rank;
        }
    }
    return best &&
           LIST_PUSH(guesser->task, trail,
                     (struct trail_step){.ref = best->ref, .via = best->via, .grounds = GROUNDS_GUESS});
}

/* ---- An accumulation ---- */

/* The variable that an operation's result goes straight into, or "". */
static struct brief stored_into(struct step operation)
{
    struct step next = step_after(operation);
    for (int i = 0; i < 4 && next.thread && !site_writes(step_site(next)); i++)
        next = step_after(next);
    bool stores_it =
        next.thread && site_value_id(step_program(next), step_site(next)) == step_site(operation)->result;
    return stores_it ? assigned_variable(next) : (struct brief){""};
}

bool same_accumulation(struct step a, struct step b)
{
    const struct step_site *first = step_site(a), *second = step_site(b);
    if (first->arithmetic->family == FAMILY_NONE || first->arithmetic->family != second->arithmetic->family ||
        first->kind != second->kind || first->kind == SITE_SUBGROUP)
        return false;
    if (first->kind == SITE_ATOMIC || !step_program(a)->has_source ||
        same_source_line(first->line, second->line))
        return true;
    struct brief variable = stored_into(a);
    return *variable.text && strcmp(variable.text, stored_into(b).text) == 0;
}

struct best_term {
    uint32_t operation; /* that brought it in, in the tree */
    uint32_t carried;   /* see choose_cause() */
    double weight;
    uint32_t terms, operations;
};

/* Queues the causes of an operation that carry the total, and returns a bit for each. Where there is none,
 * the total starts here, and a constant that it starts from gets a bit instead. */
static uint32_t find_carried(struct guesser *guesser, uint32_t at, index_list *pending)
{
    struct step total = guesser->tree.items[0].step.ref.step, step = guesser->tree.items[at].step.ref.step;
    uint32_t carried = 0, constants = 0;
    for (uint32_t i = is_fma(step_site(step)) ? FMA_ADDEND : 0;
         i < MIN(guesser->causes.list.count, MAX_ARITHMETIC_OPERANDS); i++) {
        size_t count = guesser->tree.count;
        uint32_t maker = find_maker(guesser, at, guesser->causes.list.items[i]);
        if (maker != NO_INDEX && same_accumulation(total, guesser->tree.items[maker].step.ref.step)) {
            carried |= 1u << i;
            (void)LIST_PUSH(guesser->task, pending, maker);
            continue;
        }
        bool is_variable = guesser->causes.list.items[i].ref.step.thread;
        if (!constants && is_variable && maker == NO_INDEX && guesser->scratch.writer.origin == ORIGIN_STEP)
            constants = 1u << i;
        guesser->tree.count = count;
    }
    return carried ? carried : constants;
}

/* Weighs the terms that an operation brings in. Of equals, the earliest wins. A counter's constant is no
 * term. */
static void take_apart(struct guesser *guesser, uint32_t at, index_list *pending, struct best_term *best)
{
    struct value_ref total = guesser->tree.items[0].step.ref, ref = guesser->tree.items[at].step.ref;
    const struct step_site *site = step_site(ref.step);
    list_causes(guesser->task, ref, &guesser->causes);
    uint32_t carried = find_carried(guesser, at, pending);
    double weight = -1;
    for (uint32_t i = 0; i < MIN(guesser->causes.list.count, MAX_ARITHMETIC_OPERANDS); i++) {
        const struct step_cause *cause = &guesser->causes.list.items[i];
        if (carried >> i & 1 || (!cause->ref.step.thread && site->kind != SITE_ATOMIC))
            continue;
        weight = MAX(weight, weight_of(ref, ref_scalar(total), cause));
        best->terms += !(is_fma(site) && i == 1);
    }
    if (weight >= best->weight)
        *best = (struct best_term){at, carried, weight, best->terms, best->operations};
    best->operations++;
}

/* Returns which causes of the trail's new last step not to choose. */
static uint32_t skip_to_best_term(struct guesser *guesser, trail_list *trail)
{
    enum { LEAST_OPERATIONS = 3 };
    struct best_term best = {.weight = -1};
    index_list pending = {0};
    (void)LIST_PUSH(guesser->task, &guesser->tree, (struct searched_step){*LIST_LAST(trail), NO_INDEX});
    (void)LIST_PUSH(guesser->task, &pending, 0);
    while (pending.count > 0 && guesser->tree.count < MAX_ACCUMULATED_STEPS && task_running(guesser->task))
        take_apart(guesser, pending.items[--pending.count], &pending, &best);
    bool is_whole = pending.count == 0;
    free(pending.items);
    if (best.operations < LEAST_OPERATIONS)
        return 0;
    bool has_many_terms = best.terms >= LEAST_OPERATIONS;

    LIST_LAST(trail)->terms = is_whole && has_many_terms ? best.terms : 0;
    LIST_LAST(trail)->ends_accumulation = has_many_terms;
    extend_trail(guesser->task, trail, &guesser->tree, best.operation);
    return best.carried;
}

bool follow_guess(struct task *task, trail_list *trail)
{
    struct guesser guesser = {.task = task};
    struct step last = LIST_LAST(trail)->ref.step;
    uint32_t carried = same_accumulation(last, last) ? skip_to_best_term(&guesser, trail) : 0;
    bool has_cause = task_running(task) && choose_cause(&guesser, trail, carried);
    free(guesser.tree.items);
    free(guesser.causes.list.items);
    free(guesser.scratch.list.items);
    return has_cause;
}
