/* Reports findings. As text, the first few each get a paragraph: the source line, the first hit, what its
 * thread logged before, and the pattern of the affected threads. Later ones get a line. */
#include "trace/report/finding_report.h"

#include "trace/model/hazard.h"
#include "trace/report/describe.h"
#include "trace/report/dispatch_report.h"
#include "trace/report/explanation_report.h"

enum { FINDINGS_IN_FULL = 8, FINDINGS_LISTED = 40 };

/* The name of a vector's first component that is not finite, or NULL. */
static const char *non_finite_component(const struct value *value)
{
    static const char *const names[MAX_COMPONENTS] = {"x", "y", "z", "w"};
    if (value->count == 1)
        return NULL;
    for (unsigned i = 0; i < value->count; i++)
        if (!scalar_is_finite(value_component(value, i)))
            return names[i];
    return NULL;
}

/* Says what happened at the first hit. Returns false if there is nothing to say beyond its value. */
static bool describe_first_hit(const struct finding *finding, struct text *out)
{
    if (finding->first.position == NO_POSITION)
        return false;
    if (describe_fault(finding, out))
        return true;
    return describe_message(&finding->first, out);
}

/* With no line, the hits may be of several instructions. This has the first hit's. */
static struct source_line first_hit_source(const struct finding *finding)
{
    return finding->first.position == NO_POSITION ? finding->source : entry_source(&finding->first);
}

/* ---- Text ---- */

/* Prints the line that names the dispatch and the thread of the first hit. */
static void print_first_thread(struct printer *printer, const struct trace *trace,
                               const struct finding *finding)
{
    const struct entry *first = &finding->first;
    bool has_hits = !finding->excess;
    struct text text = {0};
    if (trace->dispatches.count > 1 || first->dispatch->captured || was_renumbered(first->dispatch)) {
        describe_dispatch(first->dispatch, &text);
        if (has_hits)
            text_add(&text, ", ");
    }
    if (first->thread != NO_THREAD)
        describe_thread(first->dispatch, first->thread, &text);
    else if (has_hits)
        text_add(&text, "thread unknown");

    const char *component = non_finite_component(&first->value);
    if (component)
        text_format(&text, ", component .%s", component);
    if (finding->lost && first->position == NO_POSITION)
        text_add(&text, "; its entry was dropped");
    else if (finding->lost)
        text_format(&text, "; first among those kept (%s dropped)", brief_count(finding->lost).text);

    print_built(printer, "first", STYLE_PLAIN, &text);
    print_dispatch_labels(printer, first->dispatch);
}

/* The label for what describe_first_hit() says. */
static const char *first_hit_label(const struct entry *first)
{
    struct tensor_index index;
    if (kind_is_hazard(first->kind) && !first->dispatch->is_array)
        return "what";
    if (entry_is_origin(first))
        return first->kind == KIND_NAN ? "origin" : "what";
    return entry_index(first, &index) ? "element" : "message";
}

/* Prints what the first thread logged just before its hit, and then the hit. */
static void print_history(struct printer *printer, const struct trace *trace, const struct finding *finding)
{
    struct text text = {0};
    const char *joint = history_joint(printer->unicode);
    if (finding->history_cut)
        text_format(&text, "...%s", joint);
    for (unsigned i = 0; i < finding->history_count; i++) {
        struct entry entry = entry_at(trace, finding->history[i]);
        describe_entry(&entry, &text);
        text_add(&text, joint);
    }
    describe_entry(&finding->first, &text);
    print_built(printer, "history", STYLE_PLAIN, &text);
}

static void print_samples(struct printer *printer, const struct finding *finding)
{
    struct text text = {0};
    for (unsigned i = 0; i < finding->sample_count; i++)
        text_format(&text, "%s%s", i ? ", " : "", value_text(&finding->samples[i]).text);
    if (finding->sample_count == FINDING_SAMPLES && finding->count > FINDING_SAMPLES)
        text_add(&text, ", ...");
    print_built(printer, finding->sample_count > 1 ? "values" : "value", STYLE_PLAIN, &text);
}

static void print_values(struct printer *printer, const struct trace *trace, const struct finding *finding)
{
    const struct entry *first = &finding->first;
    struct text text = {0};
    if (describe_first_hit(finding, &text))
        print_built(printer, first_hit_label(first), STYLE_STRONG, &text);

    bool has_history = finding->history_count > 0;
    bool value_was_given = entry_is_origin(first) || (first->kind == KIND_TENSOR && !has_history);
    if (value_was_given)
        return;
    if (has_history)
        print_history(printer, trace, finding);
    if (kind_is_hazard(first->kind)) /* its value is only an index */
        return;
    if (!has_history || finding->sample_count > 1) /* a history ends with the first value */
        print_samples(printer, finding);
}

/* Whether an earlier finding has the same threads, and so has shown them and their hint already. */
static bool repeats_pattern(const finding_list *findings, size_t number)
{
    const struct explanation *own = &findings->items[number].explanation;
    if (!own->where || own->everywhere)
        return false;
    for (size_t i = 0; i < number; i++) {
        const char *earlier = findings->items[i].explanation.where;
        if (earlier && strcmp(earlier, own->where) == 0)
            return true;
    }
    return false;
}

static void print_details(struct printer *printer, const struct trace *trace, const finding_list *findings,
                          size_t number, bool follows_others)
{
    const struct finding *finding = &findings->items[number];
    const struct entry *first = &finding->first;
    struct hazard hazard;
    print_source(printer, first_hit_source(finding));
    if (entry_hazard(first, &hazard) && hazard.has_other_line)
        print_source(printer, hazard.other_source);

    print_first_thread(printer, trace, finding);
    print_values(printer, trace, finding);

    if (follows_others && repeats_pattern(findings, number))
        say_field(printer, "where", STYLE_ACCENT, "%s", finding->explanation.where);
    else if (!finding->lost) /* the hits that were kept might show a pattern that the whole does not have */
        print_explanation(printer, &finding->explanation, &finding->affected);
    if (finding->kind == KIND_NAN && is_logged_minus_infinity(first) && !finding->is_expected)
        say_field(printer, "note", STYLE_FAINT, "a logged -inf is often a mask or a starting maximum");
}

static void print_finding(struct printer *printer, const struct trace *trace, const finding_list *findings,
                          size_t number)
{
    const struct finding *finding = &findings->items[number];
    bool in_full = number < FINDINGS_IN_FULL && !finding->is_expected;
    bool follows_full = number > 0 && number <= FINDINGS_IN_FULL && !finding[-1].is_expected;
    if (in_full || follows_full)
        end_line(printer);

    struct text text = {0};
    describe_finding(finding, &text);
    if (!in_full && finding->explanation.where)
        text_format(&text, ", where %s", finding->explanation.where);
    const char *lead = number == 0 ? "first: " : "then: ";
    say(printer, STYLE_FAINT, "%s", finding->is_expected ? "expected: " : lead);
    print_built(printer, NULL, finding->is_expected ? STYLE_PLAIN : STYLE_BAD, &text);

    if (in_full)
        print_details(printer, trace, findings, number, true);
}

void print_one_finding(struct printer *printer, const struct trace *trace, const finding_list *findings,
                       size_t number)
{
    struct text text = {0};
    describe_finding(&findings->items[number], &text);
    print_built(printer, NULL, STYLE_BAD, &text);
    print_details(printer, trace, findings, number, false);
}

void print_findings(struct printer *printer, const struct trace *trace, const struct summary *summary)
{
    size_t count = summary->findings.count;
    enum style style = health_is_all_clear(&summary->health) ? STYLE_GOOD : STYLE_PLAIN;
    if (count == 0 || summary->findings.items[0].is_expected)
        say_line(printer, style, "%s%s", verdict_without_findings(&summary->health).text,
                 count > 0 ? ", other than those expected" : "");

    for (size_t i = 0; i < MIN(count, FINDINGS_LISTED); i++)
        print_finding(printer, trace, &summary->findings, i);
    if (count > FINDINGS_LISTED)
        say_line(printer, STYLE_FAINT, "and %s more findings: --json lists them all",
                 brief_count(count - FINDINGS_LISTED).text);
}

/* ---- JSON ---- */

static void json_first_hit(struct json *json, const struct finding *finding)
{
    struct text message = {0};
    if (describe_first_hit(finding, &message))
        json_built(json, "message", &message);
    else
        json_string(json, "message", finding->excess);
    text_free(&message);

    json_value(json, "value", &finding->first.value);
    json_index(json, &finding->first);
    json_string(json, "component", non_finite_component(&finding->first.value));
}

static void json_samples_and_history(struct json *json, const struct trace *trace,
                                     const struct finding *finding)
{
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

/* Writes the members that only the race watch's findings have. */
static void json_hazard(struct json *json, const struct entry *first)
{
    struct hazard hazard;
    if (!entry_hazard(first, &hazard))
        return;
    json_unsigned_if(json, "other_thread", hazard.other_thread != NO_THREAD, hazard.other_thread);
    json_source(json, "other_file", "other_line", hazard.other_source);
    const struct dispatch *other = hazard.other_thread != NO_THREAD ? hazard.other_dispatch : NULL;
    json_unsigned_if(json, "other_dispatch", other != NULL, other ? other->number : 0);
    bool has_size = first->kind == KIND_BOUNDS && hazard.cause != GPUTRACE_CAUSE_NO_BUFFER;
    if (hazard.cause == GPUTRACE_CAUSE_REPORTED && hazard.size == 0)
        has_size = false;
    json_unsigned_if(json, "size", has_size, hazard.size);
}

static void json_instruction(struct json *json, const struct finding *finding)
{
    struct span instruction = source_text(instruction_line(first_hit_source(finding)));
    if (!instruction.start) {
        json_null(json, "instruction");
        return;
    }
    struct text text = {0};
    text_append(&text, instruction.start, instruction.length);
    json_built(json, "instruction", &text);
}

static void json_finding(struct json *json, const struct trace *trace, const struct finding *finding)
{
    const struct entry *first = &finding->first;
    const struct geometry *geometry = &first->dispatch->geometry;
    bool thread_is_known = first->thread != NO_THREAD && coordinate_known(geometry, COORD_THREAD);

    json_open(json, NULL, '{');
    json_string(json, "kind", kind_names[finding->kind]);
    json_string(json, "tag", finding->tag);
    json_source(json, "file", "line", finding->source);
    json_instruction(json, finding);
    json_unsigned(json, "count", finding->count);
    json_unsigned(json, "dropped", finding->lost);
    json_bool(json, "expected", finding->is_expected);

    json_unsigned(json, "dispatch", first->dispatch->number);
    if (first->dispatch->is_replayed)
        json_unsigned(json, "recorded_as", first->dispatch->recorded_number);
    json_string(json, "kernel", first->dispatch->kernel);
    json_unsigned_if(json, "thread", thread_is_known, first->thread);
    json_group_and_local(json, geometry, first->thread);
    json_unsigned_if(json, "step", first->position != NO_POSITION, finding->step);

    json_explanation(json, &finding->explanation, &finding->affected);
    json_first_hit(json, finding);
    json_samples_and_history(json, trace, finding);
    json_hazard(json, first);
    json_close(json, '}');
}

void json_findings(struct json *json, const struct trace *trace, const struct summary *summary)
{
    json_open(json, "findings", '[');
    for (size_t i = 0; i < summary->findings.count; i++)
        json_finding(json, trace, &summary->findings.items[i]);
    json_close(json, ']');
}
