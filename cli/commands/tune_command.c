/* gputrace tune */
#include "cli/commands/cli.h"
#include "gpu/tune/tune.h"
#include "trace/recording/recording.h"

enum { DEFAULT_TRIALS = 40, DEFAULT_TIMEOUT = 60 };

static struct brief ms_text(double ms)
{
    return ms > 0 ? brief("%.4g ms", ms) : brief("-");
}

static void show_progress(const struct tuning *tuning, size_t planned)
{
    const struct trial *trial = LIST_LAST(&tuning->trials);
    warn("%3zu/%zu  %-8s %10s  %s", tuning->trials.count, planned, trial_status_name(trial->status),
         ms_text(trial->ms).text, trial->config);
}

static bool read_options(struct cli *cli, struct tune_options *options)
{
    struct task *task = &cli->task;
    const char *strategy = cli_option(cli, OPT_STRATEGY), *space = cli_option(cli, OPT_SPACE);
    *options = (struct tune_options){cli_option(cli, OPT_DEVICE), cli_option(cli, OPT_VALIDATE),
                                     .timeout = DEFAULT_TIMEOUT, .config = cli_option(cli, OPT_CONFIG),
                                     .exhaustive = strategy && strcmp(strategy, "exhaustive") == 0};
    options->max_trials = options->exhaustive || cli_option(cli, OPT_SECONDS) ? UINT64_MAX : DEFAULT_TRIALS;
    options->progress = options->config ? NULL : show_progress;
    if (strategy && !options->exhaustive && strcmp(strategy, "random") != 0)
        return fail_option(task, OPT_STRATEGY, strategy, "random or exhaustive");
    return read_tolerance(&cli->task, &cli->arguments, &options->tolerance) &&
           option_non_negative(task, &cli->arguments, OPT_TIMEOUT, &options->timeout) &&
           option_non_negative(task, &cli->arguments, OPT_SECONDS, &options->max_seconds) &&
           option_count(task, &cli->arguments, OPT_TRIALS, 1, UINT32_MAX, &options->max_trials) &&
           option_count(task, &cli->arguments, OPT_SEED, 0, UINT64_MAX, &options->seed) &&
           (!space || (options->space = read_text_file(task, space)));
}

static void json_trial_members(struct json *json, const struct trial *trial)
{
    json_string(json, "status", trial_status_name(trial->status));
    trial->ms > 0 ? json_double(json, "ms", trial->ms) : json_null(json, "ms");
    json_literal(json, "config", trial->config);
    json_string(json, "reason", *trial->note ? trial->note : NULL);
}

static void print_tuning_json(struct printer *printer, const struct tuning *tuning, const char *folder)
{
    struct json json = json_begin(printer);
    json_double(&json, "baseline_ms", tuning->baseline_ms);
    json_open(&json, "best", '{');
    json_double(&json, "ms", tuning->best_ms);
    json_literal(&json, "config", tuning->trials.items[tuning->best].config);
    json_close(&json, '}');
    json_double(&json, "speedup", tuning->best ? tuning->baseline_ms / tuning->best_ms : 1);
    json_string(&json, "device", tuning->device);
    json_string(&json, "folder", folder);
    json_unsigned(&json, "resumed", tuning->resumed);
    json_open(&json, "trials", '[');
    for (size_t i = 0; i < tuning->trials.count; i++) {
        json_open(&json, NULL, '{');
        json_trial_members(&json, &tuning->trials.items[i]);
        json_close(&json, '}');
    }
    json_close(&json, ']');
    json_finish(printer, &json);
}

static void print_line(struct printer *printer, const char *label, double ms, const char *config)
{
    say_label(printer, label);
    say(printer, STYLE_PLAIN, "%10s  %s", ms_text(ms).text, config);
    end_line(printer);
}

static void print_tuning(struct printer *printer, const struct tuning *tuning, const char *folder)
{
    size_t counts[TRIAL_STATUSES] = {0};
    const struct trial *trials = tuning->trials.items, *tempting = NULL;
    for (const struct trial *trial = trials; trial < trials + tuning->trials.count; trial++) {
        counts[trial->status]++;
        if (trial->status == TRIAL_WRONG && trial->ms > 0 &&
            trial->ms < (tempting ? tempting->ms : tuning->best_ms))
            tempting = trial;
    }
    if (tuning->best)
        say(printer, STYLE_GOOD, "%.2fx faster, with verified results",
            tuning->baseline_ms / tuning->best_ms);
    else
        say(printer, STYLE_STRONG, "nothing is surely faster than the recorded settings%s",
            tuning->doubtful_speedup ? brief(": %.2fx was within the noise", tuning->doubtful_speedup).text
                                     : "");
    say(printer, STYLE_FAINT, ", on %s", tuning->device);
    end_line(printer);
    print_line(printer, "recorded", tuning->baseline_ms, trials->config);
    if (tuning->best)
        print_line(printer, "best", tuning->best_ms, trials[tuning->best].config);
    if (tempting)
        print_line(printer, "wrong", tempting->ms, tempting->config);
    say_label(printer, "trials");
    for (enum trial_status status = 0; status < TRIAL_STATUSES; status++)
        if (counts[status])
            say(printer, STYLE_PLAIN, "%s%zu %s", status ? ", " : "", counts[status],
                trial_status_name(status));
    say(printer, STYLE_FAINT, "%s",
        tuning->resumed ? brief("  (%zu from the log)", tuning->resumed).text : "");
    end_line(printer);
    say_label(printer, "saved");
    say(printer, STYLE_PLAIN, "best.spv and best.json in %s", folder);
    end_line(printer);
}

static int print_one_trial(struct cli *cli, const struct trial *trial)
{
    struct printer *printer = begin_output(cli);
    if (cli_option(cli, OPT_JSON)) {
        struct json json = json_begin(printer);
        json_trial_members(&json, trial);
        json_finish(printer, &json);
    } else {
        say(printer, trial->status == TRIAL_VERIFIED ? STYLE_GOOD : STYLE_BAD, "%s",
            trial_status_name(trial->status));
        say(printer, STYLE_PLAIN, "  %s%s%s", ms_text(trial->ms).text, *trial->note ? "  " : "", trial->note);
        end_line(printer);
    }
    return trial->status == TRIAL_VERIFIED ? EXIT_CLEAN : EXIT_FINDINGS;
}

int command_tune(struct cli *cli)
{
    struct task *task = &cli->task;
    struct tune_options options;
    struct recording recording = {0};
    struct tuning tuning = {0};
    uint64_t number = ANY_JOB;
    int status = EXIT_CLEAN;
    progress_stop(); /* its thread must not be forked */
    struct job *job = read_options(cli, &options) &&
                              option_count(task, &cli->arguments, OPT_DISPATCH, 0, UINT32_MAX, &number) &&
                              recording_open(task, operand(cli, 0), &recording)
                          ? recording_job(task, &recording, number)
                          : NULL;
    struct path inside = path_in(operand(cli, 0), brief("tune-%" PRIu32, job ? job->number : 0).text);
    options.folder = cli_option(cli, OPT_OUTPUT) ? cli_option(cli, OPT_OUTPUT) : inside.text;
    if (job && job_load(task, recording.folder, job) && tune_job(task, job, &options, &tuning) &&
        tuning.trials.items) {
        if (options.config)
            status = print_one_trial(cli, tuning.trials.items);
        else
            (cli_option(cli, OPT_JSON) ? print_tuning_json : print_tuning)(begin_output(cli), &tuning,
                                                                           options.folder);
    }
    tuning_free(&tuning);
    recording_free(&recording);
    free((void *)options.space);
    return status;
}
