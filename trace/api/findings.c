/* The public calls that give a trace's findings, together with what the trace lacks. */
#include "trace/analysis/summary.h"
#include "trace/api/call.h"
#include "trace/api/publish.h"
#include "trace/api/query.h"
#include "trace/report/describe.h"

ASSERT_NO_TAIL_PADDING(gputrace_findings_options, filter);

static void set_first_hit(struct result_builder *builder, gputrace_finding *out,
                          const struct finding *finding)
{
    out->step = finding->step;
    out->first = publish_entry(builder, &finding->first);

    struct text message = {0};
    if (describe_fault(finding, &message) || describe_message(&finding->first, &message))
        out->message = publish_text(builder, &message);
    text_free(&message);
}

static const gputrace_finding *publish_finding(struct result_builder *builder, const struct finding *finding)
{
    const struct entry *first = &finding->first;
    gputrace_finding out = {
        .struct_size = sizeof out,
        .kind = result_string(builder, kind_names[finding->kind]),
        .tag = result_string(builder, finding->tag),
        .file = finding->source.file ? result_string(builder, finding->source.file->name) : NULL,
        .line = finding->source.line,
        .dispatch = first->dispatch->number,
        .thread = publish_coordinate(&first->dispatch->geometry, first->thread, COORD_THREAD),
        .step = GPUTRACE_UNKNOWN,
        .message = result_string(builder, finding->excess),
        .count = finding->count,
        .dropped = finding->lost,
        .explanation = publish_explanation(builder, &finding->explanation, &finding->affected),
    };
    if (first->position != NO_POSITION)
        set_first_hit(builder, &out, finding);
    return result_copy(builder, &out, sizeof out);
}

struct note_list {
    struct result_builder *builder;
    LIST(const char *) notes;
};

static void add_note(void *context, const char *sentence)
{
    struct note_list *list = context;
    const char *copy = result_string(list->builder, sentence);
    (void)LIST_PUSH(list->builder->task, &list->notes, copy);
}

static void set_notes(struct result_builder *builder, gputrace_findings *out, const struct trace *trace,
                      const struct summary *summary)
{
    const struct health *health = &summary->health;
    struct note_list list = {.builder = builder};
    health_explain(trace, health, add_note, &list);
    for (size_t i = 0; i < trace->notes.count; i++)
        add_note(&list, trace->notes.items[i]);
    for (size_t i = 0; i < summary->unchecked.count; i++) {
        struct text sentence = {0};
        text_add(&sentence, "unchecked: ");
        describe_unchecked(&summary->unchecked.items[i], &sentence);
        add_note(&list, publish_text(builder, &sentence));
    }

    const char *reason = why_empty(trace, health);
    if (reason) {
        struct text sentence = {0};
        text_format(&sentence, "nothing was recorded: %s", reason);
        add_note(&list, publish_text(builder, &sentence));
    }
    out->note_count = list.notes.count;
    out->notes = result_adopt(builder, list.notes.items);
}

static void set_coverage(gputrace_findings *out, const struct summary *summary)
{
    const struct coverage *coverage = &summary->health.coverage;
    out->dispatches = coverage->dispatches;
    out->watched = coverage->is_known ? coverage->watched : GPUTRACE_UNKNOWN;
    for (size_t i = 0; i < summary->unchecked.count; i++)
        out->unchecked += summary->unchecked.items[i].count;
}

static gputrace_findings *publish_findings(struct task *task, const struct trace *trace,
                                           const struct summary *summary)
{
    struct result_builder builder;
    gputrace_findings *out = result_begin(task, sizeof *out, &builder);
    if (!out)
        return NULL;

    const gputrace_finding **items = result_allocate(&builder, summary->findings.count, sizeof *items);
    for (size_t i = 0; i < summary->findings.count && task_running(task); i++)
        items[i] = publish_finding(&builder, &summary->findings.items[i]);
    *out = (gputrace_findings){
        .struct_size = sizeof *out,
        .count = summary->findings.count,
        .items = items,
        .clean = summary_is_clean(summary),
        .complete = summary->health.complete,
        .dropped = summary->health.dropped,
    };
    set_coverage(out, summary);
    set_notes(&builder, out, trace, summary);
    return result_finish(&builder);
}

gputrace_status gputrace_trace_findings(gputrace_trace *trace, const gputrace_findings_options *options,
                                        gputrace_findings **out, gputrace_error *error)
{
    struct call call;
    struct task *task = call_begin(&call);
    gputrace_findings_options settings;
    REQUIRE_OUTPUT(task, out);
    REQUIRE(task, trace);
    read_options(task, options, &settings, sizeof settings);

    struct query query;
    struct summary summary = {0};
    if (query_open(task, trace, NULL, settings.filter, &query) && summarise(task, query.scopes, &summary))
        *out = publish_findings(task, query.scopes->trace, &summary);
    summary_free(&summary);
    query_free(&query);
    return call_end(&call, error);
}

gputrace_status gputrace_trace_check(gputrace_trace *trace, bool *clean, gputrace_error *error)
{
    if (!clean) {
        struct call call;
        fail_null_argument(call_begin(&call), "clean");
        return call_end(&call, error);
    }
    gputrace_findings *findings;
    gputrace_status status = gputrace_trace_findings(trace, NULL, &findings, error);
    *clean = findings && findings->clean;
    gputrace_free(findings);
    return status;
}
