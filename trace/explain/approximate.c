/* Where no pattern is exact: add terms greedily while they improve the F1 score on the samples. */
#include "trace/explain/pattern.h"

enum { MAX_MODULUS = 16 };

#define WORTHWHILE_GAIN 1.1

static uint64_t most_common(const uint64_t *sorted, size_t count)
{
    size_t best = 0, best_length = 0;
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && sorted[end] == sorted[start])
            end++;
        if (end - start > best_length) {
            best = start;
            best_length = end - start;
        }
    }
    return sorted[best];
}

/* Terms that hold for most of the sample: its commonest value, and ranges with the stragglers trimmed off. */
static void propose_loose_terms(struct task *task, const struct space *space, const struct sample *sample,
                                enum coordinate c, uint64_t modulus, uint64_t *values, term_list *terms)
{
    size_t count = sample->uniform;
    for (size_t i = 0; i < count; i++)
        values[i] = modulus ? sample->points.items[i].at[c] % modulus : sample->points.items[i].at[c];
    qsort(values, count, sizeof *values, compare_u64_items);
    uint64_t mode = most_common(values, count), last = coordinate_limit(space, c) - 1;
    (void)LIST_PUSH(task, terms, make_term(space, c, modulus, mode, mode, false));
    for (size_t trim = count / 4; !modulus && trim > 0; trim = trim * 2 / 3) {
        uint64_t low = values[trim], high = values[count - 1 - trim];
        (void)(LIST_PUSH(task, terms, make_term(space, c, 0, low, last, false)) &&
               LIST_PUSH(task, terms, make_term(space, c, 0, 0, high, false)) &&
               LIST_PUSH(task, terms, make_term(space, c, 0, low, high, false)));
    }
}

static double share_selected(const struct pattern *pattern, const struct sample *sample)
{
    size_t selected = 0;
    for (size_t i = 0; i < sample->uniform; i++) {
        int held = 0;
        while (held < pattern->count && term_holds(&pattern->terms[held], &sample->points.items[i]))
            held++;
        selected += held == pattern->count;
    }
    return (double)selected / (double)MAX(sample->uniform, 1);
}

static double f1_score(double members, double covered, double extra)
{
    return 2 * covered / (members + covered + extra);
}

struct scorer {
    const struct sample *inside, *outside;
    double members, others;
};

/* Between equal fits, the plainer term wins. */
static double score(const struct scorer *scorer, const struct pattern *pattern)
{
    double fit = f1_score(scorer->members, scorer->members * share_selected(pattern, scorer->inside),
                          scorer->others * share_selected(pattern, scorer->outside));
    return fit * (1 - 1e-3 * (pattern->cost - COST_OF_TERM * pattern->count));
}

static bool add_best_term(const struct scorer *scorer, const term_list *terms, struct pattern *pattern)
{
    struct pattern base = *pattern;
    double best = WORTHWHILE_GAIN * score(scorer, &base);
    for (size_t i = 0; i < terms->count; i++) {
        struct pattern trial = base;
        trial.terms[trial.count++] = terms->items[i];
        trial.cost += terms->items[i].cost;
        double trial_score = score(scorer, &trial);
        if (trial_score > best) {
            best = trial_score;
            *pattern = trial;
        }
    }
    return pattern->count > base.count;
}

bool search_approximate(struct task *task, const struct space *space, const struct thread_set *set,
                        const struct sample *inside, const struct sample *outside, struct pattern *best,
                        struct outcome *outcome)
{
    struct run_cursor members = {.set = set};
    struct scorer scorer = {inside, outside, (double)set->count, (double)(space->threads - set->count)};
    uint64_t *values = allocate(task, inside->uniform, sizeof *values);
    term_list terms = {0};
    propose_terms(task, space, members, inside, &terms);
    for (int c = 0; c < COORD_COUNT && inside->uniform && task_running(task); c++)
        for (uint64_t modulus = 0; coordinate_useful(space, c) && modulus <= (c <= COORD_Z ? MAX_MODULUS : 0);
             modulus += 1 + !modulus)
            propose_loose_terms(task, space, inside, c, modulus, values, &terms);

    *best = (struct pattern){0};
    while (task_running(task) && best->count < MAX_PATTERN_TERMS && add_best_term(&scorer, &terms, best)) {
    }
    free(terms.items);
    free(values);
    if (best->count == 0 || !check_pattern(task, space, best, members, true, outcome))
        return false;

    /* Worth telling if it holds most of the threads, and they are much denser inside it than in the grid. */
    double covered = (double)outcome->covered, density = covered / (covered + (double)outcome->extra);
    return 2 * covered >= scorer.members && outcome->covered >= 4 &&
           (density >= 0.8 || density >= 4 * scorer.members / (double)space->threads);
}
