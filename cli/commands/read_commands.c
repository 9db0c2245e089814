/* The commands that take a whole trace: summary, check, dump, diff, report and convert. */
#include "cli/commands/cli.h"
#include "cli/html/page.h"
#include "trace/format/binary/saved.h"
#include "trace/profile/open_profile.h"

/* A text report says itself why a trace is incomplete, but trouble belongs on standard error too. */
static int exit_status(struct cli *cli, struct trace *trace, const struct health *health, bool passed)
{
    if (health->trouble || cli_option(cli, OPT_JSON))
        warn_about(cli, trace);
    return health->trouble ? EXIT_TROUBLE : passed ? EXIT_CLEAN : EXIT_FINDINGS;
}

static int summarise_trace(struct cli *cli, bool is_check)
{
    struct scope scope;
    struct summary summary = {0};
    int status = EXIT_TROUBLE;
    if (open_scope(cli, NULL, &scope) && summarise(&cli->task, &scope, &summary)) {
        if (cli_option(cli, OPT_JSON))
            print_summary_json(begin_output(cli), &scope, &summary);
        else
            print_summary(begin_output(cli), &scope, &summary, !is_check);
        status = exit_status(cli, scope.trace, &summary.health, !is_check || summary_is_clean(&summary));
    }
    summary_free(&summary);
    return status;
}

int command_summary(struct cli *cli)
{
    return is_whole_recording(cli, 0) ? summarise_recording(cli) : summarise_trace(cli, false);
}

int command_check(struct cli *cli)
{
    return summarise_trace(cli, true);
}

static bool choose_format(struct cli *cli, enum dump_format *format)
{
    static const char *const names[] = {
        [DUMP_TEXT] = "text", [DUMP_CSV] = "csv", [DUMP_JSONL] = "jsonl", [DUMP_JSON] = "json"};
    const char *name = cli_option(cli, OPT_FORMAT);
    name = name ? name : names[cli_option(cli, OPT_JSON) ? DUMP_JSON : DUMP_TEXT];
    if (cli_option(cli, OPT_FOLD) && cli_option(cli, OPT_PIVOT))
        return task_fail(&cli->task, GPUTRACE_E_INVALID, "give --fold or --pivot, not both");
    for (*format = DUMP_TEXT; *format < COUNT_OF(names); ++*format)
        if (strcmp(name, names[*format]) == 0)
            return true;
    return fail_option(&cli->task, OPT_FORMAT, name, "text, csv or jsonl");
}

int command_dump(struct cli *cli)
{
    struct scope scope;
    struct index index = {0};
    enum dump_format format = DUMP_TEXT;
    if (choose_format(cli, &format) && open_scope(cli, NULL, &scope) &&
        index_whole_threads(&cli->task, scope.trace, scope.selection, &index)) {
        if (cli_option(cli, OPT_PIVOT))
            print_pivot(begin_output(cli), &scope, &index, format);
        else
            print_entries(begin_output(cli), &scope, &index, format, cli_option(cli, OPT_FOLD));
        if (scope.filter && index.count == 0 && format == DUMP_TEXT)
            warn("no entry matches %s", scope.filter->text);
    }
    index_free(&index);
    return warn_about(cli, cli->traces[0]);
}

/* A misspelt --tag would otherwise compare nothing, and pass. */
static bool check_tags_exist(struct cli *cli, const struct diff *diff)
{
    const string_list *wanted = &cli->arguments.values[OPT_TAG];
    for (size_t i = 0; i < wanted->count; i++) {
        bool found = false;
        for (size_t t = 0; t < diff->tags.count && !found; t++)
            found = strcmp(diff->tags.items[t].name, wanted->items[i]) == 0;
        for (int side = SIDE_A; side <= SIDE_B && cli->traces[side] && !found; side++) {
            tag_list tags;
            found = summarise_tags(&cli->task, &(struct scope){.trace = cli->traces[side]}, &tags, NULL) &&
                    find_tag(&tags, wanted->items[i]);
            tag_list_free(&tags);
        }
        if (!found)
            return task_fail(&cli->task, GPUTRACE_E_INVALID, "%s tag \"%.100s\": `gputrace stats` lists them",
                             cli->traces[SIDE_B] ? "neither trace has a" : "the trace has no",
                             wanted->items[i]);
    }
    return true;
}

int command_diff(struct cli *cli)
{
    if (is_whole_recording(cli, 0) && is_whole_recording(cli, 1))
        return compare_recordings(cli);
    if (!cli_option(cli, OPT_PATTERN) && peek_at_profile(operand(cli, 0), &cli->peeked))
        return compare_profiles(cli);
    const string_list *tags = &cli->arguments.values[OPT_TAG];
    struct scope scopes[2];
    struct tolerance tolerance;
    struct diff diff = {0};
    int status = EXIT_TROUBLE;
    if (read_tolerance(&cli->task, &cli->arguments, &tolerance) && open_both_scopes(cli, tags, scopes) &&
        diff_traces(&cli->task, scopes, &tolerance, 0, &diff) && check_tags_exist(cli, &diff)) {
        (cli_option(cli, OPT_JSON) ? print_diff_json : print_diff)(begin_output(cli), &diff);
        for (int side = SIDE_A; side <= SIDE_B && !cli_option(cli, OPT_JSON); side++)
            warn_of_skipped_text(scopes[side].trace);
        status = exit_status(cli, scopes[0].trace, &diff.health[SIDE_A], diff.equal);
        int b_status = exit_status(cli, scopes[1].trace, &diff.health[SIDE_B], diff.equal);
        status = MAX(status, b_status);
    }
    diff_free(&diff);
    return status;
}

int command_report(struct cli *cli)
{
    const char *path = output_path(cli, "report.html", false);
    const string_list *tags = &cli->arguments.values[OPT_TAG];
    struct scope scopes[2];
    struct tolerance tolerance;
    struct diff diff = {0};
    bool two = operand(cli, 1);
    bool ok =
        path && read_tolerance(&cli->task, &cli->arguments, &tolerance) &&
        (two ? open_both_scopes(cli, tags, scopes) && diff_traces(&cli->task, scopes, &tolerance, 0, &diff)
             : open_scope(cli, tags, scopes)) &&
        check_tags_exist(cli, &diff);
    if (ok && write_page(&cli->task, scopes, two ? &diff : NULL, path))
        warn("wrote %s", strcmp(path, "-") ? path : "standard output");
    diff_free(&diff);
    int status = warn_about(cli, cli->traces[0]);
    return two && status == EXIT_CLEAN ? warn_about(cli, cli->traces[1]) : status;
}

int command_convert(struct cli *cli)
{
    struct scope scope;
    const char *path = output_path(cli, "trace.bin", true);
    if (path && open_scope(cli, NULL, &scope)) {
        char *earlier = scope.trace->only;
        if (scope.filter) {
            scope.trace->only = NULL;
            trace_note(&cli->task, &scope.trace->only, earlier ? "(%s) && (%s)" : "%s", scope.filter->text,
                       earlier);
            free(earlier);
        }
        trace_save(&cli->task, scope.trace, scope.selection, path);
    }
    return warn_about(cli, cli->traces[0]);
}
