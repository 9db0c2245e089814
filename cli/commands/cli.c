#include "cli/commands/cli.h"

#include "trace/base/output.h"
#include "trace/open/open.h"
#include "trace/recording/recording.h"

#include <unistd.h>

void warn(const char *format, ...)
{
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    progress_stop();
    fflush(stdout);
    fputs("gputrace: ", stderr);
    print_safely(stderr, line);
    fputc('\n', stderr);
}

void warn_lines(const char *lines)
{
    if (*lines)
        progress_stop();
    while (*lines) {
        if (*lines == '\n' || *lines == '\t')
            fputc(*lines++, stderr);
        else
            fputs(glyph_next(&lines).bytes, stderr);
    }
}

static void warn_incomplete(void *trace, const char *sentence)
{
    warn("%s: incomplete: %s", ((const struct trace *)trace)->name, sentence);
}

void warn_of_skipped_text(const struct trace *trace)
{
    for (size_t i = 0; trace->is_text && i < trace->notes.count; i++)
        warn("%s: %s", trace->name, trace->notes.items[i]);
}

int warn_about(struct cli *cli, struct trace *trace)
{
    struct health health;
    if (!task_running(&cli->task) || !trace_health(&cli->task, trace, &health))
        return EXIT_TROUBLE;
    health_explain(trace, &health, warn_incomplete, trace);
    warn_of_skipped_text(trace);
    if (why_empty(trace, &health))
        warn("%s: nothing was recorded: %s", trace->name, why_empty(trace, &health));
    return health.trouble ? EXIT_TROUBLE : EXIT_CLEAN;
}

struct filter *parse_user_filter(struct cli *cli, const char *text)
{
    struct filter *filter = filter_parse(&cli->task, text, &cli->bad_offset);
    if (!filter && cli->task.error.status == GPUTRACE_E_INVALID)
        cli->bad_filter = text;
    return filter;
}

/* Each --where is parsed alone first, so that an error points into the text as it was typed. */
static bool build_filter(struct cli *cli, const string_list *tags)
{
    const string_list *wheres = &cli->arguments.values[OPT_WHERE];
    struct text *text = &cli->filter_text;
    for (size_t i = 0; i < wheres->count && task_running(&cli->task); i++)
        filter_free(parse_user_filter(cli, wheres->items[i]));
    join_filters(&cli->arguments, tags, text);
    if (text->failed)
        return task_out_of_memory(&cli->task);
    return task_running(&cli->task) && (!text->length || (cli->filter = parse_user_filter(cli, text->bytes)));
}

static bool check_recording_options(struct cli *cli)
{
    bool chooses_binding = cli_option(cli, OPT_DISPATCH) || cli_option(cli, OPT_BINDING) ||
                           cli_option(cli, OPT_AS) || cli_option(cli, OPT_BEFORE);
    bool has_recording = is_folder(operand(cli, 0)) || (operand(cli, 1) && is_folder(operand(cli, 1)));
    if (chooses_binding && !has_recording)
        return task_fail(&cli->task, GPUTRACE_E_INVALID,
                         "--dispatch, --binding, --as and --before are for a recording; in a trace, use "
                         "--where 'dispatch == N'");
    return true;
}

static bool open_scopes(struct cli *cli, size_t count, const string_list *tags, struct scope *scopes)
{
    struct task *task = &cli->task;
    struct open_options options;
    if (!check_recording_options(cli) || !read_open_options(task, &cli->arguments, &options))
        return false;
    options.opened = &cli->peeked;
    if (!build_filter(cli, tags) || !open_trace_operands(task, &cli->arguments, count, &options, cli->traces))
        return false;
    for (size_t i = 0; i < count && task_running(task); i++) {
        if (cli->filter &&
            !filter_check(task, cli->filter, cli->traces[i], cli->traces[!i], &cli->bad_offset))
            cli->bad_filter = cli->filter->text;
        else if (cli->filter)
            cli->selections[i] = select_matching(task, cli->traces[i], cli->filter, NULL);
        scopes[i] = (struct scope){cli->traces[i], cli->filter, cli->selections[i], NULL};
    }
    return task_running(task);
}

bool open_scope(struct cli *cli, const string_list *tags, struct scope *scope)
{
    return open_scopes(cli, 1, tags, scope);
}

bool open_both_scopes(struct cli *cli, const string_list *tags, struct scope scopes[2])
{
    return open_scopes(cli, 2, tags, scopes);
}

const char *output_path(struct cli *cli, const char *example, bool binary)
{
    const char *path = cli_option(cli, OPT_OUTPUT);
    if (!path || !*path)
        task_fail(&cli->task, GPUTRACE_E_INVALID, "say where to write, as in -o %s", example);
    else if (binary && strcmp(path, "-") == 0 && isatty(STDOUT_FILENO))
        task_fail(&cli->task, GPUTRACE_E_INVALID,
                  "the output is binary, and standard output is a terminal: name a file, or pipe it");
    else if (check_writable(&cli->task, path))
        return path;
    return NULL;
}

struct printer *begin_output(struct cli *cli)
{
    off_t offset = lseek(STDOUT_FILENO, 0, SEEK_CUR); /* only a plain file is sure not to reach the screen */
    if (isatty(STDOUT_FILENO) || offset < 0)
        progress_stop();
    return &cli->printer;
}
