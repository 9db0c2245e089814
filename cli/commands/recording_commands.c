/* gputrace replay, and `summary` and `diff` on whole recordings. */
#include "cli/commands/launch_options.h"
#include "gpu/run/replay.h"
#include "trace/format/binary/saved.h"

#include <sys/stat.h>

bool is_whole_recording(const struct cli *cli, size_t i)
{
    return is_folder(operand(cli, i)) && !cli_option(cli, OPT_BINDING) && !cli_option(cli, OPT_AS) &&
           !cli_option(cli, OPT_DISPATCH) && !cli_option(cli, OPT_BEFORE) && !cli_option(cli, OPT_WHERE);
}

int summarise_recording(struct cli *cli)
{
    struct recording recording;
    if (recording_open(&cli->task, operand(cli, 0), &recording))
        (cli_option(cli, OPT_JSON) ? print_recording_json : print_recording)(begin_output(cli), &recording);
    recording_free(&recording);
    return EXIT_CLEAN;
}

int compare_recordings(struct cli *cli)
{
    struct recording recordings[2] = {0};
    struct recording_diff diff = {0};
    struct tolerance tolerance;
    if (read_tolerance(&cli->task, &cli->arguments, &tolerance) &&
        recording_open(&cli->task, operand(cli, 0), &recordings[0]) &&
        recording_open(&cli->task, operand(cli, 1), &recordings[1]) &&
        diff_recordings(&cli->task, recordings, &tolerance, &diff))
        (cli_option(cli, OPT_JSON) ? print_recording_diff_json : print_recording_diff)(begin_output(cli),
                                                                                       &diff);
    free(diff.pairs.items);
    recording_free(&recordings[0]);
    recording_free(&recordings[1]);
    return diff.equal ? EXIT_CLEAN : EXIT_FINDINGS;
}

/* ---- Replaying ---- */

static bool check_one_kernel(struct cli *cli, const struct replay *replay)
{
    const struct replayed *all = replay->dispatches.items;
    for (size_t i = 1; cli_option(cli, OPT_SHADER) && i < replay->dispatches.count; i++)
        if (strcmp(all[i].job->kernel, all->job->kernel) != 0)
            return task_fail(
                &cli->task, GPUTRACE_E_INVALID,
                "--shader would replace both %.100s and %.100s: choose with --dispatch or --kernel",
                all->job->kernel, all[i].job->kernel);
    return true;
}

static bool choose_jobs(struct cli *cli, const struct recording *recording, struct replay *replay)
{
    uint64_t first, last;
    regex_t regex;
    if (!read_dispatch_range(cli, &first, &last) || !compile_kernel_regex(cli, &regex))
        return false;
    for (size_t i = 0; i < recording->jobs.count; i++) {
        const struct job *job = &recording->jobs.items[i];
        if (job->number >= first && job->number <= last && regexec(&regex, job->kernel, 0, NULL, 0) == 0)
            (void)LIST_PUSH(&cli->task, &replay->dispatches, (struct replayed){.job = job});
    }
    regfree(&regex);
    if (!replay->dispatches.count && first == last)
        recording_job(&cli->task, recording, first);
    if (!replay->dispatches.count)
        return task_fail(&cli->task, GPUTRACE_E_INVALID, "%.200s has no dispatch%s", recording->folder,
                         recording->jobs.count ? " that matches: `gputrace summary` lists them" : "");
    return task_running(&cli->task) && check_one_kernel(cli, replay);
}

static bool is_same_folder(const char *a, const char *b)
{
    struct stat x, y;
    return stat(a, &x) == 0 && stat(b, &y) == 0 && x.st_dev == y.st_dev && x.st_ino == y.st_ino;
}

static bool read_replay_options(struct cli *cli, struct replay_options *options)
{
    *options = (struct replay_options){.device = cli_option(cli, OPT_DEVICE),
                                       .validate = cli_option(cli, OPT_VALIDATE),
                                       .compare_unlogged = cli_option(cli, OPT_COMPARE_UNLOGGED),
                                       .poison = cli->arguments.values[OPT_POISON],
                                       .binding = cli_option(cli, OPT_BINDING),
                                       .layout = cli_option(cli, OPT_AS),
                                       .new_recording = cli_option(cli, OPT_RECORD)};
    const char *path = cli_option(cli, OPT_OUTPUT);
    if (path && strcmp(path, "-") == 0)
        return task_fail(&cli->task, GPUTRACE_E_INVALID,
                         "standard output is for the results: give -o a file");
    if (options->layout && !options->binding && options->poison.count != 1)
        return task_fail(&cli->task, GPUTRACE_E_INVALID, "say which binding --as describes, with --binding");
    if (options->new_recording && is_same_folder(options->new_recording, operand(cli, 0)))
        return fail_option(&cli->task, OPT_RECORD, options->new_recording,
                           "another folder than the one being replayed");
    bool ok = read_exercise(cli, &options->exercise) &&
              read_tolerance(&cli->task, &cli->arguments, &options->tolerance) &&
              (!path || output_path(cli, "trace.bin", true)) &&
              (!options->new_recording || recording_check_folder(&cli->task, options->new_recording));
    options->exercise.logging.off = !path && !options->exercise.logging.watches && !options->compare_unlogged;
    return ok;
}

static int report_replay(struct cli *cli, const struct replay *replay, const struct run_report *report)
{
    struct scope scope = {.trace = cli->traces[0]};
    struct summary summary = {0};
    const char *path = cli_option(cli, OPT_OUTPUT);
    if (summarise(&cli->task, &scope, &summary) &&
        (!path || trace_save(&cli->task, scope.trace, NULL, path))) {
        struct printer *printer = begin_output(cli);
        if (cli_option(cli, OPT_JSON))
            print_replay_json(printer, replay, scope.trace, &summary, report->logging_changed);
        else
            print_replay(printer, replay);
        if (summary.findings.count && !cli_option(cli, OPT_JSON))
            print_findings(printer, scope.trace, &summary);
        tell_notes(scope.trace);
        if (path)
            warn("wrote %s: %s", path, brief_plural(summary.entries, "entry", "entries").text);
        if (path || !summary.health.complete)
            warn_about(cli, scope.trace);
    }
    bool is_clean = replay->counts[REPLAY_VERIFIED] == replay->dispatches.count &&
                    summary_is_clean(&summary) && !report->logging_changed;
    summary_free(&summary);
    return is_clean ? EXIT_CLEAN : EXIT_FINDINGS;
}

int command_replay(struct cli *cli)
{
    struct task *task = &cli->task;
    struct recording recording = {0};
    struct replay replay = {0};
    struct replay_options options;
    struct run_report report;
    struct kernel shader = {0}, unlogged = {0};
    int status = EXIT_TROUBLE;
    if (read_replay_options(cli, &options) && recording_open(task, operand(cli, 0), &recording) &&
        choose_jobs(cli, &recording, &replay) &&
        (!cli_option(cli, OPT_SHADER) ||
         load_kernels(cli, cli_option(cli, OPT_SHADER), &shader, &unlogged, &options.exercise)) &&
        (!cli_option(cli, OPT_TAGS) || symbols_load(task, cli_option(cli, OPT_TAGS), &shader.symbols))) {
        options.shader = cli_option(cli, OPT_SHADER) ? &shader : NULL;
        options.symbols = &shader.symbols;
        if (recording.incomplete)
            warn("%s: incomplete: %s", recording.folder, recording.incomplete);
        cli->traces[0] = replay_jobs(task, &recording, &options, &replay, &report);
        tell_run_report(cli, &options.exercise, &report);
        status = cli->traces[0] ? report_replay(cli, &replay, &report) : status;
    }
    for (size_t i = 0; i < replay.dispatches.count; i++)
        free(replay.dispatches.items[i].why_skipped);
    free(replay.dispatches.items);
    kernel_free(&shader);
    kernel_free(&unlogged);
    recording_free(&recording);
    return status;
}
