/* Every candidate term holds for all of the sampled members, so an exact pattern is a set of terms that
 * between them exclude every sampled outsider. The cheapest such set is then checked against the whole grid,
 * and whatever it gets wrong joins the samples for another round. */
#include "trace/explain/pattern.h"

enum { MAX_ROUNDS = 40, MAX_OUTSIDERS = 2048, OUTSIDER_WORDS = MAX_OUTSIDERS / 64, MAX_CANDIDATES = 192 };

struct candidate {
    struct term term;
    uint64_t excludes[OUTSIDER_WORDS];
};

struct search {
    struct candidate candidates[MAX_CANDIDATES]; /* cheapest first */
    size_t count, words;
    struct pattern chosen, best;
};

static int compare_terms(const void *a, const void *b)
{
    const struct term *x = a, *y = b;
    int order = x->cost - y->cost;
    order = order ? order : compare_u64(x->modulus, y->modulus);
    order = order ? order : (int)x->coordinate - (int)y->coordinate;
    order = order ? order : compare_u64(x->low, y->low);
    return order ? order : compare_u64(x->high, y->high);
}

static bool is_subset(const uint64_t *part, const uint64_t *whole, size_t words)
{
    for (size_t i = 0; i < words; i++)
        if (part[i] & ~whole[i])
            return false;
    return true;
}

/* Leaves out terms that exclude no more than a cheaper one does. */
static void shortlist(struct search *search, term_list *terms, const point_list *outsiders)
{
    LIST_SORT(terms, compare_terms);
    search->count = 0;
    search->words = divide_up(outsiders->count, 64);
    for (size_t t = 0; t < terms->count && search->count < MAX_CANDIDATES; t++) {
        struct candidate *candidate = &search->candidates[search->count];
        *candidate = (struct candidate){.term = terms->items[t]};
        for (size_t i = 0; i < outsiders->count; i++)
            candidate->excludes[i / 64] |= (uint64_t)!term_holds(&candidate->term, &outsiders->items[i])
                                           << i % 64;
        bool useless = all_zero((const uint8_t *)candidate->excludes, sizeof candidate->excludes);
        for (size_t i = 0; i < search->count && !useless; i++)
            useless = is_subset(candidate->excludes, search->candidates[i].excludes, search->words);
        search->count += !useless;
    }
}

/* Some term must exclude the first outsider that remains, so only those terms are tried. */
static void cover(struct search *search, const uint64_t *remaining)
{
    struct pattern *chosen = &search->chosen;
    size_t word = 0;
    while (word < search->words && !remaining[word])
        word++;
    if (word == search->words) {
        search->best = *chosen;
        return;
    }
    uint64_t outsider = 64 * word + lowest_bit(remaining[word]), rest[OUTSIDER_WORDS];
    for (size_t i = 0; i < search->count && chosen->count < MAX_PATTERN_TERMS; i++) {
        const struct candidate *candidate = &search->candidates[i];
        if (chosen->cost + candidate->term.cost >= search->best.cost)
            break;
        bool is_last = chosen->count == MAX_PATTERN_TERMS - 1;
        if (!bit_test(candidate->excludes, outsider) ||
            (is_last && !is_subset(remaining, candidate->excludes, search->words)))
            continue;
        for (size_t w = 0; w < search->words; w++)
            rest[w] = remaining[w] & ~candidate->excludes[w];
        chosen->terms[chosen->count++] = candidate->term;
        chosen->cost += candidate->term.cost;
        cover(search, rest);
        chosen->cost -= chosen->terms[--chosen->count].cost;
    }
}

static bool find_cover(struct search *search, size_t outsiders, bool negated, int cost_to_beat)
{
    uint64_t everyone[OUTSIDER_WORDS] = {0};
    for (size_t i = 0; i < outsiders; i++)
        bit_set(everyone, i);
    search->chosen = (struct pattern){.negated = negated, .cost = negated};
    search->best = (struct pattern){.count = -1, .cost = cost_to_beat};
    cover(search, everyone);
    return search->best.count >= 0;
}

/* Lanes first and the grid last, as one would say it. */
static int compare_reading_order(const void *a, const void *b)
{
    const struct term *x = a, *y = b;
    int x_rank = x->coordinate >= COORD_LOCAL ? 0 : 1, y_rank = y->coordinate >= COORD_LOCAL ? 0 : 1;
    int order = x_rank != y_rank ? x_rank - y_rank : (int)x->coordinate - (int)y->coordinate;
    return order ? order : compare_terms(a, b);
}

static bool learn(struct task *task, const struct space *space, const struct outcome *outcome,
                  struct sample *inside, struct sample *outside)
{
    for (size_t i = 0; i < outcome->missed_count; i++)
        sample_add(task, space, inside, outcome->missed_threads[i]);
    for (size_t i = 0; i < outcome->extra_count; i++)
        sample_add(task, space, outside, outcome->extra_threads[i]);
    return task_running(task);
}

void search_exact(struct task *task, const struct space *space, struct run_cursor members,
                  struct sample *inside, struct sample *outside, struct pattern *best)
{
    struct search *search = allocate(task, 1, sizeof *search);
    term_list terms = {0};
    for (int round = 0; search && round < MAX_ROUNDS && outside->points.count <= MAX_OUTSIDERS; round++) {
        struct outcome outcome;
        if (!propose_terms(task, space, members, inside, &terms))
            break;
        shortlist(search, &terms, &outside->points);
        if (!find_cover(search, outside->points.count, members.complement_end != 0, best->cost) ||
            !check_pattern(task, space, &search->best, members, false, &outcome))
            break;
        if (outcome.missed == 0 && outcome.extra == 0) {
            *best = search->best;
            qsort(best->terms, (size_t)best->count, sizeof *best->terms, compare_reading_order);
            break;
        }
        if (!learn(task, space, &outcome, inside, outside))
            break;
    }
    free(terms.items);
    free(search);
}
