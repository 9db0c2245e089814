/* Counts the bits of a pattern and of a set. Neighbouring threads tend to fail together, so a set counts as
 * its runs, and not as its threads. */
#include "trace/explain/chance.h"

#include <math.h>

enum { BITS_OF_COORDINATE = 2, BITS_OF_POWER_OF_TWO = 3, MARGIN_BITS = 3 };

double pattern_bits(const struct space *space, const struct pattern *pattern)
{
    double bits = MARGIN_BITS;
    for (int i = 0; i < pattern->count; i++) {
        const struct term *term = &pattern->terms[i];
        uint64_t limit = term_limit(space, term);
        bool has_two_bounds = term->low != term->high && term->low > 0 && term->high + 1 < limit;
        bits += BITS_OF_COORDINATE + (has_two_bounds ? 2 : 1) * log2((double)limit);
        if (term->modulus)
            bits += is_power_of_two(term->modulus) ? BITS_OF_POWER_OF_TWO : log2((double)term->modulus);
    }
    return bits;
}

/* The bits that it takes to choose k of n things, by the entropy of that share. */
static double choice_bits(double n, double k)
{
    if (k <= 0 || k >= n)
        return 0;
    return k * log2(n / k) + (n - k) * log2(n / (n - k));
}

bool exact_fit_is_chance(const struct space *space, const struct thread_set *set,
                         const struct pattern *pattern)
{
    bool has_modulus = false;
    for (int i = 0; i < pattern->count; i++)
        has_modulus |= pattern->terms[i].modulus != 0;
    if (!has_modulus)
        return false;

    /* Where each run starts, and how long it is. */
    double runs = (double)set->runs;
    double set_bits = choice_bits((double)space->threads, runs) + runs * log2((double)set->count / runs);
    return pattern_bits(space, pattern) > set_bits;
}

bool rough_fit_is_chance(const struct space *space, const struct thread_set *set,
                         const struct pattern *pattern, const struct fit *fit)
{
    /* How unlikely it is that so many runs would fall in so small a part of the space. */
    double covered = (double)fit->covered / (double)set->count;
    double selected = (double)(fit->covered + fit->extra.count) / (double)space->threads;
    if (covered <= selected)
        return true;
    double bits_per_run = covered * log2(covered / selected);
    if (covered < 1)
        bits_per_run += (1 - covered) * log2((1 - covered) / (1 - selected));
    return pattern_bits(space, pattern) > (double)set->runs * bits_per_run;
}
