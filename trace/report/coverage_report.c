/* Reports a trace's coverage. The sentences come from trace/model/coverage.c. */
#include "trace/report/coverage_report.h"

enum { UNCHECKED_LISTED = 12 };

void print_coverage(struct printer *printer, const struct trace *trace, const struct summary *summary)
{
    const struct coverage *coverage = &summary->health.coverage;
    if (!coverage->has_watches)
        return;
    say(printer, STYLE_PLAIN, "coverage: %s", coverage_text(coverage).text);
    if (trace->watches)
        say(printer, STYLE_FAINT, " (%s)", trace->watches);
    end_line(printer);

    const unchecked_list *unchecked = &summary->unchecked;
    for (size_t i = 0; i < MIN(unchecked->count, UNCHECKED_LISTED); i++) {
        struct text line = {0};
        text_add(&line, "unchecked: ");
        describe_unchecked(&unchecked->items[i], &line);
        print_built(printer, NULL, STYLE_WARNING, &line);
    }
    say_unlisted(printer, unchecked->count, UNCHECKED_LISTED);
}

void json_coverage(struct json *json, const struct trace *trace, const struct summary *summary)
{
    const struct coverage *coverage = &summary->health.coverage;
    json_open(json, "coverage", '{');
    json_unsigned(json, "dispatches", coverage->dispatches);
    json_unsigned_if(json, "watched", coverage->is_known, coverage->watched);
    json_unsigned(json, "left_out", coverage->left_out);
    json_unsigned(json, "untouched", coverage->untouched);
    json_unsigned(json, "not_replayed", coverage->not_replayed);
    json_string(json, "watches", trace->watches);
    json_string(json, "unwatched", trace->unwatched);

    json_open(json, "unchecked", '[');
    for (size_t i = 0; i < summary->unchecked.count; i++) {
        const struct unchecked_in_kernel *unchecked = &summary->unchecked.items[i];
        json_open(json, NULL, '{');
        json_string(json, "kernel", unchecked->kernel);
        json_string(json, "what", unchecked->what);
        json_unsigned(json, "count", unchecked->count);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_close(json, '}');
}
