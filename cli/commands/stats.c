/* gputrace stats: a table of every tag's statistics, or one tag's in full. Of a recording, it takes every
 * output of every dispatch. */
#include "cli/commands/diagnostics.h"
#include "cli/commands/inputs.h"
#include "cli/commands/outputs.h"
#include "cli/commands/tag_scope.h"
#include "cli/commands/whole_recording.h"
#include "trace/report/output_report.h"
#include "trace/report/tag_report.h"

static void print_one_tag(struct cli *cli, const struct tag_summary *tag)
{
    struct printer *printer = begin_output(cli);
    if (has_option(cli, OPT_JSON)) {
        struct json json = json_begin(printer);
        json_tag_members(&json, tag);
        json_finish(printer, &json);
    } else {
        print_tag_details(printer, tag);
    }
}

static void print_all_tags(struct cli *cli, const tag_list *tags)
{
    struct printer *printer = begin_output(cli);
    if (has_option(cli, OPT_JSON)) {
        struct json json = json_begin(printer);
        json_tags(&json, tags);
        json_finish(printer, &json);
    } else {
        print_tag_table(printer, tags->items, tags->count, SIZE_MAX);
    }
}

static int print_all_outputs(struct cli *cli)
{
    struct whole_recording whole;
    if (open_whole_recording(cli, NULL, &whole)) {
        struct printer *printer = begin_output(cli);
        if (has_option(cli, OPT_JSON)) {
            struct json json = json_begin(printer);
            json_extent_of_recording(&json, &whole.recording, &whole.list);
            json_outputs_as_tags(&json, &whole.list);
            json_first_nan(&json, &whole.first_nan);
            json_finish(printer, &json);
        } else {
            print_output_table(printer, &whole.list);
            print_first_nan(printer, &whole.recording, &whole.list, &whole.first_nan);
        }
        warn_of_unrecorded(&whole);
    }
    whole_recording_free(&whole);
    return EXIT_CLEAN;
}

static int run_stats(struct cli *cli)
{
    if (takes_all_outputs(cli))
        return print_all_outputs(cli);
    if (operand(cli, 1)) {
        struct tag_scope found;
        if (open_tag(cli, &found))
            print_one_tag(cli, found.tag);
        tag_scope_free(&found);
    } else {
        struct scope scope;
        tag_list tags = {0};
        if (open_scope(cli, NULL, &scope) && summarise_tags(&cli->task, &scope, &tags, NULL))
            print_all_tags(cli, &tags);
        tag_list_free(&tags);
    }
    return warn_of_health(cli, cli->traces[0]);
}

const struct command stats_command = {
    .summary = "print each tag's count, min, max and mean",
    .run = run_stats,
    .syntax.command = "stats",
    .syntax.operands = "TRACE|DIR [TAG]",
    .syntax.least_operands = 1,
    .syntax.most_operands = 2,
    .syntax.options = {OPT_JSON, READING_OPTIONS},
    .syntax.details = "Prints the count, min, max and mean of each tag's entries, and the statistics\n"
                      "that dbg_stats gathered on the device. For a recording, it covers every output\n"
                      "of every dispatch, unless the options pick one.",
    .syntax.examples = "  gputrace stats trace.bin\n"
                       "  gputrace stats trace.bin prob --where 'y < 48' --json\n",
};
