/* gputrace capture and gputrace record */
#include "cli/commands/launch_options.h"
#include "gpu/capture/session/capture.h"
#include "trace/open/open.h"
#include "trace/query/only.h"
#include "trace/recording/recording.h"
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
                                        .watches = chosen_watches(cli)};
    bool ok =
        option_count(task, &cli->arguments, OPT_MAX_ENTRIES, 0, UINT64_MAX - 1, &options->max_entries) &&
        option_non_negative(task, &cli->arguments, OPT_TIMEOUT, &options->timeout) &&
        (!options->only || check_only(cli, options->only)) && LIST_PUSH(task, &cli->arguments.operands, NULL);
    options->command = (char *const *)cli->arguments.operands.items;
    return ok;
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
    if (read_options(cli, &options) && (options.trace_path = output_path(cli, "trace.bin", true)) &&
        strcmp(options.trace_path, "-") == 0)
        task_fail(&cli->task, GPUTRACE_E_INVALID, "standard output is the program's: give -o a file");
    if (!task_running(&cli->task) || !capture_program(&cli->task, &options, &report))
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

/* ---- Recording ---- */

enum { DEFAULT_PER_KERNEL = 4, ENTRIES_FOR_FINDINGS = 1 << 16 };

static bool read_settings(struct cli *cli, struct record_settings *settings)
{
    struct task *task = &cli->task;
    const char *folder = cli_option(cli, OPT_OUTPUT), *kernel = cli_option(cli, OPT_KERNEL);
    regex_t regex;
    settings->on_finding = cli_option(cli, OPT_ON_FINDING);
    settings->max_per_kernel = settings->on_finding || cli_option(cli, OPT_DISPATCH) ? 0 : DEFAULT_PER_KERNEL;
    if (!folder || !*folder || strlen(folder) >= sizeof settings->folder)
        return task_fail(task, GPUTRACE_E_INVALID, "say which folder to write, as in -o recording");
    if (kernel && strlen(kernel) >= sizeof settings->kernel)
        return fail_option(task, OPT_KERNEL, kernel, "under 1024 bytes");
    if (chosen_watches(cli) && !settings->on_finding)
        return task_fail(task, GPUTRACE_E_INVALID,
                         "a watch goes with --on-finding; or record without it, and give it to `replay`");
    if (!compile_kernel_regex(cli, &regex))
        return false;
    regfree(&regex);
    snprintf(settings->folder, sizeof settings->folder, "%s", folder);
    snprintf(settings->kernel, sizeof settings->kernel, "%s", kernel ? kernel : "");
    return option_count(task, &cli->arguments, OPT_SKIP, 0, UINT32_MAX, &settings->skip) &&
           option_count(task, &cli->arguments, OPT_MAX_PER_KERNEL, 0, UINT32_MAX,
                        &settings->max_per_kernel) &&
           read_dispatch_range(cli, &settings->first, &settings->last) &&
           recording_check_folder(task, folder);
}

static void tell_what_was_recorded(const struct recording *recording, const struct capture_report *report)
{
    size_t skipped = 0;
    for (size_t i = 0; i < recording->jobs.count; i++) {
        const struct job *job = &recording->jobs.items[i];
        if (job->skipped && skipped++ == 0)
            warn("dispatch %" PRIu32 " (%s) cannot be recorded: %s", job->number, job->kernel, job->skipped);
        if (job->finding)
            warn("dispatch %" PRIu32 " (%s) had %s", job->number, job->kernel, job->finding);
    }
    warn("wrote %s: %s of %s%s%s%s", recording->folder, brief_count(recording->jobs.count - skipped).text,
         brief_plural(report->dispatches, "dispatch", "dispatches").text,
         skipped ? brief("; %zu could not be recorded", skipped).text : "", recording->jobs.count ? "" : ": ",
         recording->jobs.count || !report->why_empty ? "" : report->why_empty);
    if (recording->incomplete)
        warn("%s: incomplete: %s", recording->folder, recording->incomplete);
}

int command_record(struct cli *cli)
{
    struct capture_options options;
    struct capture_report report = {0};
    struct record_settings settings = {0};
    struct recording recording = {0};
    progress_stop();
    if (!read_settings(cli, &settings) || !read_options(cli, &options))
        return EXIT_TROUBLE;
    options.recording = &settings;
    options.max_entries = settings.on_finding ? ENTRIES_FOR_FINDINGS : 0;
    options.watches = settings.on_finding && !options.watches ? WATCH_NAN : options.watches;
    if (capture_program(&cli->task, &options, &report) &&
        recording_open(&cli->task, settings.folder, &recording))
        tell_what_was_recorded(&recording, &report);
    recording_free(&recording);
    return report.status;
}
