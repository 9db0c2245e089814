/* Runs the finalists by turns, so that a change in the machine's load falls on all alike. Each time of a
 * challenger is then set against each time of the baseline, as in a Mann-Whitney test. */
#include "gpu/tune/final.h"

enum {
    MAX_CHALLENGERS = 3,
    ROUNDS = 6,
    /* By chance alone, one of two equal variants wins this many of the 36 pairings less than once in a
     * hundred times. */
    CONVINCING_WINS = 33,
};
#define LEAST_SPEEDUP 1.03 /* that wins a pairing */

struct finalist {
    size_t trial; /* its index in the tuning */
    double ms[ROUNDS];
};

/* The baseline comes first, and then the challengers from the fastest on. */
struct final {
    struct finalist finalists[1 + MAX_CHALLENGERS];
    size_t count;
};

static bool is_finalist(const struct final *final, size_t trial)
{
    for (size_t i = 0; i < final->count; i++)
        if (final->finalists[i].trial == trial)
            return true;
    return false;
}

/* Returns the fastest verified trial that is not yet a finalist; or 0, the baseline, if none beats that. */
static size_t next_challenger(const struct tuning *tuning, const struct final *final)
{
    const struct trial *trials = tuning->trials.items;
    size_t fastest = 0;
    for (size_t i = 1; i < tuning->trials.count; i++)
        if (trials[i].status == TRIAL_VERIFIED && trials[i].ms < trials[fastest].ms && !is_finalist(final, i))
            fastest = i;
    return fastest;
}

static struct final choose_finalists(const struct tuning *tuning)
{
    struct final final = {.count = 1};
    while (final.count < COUNT_OF(final.finalists)) {
        size_t challenger = next_challenger(tuning, &final);
        if (challenger == 0)
            break;
        final.finalists[final.count++].trial = challenger;
    }
    return final;
}

/* Returns the time. A trial that fails is changed to say so, and is not run again. */
static double run_again(struct task *task, const struct testbed *testbed, struct trial *trial)
{
    struct trial again = *trial;
    if (trial->status == TRIAL_VERIFIED && repeat_trial(task, testbed, &again) &&
        again.status != TRIAL_VERIFIED)
        *trial = again;
    return again.ms;
}

static bool is_convincing(const struct finalist *challenger, const struct finalist *baseline)
{
    int wins = 0;
    for (size_t i = 0; i < ROUNDS; i++)
        for (size_t j = 0; j < ROUNDS; j++)
            if (challenger->ms[i] * LEAST_SPEEDUP < baseline->ms[j])
                wins++;
    return wins >= CONVINCING_WINS;
}

static void choose_winner(struct final *final, struct tuning *tuning)
{
    struct finalist *baseline = &final->finalists[0];
    tuning->baseline_ms = median_of(baseline->ms, ROUNDS);
    tuning->best_ms = tuning->baseline_ms;

    for (size_t i = 1; i < final->count; i++) {
        struct finalist *challenger = &final->finalists[i];
        double ms = median_of(challenger->ms, ROUNDS);
        if (tuning->trials.items[challenger->trial].status != TRIAL_VERIFIED || ms >= tuning->best_ms)
            continue;
        if (is_convincing(challenger, baseline)) {
            tuning->best = challenger->trial;
            tuning->best_ms = ms;
        } else {
            tuning->doubtful_speedup = MAX(tuning->doubtful_speedup, tuning->baseline_ms / ms);
        }
    }
}

void hold_final(struct task *task, const struct testbed *testbed, struct tuning *tuning)
{
    assert(tuning->trials.count > 0);
    struct final final = choose_finalists(tuning);
    if (final.count == 1) {
        tuning->baseline_ms = tuning->trials.items[0].ms;
        tuning->best_ms = tuning->baseline_ms;
        return;
    }

    for (size_t round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < final.count && task_running(task); i++) {
            struct finalist *finalist = &final.finalists[i];
            finalist->ms[round] = run_again(task, testbed, &tuning->trials.items[finalist->trial]);
        }
    }
    choose_winner(&final, tuning);
}
