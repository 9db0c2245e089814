/* Makes a summary in four steps: it totals the tags, which also marks the hits; checks each tensor for
 * elements that are out of range or in conflict; gathers all those into findings; and explains each. */
#include "trace/analysis/summary.h"

#include "trace/analysis/tensor_findings.h"
#include "trace/model/message.h"
#include "trace/tensor/faults.h"

/* The search for a pattern is too slow to repeat for thousands of findings that nobody will read. So many
 * findings get the full search, and so many at least the search for exact patterns. */
enum { FULLY_SEARCHED_FINDINGS = 32, SEARCHED_FINDINGS = 256 };

/* ---- Tensors ---- */

/* Marks the faults of the tensor in one dispatch, and updates its item if the dispatch has it. */
static void check_tensor_in(struct task *task, const struct scope *scope, const struct dispatch *dispatch,
                            struct tensor_summary *item, struct summary *summary)
{
    struct tensor tensor;
    bool has_entries = tensor_measure(task, scope, dispatch, item->name, &tensor) && tensor.shape.entries > 0;
    if (has_entries && tensor_fill(task, &tensor)) {
        tensor_mark_faults(task, &tensor, summary->out_of_range, summary->conflicts);
        item->last = tensor.shape;
        item->counted = tensor.cells != NULL;
        if (tensor_overflowed(&tensor.shape))
            item->overflow = tensor.shape;
    }
    tensor_free(&tensor);
}

static void add_tensor(struct task *task, const struct scope *scope, const char *name,
                       struct summary *summary)
{
    if (!summary->out_of_range) {
        summary->out_of_range = selection_allocate(task, scope->trace);
        summary->conflicts = selection_allocate(task, scope->trace);
    }

    struct tensor_summary item = {.name = name};
    for (size_t i = 0; i < scope->trace->dispatches.count && task_running(task); i++)
        check_tensor_in(task, scope, &scope->trace->dispatches.items[i], &item, summary);
    if (item.last.dispatch)
        (void)LIST_PUSH(task, &summary->tensors, item);
}

/* ---- Explanations ---- */

static enum effort effort_for(size_t finding_number)
{
    if (finding_number < FULLY_SEARCHED_FINDINGS)
        return EFFORT_FULL;
    if (finding_number < SEARCHED_FINDINGS)
        return EFFORT_PATTERNS;
    return EFFORT_RANGES;
}

/* A hint guesses at a bug in the kernel from the pattern of its threads. */
static bool hint_would_mislead(const struct finding *finding)
{
    /* The cause lies in whatever wrote the buffer. */
    if (entry_is_arrival(&finding->first) || finding->first.dispatch->is_array)
        return true;

    /* These watches know the cause, and which threads a race catches depends on timing. */
    enum kind kind = finding->kind;
    bool knows_cause =
        kind == KIND_RACE || kind == KIND_UNDEFINED || kind == KIND_SUSPECT || kind == KIND_LOOP;
    return knows_cause && entry_is_origin(&finding->first);
}

static bool explain_findings(struct task *task, const struct scope *scope, const struct hit_selections *hits,
                             finding_list *findings)
{
    struct explainer explainer = {.task = task, .trace = scope->trace, .index = scope->index};
    for (size_t i = 0; i < findings->count && task_running(task); i++) {
        struct finding *finding = &findings->items[i];
        explainer.effort = effort_for(i);
        explain(&explainer, &finding->affected, &finding->explanation);
        if (explainer.effort == EFFORT_FULL && task_running(task)) {
            if (finding->first.kind == KIND_TENSOR)
                explain_tensor_finding(task, scope, hits, finding);
            else
                bound_indexed_finding(task, hits, finding);
        }

        struct evidence evidence = {.source = finding->source,
                                    .is_out_of_range = finding->kind == KIND_BOUNDS};
        if (hint_would_mislead(finding))
            finding->explanation.hint = NULL;
        else
            add_hint(task, &evidence, &finding->explanation);

        /* Which hits fit a full buffer is an accident of timing, so their pattern means nothing. */
        if (finding->lost && finding->first.position != NO_POSITION)
            explanation_free(&finding->explanation);
    }
    return task_running(task);
}

/* ---- The summary ---- */

static struct hit_selections hits_of(const struct summary *summary)
{
    return (struct hit_selections){
        .own = summary->hits, .out_of_range = summary->out_of_range, .conflicts = summary->conflicts};
}

bool summarise_unexplained(struct task *task, const struct scope *scope, struct summary *summary)
{
    *summary = (struct summary){.hits = selection_allocate(task, scope->trace)};
    if (!summary->hits || !summarise_tags(task, scope, &summary->tags, summary->hits))
        return false;
    if (!trace_health(task, scope->trace, &summary->health))
        return false;
    if (!list_unchecked(task, scope->trace, &summary->unchecked))
        return false;

    for (size_t i = 0; i < summary->tags.count; i++) {
        const struct tag_summary *tag = &summary->tags.items[i];
        summary->entries += tag->entries.count;
        if (tag_is_tensor(tag))
            add_tensor(task, scope, tag->name, summary);
        if (!task_running(task))
            return false;
    }

    struct hit_selections hits = hits_of(summary);
    return collect_findings(task, scope, &hits, &summary->findings);
}

bool summarise(struct task *task, const struct scope *scope, struct summary *summary)
{
    if (!summarise_unexplained(task, scope, summary))
        return false;
    struct hit_selections hits = hits_of(summary);
    return explain_findings(task, scope, &hits, &summary->findings);
}

void summary_free(struct summary *summary)
{
    tag_list_free(&summary->tags);
    finding_list_free(&summary->findings);
    free(summary->unchecked.items);
    free(summary->tensors.items);
    free(summary->hits);
    free(summary->out_of_range);
    free(summary->conflicts);
    *summary = (struct summary){0};
}
