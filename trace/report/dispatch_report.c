/* Reports dispatches. What `capture` noted about each is kept in the trace as a JSON object, its metadata.
 * That comes from a file, so any member may be missing or have another type. */
#include "trace/report/dispatch_report.h"

#include "trace/analysis/stops.h"
#include "trace/model/metadata.h"
#include "trace/report/describe.h"

#include <math.h>

enum { DISPATCHES_LISTED = 8, STOPS_LISTED = 6 };

/* ---- One dispatch ---- */

/* The caller deletes it. NULL, which the functions below take as empty, unless the dispatch was captured. */
static cJSON *parse_metadata(struct task *task, const struct dispatch *dispatch)
{
    if (!dispatch->captured)
        return NULL;
    return metadata_parse(task, dispatch->metadata, strlen(dispatch->metadata));
}

static const cJSON *member_of(const cJSON *object, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

static double number_of(const cJSON *object, const char *key)
{
    return cJSON_GetNumberValue(member_of(object, key));
}

/* The first item of a member that is an array or an object, or NULL. */
static const cJSON *first_item_of(const cJSON *object, const char *key)
{
    const cJSON *member = member_of(object, key);
    return member ? member->child : NULL;
}

static void add_separator(struct text *list, const char *separator)
{
    if (list->length)
        text_add(list, separator);
}

static void print_labels(struct printer *printer, const cJSON *metadata)
{
    struct text text = {0};
    for (const cJSON *label = first_item_of(metadata, "labels"); cJSON_IsString(label); label = label->next) {
        add_separator(&text, " > ");
        text_add(&text, label->valuestring);
    }
    print_built(printer, "labels", STYLE_ACCENT, &text);
}

/* The types of push constants are not kept, so a word that makes a likely float is shown as one. */
static struct brief push_word_text(double number)
{
    const double least_likely_float = 1e-12;
    const double greatest_likely_float = 1e12;
    uint32_t bits = number >= 0 && number <= UINT32_MAX ? (uint32_t)number : 0;
    double magnitude = fabsf(float_from_bits(bits));
    bool is_float = magnitude >= least_likely_float && magnitude <= greatest_likely_float;
    return scalar_text((struct scalar){.bits = bits, .type = is_float ? TYPE_F32 : TYPE_I32});
}

static void print_push_constants(struct printer *printer, const cJSON *metadata)
{
    struct text text = {0};
    for (const cJSON *word = first_item_of(metadata, "push"); word; word = word->next) {
        add_separator(&text, ", ");
        text_add(&text, push_word_text(word->valuedouble).text);
    }
    print_built(printer, "push", STYLE_PLAIN, &text);
}

static void print_specialisations(struct printer *printer, const cJSON *metadata)
{
    struct text text = {0};
    for (const cJSON *item = first_item_of(metadata, "spec"); item && item->string; item = item->next) {
        add_separator(&text, ", ");
        text_format(&text, "%s=", item->string);
        if (cJSON_IsNumber(item))
            text_format(&text, "%.15g", item->valuedouble);
        else if (cJSON_IsString(item))
            text_add(&text, item->valuestring);
        else
            text_add(&text, cJSON_IsTrue(item) ? "true" : "false");
    }
    print_built(printer, "spec", STYLE_PLAIN, &text);
}

/* "1:2 (out) = buffer 3, 4096 bytes at 0" */
static void describe_binding(const cJSON *binding, struct text *out)
{
    const char *name = metadata_string(binding, "name");
    if (number_of(binding, "set") > 0)
        text_format(out, "%.0f:", number_of(binding, "set"));
    text_format(out, "%.0f", number_of(binding, "binding"));
    if (name)
        text_format(out, " (%s)", name);
    if (!member_of(binding, "buffer"))
        return;

    const char *buffer_name = metadata_string(binding, "buffer_name");
    if (buffer_name)
        text_format(out, " = \"%s\"", buffer_name);
    else
        text_format(out, " = buffer %.0f", number_of(binding, "buffer"));
    text_format(out, ", %.0f bytes at %.0f", number_of(binding, "range"), number_of(binding, "offset"));
}

void print_dispatch_labels(struct printer *printer, const struct dispatch *dispatch)
{
    cJSON *metadata = parse_metadata(printer->task, dispatch);
    print_labels(printer, metadata);
    cJSON_Delete(metadata);
}

void print_dispatch(struct printer *printer, const struct dispatch *dispatch)
{
    cJSON *metadata = parse_metadata(printer->task, dispatch);
    struct text text = {0};
    describe_dispatch(dispatch, &text);
    text_format(&text, ": %s", geometry_text(&dispatch->geometry).text);
    if (member_of(metadata, "indirect"))
        text_add(&text, ", indirect");
    print_built(printer, NULL, STYLE_STRONG, &text);

    print_labels(printer, metadata);
    print_push_constants(printer, metadata);
    print_specialisations(printer, metadata);
    for (const cJSON *binding = first_item_of(metadata, "bindings"); binding; binding = binding->next) {
        describe_binding(binding, &text);
        print_built(printer, "binding", STYLE_PLAIN, &text);
    }
    cJSON_Delete(metadata);
}

/* ---- The list of captured dispatches ---- */

/* A filter on dispatches alone also selects those that logged nothing. Any other must match an entry. */
static bool is_listed(const struct scope *scope, const struct dispatch *dispatch)
{
    const struct filter *filter = scope->filter;
    if (!dispatch->captured)
        return false;
    if (!filter || filter_uses(filter) == USES_DISPATCH)
        return filter_covers_tag(filter, dispatch, 0);
    return count_set_bits(scope->selection + dispatch->base / 64, divide_up(dispatch->slot_count, 64)) > 0;
}

static bool starts_a_finding(const finding_list *findings, const struct dispatch *dispatch)
{
    for (size_t i = 0; i < MIN(findings->count, DISPATCHES_LISTED); i++)
        if (findings->items[i].first.dispatch == dispatch)
            return true;
    return false;
}

void print_dispatches(struct printer *printer, const struct scope *scope, const finding_list *findings)
{
    const struct dispatch *dispatches = scope->trace->dispatches.items;
    size_t count = scope->trace->dispatches.count;
    size_t in_scope = 0;
    for (size_t i = 0; i < count; i++)
        if (is_listed(scope, &dispatches[i]))
            in_scope++;

    bool only_with_findings = in_scope > DISPATCHES_LISTED && findings->count > 0;
    size_t shown = 0;
    for (size_t i = 0; i < count && shown < DISPATCHES_LISTED; i++) {
        if (!is_listed(scope, &dispatches[i]))
            continue;
        if (only_with_findings && !starts_a_finding(findings, &dispatches[i]))
            continue;
        if (shown == 0)
            end_line(printer);
        print_dispatch(printer, &dispatches[i]);
        shown++;
    }

    if (in_scope > shown)
        say_line(printer, STYLE_FAINT, "and %s: pick with --where 'dispatch == N', or see --json",
                 brief_plural(in_scope - shown, "more dispatch", "more dispatches").text);
}

void json_dispatches(struct json *json, const struct scope *scope)
{
    json_open(json, "dispatch_list", '[');
    for (size_t i = 0; i < scope->trace->dispatches.count; i++) {
        const struct dispatch *dispatch = &scope->trace->dispatches.items[i];
        if (!is_listed(scope, dispatch))
            continue;

        /* The metadata was checked to be one object when the trace was opened. Its members are copied as they
         * are, and its closing brace closes ours. */
        const char *brace = strchr(dispatch->metadata, '{');
        if (!brace)
            continue;
        json_open(json, NULL, '{');
        json_unsigned(json, "dispatch", dispatch->number);
        json_literal(json, NULL, brace + 1);
    }
    json_close(json, ']');
}

/* ---- A dispatch that did not finish ---- */

static void print_stop(struct printer *printer, const struct dispatch *dispatch, const struct stop *stop)
{
    struct brief spare;
    say_line(printer, STYLE_PLAIN, "  \"%s\"%s%s in %s: %s", tag_name(dispatch->symbols, stop->tag, &spare),
             location_has_line(dispatch->symbols, stop->location) ? " at " : "",
             source_line_text(symbols_locate(dispatch->symbols, stop->location)).text,
             brief_plural(stop->threads.count, "thread", "threads").text,
             thread_set_text(&stop->threads).text);
}

void print_stops(struct printer *printer, struct trace *trace, const struct dispatch *dispatch)
{
    stop_list stops;
    if (find_stops(printer->task, trace, dispatch, &stops)) {
        struct text text = {0};
        describe_dispatch(dispatch, &text);
        if (stops.count)
            text_add(&text, " did not finish. Its threads' last entries were:");
        else
            text_add(&text, " did not finish, and had logged nothing");
        end_line(printer);
        print_built(printer, NULL, STYLE_WARNING, &text);
        print_dispatch_labels(printer, dispatch);

        for (size_t i = 0; i < MIN(stops.count, STOPS_LISTED); i++)
            print_stop(printer, dispatch, &stops.items[i]);
    }
    stop_list_free(&stops);
}
