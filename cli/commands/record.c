/* gputrace record: runs a Vulkan program under our layer, which saves the chosen dispatches with their memory
 * in a folder, so that each can be run again alone. */
#include "cli/commands/diagnostics.h"
#include "cli/commands/launch.h"
#include "cli/commands/progress.h"
#include "trace/recording/recording.h"

/* The room for entries under --on-finding. They serve only to tell whether a watch fired. */
enum { ENTRIES_FOR_FINDINGS = 1 << 16 };

/* Reads the options that say which dispatches to keep. */
static bool read_choice(struct cli *cli, struct record_settings *settings)
{
    struct task *task = &cli->task;
    settings->on_finding = has_option(cli, OPT_ON_FINDING);
    if (chosen_watches(cli) && !settings->on_finding)
        return task_fail(
            task, GPUTRACE_E_INVALID,
            "record takes a watch only with --on-finding; otherwise give the watch to `gputrace replay`");

    bool chooses_otherwise = settings->on_finding || has_option(cli, OPT_DISPATCH);
    settings->max_per_kernel = chooses_otherwise ? 0 : DEFAULT_PER_KERNEL;
    if (!option_count(task, &cli->arguments, OPT_SKIP, 0, UINT32_MAX, &settings->skip))
        return false;
    return option_count(task, &cli->arguments, OPT_MAX_PER_KERNEL, 0, UINT32_MAX, &settings->max_per_kernel);
}

static bool read_settings(struct cli *cli, struct record_settings *settings)
{
    const char *folder = cli_option(cli, OPT_OUTPUT);
    if (!folder || !*folder || strlen(folder) >= sizeof settings->folder)
        return task_fail(&cli->task, GPUTRACE_E_INVALID, "say which folder to write, as in -o recording");
    snprintf(settings->folder, sizeof settings->folder, "%s", folder);

    if (!read_choice(cli, settings))
        return false;
    return recording_check_folder(&cli->task, folder);
}

/* Names the dispatch that had a finding, and the first that could not be recorded. Returns how many could
 * not. */
static size_t tell_of_notable_dispatches(const struct recording *recording)
{
    size_t skipped = 0;
    for (size_t i = 0; i < recording->jobs.count; i++) {
        const struct job *job = &recording->jobs.items[i];
        if (job->skipped && skipped == 0)
            warn("dispatch %" PRIu32 " (%s) cannot be recorded: %s", job->number, job->kernel, job->skipped);
        if (job->skipped)
            skipped++;
        if (job->finding)
            warn("dispatch %" PRIu32 " (%s) had %s", job->number, job->kernel, job->finding);
    }
    return skipped;
}

static void tell_what_was_recorded(const struct recording *recording, const struct capture_report *report)
{
    size_t skipped = tell_of_notable_dispatches(recording);
    struct text remark = {0};
    if (skipped)
        text_format(&remark, "; %zu could not be recorded", skipped);
    else if (recording->jobs.count == 0 && report->why_empty && !recording->incomplete)
        text_format(&remark, ": %s", report->why_empty);
    warn("wrote %s: %s of %s%s", recording->folder, brief_count(recording->jobs.count - skipped).text,
         brief_plural(report->dispatches, "dispatch", "dispatches").text, text_string(&remark));
    text_free(&remark);

    if (recording->incomplete)
        warn("%s: incomplete: %s", recording->folder, recording->incomplete);
}

static int run_record(struct cli *cli)
{
    progress_stop(); /* the recorded program has the terminal */
    struct record_settings settings = {0};
    struct capture_options options;
    if (!read_settings(cli, &settings) || !read_capture_options(cli, &options))
        return EXIT_TROUBLE;
    options.recording = &settings;
    options.max_entries = settings.on_finding ? ENTRIES_FOR_FINDINGS : 0;
    if (settings.on_finding && !options.watches)
        options.watches = WATCH_NAN;

    struct capture_report report = {0};
    if (!capture_program(&cli->task, &options, &report))
        return EXIT_TROUBLE;

    struct recording recording = {0};
    if (report.kept_old_output)
        tell_of_kept_output(cli, &report);
    else if (recording_open(&cli->task, settings.folder, &recording))
        tell_what_was_recorded(&recording, &report);
    recording_free(&recording);
    return report.status;
}

const struct command record_command = {
    .summary = "save a Vulkan program's dispatches, so that they can be replayed",
    .runs_program = true,
    .run = run_record,
    .syntax.command = "record",
    .syntax.operands = "-o DIR -- PROGRAM [ARGUMENT...]",
    .syntax.least_operands = 1,
    .syntax.most_operands = SIZE_MAX,
    .syntax.options = {OPT_OUTPUT, OPT_KERNEL, OPT_SKIP, OPT_MAX_PER_KERNEL, OPT_DISPATCH, OPT_ON_FINDING,
                       FINDING_WATCH_OPTIONS, OPT_TAGS, OPT_TIMEOUT},
    .syntax.own_help = {{OPT_OUTPUT, "DIR", "the folder to write the recording to"},
                        {OPT_DISPATCH, "N|A..B", "only this dispatch, or these"},
                        {OPT_TAGS, "FILE",
                         "a .tags.json from `gputrace preprocess`; repeat it for\n"
                         "several kernels"}},
    .syntax.details = "Runs a Vulkan program, and saves some of its dispatches as a recording: each\n"
                      "one's kernel, constants and grid, and its memory before and after. Dispatches\n"
                      "are numbered as `capture` numbers them. Exits with the program's status.",
    .syntax.examples = "  gputrace record --kernel 'mul_mat' -o rec -- ./program\n"
                       "  gputrace record --on-finding -o rec -- ./program\n"
                       "  gputrace summary rec\n",
};
