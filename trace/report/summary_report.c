#include "trace/model/hazard.h"
#include "trace/report/report.h"

enum { FINDINGS_IN_FULL = 8, FINDINGS_LISTED = 40, TAGS_LISTED = 100 };

static bool dispatches_alike(const struct trace *trace)
{
    const struct dispatch *first = trace->dispatches.items;
    for (size_t i = 1; i < trace->dispatches.count; i++)
        if (!geometry_alike(&first->geometry, &first[i].geometry) ||
            strcmp(first->kernel ? first->kernel : "", first[i].kernel ? first[i].kernel : "") != 0)
            return false;
    return trace->dispatches.count > 0;
}

static void print_heading(struct printer *printer, const struct scope *scope, const struct summary *summary)
{
    const struct trace *trace = scope->trace;
    const struct dispatch *first = dispatches_alike(trace) ? trace->dispatches.items : NULL;
    say(printer, STYLE_STRONG, "%s", trace->name);
    bool captured = trace->if_empty || (trace->dispatches.count && trace->dispatches.items->captured);
    say(printer, STYLE_PLAIN, ": %s",
        first && first->kernel ? first->kernel
        : captured             ? "a capture"
                               : trace->format);
    if (first && !first->silent && !first->is_array)
        say(printer, STYLE_PLAIN, ", %s", geometry_text(&first->geometry).text);
    if (trace->device)
        say(printer, STYLE_FAINT, ", on %s", trace->device);
    end_line(printer);

    if (scope->filter)
        say(printer, STYLE_PLAIN, "%s of ", brief_count(summary->entries).text);
    say(printer, STYLE_PLAIN, "%s in %s, %s dropped",
        brief_plural(summary->health.entries, "entry", "entries").text,
        brief_plural(trace->dispatches.count, "dispatch", "dispatches").text,
        summary->health.dropped ? brief_count(summary->health.dropped).text : "none");
    if (trace->only)
        say(printer, STYLE_PLAIN, "; logged only where %s", trace->only);
    end_line(printer);
    print_health(printer, "", trace, &summary->health);
    for (size_t i = 0; i < trace->notes.count; i++) {
        say(printer, STYLE_WARNING, "note: %s", trace->notes.items[i]);
        end_line(printer);
    }
}

/* The letter of a vector's first component that is not finite, or 0. */
static char bad_component(const struct value *value)
{
    for (unsigned i = 0; value->count > 1 && i < value->count; i++)
        if (!scalar_is_finite(value_component(value, i)))
            return "xyzw"[i];
    return '\0';
}

static void print_first_hit(struct printer *printer, const struct trace *trace, const struct finding *finding)
{
    const struct entry *first = &finding->first;
    struct text text = {0};
    if (trace->dispatches.count > 1 || first->dispatch->captured) {
        describe_dispatch(first->dispatch, &text);
        text_add(&text, finding->excess ? "" : ", ");
    }
    if (first->thread == NO_THREAD)
        text_add(&text, finding->excess ? "" : "thread unknown");
    else
        describe_thread(first->dispatch, first->thread, &text);
    if (bad_component(&first->value))
        text_format(&text, ", component .%c", bad_component(&first->value));
    if (finding->lost)
        text_format(&text,
                    first->position == NO_POSITION ? "; its entry was dropped"
                                                   : "; first among those kept (%s dropped)",
                    brief_count(finding->lost).text);
    print_built(printer, "first", STYLE_PLAIN, &text);
    print_dispatch_labels(printer, first->dispatch);
}

static bool describe_first_message(const struct finding *finding, struct text *out)
{
    return finding->first.position != NO_POSITION &&
           (describe_fault(finding, out) || describe_message(&finding->first, out));
}

static void print_values(struct printer *printer, const struct trace *trace, const struct finding *finding)
{
    struct text text = {0};
    if (describe_first_message(finding, &text))
        print_built(printer,
                    finding->first.kind >= KIND_RACE && !finding->first.dispatch->is_array ? "what"
                    : entry_is_origin(&finding->first)                                     ? "origin"
                    : entry_index(&finding->first, &(struct tensor_index){0})              ? "element"
                                                                                           : "message",
                    STYLE_STRONG, &text);
    if (entry_is_origin(&finding->first) || (finding->first.kind == KIND_TENSOR && !finding->history_count))
        return;
    for (unsigned i = 0; i <= finding->history_count && finding->history_count; i++) {
        struct entry entry =
            i < finding->history_count ? entry_at(trace, finding->history[i]) : finding->first;
        text_add(&text, i > 0 ? " > " : finding->history_cut ? "... > " : "");
        describe_entry(&entry, &text);
    }
    print_built(printer, "history", STYLE_PLAIN, &text);

    bool says_more = finding->sample_count > 1 || !finding->history_count;
    for (unsigned i = 0; says_more && i < finding->sample_count; i++)
        text_format(&text, "%s%s", i ? ", " : "", value_text(&finding->samples[i]).text);
    if (finding->sample_count == FINDING_SAMPLES && finding->count > FINDING_SAMPLES)
        text_add(&text, ", ...");
    print_built(printer, finding->sample_count > 1 ? "values" : "value", STYLE_PLAIN, &text);
}

/* Whether an earlier finding in the list has shown these threads and their hint already. */
static bool repeats_pattern(const struct finding *finding, size_t number)
{
    const char *where = finding->explanation.everywhere ? NULL : finding->explanation.where;
    for (const struct finding *earlier = finding - number; where && earlier < finding; earlier++)
        if (earlier->explanation.where && strcmp(earlier->explanation.where, where) == 0)
            return true;
    return false;
}

static void print_finding(struct printer *printer, const struct trace *trace, const struct finding *finding,
                          size_t number)
{
    struct text text = {0};
    if (number <= FINDINGS_IN_FULL)
        end_line(printer);
    say(printer, STYLE_FAINT, "%s", number == 0 ? "first: " : "then: ");
    describe_finding(finding, &text);
    if (number >= FINDINGS_IN_FULL && finding->explanation.where)
        text_format(&text, ", where %s", finding->explanation.where);
    print_built(printer, NULL, STYLE_BAD, &text);
    if (number >= FINDINGS_IN_FULL)
        return;
    struct hazard hazard;
    print_source(printer, finding->source);
    if (entry_hazard(&finding->first, &hazard) && hazard.other_location != finding->first.location)
        print_source(printer, symbols_locate(finding->first.dispatch->symbols, hazard.other_location));
    print_first_hit(printer, trace, finding);
    print_values(printer, trace, finding);
    if (repeats_pattern(finding, number)) {
        text_add(&text, finding->explanation.where);
        print_built(printer, "where", STYLE_ACCENT, &text);
    } else if (!finding->lost) {
        print_explanation(printer, &finding->explanation, &finding->affected);
    }
}

void print_findings(struct printer *printer, const struct trace *trace, const struct summary *summary)
{
    size_t count = summary->findings.count;
    if (count == 0) {
        say(printer, summary->health.complete ? STYLE_GOOD : STYLE_PLAIN, "no findings%s",
            summary->health.complete ? "" : " among the entries that were kept");
        end_line(printer);
    }
    for (size_t i = 0; i < MIN(count, FINDINGS_LISTED); i++)
        print_finding(printer, trace, &summary->findings.items[i], i);
    if (count > FINDINGS_LISTED) {
        say(printer, STYLE_FAINT, "and %s more findings: --json lists them all",
            brief_count(count - FINDINGS_LISTED).text);
        end_line(printer);
    }
}

/* A NaN that only dbg_stats saw has no thread or line, so it is no finding; but nobody should miss it. */
static void print_device_warnings(struct printer *printer, const tag_list *tags)
{
    for (size_t i = 0, shown = 0; i < tags->count && shown < FINDINGS_IN_FULL; i++) {
        const struct tag_summary *tag = &tags->items[i];
        if (!tag->device || !(tag->device->nan + tag->device->inf) || tag->entries.nan || tag->entries.inf)
            continue;
        say(printer, STYLE_WARNING,
            "note: dbg_stats counted %s NaN and %s Inf in \"%s\"; dbg_watch_nan would say where",
            brief_count(tag->device->nan).text, brief_count(tag->device->inf).text, tag->name);
        end_line(printer);
        shown++;
    }
}

void print_summary(struct printer *printer, const struct scope *scope, const struct summary *summary,
                   bool with_tags)
{
    print_heading(printer, scope, summary);
    print_device_warnings(printer, &summary->tags);
    print_findings(printer, scope->trace, summary);
    for (size_t i = 0; i < scope->trace->dispatches.count; i++)
        if (scope->trace->dispatches.items[i].in_flight)
            print_stops(printer, scope->trace, &scope->trace->dispatches.items[i]);
    if (with_tags && summary->tags.count) {
        end_line(printer);
        print_tag_table(printer, summary->tags.items, summary->tags.count, TAGS_LISTED);
    }
    if (with_tags)
        print_tensor_summaries(printer, summary);
    if (with_tags)
        print_dispatches(printer, scope, &summary->findings);
}

static void json_finding_values(struct json *json, const struct trace *trace, const struct finding *finding)
{
    char component[2] = {bad_component(&finding->first.value)};
    struct text message = {0};
    json_string(json, "message",
                describe_first_message(finding, &message) ? text_string(&message) : finding->excess);
    json->text.failed |= message.failed;
    text_free(&message);
    json_value(json, "value", &finding->first.value);
    json_index(json, &finding->first);
    json_string(json, "component", component[0] ? component : NULL);
    json_open(json, "samples", '[');
    for (unsigned i = 0; i < finding->sample_count; i++)
        json_value(json, NULL, &finding->samples[i]);
    json_close(json, ']');
    json_open(json, "history", '[');
    for (unsigned i = 0; i < finding->history_count; i++) {
        struct entry entry = entry_at(trace, finding->history[i]);
        struct brief spare;
        json_open(json, NULL, '{');
        json_string(json, "tag", entry_tag_name(&entry, &spare));
        json_value(json, "value", &entry.value);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void json_hazard(struct json *json, const struct entry *first)
{
    struct hazard hazard;
    if (!entry_hazard(first, &hazard))
        return;
    struct source_line other = symbols_locate(first->dispatch->symbols, hazard.other_location);
    json_unsigned_if(json, "other_thread", hazard.other_thread != NO_THREAD, hazard.other_thread);
    json_string(json, "other_file", other.file ? other.file->name : NULL);
    json_unsigned_if(json, "other_line", other.line, other.line);
    json_unsigned_if(json, "size", first->kind == KIND_BOUNDS, hazard.size);
}

static void json_finding(struct json *json, const struct trace *trace, const struct finding *finding)
{
    const struct geometry *geometry = &finding->first.dispatch->geometry;
    json_open(json, NULL, '{');
    json_string(json, "kind", kind_names[finding->kind]);
    json_string(json, "tag", finding->tag);
    json_string(json, "file", finding->source.file ? finding->source.file->name : NULL);
    json_unsigned_if(json, "line", finding->source.line, finding->source.line);
    json_unsigned(json, "count", finding->count);
    json_unsigned(json, "dropped", finding->lost);
    json_unsigned(json, "dispatch", finding->first.dispatch->number);
    json_string(json, "kernel", finding->first.dispatch->kernel);
    json_unsigned_if(json, "thread",
                     finding->first.thread != NO_THREAD && coordinate_known(geometry, COORD_THREAD),
                     finding->first.thread);
    json_group_and_local(json, geometry, finding->first.thread);
    json_unsigned_if(json, "step", finding->first.position != NO_POSITION, finding->step);
    json_explanation(json, &finding->explanation, &finding->affected);
    json_finding_values(json, trace, finding);
    json_hazard(json, &finding->first);
    json_close(json, '}');
}

void json_findings(struct json *json, const struct trace *trace, const struct summary *summary)
{
    json_open(json, "findings", '[');
    for (size_t i = 0; i < summary->findings.count; i++)
        json_finding(json, trace, &summary->findings.items[i]);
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
    json_notes(&json, "notes", trace, health);
    json_tags(&json, &summary->tags);
    json_findings(&json, trace, summary);
    json_open(&json, "tensors", '[');
    for (size_t i = 0; i < summary->tensors.count; i++) {
        json_open(&json, NULL, '{');
        json_tensor_shape(&json, summary->tensors.items[i].name, &summary->tensors.items[i].last);
        json_close(&json, '}');
    }
    json_close(&json, ']');
    json_dispatches(&json, scope);
    json_finish(printer, &json);
}
