/* gputrace bisect: replays a recording on two devices, and names the instruction at which they first
 * disagree. */
#include "gpu/bisect/bisect.h"
#include "cli/commands/choosers.h"
#include "cli/commands/diagnostics.h"
#include "cli/commands/launch.h"
#include "cli/commands/outputs.h"
#include "trace/base/claims.h"

static bool read_options(struct cli *cli, struct bisect_options *options)
{
    struct task *task = &cli->task;
    *options = (struct bisect_options){.devices = {cli_option(cli, OPT_DEVICE), cli_option(cli, OPT_AGAINST)},
                                       .validate = has_option(cli, OPT_VALIDATE),
                                       .new_recording = cli_option(cli, OPT_OUTPUT)};
    if (!options->devices[1])
        return task_fail(
            task, GPUTRACE_E_INVALID,
            "say which device to compare with, as in --against llvmpipe: `gputrace doctor` lists them");
    if (options->new_recording && (is_standard_output(options->new_recording) ||
                                   is_same_place(options->new_recording, operand(cli, 0))))
        return fail_option(task, OPT_OUTPUT, options->new_recording,
                           "another folder than the one being replayed");
    if (options->new_recording && !recording_check_folder(task, options->new_recording))
        return false;
    return read_dispatch_range(cli, &options->first, &options->last) &&
           read_tolerance(task, &cli->arguments, &options->tolerance) &&
           read_step_request(cli, &options->limits);
}

static int report(struct cli *cli, const struct recording *recording, const struct bisection *bisection)
{
    if (bisection->compared + bisection->skipped == 0) {
        task_fail(&cli->task, GPUTRACE_E_INVALID,
                  "%.200s has no such dispatch: `gputrace dispatches` lists those that it has",
                  recording->folder);
        return EXIT_TROUBLE;
    }
    if (has_option(cli, OPT_JSON))
        print_bisection_json(begin_output(cli), bisection);
    else
        print_bisection(begin_output(cli), bisection);

    if (strcmp(bisection->devices[0], bisection->devices[1]) == 0)
        warn("A and B are the same kind of device, so only a race is likely to show");
    if (recording->incomplete)
        warn("%s: incomplete: %s", recording->folder, recording->incomplete);
    if (has_option(cli, OPT_OUTPUT) && bisection->element.job)
        warn("wrote %s: that dispatch alone, with A's results; `gputrace replay` of it on B shows the "
             "difference",
             cli_option(cli, OPT_OUTPUT));
    return bisection_is_equal(bisection) ? EXIT_CLEAN : EXIT_FINDINGS;
}

static int run_bisect(struct cli *cli)
{
    struct bisect_options options;
    struct recording recording = {0};
    struct bisection bisection;
    struct stepped_job stepped[2] = {0};
    int status = EXIT_TROUBLE;
    if (read_options(cli, &options) && recording_open(&cli->task, operand(cli, 0), &recording) &&
        bisect_recording(&cli->task, &recording, &options, &bisection, stepped))
        status = report(cli, &recording, &bisection);
    stepped_job_free(&stepped[0]);
    stepped_job_free(&stepped[1]);
    recording_free(&recording);
    return status;
}

const struct command bisect_command = {
    .summary = "find the instruction at which two devices disagree",
    .run = run_bisect,
    .syntax.command = "bisect",
    .syntax.operands = "DIR --against NAME",
    .syntax.least_operands = 1,
    .syntax.most_operands = 1,
    .syntax.options = {OPT_DEVICE, OPT_AGAINST, OPT_DISPATCH, TOLERANCE_OPTIONS, OPT_OUTPUT, OPT_MAX_STEPS,
                       OPT_WINDOW, OPT_JSON, OPT_VALIDATE},
    .syntax.own_help = {{OPT_DEVICE, "NAME",
                         "device A, by its number or part of its name\n"
                         "(default: $GPUTRACE_DEVICE, or else a discrete GPU)"},
                        {OPT_DISPATCH, "N|A..B", "only this dispatch, or these"},
                        {OPT_OUTPUT, "DIR",
                         "save the dispatch that differs as a recording of its\n"
                         "own, to attach to a driver's bug report"}},
    .syntax.details = "Runs each dispatch of a recording on two devices, from its recorded inputs. For\n"
                      "the first dispatch that differs, it names the instruction to blame, and says\n"
                      "whether the cause is rounding, undefined behaviour, a race or a real\n"
                      "disagreement. Exits with 1 unless every dispatch was compared and agrees.",
    .syntax.examples = "  gputrace bisect rec --against llvmpipe --rtol 1e-4\n"
                       "  gputrace bisect rec --device 0 --against 1 --dispatch 12 -o bug\n",
};
