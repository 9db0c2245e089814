/* gputrace access: what the logged memory accesses cost, warp by warp. */
#include "cli/commands/diagnostics.h"
#include "cli/commands/inputs.h"
#include "cli/commands/outputs.h"
#include "trace/report/access_report.h"

static bool has_requests(const struct accesses *accesses)
{
    for (size_t i = 0; i < accesses->sites.count; i++)
        if (accesses->sites.items[i].requests)
            return true;
    return false;
}

static void report_accesses(struct cli *cli, const struct trace *trace, const struct accesses *accesses)
{
    if (has_option(cli, OPT_JSON))
        print_accesses_json(begin_output(cli), accesses);
    else if (has_requests(accesses))
        print_accesses(begin_output(cli), trace, accesses);

    if (accesses->sites.count == 0)
        warn("%s: no addresses were logged: use dbg_global and dbg_shared, or --watch-access", trace->name);
    else if (!has_requests(accesses))
        warn("%s: no access matches the filter", trace->name);
}

static int run_access(struct cli *cli)
{
    uint64_t warp_size = 0; /* the analysis then chooses */
    if (!option_count(&cli->task, &cli->arguments, OPT_WARP, 1, MAX_WARP, &warp_size))
        return EXIT_TROUBLE;
    struct scope scope;
    if (!open_scope(cli, NULL, &scope))
        return EXIT_TROUBLE;

    struct accesses accesses = {0};
    if (analyse_accesses(&cli->task, &scope, (unsigned)warp_size, &accesses))
        report_accesses(cli, scope.trace, &accesses);
    accesses_free(&accesses);
    return warn_of_health(cli, scope.trace);
}

const struct command access_command = {
    .summary = "find poor coalescing and bank conflicts in logged memory accesses",
    .run = run_access,
    .syntax.command = "access",
    .syntax.operands = "TRACE",
    .syntax.least_operands = 1,
    .syntax.most_operands = 1,
    .syntax.options = {OPT_WARP, OPT_JSON, READING_OPTIONS},
    .syntax.details = "Groups the addresses that dbg_global, dbg_shared or --watch-access logged into\n"
                      "warp requests, and compares the cost of each access with the ideal. The costs\n"
                      "come from a model of NVIDIA's memory system, not from hardware counters.",
    .syntax.examples = "  gputrace access trace.bin\n"
                       "  gputrace access trace.bin --warp 64 --where 'dispatch == 3'\n",
};
