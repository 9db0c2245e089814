/* The search: tries the baseline, then configurations from the space until the budget is spent, holds a final
 * among the fastest, and writes the winner. A trial that the journal already has is not run again. */
#include "gpu/tune/tune.h"

#include "gpu/tune/final.h"
#include "gpu/tune/journal.h"
#include "gpu/tune/settings.h"
#include "gpu/tune/space.h"
#include "gpu/tune/trial.h"
#include "gpu/tune/winner.h"
#include "trace/base/clock.h"
#include "trace/base/map.h"

enum {
    MAX_MISSES = 10000,    /* random configurations in a row that are old, or break a constraint */
    MAX_SCANNED = 1 << 22, /* configurations that are looked at in order */
    MAX_PLANNED = 1000 * 1000 * 1000,
};

struct search {
    struct task *task;
    const struct tune_options *options;
    struct tuning *tuning;
    double start;

    struct subject_kernel subject;
    struct testbed testbed;
    struct space space;
    struct journal journal; /* not open for a single trial */
    struct map tried;       /* the keys of configurations */
};

static bool budget_remains(const struct search *search)
{
    const struct tune_options *options = search->options;
    if (!task_running(search->task) || search->tuning->trials.count >= options->max_trials)
        return false;
    return options->max_seconds == 0 || seconds_now() - search->start < options->max_seconds;
}

static void report_progress(const struct search *search)
{
    const struct tuning *tuning = search->tuning;
    if (!search->options->progress || !task_running(search->task))
        return;
    uint64_t configurations = (uint64_t)MIN(tuning->space_size, MAX_PLANNED);
    uint64_t planned = MIN(search->options->max_trials, configurations);
    search->options->progress(tuning, MAX(planned, tuning->trials.count));
}

/* Returns whether the configuration is new, and remembers it. */
static bool mark_as_tried(struct search *search, const char *config)
{
    uint64_t key = string_key(config);
    return map_get(&search->tried, key) == MAP_ABSENT && map_put(search->task, &search->tried, key, 0);
}

/* Takes over `config`, which may be NULL. Returns whether it made a new trial. */
static bool try_config(struct search *search, char *config)
{
    struct tuning *tuning = search->tuning;
    if (!config)
        return false;
    if (!mark_as_tried(search, config) ||
        !LIST_PUSH(search->task, &tuning->trials, (struct trial){.config = config})) {
        free(config);
        return false;
    }

    struct trial *trial = LIST_LAST(&tuning->trials);
    if (journal_recall(&search->journal, trial))
        tuning->resumed++;
    else if (run_trial(search->task, &search->testbed, trial) && search->journal.file)
        journal_add(search->task, &search->journal, trial);
    report_progress(search);
    return true;
}

/* It stops once chance finds nothing new. */
static void try_at_random(struct search *search)
{
    uint64_t seed = search->options->seed;
    unsigned misses = 0;
    while (misses < MAX_MISSES && budget_remains(search)) {
        if (try_config(search, random_config(search->task, &search->space, &seed)))
            misses = 0;
        else
            misses++;
    }
}

static void try_in_order(struct search *search)
{
    uint64_t count = (uint64_t)MIN(search->tuning->space_size, MAX_SCANNED);
    for (uint64_t n = 0; n < count && budget_remains(search); n++)
        try_config(search, nth_config(search->task, &search->space, n));
}

/* Returns whether the search can go on. The final runs the baseline again, so it may fail late. */
static bool check_baseline(const struct search *search)
{
    if (!task_running(search->task) || search->tuning->trials.count == 0)
        return false;
    const struct trial *baseline = &search->tuning->trials.items[0];
    if (baseline->status != TRIAL_VERIFIED)
        return task_fail(search->task, GPUTRACE_E_INVALID,
                         "the recorded kernel does not verify every time (%s): `gputrace replay --repeat 10` "
                         "shows what varies",
                         baseline->note);
    return true;
}

static void search_space(struct search *search)
{
    struct task *task = search->task;
    if (!space_open(task, &search->testbed, &search->space))
        return;
    if (!journal_open(task, &search->testbed, &search->journal))
        return;
    search->tuning->space_size = space_size(&search->space);

    try_config(search, baseline_config(task, &search->space));
    if (!check_baseline(search))
        return;
    if (!search->options->exhaustive)
        try_at_random(search);
    try_in_order(search);
    if (!task_running(task))
        return;

    hold_final(task, &search->testbed, search->tuning);
    if (check_baseline(search))
        write_winner(task, &search->subject, search->tuning, search->options->folder);
}

static void try_given_config(struct search *search, const char *text)
{
    cJSON *config = metadata_parse(search->task, text, strlen(text));
    const cJSON *setting;
    cJSON_ArrayForEach (setting, config)
        check_setting(search->task, &search->subject, setting->string, setting);

    if (task_running(search->task))
        try_config(search, cJSON_PrintUnformatted(config));
    else
        task_blame(search->task, "--config");
    cJSON_Delete(config);
}

bool tune_job(struct task *task, struct job *job, const struct tune_options *options, struct tuning *tuning)
{
    struct search search = {.task = task, .options = options, .tuning = tuning, .start = seconds_now()};
    if (subject_open(task, job, &search.subject) &&
        testbed_open(task, &search.subject, options, &search.testbed)) {
        memcpy(tuning->device, search.testbed.device.name, sizeof tuning->device);
        if (options->config)
            try_given_config(&search, options->config);
        else
            search_space(&search);
    }

    journal_close(&search.journal);
    space_close(&search.space);
    testbed_close(&search.testbed);
    subject_close(&search.subject);
    map_free(&search.tried);
    return task_running(task);
}
