/* Every candidate term holds for all of the sampled members, so an exact pattern is a set of terms that
 * between them exclude every sampled outsider: a set cover. The cheapest cover is then checked against the
 * whole grid, and the threads that it gets wrong join the samples for another round. */
#include "trace/explain/exact.h"

#include "trace/explain/candidates.h"
#include "trace/explain/chance.h"

enum {
    MAX_ROUNDS = 40,
    MAX_OUTSIDERS = 2048,
    OUTSIDER_WORDS = MAX_OUTSIDERS / 64,
    MAX_CANDIDATES = 192,
    COST_OF_NEGATION = 1,
    COST_OF_PLAIN_TERM = COST_OF_TERM + 10 /* a pattern this cheap is not worth trying to beat by negation */
};

struct candidate {
    struct term term;
    uint64_t excludes[OUTSIDER_WORDS]; /* a bit for each sampled outsider that the term fails for */
};

struct cover_search {
    struct candidate candidates[MAX_CANDIDATES]; /* cheapest first */
    size_t count;
    size_t words; /* in use in a bitmap of outsiders */

    struct pattern chosen; /* the terms on the current path of the search */
    struct pattern best;   /* until a cover is found, it holds only the cost to beat */
    bool found;
};

/* By cost. The other keys make the choice between equal costs the same everywhere. */
static int compare_terms(const void *a, const void *b)
{
    const struct term *x = a;
    const struct term *y = b;
    if (x->cost != y->cost)
        return x->cost - y->cost;
    if (x->modulus != y->modulus)
        return compare_u64(x->modulus, y->modulus);
    if (x->coordinate != y->coordinate)
        return compare_u64(x->coordinate, y->coordinate);
    if (x->low != y->low)
        return compare_u64(x->low, y->low);
    return compare_u64(x->high, y->high);
}

static bool is_within_group(enum coordinate c)
{
    return coordinate_is_local(c) || coordinate_is_estimated(c);
}

/* The position in the group comes first and that in the grid last, as a person would say it. */
static int compare_reading_order(const void *a, const void *b)
{
    const struct term *x = a;
    const struct term *y = b;
    if (is_within_group(x->coordinate) != is_within_group(y->coordinate))
        return is_within_group(x->coordinate) ? -1 : 1;
    if (x->coordinate != y->coordinate)
        return compare_u64(x->coordinate, y->coordinate);
    return compare_terms(a, b);
}

/* ---- Covering the sampled outsiders ---- */

static bool is_subset(const uint64_t *part, const uint64_t *whole, size_t words)
{
    for (size_t i = 0; i < words; i++)
        if (part[i] & ~whole[i])
            return false;
    return true;
}

/* Whether a term excludes nothing, or no more than one of the candidates so far, which cost no more. */
static bool is_dominated(const struct cover_search *search, const struct candidate *candidate)
{
    if (all_zero((const uint8_t *)candidate->excludes, sizeof candidate->excludes))
        return true;
    for (size_t i = 0; i < search->count; i++)
        if (is_subset(candidate->excludes, search->candidates[i].excludes, search->words))
            return true;
    return false;
}

static void choose_candidates(struct cover_search *search, term_list *terms, const point_list *outsiders)
{
    assert(outsiders->count <= MAX_OUTSIDERS);
    LIST_SORT(terms, compare_terms);
    search->count = 0;
    search->words = divide_up(outsiders->count, 64);

    for (size_t t = 0; t < terms->count && search->count < MAX_CANDIDATES; t++) {
        struct candidate *candidate = &search->candidates[search->count];
        *candidate = (struct candidate){.term = terms->items[t]};

        /* There is no branch on the answer, since that would be mispredicted half of the time. */
        for (size_t i = 0; i < outsiders->count; i++) {
            uint64_t excluded = !term_holds(&candidate->term, &outsiders->items[i]);
            candidate->excludes[i / 64] |= excluded << i % 64;
        }
        if (!is_dominated(search, candidate))
            search->count++;
    }
}

static bool find_first_bit(const uint64_t *bits, size_t words, uint64_t *first)
{
    for (size_t word = 0; word < words; word++) {
        if (bits[word]) {
            *first = 64 * word + lowest_bit(bits[word]);
            return true;
        }
    }
    return false;
}

/* Branch and bound: adds terms to those chosen until no outsider remains. Some term must exclude the first
 * that remains, so only such terms are tried. */
static void extend_cover(struct cover_search *search, const uint64_t *remaining)
{
    struct pattern *chosen = &search->chosen;
    uint64_t outsider;
    if (!find_first_bit(remaining, search->words, &outsider)) {
        search->best = *chosen;
        search->found = true;
        return;
    }
    assert(chosen->count < MAX_PATTERN_TERMS);
    bool is_last_term = chosen->count == MAX_PATTERN_TERMS - 1;

    for (size_t i = 0; i < search->count; i++) {
        const struct candidate *candidate = &search->candidates[i];
        if (chosen->cost + candidate->term.cost >= search->best.cost)
            break;
        if (!bit_test(candidate->excludes, outsider))
            continue;
        if (is_last_term && !is_subset(remaining, candidate->excludes, search->words))
            continue;

        uint64_t rest[OUTSIDER_WORDS] = {0};
        for (size_t word = 0; word < search->words; word++)
            rest[word] = remaining[word] & ~candidate->excludes[word];

        chosen->terms[chosen->count++] = candidate->term;
        chosen->cost += candidate->term.cost;
        extend_cover(search, rest);
        chosen->cost -= candidate->term.cost;
        chosen->count--;
    }
}

static bool find_cover(struct cover_search *search, size_t outsiders, bool negated, int cost_to_beat)
{
    uint64_t everyone[OUTSIDER_WORDS] = {0};
    for (size_t i = 0; i < outsiders; i++)
        bit_set(everyone, i);

    search->chosen = (struct pattern){.negated = negated, .cost = negated ? COST_OF_NEGATION : 0};
    search->best = (struct pattern){.cost = cost_to_beat};
    search->found = false;
    extend_cover(search, everyone);
    return search->found;
}

/* ---- Rounds ---- */

static void add_examples(struct task *task, const struct space *space, const struct mistakes *mistakes,
                         struct sample *sample)
{
    for (size_t i = 0; i < mistakes->example_count; i++)
        sample_add(task, space, sample, mistakes->examples[i]);
}

/* Looks for a conjunction that selects the threads that `members` visits. If those are the complement of the
 * set, the pattern is negated. */
static void search_conjunction(struct task *task, const struct space *space, struct run_cursor members,
                               struct sample *inside, struct sample *outside, struct pattern *best)
{
    struct cover_search *search = allocate(task, 1, sizeof *search);
    if (!search)
        return;
    bool negated = members.complement_end != 0;
    term_list terms = {0};

    for (int round = 0; round < MAX_ROUNDS && outside->points.count <= MAX_OUTSIDERS; round++) {
        if (!propose_terms(task, space, members, inside, &terms))
            break;
        choose_candidates(search, &terms, &outside->points);
        if (!find_cover(search, outside->points.count, negated, best->cost))
            break;

        struct fit fit;
        if (!check_pattern(task, space, &search->best, members, false, &fit))
            break;
        if (fit.missed.count == 0 && fit.extra.count == 0) {
            if (exact_fit_is_chance(space, members.set, &search->best))
                break;
            *best = search->best;
            qsort(best->terms, (size_t)best->count, sizeof *best->terms, compare_reading_order);
            break;
        }
        add_examples(task, space, &fit.missed, inside);
        add_examples(task, space, &fit.extra, outside);
    }
    free(terms.items);
    free(search);
}

void search_exact(struct task *task, const struct space *space, struct sampled_set *sampled,
                  struct pattern *best)
{
    struct run_cursor members = {.set = sampled->set};
    search_conjunction(task, space, members, &sampled->inside, &sampled->outside, best);
    if (best->cost <= COST_OF_PLAIN_TERM)
        return;

    /* A set such as the border of a tile is no conjunction, but the other threads are one. */
    struct run_cursor others = {.set = sampled->set, .complement_end = space->threads};
    search_conjunction(task, space, others, &sampled->outside, &sampled->inside, best);
}
