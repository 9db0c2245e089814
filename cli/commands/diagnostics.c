/* Prints remarks and warnings on standard error. */
#include "cli/commands/diagnostics.h"

#include "cli/commands/progress.h"
#include "trace/report/describe.h"

enum { MAX_WARNING_BYTES = 1024, UNCHECKED_TOLD = 4 };

void warn(const char *format, ...)
{
    char line[MAX_WARNING_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);

    progress_stop();
    fflush(stdout); /* so that the two streams stay in order where they go to one place */
    fputs("gputrace: ", stderr);
    print_safely(stderr, line);
    fputc('\n', stderr);
}

void warn_lines(const char *lines)
{
    if (*lines)
        progress_stop();
    while (*lines) {
        if (*lines == '\n' || *lines == '\t') {
            fputc(*lines, stderr);
            lines++;
        } else {
            fputs(glyph_next(&lines).bytes, stderr);
        }
    }
}

void warn_of_skipped_text(const struct trace *trace)
{
    if (!trace->is_text)
        return;
    for (size_t i = 0; i < trace->notes.count; i++)
        warn("%s: %s", trace->name, trace->notes.items[i]);
}

static void warn_incomplete(void *context, const char *sentence)
{
    const struct trace *trace = context;
    warn("%s: incomplete: %s", trace->name, sentence);
}

int warn_of_health(struct cli *cli, struct trace *trace)
{
    struct health health;
    if (!task_running(&cli->task) || !trace_health(&cli->task, trace, &health))
        return EXIT_TROUBLE;

    health_explain(trace, &health, warn_incomplete, trace);
    warn_of_skipped_text(trace);
    const char *why = why_empty(trace, &health);
    if (why)
        warn("%s: nothing was recorded: %s", trace->name, why);
    return health.trouble ? EXIT_TROUBLE : EXIT_CLEAN;
}

int status_after_report(struct cli *cli, struct trace *trace, const struct health *health, bool passed)
{
    if (health->trouble || has_option(cli, OPT_JSON))
        warn_of_health(cli, trace);
    if (health->trouble)
        return EXIT_TROUBLE;
    return passed ? EXIT_CLEAN : EXIT_FINDINGS;
}

void tell_notes(const struct trace *trace)
{
    for (size_t i = 0; i < trace->notes.count; i++)
        warn("%s", trace->notes.items[i]);
}

void tell_first_finding(const char *path, const finding_list *findings)
{
    if (findings->count == 0)
        return;
    const struct finding *finding = &findings->items[0];
    struct text text = {0};
    describe_finding(finding, &text);
    text_add(&text, ", in ");
    describe_dispatch(finding->first.dispatch, &text);
    if (finding->first.dispatch->is_array && finding->explanation.pattern) {
        text_add(&text, ", where ");
        describe_pattern(&finding->explanation, &text);
    }

    warn("%s, first: %s", brief_plural(findings->count, "finding", "findings").text, text_string(&text));
    if (path) {
        text_clear(&text);
        shell_quote(&text, path);
        warn("see `gputrace summary %s`, or gputrace-tui", text_string(&text));
    }
    text_free(&text);
}

static void tell_unchecked(const unchecked_list *unchecked)
{
    for (size_t i = 0; i < MIN(unchecked->count, UNCHECKED_TOLD); i++) {
        struct text text = {0};
        describe_unchecked(&unchecked->items[i], &text);
        warn("unchecked: %s", text_string(&text));
        text_free(&text);
    }
    if (unchecked->count > UNCHECKED_TOLD)
        warn("unchecked: %s more, which `gputrace check --json` lists from a trace",
             brief_count(unchecked->count - UNCHECKED_TOLD).text);
}

void tell_totals(const struct summary *summary)
{
    const struct coverage *coverage = &summary->health.coverage;
    tell_unchecked(&summary->unchecked);
    const char *if_unwatched = coverage->has_watches ? "" : " (no --watch option was given)";
    const char *if_incomplete = summary->health.complete ? "" : "; the trace is incomplete";
    warn("%s; %s%s%s", brief_plural(summary->findings.count, "finding", "findings").text,
         coverage_text(coverage).text, if_unwatched, if_incomplete);
}
