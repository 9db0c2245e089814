/* gputrace doctor: describes this machine, and checks that gputrace works on one of its devices. The checks
 * are in cli/doctor/. */
#include "cli/commands/outputs.h"
#include "cli/commands/progress.h"
#include "cli/doctor/checkup_report.h"

#include <math.h>

enum { DEFAULT_SECONDS = 30 };

static void show_machine(void *printer, const struct machine *machine)
{
    print_machine(printer, machine);
}

static void show_result(void *printer, const struct check_result *result)
{
    print_check_result(printer, result);
}

static int run_doctor(struct cli *cli)
{
    progress_stop(); /* its thread must not be running at a fork */
    struct printer *printer = begin_output(cli);
    struct checkup_options options = {
        .device = cli_option(cli, OPT_DEVICE),
        .prefix = has_option(cli, OPT_CHECK) ? cli_option(cli, OPT_CHECK) : "",
        .seconds = DEFAULT_SECONDS,
        .context = printer,
    };
    if (!option_non_negative(&cli->task, &cli->arguments, OPT_TIMEOUT, &options.seconds))
        return EXIT_TROUBLE;
    if (options.seconds == 0)
        options.seconds = INFINITY;
    if (!has_option(cli, OPT_JSON)) {
        options.on_machine = show_machine;
        options.on_result = show_result;
    }

    struct checkup checkup;
    if (run_checkup(&cli->task, &options, &checkup)) {
        if (has_option(cli, OPT_JSON))
            print_checkup_json(printer, &checkup);
        else
            print_check_totals(printer, &checkup);
    }
    int status = checkup.counts[CHECK_FAILED] > 0 ? EXIT_FINDINGS : EXIT_CLEAN;
    checkup_free(&checkup);
    return status;
}

const struct command doctor_command = {
    .summary = "describe this machine, and check that gputrace works on its GPU",
    .run = run_doctor,
    .syntax.command = "doctor",
    .syntax.operands = "[--device NAME]",
    .syntax.options = {OPT_DEVICE, OPT_CHECK, OPT_TIMEOUT, OPT_JSON},
    .syntax.own_help = {{OPT_TIMEOUT, "SECONDS", "fail a check that takes longer (default: 30)"}},
    .syntax.details = "Lists the Vulkan devices, the compilers and gputrace's capture layer. Then it\n"
                      "checks gputrace on one device with built-in kernels, which need no compiler.\n"
                      "Exits with 1 if a check fails. Paste the output into a bug report.",
    .syntax.examples = "  gputrace doctor --device nvidia\n"
                       "  gputrace doctor --check watch --timeout 60 --json\n",
};
