/* gputrace diff: compares two traces or arrays, two recordings, or two profiles. The operands say which. */
#include "cli/commands/diagnostics.h"
#include "cli/commands/inputs.h"
#include "cli/commands/outputs.h"
#include "cli/commands/recording_diff.h"
#include "gpu/spirv/steps/read_program.h"
#include "trace/profile/open_profile.h"
#include "trace/report/diff_json.h"
#include "trace/report/diff_report.h"
#include "trace/report/profile_diff_report.h"

/* ---- Traces ---- */

/* Compares the paired dispatches that both have steps, up to the first that differs. Those stay open. Returns
 * whether there are any. A filter is about entries, so with one there are none. */
static bool compare_steps(struct cli *cli, const struct diff *diff, struct step_diff *steps)
{
    struct tolerance tolerance;
    if (cli->filter || !read_tolerance(&cli->task, &cli->arguments, &tolerance))
        return false;
    for (size_t i = 0; i < diff->pairs.count && !steps_differ(steps); i++) {
        const struct dispatch *const *pair = diff->pairs.items[i].of;
        if (!pair[SIDE_A] || !pair[SIDE_B] || !pair[SIDE_A]->steps.header || !pair[SIDE_B]->steps.header)
            continue;
        for (enum side side = SIDE_A; side <= SIDE_B; side++) {
            steps_free(cli->steps[side]);
            cli->steps[side] = open_steps(&cli->task, cli->traces[side], pair[side]);
        }
        if (!task_running(&cli->task) || !diff_steps(&cli->task, cli->steps, &tolerance, steps))
            return false;
    }
    return cli->steps[SIDE_A] != NULL;
}

static void print_both_diffs(struct printer *printer, const struct diff *diff, const struct step_diff *steps)
{
    bool has_logged = !diff->equal || diff->compared > 0;
    if (steps)
        print_step_diff(printer, steps);
    if (steps && has_logged) {
        end_line(printer);
        say_line(printer, STYLE_FAINT, "In what they logged:");
    }
    if (!steps || has_logged)
        print_diff(printer, diff);
}

static int report_trace_diff(struct cli *cli, const struct diff *diff)
{
    struct trace *a = cli->traces[SIDE_A];
    struct trace *b = cli->traces[SIDE_B];
    struct step_diff step_diff = {0};
    const struct step_diff *steps = compare_steps(cli, diff, &step_diff) ? &step_diff : NULL;
    if (!task_running(&cli->task))
        return EXIT_TROUBLE;
    if (has_option(cli, OPT_JSON)) {
        print_diff_json(begin_output(cli), diff, steps);
    } else {
        print_both_diffs(begin_output(cli), diff, steps);
        warn_of_skipped_text(a);
        warn_of_skipped_text(b);
    }

    bool is_equal = diff->equal && steps_are_equal(&step_diff);
    int status_a = status_after_report(cli, a, &diff->health[SIDE_A], is_equal);
    int status_b = status_after_report(cli, b, &diff->health[SIDE_B], is_equal);
    return status_a == EXIT_TROUBLE ? EXIT_TROUBLE : status_b;
}

static int compare_traces(struct cli *cli)
{
    struct scope scopes[2];
    struct diff diff = {0};
    int status = EXIT_TROUBLE;
    cli->only_compares = true;
    if (open_and_diff(cli, scopes, &diff))
        status = report_trace_diff(cli, &diff);
    diff_free(&diff);
    return status;
}

/* ---- Profiles ---- */

static bool open_and_diff_profiles(struct cli *cli, struct profile profiles[2], struct profile_diff *diff)
{
    for (enum option_id id = 0; id < OPT_COUNT; id++)
        if (has_option(cli, id) && id != OPT_JSON && id != OPT_COLOR)
            return task_fail(&cli->task, GPUTRACE_E_INVALID,
                             "filters and tolerances are for traces: profiles take only --json");
    for (size_t i = 0; i < 2; i++)
        if (!open_profile(cli, i, &profiles[i]))
            return false;
    return diff_profiles(&cli->task, profiles, diff);
}

static int compare_profiles(struct cli *cli)
{
    struct profile profiles[2] = {0};
    struct profile_diff diff = {0};
    if (open_and_diff_profiles(cli, profiles, &diff)) {
        if (has_option(cli, OPT_JSON))
            print_profile_diff_json(begin_output(cli), &diff);
        else
            print_profile_diff(begin_output(cli), &diff);
    }

    int status = diff.equal ? EXIT_CLEAN : EXIT_FINDINGS;
    profile_diff_free(&diff);
    profile_free(&profiles[0]);
    profile_free(&profiles[1]);
    return status;
}

static int run_diff(struct cli *cli)
{
    if (compares_whole_recordings(cli))
        return compare_recordings(cli);
    if (has_option(cli, OPT_REPLAY) || has_option(cli, OPT_DEVICE)) {
        task_fail(&cli->task, GPUTRACE_E_INVALID, "--replay and --device are for two whole recordings");
        return EXIT_TROUBLE;
    }

    /* A pipe can be read only once, so what this reads stays in cli->peeked for whoever opens it next. */
    bool is_text_log = has_option(cli, OPT_PATTERN);
    if (!is_text_log && peek_at_profile(operand(cli, 0), &cli->peeked))
        return compare_profiles(cli);
    return compare_traces(cli);
}

const struct command diff_command = {
    .summary = "find where two runs first diverge, and exit with 1 if they do",
    .run = run_diff,
    .syntax.command = "diff",
    .syntax.operands = "A B",
    .syntax.least_operands = 2,
    .syntax.most_operands = 2,
    .syntax.options = {TOLERANCE_OPTIONS, OPT_TAG, OPT_REPLAY, OPT_DEVICE, OPT_JSON, READING_OPTIONS},
    .syntax.own_help = {{OPT_TAG, "TAG", "compare only this tag; may be repeated"},
                        {OPT_DEVICE, "NAME", "the device for --replay, by number or part of its name"}},
    .syntax.details = "Finds where two runs first diverge, which threads differ, and by how much.\n"
                      "A and B may be traces, arrays (.npy, .npz or .safetensors), two recordings or\n"
                      "two profiles. Threads are numbered as in B.\n"
                      "\n"
                      "Entries are paired by dispatch, global coordinates, tag name and iteration.\n"
                      "Tensor elements are paired by index, and arrays by name. The results of\n"
                      "dbg_stats and dbg_histogram are compared too. If both traces were made with\n"
                      "--steps, so are the assignments to each variable.",
    .syntax.examples = "  gputrace diff good.bin bad.bin\n"
                       "  gputrace diff cpu.bin gpu.bin --rtol 1e-5 --tag acc\n"
                       "  gputrace diff trace.bin reference.npy --tag acc --atol 1e-4\n"
                       "  gputrace diff cpu-recording gpu-recording --rtol 1e-3 --replay\n",
};
