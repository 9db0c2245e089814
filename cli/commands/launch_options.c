#include "cli/commands/launch_options.h"

#include "trace/base/parse.h"

enum { MAX_REPEATS = 1000000 };

unsigned chosen_watches(const struct cli *cli)
{
    return (cli_option(cli, OPT_WATCH_NAN) ? WATCH_NAN : 0) |
           (cli_option(cli, OPT_WATCH_ACCESS) ? WATCH_ACCESS : 0) |
           (cli_option(cli, OPT_WATCH_RACES) ? WATCH_RACES : 0);
}

bool read_exercise(struct cli *cli, struct exercise *exercise)
{
    const char *only = cli_option(cli, OPT_ONLY);
    uint64_t repeat = 1;
    *exercise =
        (struct exercise){.logging = {.watches = chosen_watches(cli), .max_entries = DEFAULT_RUN_ENTRIES}};
    bool ok = option_count(&cli->task, &cli->arguments, OPT_REPEAT, 1, MAX_REPEATS, &repeat) &&
              option_count(&cli->task, &cli->arguments, OPT_MAX_ENTRIES, 0, UINT64_MAX,
                           &exercise->logging.max_entries) &&
              (!only || (exercise->logging.only = cli->filter = parse_user_filter(cli, only)));
    exercise->repeat = (uint32_t)repeat;
    return ok;
}

bool read_dispatch_range(struct cli *cli, uint64_t *first, uint64_t *last)
{
    const char *text = cli_option(cli, OPT_DISPATCH), *dots = text ? strstr(text, "..") : NULL;
    *first = 0;
    *last = UINT64_MAX;
    if (!text)
        return true;
    struct brief start = brief("%.*s", dots ? (int)MIN(dots - text, 100) : 100, text);
    const char *end = dots ? dots + 2 : text;
    return (*text && (!*start.text || parse_count(start.text, first)) && (!*end || parse_count(end, last)) &&
            *first <= *last) ||
           fail_option(&cli->task, OPT_DISPATCH, text, "a number, or a range such as 10..20");
}

bool compile_kernel_regex(struct cli *cli, regex_t *regex)
{
    const char *text = cli_option(cli, OPT_KERNEL);
    char why[100];
    int error = regcomp(regex, text ? text : ".*", REG_EXTENDED | REG_NOSUB);
    if (error)
        regerror(error, regex, why, sizeof why);
    return !error || fail_option(&cli->task, OPT_KERNEL, text, brief("a regular expression (%s)", why).text);
}

bool load_kernels(struct cli *cli, const char *path, struct kernel *kernel, struct kernel *unlogged,
                  struct exercise *exercise)
{
    struct compile_options options = {cli_option(cli, OPT_COMPILER), cli_option(cli, OPT_TARGET_ENV),
                                      cli->arguments.values[OPT_DEFINE], cli->arguments.values[OPT_INCLUDE]};
    task_begin_phase(&cli->task, "compiling", 0);
    bool loaded = kernel_load(&cli->task, path, &options, kernel);
    warn_lines(text_string(&kernel->messages));
    if (!loaded || !cli_option(cli, OPT_COMPARE_UNLOGGED))
        return loaded;
    exercise->unlogged = &unlogged->spirv;
    if (!LIST_PUSH(&cli->task, &cli->arguments.values[OPT_DEFINE], "GPUTRACE_DISABLE"))
        return false;
    options.defines = cli->arguments.values[OPT_DEFINE];
    if (!kernel_load(&cli->task, path, &options, unlogged))
        warn_lines(text_string(&unlogged->messages));
    return task_running(&cli->task);
}

void tell_run_report(struct cli *cli, const struct exercise *exercise, const struct run_report *report)
{
    if (report->only_error_offset != SIZE_MAX) {
        cli->bad_filter = cli->filter->text;
        cli->bad_offset = report->only_error_offset;
    }
    if (!task_running(&cli->task))
        return;
    if (report->max_entries < exercise->logging.max_entries)
        warn("--max-entries was lowered to %" PRIu64 ", the limit of the device", report->max_entries);
    if (cli_option(cli, OPT_COMPARE_UNLOGGED) && !report->logging_changed)
        warn("the outputs are the same without logging");
}

void tell_notes(const struct trace *trace)
{
    for (size_t i = 0; i < trace->notes.count; i++)
        warn("%s", trace->notes.items[i]);
}

void tell_first_finding(const char *path, const finding_list *findings)
{
    const struct finding *first = findings->items;
    struct text text = {0};
    describe_finding(first, &text);
    text_add(&text, ", in ");
    describe_dispatch(first->first.dispatch, &text);
    if (first->first.dispatch->is_array && first->explanation.pattern) {
        text_add(&text, ", where ");
        describe_pattern(&first->explanation, &text);
    }
    warn("%s, first: %s", brief_plural(findings->count, "finding", "findings").text, text_string(&text));
    if (path)
        warn("see `gputrace summary %s`, or gputrace-tui", path);
    text_free(&text);
}
