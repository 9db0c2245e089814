/* Opens the traces and profiles that a command reads, and applies its filters to them. */
#include "cli/commands/inputs.h"

#include "cli/commands/diagnostics.h"
#include "trace/base/path.h"

/* Whether any option is given that says which binding of a recording to open. */
static bool picks_a_binding(const struct cli *cli)
{
    return has_option(cli, OPT_DISPATCH) || has_option(cli, OPT_BINDING) || has_option(cli, OPT_BEFORE);
}

bool is_whole_recording(const struct cli *cli, size_t operand_number)
{
    return is_folder(operand(cli, operand_number)) && !picks_a_binding(cli) && !has_option(cli, OPT_AS) &&
           !has_option(cli, OPT_WHERE);
}

static bool check_binding_options(struct cli *cli)
{
    bool has_recording = is_folder(operand(cli, 0)) || (operand(cli, 1) && is_folder(operand(cli, 1)));
    if (picks_a_binding(cli) && !has_recording)
        return task_fail(&cli->task, GPUTRACE_E_INVALID,
                         "--dispatch, --binding and --before are for a recording; in a trace, use "
                         "--where 'dispatch == N'");
    return true;
}

/* Sets cli->filter to every --where and the tags together, or leaves it NULL if there are none. */
static bool build_filter(struct cli *cli, const string_list *tags)
{
    /* Each --where is first parsed alone, so that an error points into the text as it was typed. */
    const string_list *wheres = option_values(cli, OPT_WHERE);
    for (size_t i = 0; i < wheres->count; i++) {
        struct filter *alone = parse_user_filter(cli, wheres->items[i]);
        if (!alone)
            return false;
        filter_free(alone);
    }

    join_filters(&cli->arguments, tags, &cli->filter_text);
    if (cli->filter_text.failed)
        return task_out_of_memory(&cli->task);
    if (cli->filter_text.length)
        cli->filter = parse_user_filter(cli, cli->filter_text.bytes);
    return task_running(&cli->task);
}

/* Selects what the filter matches in one of the traces. A name in it need only be known to either trace. */
static bool apply_filter(struct cli *cli, size_t number)
{
    struct trace *trace = cli->traces[number];
    size_t error_offset = 0;
    if (!filter_check(&cli->task, cli->filter, trace, cli->traces[1 - number], &error_offset)) {
        blame_filter(cli, cli->filter->text, error_offset);
        return false;
    }
    cli->selections[number] = select_matching(&cli->task, trace, cli->filter, NULL);
    return task_running(&cli->task);
}

static bool open_scopes(struct cli *cli, size_t count, const string_list *tags, struct scope *scopes)
{
    assert(count <= COUNT_OF(cli->traces) && !cli->traces[0]);
    struct open_options options;
    if (!check_binding_options(cli) || !read_open_options(&cli->task, &cli->arguments, &options))
        return false;
    if (!build_filter(cli, tags))
        return false;

    options.opened = &cli->peeked;
    options.leaves_elements = cli->only_compares && !has_option(cli, OPT_WHERE);
    if (!open_trace_operands(&cli->task, &cli->arguments, count, &options, cli->traces))
        return false;

    for (size_t i = 0; i < count; i++) {
        if (cli->filter && !apply_filter(cli, i))
            return false;
        scopes[i] =
            (struct scope){.trace = cli->traces[i], .filter = cli->filter, .selection = cli->selections[i]};
    }
    return true;
}

bool open_scope(struct cli *cli, const string_list *tags, struct scope *scope)
{
    return open_scopes(cli, 1, tags, scope);
}

/* Returns the entries that one --expect matches, or NULL on failure. */
static uint64_t *match_expectation(struct cli *cli, struct trace *trace, const char *text)
{
    struct filter *filter = parse_user_filter(cli, text);
    uint64_t *matches = NULL;
    size_t error_offset = 0;
    if (filter && filter_check(&cli->task, filter, trace, NULL, &error_offset))
        matches = select_matching(&cli->task, trace, filter, NULL);
    else if (filter)
        blame_filter(cli, text, error_offset);
    filter_free(filter);
    return matches;
}

bool select_expected(struct cli *cli, struct scope *scope)
{
    const string_list *filters = option_values(cli, OPT_EXPECT);
    if (filters->count > 0)
        cli->expected = selection_allocate(&cli->task, scope->trace);
    for (size_t i = 0; i < filters->count && task_running(&cli->task); i++) {
        uint64_t *matches = match_expectation(cli, scope->trace, filters->items[i]);
        for (size_t word = 0; matches && word < divide_up(scope->trace->position_count, 64); word++)
            cli->expected[word] |= matches[word];
        free(matches);
    }
    scope->expected = cli->expected;
    return task_running(&cli->task);
}

struct trace *open_whole_trace(struct cli *cli)
{
    struct open_options options;
    if (!read_file_options(&cli->task, &cli->arguments, &options))
        return NULL;
    open_trace_operands(&cli->task, &cli->arguments, 1, &options, cli->traces);
    return cli->traces[0];
}

bool open_and_diff(struct cli *cli, struct scope scopes[2], struct diff *diff)
{
    struct tolerance tolerance;
    if (!read_tolerance(&cli->task, &cli->arguments, &tolerance))
        return false;
    if (!open_scopes(cli, 2, option_values(cli, OPT_TAG), scopes))
        return false;
    if (!diff_traces(&cli->task, scopes, &tolerance, 0, diff))
        return false;
    return check_tags_exist(cli, diff);
}

static bool tag_exists(struct cli *cli, const struct diff *diff, const char *name)
{
    if (diff && diff_has_tag(diff, name))
        return true;
    for (size_t i = 0; i < COUNT_OF(cli->traces); i++)
        if (cli->traces[i] && trace_has_tag(&cli->task, cli->traces[i], name))
            return true;
    return false;
}

bool check_tags_exist(struct cli *cli, const struct diff *diff)
{
    const string_list *names = option_values(cli, OPT_TAG);
    for (size_t i = 0; i < names->count; i++)
        if (!tag_exists(cli, diff, names->items[i]))
            return task_fail(&cli->task, GPUTRACE_E_INVALID, "%s tag \"%.100s\": `gputrace stats` lists them",
                             diff ? "neither trace has a" : "the trace has no", names->items[i]);
    return true;
}

bool open_profile(struct cli *cli, size_t operand_number, struct profile *profile)
{
    if (!open_profile_operand(&cli->task, operand(cli, operand_number), &cli->peeked, profile))
        return false;
    if (profile->is_cut)
        warn("%s: incomplete: its last line is cut short, and was left out", profile->name);
    return true;
}
