/* gputrace steps: one recorded thread's story, from its first instruction to its last. */
#include "cli/commands/diagnostics.h"
#include "cli/commands/inputs.h"
#include "cli/commands/outputs.h"
#include "cli/commands/stepped.h"
#include "trace/report/steps_report.h"

static int run_steps(struct cli *cli)
{
    struct trace *trace = open_whole_trace(cli);
    struct steps *steps = trace ? open_chosen_steps(cli, trace) : NULL;
    if (!steps)
        return EXIT_TROUBLE;
    if (!has_option(cli, OPT_THREAD)) {
        task_fail(&cli->task, GPUTRACE_E_INVALID, "say which thread, as in --thread %" PRIu64,
                  steps->log->header->first_chosen);
        return EXIT_TROUBLE;
    }
    struct thread_steps *thread = chosen_thread(cli, steps, OPT_THREAD);
    if (!thread)
        return EXIT_TROUBLE;

    if (has_option(cli, OPT_JSON))
        print_story_json(begin_output(cli), thread);
    else
        print_story(begin_output(cli), thread, has_option(cli, OPT_INSTRUCTIONS));
    return warn_of_health(cli, trace);
}

const struct command steps_command = {
    .summary = "print what one thread executed, line by line",
    .run = run_steps,
    .syntax.command = "steps",
    .syntax.operands = "TRACE --thread N",
    .syntax.least_operands = 1,
    .syntax.most_operands = 1,
    .syntax.options = {OPT_THREAD, OPT_DISPATCH, OPT_INSTRUCTIONS, OPT_JSON},
    .syntax.own_help = {{OPT_DISPATCH, "N", "the dispatch, if several have steps"}},
    .syntax.details = "Prints one thread's assignments, branches, calls and barriers. Each has a step\n"
                      "number, which `gputrace why --step` takes. TRACE must have been made with the\n"
                      "option --steps of `run`, `capture`, `replay` or `demo`.",
    .syntax.examples = "  gputrace steps trace.bin --thread 56 --dispatch 12 --instructions\n"
                       "  gputrace steps trace.bin --thread 3072\n",
};
