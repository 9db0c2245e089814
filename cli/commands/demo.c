/* gputrace demo: runs one of the kernels in demo/ and saves its trace, or lists them. */
#include "demo/demo.h"
#include "cli/commands/diagnostics.h"
#include "cli/commands/launch.h"
#include "cli/commands/outputs.h"
#include "trace/format/binary/saved.h"

enum { NAME_WIDTH = 13 };

static int list_demos(struct cli *cli)
{
    struct printer *printer = begin_output(cli);
    for (const struct demo *demo = demos; demo->name; demo++) {
        say_padded(printer, STYLE_STRONG, demo->name, -NAME_WIDTH);
        say_line(printer, STYLE_PLAIN, "%s", demo->about);
    }
    warn("run one with `gputrace demo NAME -o TRACE`, or explore it with `gputrace-tui --demo NAME`");
    return EXIT_CLEAN;
}

static bool asks_for_a_run(const struct cli *cli)
{
    return operand(cli, 0) || has_option(cli, OPT_OUTPUT) || has_option(cli, OPT_FIXED) ||
           chosen_watches(cli);
}

static int run_demo(struct cli *cli)
{
    if (!asks_for_a_run(cli))
        return list_demos(cli);

    const struct demo *demo = find_demo(&cli->task, operand(cli, 0));
    if (!demo)
        return EXIT_TROUBLE;
    const char *path = output_path(cli, "trace.bin", OUTPUT_BINARY);
    if (!path)
        return EXIT_TROUBLE;

    struct demo_options options = {
        .device = cli_option(cli, OPT_DEVICE),
        .compiler = cli_option(cli, OPT_COMPILER),
        .fixed = has_option(cli, OPT_FIXED),
        .watches = chosen_watches(cli),
        .without_logging = has_option(cli, OPT_NO_LOGGING),
    };
    if (!read_step_request(cli, &options.steps))
        return EXIT_TROUBLE;
    gputrace_error why_not_run;
    cli->traces[0] = demo_trace(&cli->task, demo, &options, &why_not_run);
    if (!cli->traces[0])
        return EXIT_TROUBLE;
    if (why_not_run.status != GPUTRACE_OK)
        warn("%s; using a bundled recording of the same kernel", why_not_run.message);

    if (trace_save(&cli->task, cli->traces[0], NULL, path) && asks_for_steps(&options.steps)) {
        tell_notes(cli->traces[0]);
        tell_of_steps(cli->traces[0], path);
    }
    return EXIT_CLEAN;
}

const struct command demo_command = {
    .summary = "run a built-in kernel that has a planted bug",
    .run = run_demo,
    .syntax.command = "demo",
    .syntax.operands = "[NAME] -o TRACE",
    .syntax.most_operands = 1,
    .syntax.options = {OPT_OUTPUT, OPT_FIXED, OPT_WATCH_ALL, OPT_WATCH_NAN, OPT_WATCH_RACES,
                       OPT_WATCH_UNDEFINED, OPT_WATCH_SUSPECT, STEP_OPTIONS, OPT_NO_LOGGING, OPT_DEVICE,
                       OPT_COMPILER},
    .syntax.own_help = {{OPT_OUTPUT, "TRACE", "the trace to write; compressed if it ends in .zst"}},
    .syntax.details = "Runs a built-in kernel that has a planted bug, and saves its trace. NAME is\n"
                      "softmax by default. With no arguments, it lists the demos.",
    .syntax.examples = "  gputrace demo gemm -o bad.bin\n"
                       "  gputrace demo gemm --fixed -o good.bin\n",
};
