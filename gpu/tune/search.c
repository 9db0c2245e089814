#include "gpu/tune/parts.h"
#include "trace/base/clock.h"

/* By chance alone, one of two equal variants wins this many of the 36 pairings less than once in a hundred
 * times. */
enum { FINALISTS = 3, ROUNDS = 6, CONVINCING_WINS = 33 };
enum { MAX_MISSES = 10000, MAX_SCANNED = 1 << 22 };
#define LEAST_SPEEDUP 1.03

struct search {
    struct task *task;
    struct proving_ground ground;
    struct space_of_configs space;
    struct journal journal;
    struct tuning *tuning;
    struct map tried;
    double start;
};

/* ---- Trying ---- */

static bool budget_remains(const struct search *search)
{
    const struct tune_options *options = search->ground.options;
    return task_running(search->task) && search->tuning->trials.count < options->max_trials &&
           (options->max_seconds == 0 || seconds_now() - search->start < options->max_seconds);
}

/* Takes over the text, which may be NULL. Returns whether it was new. */
static bool try_config(struct search *search, char *config)
{
    const struct tune_options *options = search->ground.options;
    struct tuning *tuning = search->tuning;
    if (!config || map_get(&search->tried, string_key(config)) != MAP_ABSENT ||
        !map_put(search->task, &search->tried, string_key(config), 0) ||
        !LIST_PUSH(search->task, &tuning->trials, (struct trial){.config = config})) {
        free(config);
        return false;
    }
    struct trial *trial = LIST_LAST(&tuning->trials);
    if (journal_recall(&search->journal, trial))
        tuning->resumed++;
    else if (run_trial(search->task, &search->ground, trial) && search->journal.file)
        journal_add(search->task, &search->journal, trial);
    if (options->progress && task_running(search->task))
        options->progress(tuning, (size_t)MAX(MIN((double)options->max_trials, MIN(tuning->space_size, 1e9)),
                                              (double)tuning->trials.count));
    return true;
}

/* Once chance finds nothing new, what is left is taken in order. */
static void explore(struct search *search)
{
    const struct proving_ground *ground = &search->ground;
    uint64_t seed = ground->options->seed;
    for (unsigned misses = 0; !ground->options->exhaustive && misses < MAX_MISSES && budget_remains(search);)
        misses =
            try_config(search, random_config(search->task, ground, &search->space, &seed)) ? 0 : misses + 1;
    for (uint64_t n = 0; (double)n < MIN(search->tuning->space_size, MAX_SCANNED) && budget_remains(search);
         n++)
        try_config(search, nth_config(search->task, ground, &search->space, n));
}

/* ---- The final ---- */

struct finalist {
    size_t trial;
    double ms[ROUNDS];
};

/* The baseline, then the fastest that beat it. */
static size_t choose_finalists(const struct tuning *tuning, struct finalist *finalists)
{
    const struct trial *trials = tuning->trials.items;
    size_t count = 1;
    for (size_t i = 1; i < tuning->trials.count; i++) {
        if (trials[i].status != TRIAL_VERIFIED || trials[i].ms >= trials[0].ms)
            continue;
        size_t place = count;
        for (; place > 1 && trials[i].ms < trials[finalists[place - 1].trial].ms; place--)
            if (place <= FINALISTS)
                finalists[place] = finalists[place - 1];
        if (place <= FINALISTS)
            finalists[place].trial = i;
        count = MIN(count + 1, 1 + FINALISTS);
    }
    return count;
}

/* They take turns, so that a change in the machine's load falls on all alike. One that now fails is out. */
static void run_rounds(struct search *search, struct finalist *finalists, size_t count)
{
    for (size_t turn = 0; turn < ROUNDS * count && task_running(search->task); turn++) {
        struct finalist *finalist = &finalists[turn % count];
        struct trial *first = &search->tuning->trials.items[finalist->trial], again = *first;
        if (first->status == TRIAL_VERIFIED && run_trial(search->task, &search->ground, &again) &&
            again.status != TRIAL_VERIFIED)
            *first = again;
        finalist->ms[turn / count] = again.ms;
    }
}

static bool is_convincing(const struct finalist *rival, const struct finalist *baseline)
{
    int wins = 0;
    for (size_t i = 0; i < ROUNDS; i++)
        for (size_t j = 0; j < ROUNDS; j++)
            wins += rival->ms[i] * LEAST_SPEEDUP < baseline->ms[j];
    return wins >= CONVINCING_WINS;
}

static void hold_final(struct search *search)
{
    struct tuning *tuning = search->tuning;
    struct finalist finalists[1 + FINALISTS] = {0};
    size_t count = choose_finalists(tuning, finalists);
    if (count > 1)
        run_rounds(search, finalists, count);
    tuning->best_ms = tuning->baseline_ms =
        count > 1 ? median_of(finalists->ms, ROUNDS) : tuning->trials.items->ms;
    for (struct finalist *rival = finalists + 1; rival < finalists + count; rival++) {
        double ms = median_of(rival->ms, ROUNDS);
        if (tuning->trials.items[rival->trial].status != TRIAL_VERIFIED || ms >= tuning->best_ms)
            continue;
        if (is_convincing(rival, finalists)) {
            tuning->best = rival->trial;
            tuning->best_ms = ms;
        } else {
            tuning->doubtful_speedup = MAX(tuning->doubtful_speedup, tuning->baseline_ms / ms);
        }
    }
}

static bool baseline_holds(const struct search *search)
{
    const struct trial *baseline = search->tuning->trials.items;
    return task_running(search->task) && baseline &&
           (baseline->status == TRIAL_VERIFIED ||
            task_fail(search->task, GPUTRACE_E_INVALID,
                      "the recorded kernel does not verify every time (%s): `gputrace replay --repeat 10` "
                      "shows what varies",
                      baseline->note));
}

static void search_space(struct search *search)
{
    struct task *task = search->task;
    if (!space_open(task, &search->ground, &search->space) ||
        !journal_open(task, &search->ground, &search->journal))
        return;
    search->tuning->space_size = space_size(&search->space);
    try_config(search, baseline_config(task, &search->ground, &search->space));
    if (baseline_holds(search))
        explore(search);
    if (baseline_holds(search))
        hold_final(search);
    if (baseline_holds(search))
        write_winner(task, &search->ground, search->tuning);
}

static void try_given_config(struct search *search, const char *text)
{
    cJSON *config = metadata_parse(search->task, text, strlen(text));
    const cJSON *setting;
    cJSON_ArrayForEach (setting, config)
        check_setting(search->task, search->ground.subject, setting->string, setting);
    if (task_running(search->task))
        try_config(search, cJSON_PrintUnformatted(config));
    else
        task_blame(search->task, "--config");
    cJSON_Delete(config);
}

bool tune_job(struct task *task, struct job *job, const struct tune_options *options, struct tuning *tuning)
{
    struct subject_kernel subject;
    struct search search = {
        task, {.subject = &subject, .options = options}, .tuning = tuning, .start = seconds_now()};
    if (subject_open(task, job, &subject) && ground_open(task, &search.ground)) {
        memcpy(tuning->device, search.ground.device.name, sizeof tuning->device);
        options->config ? try_given_config(&search, options->config) : search_space(&search);
    }
    journal_close(&search.journal);
    space_close(&search.space);
    ground_close(&search.ground);
    subject_close(&subject);
    map_free(&search.tried);
    return task_running(task);
}
