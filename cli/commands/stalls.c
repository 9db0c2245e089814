/* gputrace stalls: why warps wait, from an Nsight Compute profile or a listing of SASS. */
#include "cli/commands/choosers.h"
#include "cli/commands/inputs.h"
#include "cli/commands/outputs.h"
#include "trace/report/stalls_json.h"
#include "trace/report/stalls_report.h"

/* Removes the kernels that --kernel does not match. */
static bool keep_chosen_kernels(struct cli *cli, struct profile *profile)
{
    regex_t wanted;
    if (!compile_kernel_regex(cli, &wanted))
        return false;

    size_t kept = 0;
    for (size_t i = 0; i < profile->kernels.count; i++) {
        struct profiled_kernel *kernel = &profile->kernels.items[i];
        if (kernel_matches(&wanted, kernel->name))
            profile->kernels.items[kept++] = *kernel;
        else
            profiled_kernel_free(kernel);
    }
    profile->kernels.count = kept;
    regfree(&wanted);

    if (kept == 0)
        return task_fail(&cli->task, GPUTRACE_E_INVALID,
                         "no kernel matches --kernel: leave it out to see them all");
    return true;
}

static int run_stalls(struct cli *cli)
{
    struct profile profile = {0};
    if (open_profile(cli, 0, &profile) && keep_chosen_kernels(cli, &profile)) {
        if (has_option(cli, OPT_JSON))
            print_profile_json(begin_output(cli), &profile);
        else
            print_profile(begin_output(cli), &profile);
    }
    profile_free(&profile);
    return EXIT_CLEAN;
}

const struct command stalls_command = {
    .summary = "explain why warps stall, from an Nsight Compute profile or SASS",
    .run = run_stalls,
    .syntax.command = "stalls",
    .syntax.operands = "FILE",
    .syntax.least_operands = 1,
    .syntax.most_operands = 1,
    .syntax.options = {OPT_KERNEL, OPT_JSON},
    .syntax.details = "Explains where warps stall, and why. FILE is Nsight Compute's source page as\n"
                      "CSV, a .ncu-rep if ncu is on PATH, or the output of `cuobjdump -sass` or\n"
                      "nvdisasm. gputrace-tui can browse FILE, and `gputrace diff` compares two.",
    .syntax.examples = "  gputrace stalls profile.ncu-rep --kernel gemm\n"
                       "  cuobjdump -sass program | gputrace stalls -\n",
};
