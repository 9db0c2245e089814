/* gputrace hist: a histogram of one tag's entries, and the one that dbg_histogram gathered on the device. */
#include "cli/commands/diagnostics.h"
#include "cli/commands/outputs.h"
#include "cli/commands/tag_scope.h"
#include "trace/base/parse.h"
#include "trace/report/histogram_report.h"

/* Reads LO,HI into the options, which must already say whether the bins are logarithmic. */
static bool parse_range(const char *text, struct histogram_options *options)
{
    const char *comma = strchr(text, ',');
    if (!comma)
        return false;
    struct brief lo = brief("%.*s", (int)(comma - text), text);
    if (!parse_finite(lo.text, &options->lo) || !parse_finite(comma + 1, &options->hi))
        return false;
    if (options->logarithmic && options->lo <= 0)
        return false;
    return options->lo < options->hi;
}

static bool read_histogram_options(struct cli *cli, struct histogram_options *options)
{
    uint64_t bins = HISTOGRAM_BINS;
    if (!option_count(&cli->task, &cli->arguments, OPT_BINS, 1, MAX_HISTOGRAM_BINS, &bins))
        return false;

    const char *range = cli_option(cli, OPT_RANGE);
    *options = (struct histogram_options){
        .bins = bins,
        .has_range = range != NULL,
        .logarithmic = has_option(cli, OPT_LOG),
        .fits_integers = !has_option(cli, OPT_BINS) && !has_option(cli, OPT_JSON),
    };
    if (range && !parse_range(range, options))
        return fail_option(&cli->task, OPT_RANGE, range,
                           options->logarithmic ? "LO,HI with 0 < LO < HI"
                                                : "LO,HI with LO < HI, as in -1,1");
    return true;
}

/* Whether the options ask for other bins than the device used. A range is welcome if the file lacks one. */
static bool asks_for_other_bins(const struct histogram_options *options,
                                const struct device_histogram *device)
{
    bool file_has_range = !(device->flags & HISTOGRAM_NO_RANGE);
    return options->bins != HISTOGRAM_BINS || options->logarithmic || (options->has_range && file_has_range);
}

static void print_tag_histograms(struct cli *cli, const struct tag_scope *found,
                                 const struct histogram_options *options)
{
    struct task *task = &cli->task;
    const struct tag_summary whole = tag_with_indices(found->tag);
    const struct tag_summary *tag = has_option(cli, OPT_JSON) ? &whole : found->tag;
    if (tag->entries.count == 0 && !tag->histogram && tag->device) {
        task_fail(task, GPUTRACE_E_INVALID,
                  "\"%.100s\" has only statistics: see `gputrace stats`, or add dbg_histogram to the kernel",
                  tag->name);
        return;
    }
    bool only_on_device = tag->entries.count == 0 && tag->histogram;
    if (only_on_device && asks_for_other_bins(options, tag->histogram))
        warn("\"%s\" was binned on the device, so its bins and range cannot be changed", tag->name);

    struct histogram histograms[2] = {0};
    struct histogram *of_entries = only_on_device ? NULL : &histograms[0];
    struct histogram *of_device = tag->histogram ? &histograms[1] : NULL;
    if (of_entries)
        histogram_of_entries(task, found->scope.trace, found->scope.selection, tag, options, of_entries);
    if (of_device && task_running(task))
        histogram_of_device(task, tag->histogram, options, of_device);

    if (task_running(task)) {
        if (has_option(cli, OPT_JSON))
            print_histograms_json(begin_output(cli), of_entries, of_device);
        else
            print_histograms(begin_output(cli), tag->name, of_entries, of_device);
    }
    histogram_free(&histograms[0]);
    histogram_free(&histograms[1]);
}

static int run_hist(struct cli *cli)
{
    struct histogram_options options;
    if (!read_histogram_options(cli, &options))
        return EXIT_TROUBLE;

    struct tag_scope found;
    if (open_tag(cli, &found))
        print_tag_histograms(cli, &found, &options);
    tag_scope_free(&found);
    return warn_of_health(cli, cli->traces[0]);
}

const struct command hist_command = {
    .summary = "print a histogram of one tag",
    .run = run_hist,
    .syntax.command = "hist",
    .syntax.operands = "TRACE TAG",
    .syntax.least_operands = 2,
    .syntax.most_operands = 2,
    .syntax.options = {OPT_BINS, OPT_RANGE, OPT_LOG, OPT_JSON, READING_OPTIONS},
    .syntax.details = "Prints a histogram of the tag's entries, and the one that dbg_histogram gathered\n"
                      "on the device.",
    .syntax.examples = "  gputrace hist trace.bin prob --log\n"
                       "  gputrace hist trace.bin score --bins 16 --range -4,4\n",
};
