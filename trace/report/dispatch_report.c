/* What `capture` keeps about each dispatch. */
#include "trace/analysis/stops.h"
#include "trace/model/metadata.h"
#include "trace/report/describe.h"
#include "trace/report/report.h"

#include <math.h>

enum { DISPATCHES_LISTED = 8, STOPS_LISTED = 6 };

static const cJSON *get(const cJSON *object, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

static const cJSON *first_in(const cJSON *object, const char *key)
{
    return get(object, key) ? get(object, key)->child : NULL;
}

/* The types of push constants are not kept, so a word that makes a likely float is shown as one. */
static struct brief word_text(double number)
{
    struct scalar word = {number >= 0 && number <= UINT32_MAX ? (uint32_t)number : 0, TYPE_F32};
    double magnitude = fabs(scalar_to_double(word));
    word.type = magnitude >= 1e-12 && magnitude <= 1e12 ? TYPE_F32 : TYPE_I32;
    return scalar_text(word);
}

static void describe_binding(const cJSON *binding, struct text *out)
{
    if (cJSON_GetNumberValue(get(binding, "set")) > 0)
        text_format(out, "%.0f:", cJSON_GetNumberValue(get(binding, "set")));
    text_format(out, "%.0f", cJSON_GetNumberValue(get(binding, "binding")));
    if (metadata_string(binding, "name"))
        text_format(out, " (%s)", metadata_string(binding, "name"));
    if (!get(binding, "buffer"))
        return;
    if (metadata_string(binding, "buffer_name"))
        text_format(out, " = \"%s\"", metadata_string(binding, "buffer_name"));
    else
        text_format(out, " = buffer %.0f", cJSON_GetNumberValue(get(binding, "buffer")));
    text_format(out, ", %.0f bytes at %.0f", cJSON_GetNumberValue(get(binding, "range")),
                cJSON_GetNumberValue(get(binding, "offset")));
}

static void print_labels(struct printer *printer, const cJSON *facts)
{
    struct text text = {0};
    for (const cJSON *label = first_in(facts, "labels"); cJSON_IsString(label); label = label->next)
        text_format(&text, "%s%s", text.length ? " > " : "", label->valuestring);
    print_built(printer, "labels", STYLE_ACCENT, &text);
}

static void print_inputs(struct printer *printer, const cJSON *facts)
{
    struct text text = {0};
    for (const cJSON *word = first_in(facts, "push"); word; word = word->next)
        text_format(&text, "%s%s", text.length ? ", " : "", word_text(word->valuedouble).text);
    print_built(printer, "push", STYLE_PLAIN, &text);
    for (const cJSON *constant = first_in(facts, "spec"); constant && constant->string;
         constant = constant->next)
        text_format(&text, "%s%s=%s", text.length ? ", " : "", constant->string,
                    cJSON_IsNumber(constant)   ? brief("%.15g", constant->valuedouble).text
                    : cJSON_IsString(constant) ? constant->valuestring
                    : cJSON_IsTrue(constant)   ? "true"
                                               : "false");
    print_built(printer, "spec", STYLE_PLAIN, &text);
    for (const cJSON *binding = first_in(facts, "bindings"); binding; binding = binding->next) {
        describe_binding(binding, &text);
        print_built(printer, "binding", STYLE_PLAIN, &text);
    }
}

static cJSON *facts_of(struct task *task, const struct dispatch *dispatch)
{
    return dispatch->captured ? metadata_parse(task, dispatch->metadata, strlen(dispatch->metadata)) : NULL;
}

void print_dispatch_labels(struct printer *printer, const struct dispatch *dispatch)
{
    cJSON *facts = facts_of(printer->task, dispatch);
    print_labels(printer, facts);
    cJSON_Delete(facts);
}

void print_dispatch(struct printer *printer, const struct dispatch *dispatch)
{
    cJSON *facts = facts_of(printer->task, dispatch);
    struct text text = {0};
    describe_dispatch(dispatch, &text);
    text_format(&text, ": %s%s", geometry_text(&dispatch->geometry).text,
                get(facts, "indirect") ? ", indirect" : "");
    print_built(printer, NULL, STYLE_STRONG, &text);
    print_labels(printer, facts);
    print_inputs(printer, facts);
    cJSON_Delete(facts);
}

static bool is_listed(const struct scope *scope, const struct dispatch *dispatch)
{
    const struct filter *filter = scope->filter;
    if (!dispatch->captured || !filter || filter_uses(filter) == USES_DISPATCH)
        return dispatch->captured && filter_covers_tag(filter, dispatch, 0);
    return count_set_bits(scope->selection + dispatch->base / 64, divide_up(dispatch->slot_count, 64)) > 0;
}

static bool starts_a_finding(const finding_list *findings, const struct dispatch *dispatch)
{
    for (size_t i = 0; i < MIN(findings->count, DISPATCHES_LISTED); i++)
        if (findings->items[i].first.dispatch == dispatch)
            return true;
    return false;
}

/* Of many, those where the findings start matter most. */
void print_dispatches(struct printer *printer, const struct scope *scope, const finding_list *findings)
{
    const struct dispatch *dispatches = scope->trace->dispatches.items;
    size_t total = 0, shown = 0;
    for (size_t i = 0; i < scope->trace->dispatches.count; i++)
        total += is_listed(scope, &dispatches[i]);
    bool choosy = total > DISPATCHES_LISTED && findings->count > 0;
    for (size_t i = 0; i < scope->trace->dispatches.count && shown < DISPATCHES_LISTED; i++) {
        if (!is_listed(scope, &dispatches[i]) || (choosy && !starts_a_finding(findings, &dispatches[i])))
            continue;
        if (shown++ == 0)
            end_line(printer);
        print_dispatch(printer, &dispatches[i]);
    }
    if (total > shown) {
        say(printer, STYLE_FAINT, "and %s: pick with --where 'dispatch == N', or see --json",
            brief_plural(total - shown, "more dispatch", "more dispatches").text);
        end_line(printer);
    }
}

/* The metadata was checked to be one JSON object when the trace was opened. */
void json_dispatches(struct json *json, const struct scope *scope)
{
    json_open(json, "dispatch_list", '[');
    for (size_t i = 0; i < scope->trace->dispatches.count; i++) {
        const struct dispatch *dispatch = &scope->trace->dispatches.items[i];
        const char *members = is_listed(scope, dispatch) ? strchr(dispatch->metadata, '{') : NULL;
        if (!members)
            continue;
        json_open(json, NULL, '{');
        json_unsigned(json, "dispatch", dispatch->number);
        json_literal(json, NULL, members + 1); /* with its closing brace */
    }
    json_close(json, ']');
}

void print_stops(struct printer *printer, struct trace *trace, const struct dispatch *dispatch)
{
    struct text text = {0};
    stop_list stops;
    if (find_stops(printer->task, trace, dispatch, &stops)) {
        end_line(printer);
        describe_dispatch(dispatch, &text);
        text_add(&text, stops.count ? " did not finish. Its threads' last entries were:"
                                    : " did not finish, and had logged nothing");
        print_built(printer, NULL, STYLE_WARNING, &text);
        print_dispatch_labels(printer, dispatch);
    }
    for (size_t i = 0; i < MIN(stops.count, STOPS_LISTED); i++) {
        const struct stop *stop = &stops.items[i];
        struct brief spare;
        text_format(&text, "  \"%s\"%s%s in %s: %s", tag_name(dispatch->symbols, stop->tag, &spare),
                    stop->location ? " at " : "",
                    source_line_text(symbols_locate(dispatch->symbols, stop->location)).text,
                    brief_plural(stop->threads.count, "thread", "threads").text,
                    thread_set_text(&stop->threads).text);
        print_built(printer, NULL, STYLE_PLAIN, &text);
    }
    stop_list_free(&stops);
}
