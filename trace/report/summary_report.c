/* Reports on a whole trace: a heading of its own, and then the reports on findings, tags, tensors and
 * dispatches. */
#include "trace/report/summary_report.h"

#include "trace/report/coverage_report.h"
#include "trace/report/dispatch_report.h"
#include "trace/report/finding_report.h"
#include "trace/report/health_report.h"
#include "trace/report/tag_report.h"
#include "trace/report/tensor_report.h"

enum { TAGS_LISTED = 100, DEVICE_WARNINGS_LISTED = 8 };

static const char *kernel_or_empty(const struct dispatch *dispatch)
{
    return dispatch->kernel ? dispatch->kernel : "";
}

/* The first dispatch if all have its kernel and its grid, so that it can stand for them; otherwise NULL. */
static const struct dispatch *typical_dispatch(const struct trace *trace)
{
    if (trace->dispatches.count == 0)
        return NULL;
    const struct dispatch *first = &trace->dispatches.items[0];
    for (size_t i = 1; i < trace->dispatches.count; i++) {
        const struct dispatch *other = &trace->dispatches.items[i];
        if (holds_outputs(other))
            continue;
        if (!geometry_alike(&first->geometry, &other->geometry))
            return NULL;
        if (strcmp(kernel_or_empty(first), kernel_or_empty(other)) != 0)
            return NULL;
    }
    return first;
}

/* Prints the line that says what the trace is of. */
static void print_title(struct printer *printer, const struct trace *trace)
{
    const struct dispatch *typical = typical_dispatch(trace);
    bool is_capture = (trace->if_empty && !trace->is_text) ||
                      (trace->dispatches.count && trace->dispatches.items[0].captured);
    const char *subject = trace->format;
    if (typical && typical->kernel)
        subject = typical->kernel;
    else if (is_capture)
        subject = "a capture";

    say(printer, STYLE_STRONG, "%s", trace->name);
    say(printer, STYLE_PLAIN, ": %s", subject);
    if (typical && !typical->silent && !typical->is_array)
        say(printer, STYLE_PLAIN, ", %s", geometry_text(&typical->geometry).text);
    if (trace->device)
        say(printer, STYLE_FAINT, ", on %s", trace->device);
    end_line(printer);
}

static void print_counts(struct printer *printer, const struct scope *scope, const struct summary *summary)
{
    const struct trace *trace = scope->trace;
    const struct health *health = &summary->health;
    if (scope->filter)
        say(printer, STYLE_PLAIN, "%s of ", brief_count(summary->entries).text);
    say(printer, STYLE_PLAIN, "%s in %s, %s dropped", brief_plural(health->entries, "entry", "entries").text,
        brief_plural(trace->dispatches.count, "dispatch", "dispatches").text,
        health->dropped ? brief_count(health->dropped).text : "none");
    if (trace->only)
        say(printer, STYLE_PLAIN, "; logged only where %s", trace->only);
    end_line(printer);
}

/* A NaN that only dbg_stats saw has no thread or line, so it is not a finding; but nobody should miss it. */
static void print_device_warnings(struct printer *printer, const tag_list *tags)
{
    size_t listed = 0;
    for (size_t i = 0; i < tags->count && listed < DEVICE_WARNINGS_LISTED; i++) {
        const struct tag_summary *tag = &tags->items[i];
        bool seen_on_device = tag->device && (tag->device->nan || tag->device->inf);
        bool seen_in_entries = tag->entries.nan || tag->entries.inf;
        if (!seen_on_device || seen_in_entries)
            continue;
        say_line(printer, STYLE_WARNING,
                 "note: dbg_stats counted %s NaN and %s Inf in \"%s\"; dbg_watch_nan would say where",
                 brief_count(tag->device->nan).text, brief_count(tag->device->inf).text, tag->name);
        listed++;
    }
}

void print_summary(struct printer *printer, const struct scope *scope, const struct summary *summary,
                   bool with_tags)
{
    struct trace *trace = scope->trace;
    print_title(printer, trace);
    print_counts(printer, scope, summary);
    print_coverage(printer, trace, summary);
    print_health(printer, "", trace, &summary->health);
    for (size_t i = 0; i < trace->notes.count; i++)
        say_line(printer, STYLE_WARNING, "note: %s", trace->notes.items[i]);
    print_device_warnings(printer, &summary->tags);

    print_findings(printer, trace, summary);
    for (size_t i = 0; i < trace->dispatches.count; i++)
        if (trace->dispatches.items[i].in_flight)
            print_stops(printer, trace, &trace->dispatches.items[i]);
    if (!with_tags)
        return;

    if (summary->tags.count) {
        end_line(printer);
        print_tag_table(printer, summary->tags.items, summary->tags.count, TAGS_LISTED);
    }
    print_tensor_summaries(printer, summary);
    print_dispatches(printer, scope, &summary->findings);
}

static void json_tensors(struct json *json, const struct summary *summary)
{
    json_open(json, "tensors", '[');
    for (size_t i = 0; i < summary->tensors.count; i++) {
        const struct tensor_summary *tensor = &summary->tensors.items[i];
        json_open(json, NULL, '{');
        json_tensor_shape(json, tensor->name, &tensor->last);
        json_close(json, '}');
    }
    json_close(json, ']');
}

void print_summary_json(struct printer *printer, const struct scope *scope, const struct summary *summary)
{
    const struct trace *trace = scope->trace;
    const struct health *health = &summary->health;
    struct json json = json_begin(printer);
    json_unsigned(&json, "entries", summary->entries);
    json_unsigned(&json, "dropped", health->dropped);
    json_bool(&json, "complete", health->complete);
    json_unsigned(&json, "dispatches", trace->dispatches.count);
    json_unsigned(&json, "torn", health->torn);
    json_unsigned_if(&json, "suggested_max_entries", health->dropped && health->needed_slots,
                     health->needed_slots);
    json_string(&json, "format", trace->format);
    json_unsigned_if(&json, "lines_not_understood", trace->is_text, trace->lines_skipped);
    json_string(&json, "device", trace->device);
    json_string(&json, "only", trace->only);

    json_coverage(&json, trace, summary);
    json_notes(&json, "notes", trace, health);
    json_tags(&json, &summary->tags);
    json_findings(&json, trace, summary);
    json_tensors(&json, summary);
    json_dispatches(&json, scope);
    json_finish(printer, &json);
}
