/* gputrace tune: searches for faster settings of one recorded dispatch, or with --config tries just one. */
#include "cli/commands/diagnostics.h"
#include "cli/commands/outputs.h"
#include "cli/commands/progress.h"
#include "cli/commands/tuning_report.h"
#include "gpu/spirv/show/held_types.h"
#include "trace/base/path.h"
#include "trace/recording/folder_rules.h"
#include "trace/recording/recording.h"

enum { DEFAULT_TRIALS = 40, DEFAULT_TIMEOUT_SECONDS = 60 };

/* The tuner calls this after each trial. */
static void tell_latest_trial(const struct tuning *tuning, size_t planned)
{
    const struct trial *trial = LIST_LAST(&tuning->trials);
    warn("%3zu/%zu  %-8s %10s  %s", tuning->trials.count, planned, trial_status_name(trial->status),
         trial_time_text(trial->ms).text, trial->config);
}

static bool read_strategy(struct cli *cli, struct tune_options *options)
{
    const char *strategy = cli_option(cli, OPT_STRATEGY);
    if (!strategy || strcmp(strategy, "random") == 0)
        return true;
    if (strcmp(strategy, "exhaustive") != 0)
        return fail_option(&cli->task, OPT_STRATEGY, strategy, "random or exhaustive");
    options->exhaustive = true;
    return true;
}

/* The default number of trials applies only if nothing else would end the search. */
static bool read_limits(struct cli *cli, struct tune_options *options)
{
    struct task *task = &cli->task;
    bool ends_otherwise = options->exhaustive || has_option(cli, OPT_SECONDS);
    options->max_trials = ends_otherwise ? UINT64_MAX : DEFAULT_TRIALS;
    options->timeout = DEFAULT_TIMEOUT_SECONDS;
    if (!option_non_negative(task, &cli->arguments, OPT_TIMEOUT, &options->timeout))
        return false;
    if (!option_non_negative(task, &cli->arguments, OPT_SECONDS, &options->max_seconds))
        return false;
    return option_count(task, &cli->arguments, OPT_TRIALS, 1, UINT32_MAX, &options->max_trials);
}

/* The caller frees options->space, even on failure. */
static bool read_options(struct cli *cli, struct tune_options *options)
{
    struct task *task = &cli->task;
    *options = (struct tune_options){
        .device = cli_option(cli, OPT_DEVICE),
        .validate = has_option(cli, OPT_VALIDATE),
        .config = cli_option(cli, OPT_CONFIG),
        .folder = cli_option(cli, OPT_OUTPUT),
        .progress = has_option(cli, OPT_CONFIG) ? NULL : tell_latest_trial,
    };
    if (!read_strategy(cli, options) || !read_tolerance(task, &cli->arguments, &options->tolerance))
        return false;
    if (!read_limits(cli, options))
        return false;
    if (!option_count(task, &cli->arguments, OPT_SEED, 0, UINT64_MAX, &options->seed))
        return false;

    if (has_option(cli, OPT_SPACE))
        options->space = read_text_file(task, cli_option(cli, OPT_SPACE));
    return task_running(task);
}

/* Opens the recording, and loads the dispatch that --dispatch names. Returns NULL on failure. */
static struct job *load_dispatch(struct cli *cli, struct recording *recording)
{
    struct task *task = &cli->task;
    uint64_t number = ANY_JOB;
    if (!option_count(task, &cli->arguments, OPT_DISPATCH, 0, UINT32_MAX, &number))
        return NULL;
    if (!recording_open(task, operand(cli, 0), recording))
        return NULL;
    struct job *job = recording_job(task, recording, number);
    if (!job || !job_load(task, recording->folder, job) || !infer_held_types(task, job))
        return NULL;
    return job;
}

static int report_trial(struct cli *cli, const struct trial *trial)
{
    if (has_option(cli, OPT_JSON))
        print_trial_json(begin_output(cli), trial);
    else
        print_trial(begin_output(cli), trial);
    return trial->status == TRIAL_VERIFIED ? EXIT_CLEAN : EXIT_FINDINGS;
}

static int report_search(struct cli *cli, const struct tuning *tuning, const char *folder)
{
    if (has_option(cli, OPT_JSON))
        print_tuning_json(begin_output(cli), tuning, folder);
    else
        print_tuning(begin_output(cli), tuning, folder);
    return EXIT_CLEAN;
}

static bool check_folder(struct task *task, const char *folder)
{
    static const char *const files[] = {"trials.jsonl", "best.spv", "best.json"};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        if (!check_no_link_in_recording(task, path_in(folder, files[i]).text))
            return false;
    return true;
}

static int tune_dispatch(struct cli *cli, struct job *job, struct tune_options options)
{
    struct path default_folder = path_in(operand(cli, 0), brief("tune-%" PRIu32, job->number).text);
    if (!options.folder)
        options.folder = default_folder.text;
    if (!check_folder(&cli->task, options.folder))
        return EXIT_TROUBLE;

    struct tuning tuning = {0};
    int status = EXIT_TROUBLE;
    if (tune_job(&cli->task, job, &options, &tuning) && tuning.trials.count > 0) {
        if (tuning.is_blind)
            warn("this dispatch changes no memory, and reads all that it writes, so even a variant that did "
                 "nothing would be verified: tune a dispatch that changes its outputs");
        if (options.config)
            status = report_trial(cli, &tuning.trials.items[0]);
        else
            status = report_search(cli, &tuning, options.folder);
    }
    tuning_free(&tuning);
    return status;
}

static int run_tune(struct cli *cli)
{
    progress_stop(); /* trials fork the process, which must then have no other thread */
    struct tune_options options;
    struct recording recording = {0};
    int status = EXIT_TROUBLE;
    if (read_options(cli, &options)) {
        struct job *job = load_dispatch(cli, &recording);
        if (job)
            status = tune_dispatch(cli, job, options);
    }
    recording_free(&recording);
    free((void *)options.space);
    return status;
}

const struct command tune_command = {
    .summary = "find faster settings for a dispatch, with the same results",
    .run = run_tune,
    .syntax.command = "tune",
    .syntax.operands = "DIR --dispatch N",
    .syntax.least_operands = 1,
    .syntax.most_operands = 1,
    .syntax.options = {OPT_DISPATCH, OPT_STRATEGY, OPT_TRIALS, OPT_SECONDS, OPT_SEED, OPT_SPACE, OPT_CONFIG,
                       OPT_TIMEOUT, TOLERANCE_OPTIONS, OPT_OUTPUT, OPT_JSON, OPT_DEVICE, OPT_VALIDATE},
    .syntax.own_help = {{OPT_DISPATCH, "N", "the dispatch to tune"},
                        {OPT_TIMEOUT, "SECONDS", "give up a trial that takes longer (default: 60)"},
                        {OPT_OUTPUT, "DIR",
                         "the folder for the log of trials and the best variant\n"
                         "(default: tune-N inside the recording)"}},
    .syntax.details = "Searches for a faster variant of one recorded dispatch that gives the same\n"
                      "results. It varies the size and number of groups, the specialisation constants,\n"
                      "the subgroup size and spirv-opt's passes. To resume a search, run the same\n"
                      "command again.",
    .syntax.examples = "  gputrace tune rec --dispatch 12\n"
                       "  gputrace tune rec --dispatch 12 --space space.json --strategy exhaustive\n",
};
