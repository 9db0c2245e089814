#include "trace/explain/pattern.h"

enum { SMALL_MODULI = 64, MAX_POWER_OF_TWO = 1 << 16, RUNS_FOR_PERIODS = 4096, PERIOD_LEVELS = 3 };

struct proposer {
    struct task *task;
    const struct space *space;
    term_list *terms;
    enum coordinate coordinate;
    LIST(uint64_t) values, residues; /* sorted and distinct */
};

static size_t sort_distinct(uint64_t *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_u64_items);
    size_t distinct = 0;
    for (size_t i = 0; i < count; i++)
        if (i == 0 || values[i] != values[i - 1])
            values[distinct++] = values[i];
    return distinct;
}

static void propose(const struct proposer *proposer, uint64_t modulus, uint64_t low, uint64_t high,
                    bool outside)
{
    (void)LIST_PUSH(proposer->task, proposer->terms,
                    make_term(proposer->space, proposer->coordinate, modulus, low, high, outside));
}

static void propose_ranges(const struct proposer *proposer, uint64_t modulus, const uint64_t *values,
                           size_t count)
{
    uint64_t last = (modulus ? modulus : coordinate_limit(proposer->space, proposer->coordinate)) - 1;
    uint64_t low = values[0], high = values[count - 1];
    if (low > 0 && high < last)
        propose(proposer, modulus, low, high, false);
    if (low > 0 && (high == last || !modulus))
        propose(proposer, modulus, low, last, false);
    if (high < last && (low == 0 || !modulus))
        propose(proposer, modulus, 0, high, false);

    size_t widest = 0;
    for (size_t i = 1; i + 1 < count; i++)
        widest = values[i + 1] - values[i] > values[widest + 1] - values[widest] ? i : widest;
    uint64_t gap = count > 1 ? values[widest + 1] - values[widest] - 1 : 0;

    /* A sample always has gaps. Believe one only if it is wide, or nearly every other value was seen. */
    bool credible = gap > (high - low) / 4 || 8 * (count + gap) >= 7 * (high - low + 1);
    if (gap > 0 && credible && (!modulus || (low == 0 && high == last)))
        propose(proposer, modulus, values[widest] + 1, values[widest + 1] - 1, true);
}

static void propose_modulus(struct proposer *proposer, uint64_t modulus)
{
    const uint64_t *values = proposer->values.items;
    size_t count = proposer->values.count, distinct = 0;
    if (modulus < 2 || values[count - 1] / modulus == values[0] / modulus)
        return;
    uint64_t *residues = proposer->residues.items;
    if (modulus <= SMALL_MODULI) {
        uint64_t seen = 0, all = UINT64_MAX >> (64 - modulus);
        for (size_t i = 0; i < count && seen != all; i++)
            seen |= UINT64_C(1) << values[i] % modulus;
        FOR_EACH_BIT (residue, seen)
            residues[distinct++] = residue;
    } else {
        for (size_t i = 0; i < count; i++)
            residues[i] = values[i] % modulus;
        distinct = sort_distinct(residues, count);
    }
    propose_ranges(proposer, modulus, residues, distinct);
}

/* The distances between the starts of runs are the width of a flattened index. The starts that follow the
 * longest gaps begin its planes, so the same trick gives the next width. */
static void propose_periods(struct proposer *proposer, uint64_t *starts, size_t count)
{
    for (int level = 0; level < PERIOD_LEVELS && count > 1; level++) {
        uint64_t divisor = 0, longest = 0;
        for (size_t i = count > 2 ? 2 : 1; i < count; i++) { /* a range may have cut into the first run */
            divisor = common_divisor(starts[i] - starts[i - 1], divisor);
            longest = MAX(longest, starts[i] - starts[i - 1]);
        }
        uint64_t typical = starts[count > 2 ? 2 : 1] - starts[count > 2 ? 1 : 0];
        propose_modulus(proposer, divisor > SMALL_MODULI ? divisor : 0);
        propose_modulus(proposer, typical > SMALL_MODULI && typical != divisor ? typical : 0);

        size_t kept = 0;
        for (uint64_t i = 1, previous = starts[0]; i < count; i++) {
            uint64_t start = starts[i];
            if (start - previous == longest)
                starts[kept++] = start;
            previous = start;
        }
        count = longest == divisor ? 0 : kept;
    }
}

static void propose_run_periods(struct proposer *proposer, struct run_cursor members)
{
    uint64_t starts[RUNS_FOR_PERIODS];
    size_t count = 0;
    while (count < RUNS_FOR_PERIODS && run_next(&members)) {
        uint64_t start = coordinate_of(proposer->space->geometry, members.run.first, proposer->coordinate);
        if (count && start <= starts[count - 1])
            break;
        starts[count++] = start;
    }
    propose_periods(proposer, starts, count);
}

static void propose_for_coordinate(struct proposer *proposer, struct run_cursor members)
{
    const uint64_t *values = proposer->values.items;
    size_t count = proposer->values.count;
    propose_ranges(proposer, 0, values, count);

    uint64_t stride = 0;
    for (size_t i = 1; i < count; i++)
        stride = common_divisor(values[i] - values[0], stride);
    propose_modulus(proposer, stride > SMALL_MODULI ? stride : 0);
    for (uint64_t modulus = 2; modulus <= MAX_POWER_OF_TWO; modulus += modulus < SMALL_MODULI ? 1 : modulus)
        propose_modulus(proposer, modulus);
    if (proposer->coordinate <= COORD_X)
        propose_run_periods(proposer, members);
}

bool propose_terms(struct task *task, const struct space *space, struct run_cursor members,
                   const struct sample *sample, term_list *terms)
{
    struct proposer proposer = {.task = task, .space = space, .terms = terms};
    size_t count = sample->points.count;
    terms->count = 0;
    bool ready = count > 0 && LIST_RESERVE(task, &proposer.values, count) &&
                 LIST_RESERVE(task, &proposer.residues, count);
    for (int c = 0; ready && c < COORD_COUNT; c++) {
        if (!coordinate_useful(space, c))
            continue;
        for (size_t i = 0; i < count; i++)
            proposer.values.items[i] = sample->points.items[i].at[c];
        proposer.values.count = sort_distinct(proposer.values.items, count);
        proposer.coordinate = c;
        propose_for_coordinate(&proposer, members);
    }
    free(proposer.values.items);
    free(proposer.residues.items);
    return task_running(task);
}
