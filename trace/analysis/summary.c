#include "trace/analysis/summary.h"

#include "trace/model/message.h"

/* The search for a pattern is too dear to repeat for thousands of findings that nobody will read. */
enum { THOROUGH_FINDINGS = 32, SEARCHED_FINDINGS = 256 };

static bool count_figures(struct task *task, const struct scope *scope, struct summary *summary)
{
    if (!summarise_tags(task, scope, &summary->tags, summary->hits))
        return false;
    for (size_t i = 0; i < summary->tags.count; i++)
        summary->entries += summary->tags.items[i].entries.count;
    return trace_health(task, scope->trace, &summary->health);
}

bool summarise(struct task *task, const struct scope *scope, struct summary *summary)
{
    *summary = (struct summary){.hits = selection_allocate(task, scope->trace)};
    if (!summary->hits || !count_figures(task, scope, summary) || !survey_tensors(task, scope, summary) ||
        !collect_findings(task, scope, summary))
        return false;

    struct explainer explainer = {.task = task, .trace = scope->trace, .index = scope->index};
    for (size_t i = 0; i < summary->findings.count && task_running(task); i++) {
        struct finding *finding = &summary->findings.items[i];
        explainer.effort = i < THOROUGH_FINDINGS   ? EFFORT_FULL
                           : i < SEARCHED_FINDINGS ? EFFORT_PATTERNS
                                                   : EFFORT_RANGES;
        explain(&explainer, &finding->affected, &finding->explanation);
        if (finding->first.kind == KIND_TENSOR && i < THOROUGH_FINDINGS && task_running(task))
            explain_tensor_finding(task, scope, summary, finding);
        if (entry_is_arrival(&finding->first) || finding->first.dispatch->is_array)
            finding->explanation.hint = NULL; /* the cause lies in whatever wrote the buffer */
        if (finding->kind == KIND_RACE && entry_is_origin(&finding->first))
            finding->explanation.hint = NULL; /* the cause is known, and the threads depend on timing */
        if (finding->lost && finding->first.position != NO_POSITION)
            explanation_free(&finding->explanation); /* the hits that were kept are an accident of timing */
    }
    return task_running(task);
}

void summary_free(struct summary *summary)
{
    tag_list_free(&summary->tags);
    finding_list_free(&summary->findings);
    free(summary->hits);
    free(summary->tensors.items);
    free(summary->strays);
    free(summary->clashes);
    *summary = (struct summary){0};
}
