/* gputrace capture */
#include "cli/cli.h"
#include "gpu/capture/capture.h"
#include "trace/format/readers.h"
#include "trace/query/only.h"
#include "trace/report/describe.h"

#include <sys/stat.h>

enum { MAX_ONLY_BYTES = 1024 };

/* Its tags can be judged only against each kernel, but its shape can be now. */
static bool check_only(struct cli *cli, const char *text)
{
    if (strlen(text) >= MAX_ONLY_BYTES)
        return fail_option(&cli->task, OPT_ONLY, text, "a filter of under 1024 bytes");
    cli->filter = parse_user_filter(cli, text);
    if (cli->filter && !only_check(&cli->task, cli->filter, &cli->bad_offset))
        cli->bad_filter = text;
    return task_running(&cli->task);
}

static bool read_options(struct cli *cli, struct capture_options *options)
{
    struct task *task = &cli->task;
    *options = (struct capture_options){.only = cli_option(cli, OPT_ONLY),
                                        .tag_files = cli->arguments.values[OPT_TAGS],
                                        .max_entries = DEFAULT_CAPTURE_ENTRIES,
                                        .watch_nan = cli_option(cli, OPT_WATCH_NAN)};
    bool ok =
        option_count(task, &cli->arguments, OPT_MAX_ENTRIES, 0, UINT64_MAX - 1, &options->max_entries) &&
        option_tolerance(task, &cli->arguments, OPT_TIMEOUT, &options->timeout) &&
        (!options->only || check_only(cli, options->only)) &&
        (options->trace_path = output_path(cli, "trace.bin", true)) &&
        LIST_PUSH(task, &cli->arguments.operands, NULL);
    options->command = (char *const *)cli->arguments.operands.items;
    return ok && (strcmp(options->trace_path, "-") != 0 ||
                  task_fail(task, GPUTRACE_E_INVALID, "standard output is the program's: give -o a file"));
}

static void tell_first_finding(const char *path, const finding_list *findings)
{
    struct text text = {0};
    describe_finding(findings->items, &text);
    text_add(&text, ", in ");
    describe_dispatch(findings->items->first.dispatch, &text);
    warn("%s, first: %s", brief_plural(findings->count, "finding", "findings").text, text_string(&text));
    warn("see `gputrace summary %s`, or gputrace-tui", path);
    text_free(&text);
}

/* A pipe or a device cannot be read back. */
static void tell_outcome(struct cli *cli, const char *path)
{
    struct stat status;
    struct summary summary = {0};
    struct trace *trace = stat(path, &status) == 0 && S_ISREG(status.st_mode)
                              ? cli->traces[0] = trace_open(&cli->task, path, NULL)
                              : NULL;
    if (trace && summarise(&cli->task, &(struct scope){.trace = trace}, &summary)) {
        warn("wrote %s: %s in %s", path, brief_plural(summary.entries, "entry", "entries").text,
             brief_plural(trace->dispatches.count, "dispatch", "dispatches").text);
        for (size_t i = 0; i < trace->notes.count; i++)
            warn("%s: %s", path, trace->notes.items[i]);
        warn_about(cli, trace);
        if (summary.findings.count)
            tell_first_finding(path, &summary.findings);
    }
    summary_free(&summary);
}

int command_capture(struct cli *cli)
{
    struct capture_options options;
    struct capture_report report = {0};
    progress_stop(); /* the terminal is the program's */
    if (!read_options(cli, &options) || !capture_program(&cli->task, &options, &report))
        return EXIT_TROUBLE;
    if (report.max_entries_lowered)
        warn("--max-entries was lowered to the limit of the device");
    if (report.why_empty)
        warn("wrote %s, with %s and no entries: %s", options.trace_path,
             brief_plural(report.dispatches, "dispatch", "dispatches").text, report.why_empty);
    else
        tell_outcome(cli, options.trace_path);
    return report.status;
}
