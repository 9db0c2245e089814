/* The search: tries the baseline, then configurations from the space until the budget is spent, holds a final
 * among the fastest, and writes the winner. A trial that the journal already has is not run again. */
#include "gpu/tune/tune.h"

#include "gpu/tune/final.h"
#include "gpu/tune/journal.h"
#include "gpu/tune/settings.h"
#include "gpu/tune/space.h"
#include "gpu/tune/suspects.h"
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
    struct map tried;       /* from the key of a configuration to the index of its trial */
    struct suspects suspects;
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

/* Returns a configuration's trial, which it runs if need be; or NULL on failure. It takes over `config`,
 * which may be NULL. The trial moves when another is added. */
static const struct trial *trial_of(struct search *search, char *config)
{
    struct task *task = search->task;
    struct tuning *tuning = search->tuning;
    if (!config)
        return NULL;
    uint32_t earlier = map_get(&search->tried, string_key(config));
    if (earlier != MAP_ABSENT || !LIST_PUSH(task, &tuning->trials, (struct trial){.config = config})) {
        free(config);
        return earlier != MAP_ABSENT ? &tuning->trials.items[earlier] : NULL;
    }
    map_put(task, &search->tried, string_key(config), (uint32_t)tuning->trials.count - 1);

    struct trial *trial = LIST_LAST(&tuning->trials);
    if (journal_recall(&search->journal, trial))
        tuning->resumed++;
    else if (run_trial(task, &search->testbed, trial) && search->journal.file)
        journal_add(task, &search->journal, trial);
    report_progress(search);

    cJSON *choices = cJSON_Parse(config);
    suspects_add_trial(task, &search->suspects, choices, trial->status == TRIAL_VERIFIED);
    cJSON_Delete(choices);
    return task_running(task) ? trial : NULL;
}

/* Tries a value with all else as it was recorded, and returns whether it is given up. One that is only wrong
 * may be right together with others, so an exhaustive search keeps it. */
static bool fails_alone(struct search *search, const cJSON *choice)
{
    struct task *task = search->task;
    bool is_exhaustive = search->options->exhaustive;
    const struct trial *alone = trial_of(search, config_with_only(task, &search->space, choice));
    if (!alone || alone->status == TRIAL_VERIFIED || (alone->status == TRIAL_WRONG && is_exhaustive))
        return false;

    struct tuning *tuning = search->tuning;
    if (!LIST_PUSH(task, &tuning->given_up,
                   (struct given_up){.trial = (size_t)(alone - tuning->trials.items)}))
        return false;
    struct given_up *given_up = LIST_LAST(&tuning->given_up);
    given_up->setting = copy_string(task, choice->string);
    if (!give_up(task, &search->suspects, choice, !is_exhaustive))
        given_up->value = cJSON_PrintUnformatted(choice);
    return true;
}

static void find_cause_of_failure(struct search *search, const cJSON *config)
{
    while (budget_remains(search)) {
        const cJSON *suspect = next_suspect(search->task, &search->suspects, config);
        if (!suspect || fails_alone(search, suspect))
            return;
    }
}

/* Takes over `text`, which may be NULL. Returns whether it made a new trial. */
static bool try_config(struct search *search, char *text)
{
    bool is_new = text && map_get(&search->tried, string_key(text)) == MAP_ABSENT;
    cJSON *config = is_new ? cJSON_Parse(text) : NULL;
    bool is_wanted = config && !is_given_up(&search->suspects, config);
    if (is_wanted) {
        const struct trial *trial = trial_of(search, text);
        if (trial && trial->status != TRIAL_VERIFIED)
            find_cause_of_failure(search, config);
    } else {
        free(text);
    }
    cJSON_Delete(config);
    return is_wanted;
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

    trial_of(search, baseline_config(task, &search->space));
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
        trial_of(search, cJSON_PrintUnformatted(config));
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
        tuning->recorded_bad_indices = search.testbed.bad_loads + search.testbed.bad_stores;
        tuning->is_blind = !testbed_sees_work(&search.testbed);
        if (options->config)
            try_given_config(&search, options->config);
        else
            search_space(&search);
    }

    journal_close(&search.journal);
    space_close(&search.space);
    testbed_close(&search.testbed);
    subject_close(&search.subject);
    suspects_free(&search.suspects);
    map_free(&search.tried);
    return task_running(task);
}
