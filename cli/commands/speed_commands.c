/* gputrace access, gputrace stalls, and the diff of two profiles. */
#include "cli/commands/cli.h"
#include "cli/commands/launch_options.h"
#include "trace/profile/open_profile.h"
#include "trace/report/access_report.h"
#include "trace/report/stalls_report.h"

static bool has_requests(const struct accesses *accesses)
{
    for (size_t i = 0; i < accesses->sites.count; i++)
        if (accesses->sites.items[i].requests)
            return true;
    return false;
}

int command_access(struct cli *cli)
{
    struct scope scope;
    struct accesses accesses = {0};
    uint64_t warp = 0;
    if (option_count(&cli->task, &cli->arguments, OPT_WARP, 1, MAX_WARP, &warp) &&
        open_scope(cli, NULL, &scope) && analyse_accesses(&cli->task, &scope, (unsigned)warp, &accesses)) {
        if (cli_option(cli, OPT_JSON))
            print_accesses_json(begin_output(cli), &accesses);
        else if (has_requests(&accesses))
            print_accesses(begin_output(cli), scope.trace, &accesses);
        if (!has_requests(&accesses))
            warn(accesses.sites.count
                     ? "%s: no access matches the filter"
                     : "%s: no addresses were logged: use dbg_global and dbg_shared, or --watch-access",
                 scope.trace->name);
    }
    accesses_free(&accesses);
    return warn_about(cli, cli->traces[0]);
}

static bool keep_chosen_kernels(struct cli *cli, struct profile *profile)
{
    regex_t wanted;
    size_t kept = 0;
    if (!compile_kernel_regex(cli, &wanted))
        return false;
    for (size_t i = 0; i < profile->kernels.count; i++) {
        if (regexec(&wanted, profile->kernels.items[i].name, 0, NULL, 0) == 0)
            profile->kernels.items[kept++] = profile->kernels.items[i];
        else
            profiled_kernel_free(&profile->kernels.items[i]);
    }
    regfree(&wanted);
    profile->kernels.count = kept;
    return kept || task_fail(&cli->task, GPUTRACE_E_INVALID,
                             "no kernel matches --kernel: leave it out to see them all");
}

static bool open_profile(struct cli *cli, size_t number, struct profile *profile)
{
    if (open_profile_operand(&cli->task, operand(cli, number), &cli->peeked, profile) && profile->is_cut)
        warn("%s: incomplete: its last line is cut short, and was left out", profile->name);
    return task_running(&cli->task);
}

int command_stalls(struct cli *cli)
{
    struct profile profile = {0};
    if (open_profile(cli, 0, &profile) && keep_chosen_kernels(cli, &profile))
        (cli_option(cli, OPT_JSON) ? print_profile_json : print_profile)(begin_output(cli), &profile);
    profile_free(&profile);
    return EXIT_CLEAN;
}

int compare_profiles(struct cli *cli)
{
    struct profile profiles[2] = {0};
    struct profile_diff diff = {0};
    for (enum option_id id = 0; id < OPT_COUNT; id++)
        if (cli_option(cli, id) && id != OPT_JSON && id != OPT_COLOR)
            task_fail(&cli->task, GPUTRACE_E_INVALID,
                      "filters and tolerances are for traces: profiles take only --json");
    if (task_running(&cli->task) && open_profile(cli, 0, &profiles[0]) &&
        open_profile(cli, 1, &profiles[1]) && diff_profiles(&cli->task, profiles, &diff))
        (cli_option(cli, OPT_JSON) ? print_profile_diff_json : print_profile_diff)(begin_output(cli), &diff);
    profile_diff_free(&diff);
    profile_free(&profiles[0]);
    profile_free(&profiles[1]);
    return diff.equal ? EXIT_CLEAN : EXIT_FINDINGS;
}
