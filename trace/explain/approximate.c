/* Adds terms greedily, for as long as each improves the F1 score on the samples by enough. */
#include "trace/explain/approximate.h"

#include "trace/explain/candidates.h"
#include "trace/explain/chance.h"

enum { MAX_MODULUS = 16, MIN_COVERED = 4 };

/* A term must multiply the score by more than this. */
#define WORTHWHILE_GAIN 1.1

/* The share of its score that a pattern loses for each point that its terms' shapes cost. */
#define PENALTY_PER_COST 1e-3

/* A pattern is shown if this share of the threads that it selects are members, or if members are this many
 * times as dense in it as in the whole space. */
#define GOOD_PRECISION 0.8
#define GOOD_LIFT      4

/* ---- Terms that hold for most of the sample ---- */

struct loose_proposer {
    struct task *task; /* a failure stops it */
    const struct space *space;
    const struct sample *sample;
    uint64_t *values; /* room for one for each of the sample's uniform points */
    term_list *terms;
};

static void propose(const struct loose_proposer *proposer, enum coordinate c, uint64_t modulus, uint64_t low,
                    uint64_t high)
{
    (void)LIST_PUSH(proposer->task, proposer->terms,
                    make_term(proposer->space, c, modulus, low, high, false));
}

/* Fills `values` with a coordinate of each uniform point, or with its remainder, in order. */
static void sort_values(const struct loose_proposer *proposer, enum coordinate c, uint64_t modulus)
{
    const struct sample *sample = proposer->sample;
    for (size_t i = 0; i < sample->uniform; i++) {
        uint64_t value = sample->points.items[i].at[c];
        proposer->values[i] = modulus ? value % modulus : value;
    }
    qsort(proposer->values, sample->uniform, sizeof *proposer->values, compare_u64_items);
}

static uint64_t most_common(const uint64_t *sorted, size_t count)
{
    size_t best = 0;
    size_t best_length = 0;
    size_t start = 0;
    while (start < count) {
        size_t length = 1;
        while (start + length < count && sorted[start + length] == sorted[start])
            length++;
        if (length > best_length) {
            best = start;
            best_length = length;
        }
        start += length;
    }
    return sorted[best];
}

/* Proposes the commonest value, ranges with fewer and fewer outliers trimmed off, and commonest residues. */
static void propose_loose_terms(const struct loose_proposer *proposer, enum coordinate c)
{
    const uint64_t *values = proposer->values;
    size_t count = proposer->sample->uniform;
    assert(count > 0);

    sort_values(proposer, c, 0);
    uint64_t mode = most_common(values, count);
    propose(proposer, c, 0, mode, mode);

    uint64_t last = coordinate_limit(proposer->space, c) - 1;
    for (size_t trim = count / 4; trim > 0; trim = trim * 2 / 3) {
        uint64_t low = values[trim];
        uint64_t high = values[count - 1 - trim];
        propose(proposer, c, 0, low, last);
        propose(proposer, c, 0, 0, high);
        propose(proposer, c, 0, low, high);
    }

    if (!coordinate_is_global(c))
        return;
    for (uint64_t modulus = 2; modulus <= MAX_MODULUS; modulus++) {
        sort_values(proposer, c, modulus);
        uint64_t residue = most_common(values, count);
        propose(proposer, c, modulus, residue, residue);
    }
}

/* Lists the terms that an exact search would try, and then the loose ones. */
static void propose_all_terms(struct task *task, const struct space *space, const struct sampled_set *sampled,
                              term_list *terms)
{
    const struct sample *inside = &sampled->inside;
    propose_terms(task, space, (struct run_cursor){.set = sampled->set}, inside, terms);
    if (inside->uniform == 0)
        return;

    struct loose_proposer proposer = {.task = task, .space = space, .sample = inside, .terms = terms};
    proposer.values = allocate(task, inside->uniform, sizeof *proposer.values);
    for (int c = 0; c < COORD_COUNT && task_running(task); c++)
        if (coordinate_useful(space, c))
            propose_loose_terms(&proposer, c);
    free(proposer.values);
}

/* ---- Choosing among them ---- */

static bool all_terms_hold(const struct pattern *pattern, const struct point *point)
{
    for (int i = 0; i < pattern->count; i++)
        if (!term_holds(&pattern->terms[i], point))
            return false;
    return true;
}

/* The share of a sample's uniform points that the pattern selects. */
static double share_selected(const struct pattern *pattern, const struct sample *sample)
{
    size_t selected = 0;
    for (size_t i = 0; i < sample->uniform; i++)
        if (all_terms_hold(pattern, &sample->points.items[i]))
            selected++;
    return (double)selected / (double)MAX(sample->uniform, 1);
}

/* The pattern's F1 score, as estimated from the samples, less a little so that the plainer of two wins. */
static double score(const struct space *space, const struct sampled_set *sampled,
                    const struct pattern *pattern)
{
    double members = (double)sampled->set->count;
    double others = (double)(space->threads - sampled->set->count);
    double covered = members * share_selected(pattern, &sampled->inside);
    double extra = others * share_selected(pattern, &sampled->outside);
    double f1 = 2 * covered / (members + covered + extra);

    int cost_of_shapes = pattern->cost - COST_OF_TERM * pattern->count;
    return f1 * (1 - PENALTY_PER_COST * cost_of_shapes);
}

/* Returns false, and leaves the pattern alone, if no term is worth adding. */
static bool add_best_term(const struct space *space, const struct sampled_set *sampled,
                          const term_list *terms, struct pattern *pattern)
{
    const struct pattern base = *pattern;
    double best = WORTHWHILE_GAIN * score(space, sampled, &base);
    for (size_t i = 0; i < terms->count; i++) {
        struct pattern trial = base;
        trial.terms[trial.count++] = terms->items[i];
        trial.cost += terms->items[i].cost;

        double trial_score = score(space, sampled, &trial);
        if (trial_score > best) {
            best = trial_score;
            *pattern = trial;
        }
    }
    return pattern->count > base.count;
}

static bool is_worth_showing(const struct space *space, const struct thread_set *set, const struct fit *fit)
{
    double members = (double)set->count;
    double covered = (double)fit->covered;
    if (fit->covered < MIN_COVERED || 2 * covered < members)
        return false;
    double precision = covered / (covered + (double)fit->extra.count);
    return precision >= GOOD_PRECISION || precision >= GOOD_LIFT * members / (double)space->threads;
}

bool search_approximate(struct task *task, const struct space *space, const struct sampled_set *sampled,
                        uint64_t seed, struct pattern *best, struct fit *fit)
{
    term_list terms = {0};
    propose_all_terms(task, space, sampled, &terms);

    *best = (struct pattern){0};
    while (task_running(task) && best->count < MAX_PATTERN_TERMS)
        if (!add_best_term(space, sampled, &terms, best))
            break;
    free(terms.items);
    struct point seed_point = point_of(space, seed);
    if (best->count == 0 || (seed != NO_THREAD && !all_terms_hold(best, &seed_point)))
        return false;

    struct run_cursor members = {.set = sampled->set};
    if (!check_pattern(task, space, best, members, true, fit))
        return false;
    return is_worth_showing(space, sampled->set, fit) && !rough_fit_is_chance(space, sampled->set, best, fit);
}
