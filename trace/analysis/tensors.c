/* A summary's tensors, and the findings that only they can have. */
#include "trace/analysis/summary.h"

static bool survey_tensor(struct task *task, const struct scope *scope, const char *name,
                          struct summary *summary)
{
    struct tensor_summary item = {.name = name};
    for (size_t i = 0; i < scope->trace->dispatches.count && task_running(task); i++) {
        struct tensor tensor;
        if (tensor_measure(task, scope, &scope->trace->dispatches.items[i], name, &tensor) &&
            tensor.shape.entries && tensor_fill(task, &tensor) &&
            tensor_mark_faults(task, &tensor, summary->strays, summary->clashes)) {
            item.last = tensor.shape;
            item.counted = tensor.cells;
            item.overflow = tensor_overflowed(&tensor.shape) ? tensor.shape : item.overflow;
        }
        tensor_free(&tensor);
    }
    return task_running(task) && (!item.last.dispatch || LIST_PUSH(task, &summary->tensors, item));
}

bool survey_tensors(struct task *task, const struct scope *scope, struct summary *summary)
{
    for (size_t i = 0; i < summary->tags.count && task_running(task); i++) {
        if (!tag_is_tensor(&summary->tags.items[i]))
            continue;
        summary->strays = summary->strays ? summary->strays : selection_allocate(task, scope->trace);
        summary->clashes = summary->clashes ? summary->clashes : selection_allocate(task, scope->trace);
        survey_tensor(task, scope, summary->tags.items[i].name, summary);
    }
    return task_running(task);
}

struct inquiry {
    const struct finding *finding;
    struct axes reached;
    struct tensor_index first;
    uint64_t *cells;
    uint64_t other_entry; /* a thread above a position, so that the least can be taken */
};

static void take_hit(void *context, uint32_t position, const struct tensor_index *index, unsigned worker)
{
    (void)worker;
    struct inquiry *inquiry = context;
    const struct entry *first = &inquiry->finding->first;
    struct entry entry;
    entry_read(first->dispatch, position, &entry);
    if (inquiry->cells && entry.location == first->location &&
        tensor_cell(&inquiry->reached, index) != NO_CELL)
        bit_set_shared(inquiry->cells, tensor_cell(&inquiry->reached, index));
    if (compare_indices(index, &inquiry->first) != 0 || values_identical(&entry.value, &first->value))
        return;
    uint64_t mine = MIN(entry.thread, UINT32_MAX) << 32 | entry.position,
             theirs = __atomic_load_n(&inquiry->other_entry, __ATOMIC_RELAXED);
    while (mine < theirs && !__atomic_compare_exchange_n(&inquiry->other_entry, &theirs, mine, true,
                                                         __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
}

static void explain_cells(struct task *task, const struct tensor *tensor, const struct inquiry *inquiry,
                          struct finding *finding)
{
    struct thread_set cells = {0};
    struct text lead = {0};
    for (uint64_t word = 0; word <= axes_volume(&inquiry->reached) / 64; word++)
        FOR_EACH_BIT (bit, inquiry->cells[word])
            thread_set_add(task, &cells, (struct run){64 * word + bit, 64 * word + bit + 1});
    bool stands_for_threads = finding->affected.count == 1 && !tensor->shape.strays &&
                              !tensor->scope.filter && (finding->kind == KIND_RACE || !tensor->any_shared);
    tensor_filter_lead(tensor, &lead);
    if (lead.failed)
        task_out_of_memory(task);
    else
        explain_elements(task,
                         &(struct element_set){&inquiry->reached, true, &cells,
                                               stands_for_threads ? text_string(&lead) : NULL},
                         &finding->explanation);
    free(cells.bytes.items);
    text_free(&lead);
}

bool explain_tensor_finding(struct task *task, const struct scope *scope, const struct summary *summary,
                            struct finding *finding)
{
    struct tensor tensor = {0};
    struct inquiry inquiry = {.finding = finding, .other_entry = UINT64_MAX};
    if (finding->kind != KIND_BOUNDS &&
        tensor_measure(task, scope, finding->first.dispatch, finding->tag, &tensor) &&
        tensor_fill(task, &tensor)) {
        inquiry.reached = tensor.shape.axes;
        for (unsigned axis = 0; axis < inquiry.reached.rank; axis++)
            inquiry.reached.of[axis].size = MAX(inquiry.reached.of[axis].size, tensor.shape.reached[axis]);
        if (tensor.cells && axes_volume(&inquiry.reached) <= UINT32_MAX)
            inquiry.cells = bits_allocate(task, axes_volume(&inquiry.reached));
        entry_index(&finding->first, &inquiry.first);
        tensor.scope.selection = finding->kind == KIND_RACE ? summary->clashes : summary->hits;
        if (tensor_visit(task, &tensor, take_hit, &inquiry) && inquiry.cells)
            explain_cells(task, &tensor, &inquiry, finding);
    }
    finding->has_other_entry = finding->kind == KIND_RACE && inquiry.other_entry != UINT64_MAX;
    finding->other_entry = (uint32_t)inquiry.other_entry;
    free(inquiry.cells);
    tensor_free(&tensor);
    return task_running(task);
}
