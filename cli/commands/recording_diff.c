/* Compares two recordings and, with --replay, runs B's kernels on A's inputs to see the error that each adds.
 */
#include "cli/commands/recording_diff.h"

#include "cli/commands/inputs.h"
#include "cli/commands/outputs.h"
#include "gpu/run/replay.h"
#include "gpu/spirv/show/held_types.h"
#include "trace/report/recording_diff_report.h"

static bool has_one_job(const char *folder)
{
    struct task attempt = {0};
    struct recording recording;
    bool has_one = recording_open(&attempt, folder, &recording) && recording.jobs.count == 1;
    recording_free(&recording);
    return has_one;
}

/* With one dispatch in each, --as needs no --dispatch to open a binding as an array. */
bool compares_whole_recordings(const struct cli *cli)
{
    if (is_whole_recording(cli, 0) && is_whole_recording(cli, 1))
        return true;
    if (!is_folder(operand(cli, 0)) || !is_folder(operand(cli, 1)) || !has_option(cli, OPT_AS))
        return false;
    if (has_option(cli, OPT_DISPATCH) || has_option(cli, OPT_BEFORE) || has_option(cli, OPT_WHERE))
        return false;
    return has_option(cli, OPT_REPLAY) || !has_one_job(operand(cli, 0)) || !has_one_job(operand(cli, 1));
}

/* ---- --replay ---- */

struct swapper {
    struct recording_diff *diff;
    size_t next; /* jobs are replayed in the order of their pairs */
};

static bool swap_memory(struct task *task, struct job *job, void *context)
{
    struct swapper *swapper = context;
    while (swapper->diff->pairs.items[swapper->next].of[1] != job)
        swapper->next++;
    return give_memory_of_a(task, swapper->diff, &swapper->diff->pairs.items[swapper->next]);
}

static void take_outcome(struct job_pair *pair, struct replayed *outcome)
{
    char **why = outcome->why_skipped ? &outcome->why_skipped : &outcome->why_failed;
    pair->why_not_replayed = *why;
    *why = NULL;
    pair->knows_added = !pair->why_not_replayed;
    pair->added = outcome->mismatch;
    pair->added.values[0] = outcome->mismatch.values[1];
    pair->added.values[1] = outcome->mismatch.values[0];
}

static bool measure_added_errors(struct cli *cli, struct recording_diff *diff)
{
    struct task *task = &cli->task;
    struct replay replay = {0};
    for (size_t i = 0; i < diff->pairs.count; i++)
        if (needs_replay(&diff->pairs.items[i]))
            (void)LIST_PUSH(task, &replay.dispatches, (struct replayed){.job = diff->pairs.items[i].of[1]});

    struct replay_options options = {
        .device = cli_option(cli, OPT_DEVICE),
        .run_plan = {.logging = {.off = true, .max_entries = DEFAULT_RUN_ENTRIES}, .repeat = 1},
        .tolerance = diff->options.tolerance,
        .change_job = swap_memory,
        .context = &(struct swapper){.diff = diff},
    };
    struct run_report report;
    if (replay.dispatches.count > 0 && task_running(task))
        trace_free(replay_jobs(task, diff->of[1], &options, &replay, &report));

    struct replayed *outcome = replay.dispatches.items;
    for (size_t i = 0; i < diff->pairs.count && outcome && task_running(task); i++)
        if (needs_replay(&diff->pairs.items[i]))
            take_outcome(&diff->pairs.items[i], outcome++);
    snprintf(diff->replay_device, sizeof diff->replay_device, "%s", replay.device);
    replay_results_free(&replay);
    return task_running(task) && rank_added_errors(task, diff);
}

/* ---- The diff ---- */

static bool open_and_compare(struct cli *cli, struct recording recordings[2], struct recording_diff *diff)
{
    struct recording_diff_options options = {.layout = cli_option(cli, OPT_AS),
                                             .binding = cli_option(cli, OPT_BINDING),
                                             .infer_types = infer_held_types};
    if (!read_tolerance(&cli->task, &cli->arguments, &options.tolerance))
        return false;
    for (size_t i = 0; i < 2; i++)
        if (!recording_open(&cli->task, operand(cli, i), &recordings[i]))
            return false;
    if (!diff_recordings(&cli->task, recordings, &options, diff))
        return false;
    return !has_option(cli, OPT_REPLAY) || measure_added_errors(cli, diff);
}

int compare_recordings(struct cli *cli)
{
    struct recording recordings[2] = {0};
    struct recording_diff diff = {0};
    if (open_and_compare(cli, recordings, &diff)) {
        if (has_option(cli, OPT_JSON))
            print_recording_diff_json(begin_output(cli), &diff);
        else
            print_recording_diff(begin_output(cli), &diff);
    }

    int status = diff.equal ? EXIT_CLEAN : EXIT_FINDINGS;
    recording_diff_free(&diff);
    recording_free(&recordings[0]);
    recording_free(&recordings[1]);
    return status;
}
