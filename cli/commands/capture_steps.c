/* Steps are counted before they are recorded, and their run is compared with a plain one, so a dispatch must
 * run several times from the same inputs. That cannot be done in the program without changing its results. So
 * its dispatches are recorded in a temporary folder, and replayed on the same device once it has ended. */
#include "cli/commands/capture_steps.h"

#include "cli/commands/launch.h"
#include "gpu/run/replay.h"
#include "trace/base/tool.h"
#include "trace/format/binary/saved.h"

static void note_outcome(struct task *task, const struct replayed *outcome, struct trace *trace)
{
    struct text note = {0};
    text_format(&note, "dispatch %" PRIu32 " (%s) ", outcome->job->number, outcome->job->kernel);
    if (outcome->why_skipped)
        text_format(&note, "has no steps: %s", outcome->why_skipped);
    else
        text_add(&note, "gave other outputs when it was run again for its steps than it did in the program");
    if (outcome->status != REPLAY_VERIFIED)
        trace_add_note(task, trace, text_string(&note));
    text_free(&note);
}

static struct trace *replay_recorded(struct cli *cli, const struct recording *recording,
                                     struct replay_options *options)
{
    struct task *task = &cli->task;
    struct replay replay = {0};
    for (size_t i = 0; i < recording->jobs.count; i++) {
        (void)LIST_PUSH(task, &replay.dispatches, (struct replayed){.job = &recording->jobs.items[i]});
        options->device = options->device ? options->device : recording->jobs.items[i].device;
    }
    struct run_report report;
    struct trace *trace = task_running(task) ? replay_jobs(task, recording, options, &replay, &report) : NULL;
    for (size_t i = 0; trace && i < replay.dispatches.count; i++)
        note_outcome(task, &replay.dispatches.items[i], trace);
    if (trace && trace->unreplayed_dispatches > 0 && !has_option(cli, OPT_DISPATCH))
        trace_add_note(
            task, trace,
            brief("only the first %d dispatches of each kernel were kept; --dispatch chooses others",
                  DEFAULT_PER_KERNEL)
                .text);
    if (trace && recording->incomplete)
        trace_set_once(task, &trace->incomplete, "%s", recording->incomplete);
    replay_results_free(&replay);
    return trace;
}

static void replay_and_save(struct cli *cli, const char *folder, const char *path,
                            struct replay_options *options, struct capture_report *report)
{
    struct task *task = &cli->task;
    struct recording recording = {0};
    struct trace *trace =
        recording_open(task, folder, &recording) ? replay_recorded(cli, &recording, options) : NULL;
    recording_free(&recording);
    report->trace = trace;
    if (!trace)
        return;
    free(trace->name);
    trace->name = copy_string(task, path);
    if (trace->dispatches.count > 0)
        report->why_empty = NULL;
    if (trace->name && note_watches(cli, trace))
        trace_save(task, trace, NULL, path);
}

bool capture_with_steps(struct cli *cli, const struct capture_options *options, struct capture_report *report)
{
    struct task *task = &cli->task;
    struct symbols symbols = {0};
    struct replay_options replay = {.symbols = &symbols};
    filter_free(cli->filter); /* --only, which the plan reads again */
    cli->filter = NULL;
    read_run_plan(cli, &replay.run_plan);
    for (size_t i = 0; i < options->tag_files.count && task_running(task); i++)
        symbols_load(task, options->tag_files.items[i], &symbols);

    struct scratch scratch;
    if (task_running(task) && scratch_create(task, &scratch)) {
        struct record_settings settings = {.max_per_kernel =
                                               has_option(cli, OPT_DISPATCH) ? 0 : DEFAULT_PER_KERNEL};
        snprintf(settings.folder, sizeof settings.folder, "%s", scratch.folder);
        struct capture_options recording = {.command = options->command,
                                            .timeout = options->timeout,
                                            .choice = options->choice,
                                            .recording = &settings};
        if (capture_program(task, &recording, report)) {
            report->kept_old_output = report->dispatches == 0 && report->status != 0;
            if (!report->kept_old_output)
                replay_and_save(cli, scratch.folder, options->trace_path, &replay, report);
        }
        recording_remove(scratch.folder);
    }
    symbols_free(&symbols);
    return task_running(task);
}
