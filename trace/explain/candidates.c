/* For each coordinate, proposes ranges that hold all of the sample's values, and then the same for their
 * remainders: by every small modulus, by powers of two, and by any period that the threads seem to have. */
#include "trace/explain/candidates.h"

enum {
    MAX_SMALL_MODULUS = 64, /* all up to this are tried, and their residues fit the bits of a word */
    MAX_POWER_OF_TWO = 1 << 16,
    RUNS_FOR_PERIODS = 4096,
    PERIOD_LEVELS = 3 /* rows, planes, and one axis more */
};

struct proposer {
    struct task *task;
    const struct space *space;
    term_list *terms;

    enum coordinate coordinate; /* the current one */
    LIST(uint64_t) values;      /* its values in the sample, sorted and distinct */
    LIST(uint64_t) residues;    /* room for their remainders */
};

/* Sorts, removes duplicates, and returns how many are left. */
static size_t sort_distinct(uint64_t *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_u64_items);
    size_t distinct = 0;
    for (size_t i = 0; i < count; i++)
        if (i == 0 || values[i] != values[i - 1])
            values[distinct++] = values[i];
    return distinct;
}

/* A failure stops the task. */
static void propose(const struct proposer *proposer, uint64_t modulus, uint64_t low, uint64_t high,
                    bool outside)
{
    struct term term = make_term(proposer->space, proposer->coordinate, modulus, low, high, outside);
    (void)LIST_PUSH(proposer->task, proposer->terms, term);
}

/* ---- Ranges ---- */

/* Proposes the outside of the widest gap between sorted values, if it is unlikely to be chance. */
static void propose_gap(const struct proposer *proposer, uint64_t modulus, const uint64_t *values,
                        size_t count)
{
    if (count < 2)
        return;
    size_t widest = 0;
    for (size_t i = 1; i + 1 < count; i++)
        if (values[i + 1] - values[i] > values[widest + 1] - values[widest])
            widest = i;
    uint64_t gap = values[widest + 1] - values[widest] - 1;
    if (gap == 0)
        return;

    /* A sample always has gaps. One is believed if it is over a quarter of the whole, or if seven eighths of
     * the whole were either seen or are in it. */
    uint64_t span = values[count - 1] - values[0];
    bool is_wide = gap > span / 4;
    bool rest_is_dense = 8 * (count + gap) >= 7 * (span + 1);
    if (is_wide || rest_is_dense)
        propose(proposer, modulus, values[widest] + 1, values[widest + 1] - 1, true);
}

/* Proposes ranges that hold all of some sorted values, or of their residues if `modulus` is not 0. */
static void propose_ranges(const struct proposer *proposer, uint64_t modulus, const uint64_t *values,
                           size_t count)
{
    assert(count > 0);
    uint64_t limit = modulus ? modulus : coordinate_limit(proposer->space, proposer->coordinate);
    uint64_t last = limit - 1;
    uint64_t low = values[0];
    uint64_t high = values[count - 1];
    if (low > 0 && high < last)
        propose(proposer, modulus, low, high, false);

    /* There are many moduli, so for residues these looser shapes are proposed only where they are tight. */
    bool allows_loose = modulus == 0;
    if (low > 0 && (high == last || allows_loose))
        propose(proposer, modulus, low, last, false);
    if (high < last && (low == 0 || allows_loose))
        propose(proposer, modulus, 0, high, false);
    if ((low == 0 && high == last) || allows_loose)
        propose_gap(proposer, modulus, values, count);
}

/* Fills `residues` with the distinct remainders of the values, in order, and returns how many there are. */
static size_t find_residues(const struct proposer *proposer, uint64_t modulus)
{
    const uint64_t *values = proposer->values.items;
    size_t count = proposer->values.count;
    uint64_t *residues = proposer->residues.items;
    if (modulus > MAX_SMALL_MODULUS) {
        for (size_t i = 0; i < count; i++)
            residues[i] = values[i] % modulus;
        return sort_distinct(residues, count);
    }

    uint64_t all = UINT64_MAX >> (64 - modulus);
    uint64_t seen = 0;
    for (size_t i = 0; i < count && seen != all; i++)
        seen |= UINT64_C(1) << values[i] % modulus;

    size_t distinct = 0;
    FOR_EACH_BIT (residue, seen)
        residues[distinct++] = residue;
    return distinct;
}

/* How many periods hold some of the values, counted as far as three. */
static unsigned periods_reached(const struct proposer *proposer, uint64_t modulus)
{
    const uint64_t *values = proposer->values.items;
    unsigned periods = 1;
    for (size_t i = 1; i < proposer->values.count && periods < 3; i++)
        if (values[i] / modulus != values[i - 1] / modulus)
            periods++;
    return periods;
}

static void propose_modulus(const struct proposer *proposer, uint64_t modulus)
{
    /* If the values all lie in one period, a plain range says the same. And any two runs repeat with the
     * distance between them, so two show a period only if it is a power of two. */
    assert(modulus >= 2);
    if (periods_reached(proposer, modulus) < (is_power_of_two(modulus) ? 2 : 3))
        return;
    size_t count = find_residues(proposer, modulus);
    propose_ranges(proposer, modulus, proposer->residues.items, count);
}

/* ---- Periods ---- */

/* For a modulus that the data suggests. A small one is tried anyway. */
static void propose_period(const struct proposer *proposer, uint64_t period)
{
    if (period > MAX_SMALL_MODULUS)
        propose_modulus(proposer, period);
}

/* Keeps the starts that lie this far after the one before, and returns how many those are. */
static size_t keep_starts_after(uint64_t *starts, size_t count, uint64_t distance)
{
    size_t kept = 0;
    uint64_t previous = starts[0];
    for (size_t i = 1; i < count; i++) {
        uint64_t start = starts[i];
        if (start - previous == distance)
            starts[kept++] = start;
        previous = start;
    }
    return kept;
}

/* If an index is a flattened array, the distances between the starts of runs are the width of its rows. The
 * starts that follow the longest distance begin its planes, so the same method gives their size, and so on.
 */
static void propose_periods(const struct proposer *proposer, uint64_t *starts, size_t count)
{
    for (int level = 0; level < PERIOD_LEVELS && count > 1; level++) {
        /* The first distance is left out if there are others, since a range may have cut into the first run.
         */
        size_t first = count > 2 ? 2 : 1;
        uint64_t typical = starts[first] - starts[first - 1];
        uint64_t divisor = 0;
        uint64_t longest = 0;
        for (size_t i = first; i < count; i++) {
            uint64_t distance = starts[i] - starts[i - 1];
            divisor = common_divisor(distance, divisor);
            longest = MAX(longest, distance);
        }

        propose_period(proposer, divisor);
        if (typical != divisor)
            propose_period(proposer, typical);
        if (longest == divisor)
            return; /* they are evenly spaced, so there is no further axis */
        count = keep_starts_after(starts, count, longest);
    }
}

/* Looks at the first runs, for as long as the coordinate rises. */
static void propose_run_periods(const struct proposer *proposer, struct run_cursor members)
{
    uint64_t starts[RUNS_FOR_PERIODS];
    size_t count = 0;
    while (count < RUNS_FOR_PERIODS && run_next(&members)) {
        uint64_t start = coordinate_of(proposer->space->geometry, members.run.first, proposer->coordinate);
        if (count > 0 && start <= starts[count - 1])
            break;
        starts[count++] = start;
    }
    propose_periods(proposer, starts, count);
}

/* ---- All coordinates ---- */

static void propose_for_coordinate(const struct proposer *proposer, struct run_cursor members)
{
    const uint64_t *values = proposer->values.items;
    size_t count = proposer->values.count;
    propose_ranges(proposer, 0, values, count);

    uint64_t stride = 0;
    for (size_t i = 1; i < count; i++)
        stride = common_divisor(values[i] - values[0], stride);
    propose_period(proposer, stride);

    for (uint64_t modulus = 2; modulus < MAX_SMALL_MODULUS; modulus++)
        propose_modulus(proposer, modulus);
    for (uint64_t modulus = MAX_SMALL_MODULUS; modulus <= MAX_POWER_OF_TWO; modulus *= 2)
        propose_modulus(proposer, modulus);

    if (proposer->coordinate == COORD_THREAD || proposer->coordinate == COORD_X)
        propose_run_periods(proposer, members);
}

bool propose_terms(struct task *task, const struct space *space, struct run_cursor members,
                   const struct sample *sample, term_list *terms)
{
    size_t count = sample->points.count;
    terms->count = 0;
    if (count == 0)
        return task_running(task);

    struct proposer proposer = {.task = task, .space = space, .terms = terms};
    bool has_room =
        LIST_RESERVE(task, &proposer.values, count) && LIST_RESERVE(task, &proposer.residues, count);
    for (int c = 0; has_room && c < COORD_COUNT; c++) {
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
