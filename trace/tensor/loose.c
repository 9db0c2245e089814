#include "trace/tensor/tensor.h"

struct gatherer {
    struct task *task;
    const struct tensor *tensor;
    bool with_disputed;
    element_list parts[MAX_WORKERS];
};

static void gather(void *context, uint32_t position, const struct tensor_index *index, unsigned worker)
{
    struct gatherer *gatherer = context;
    const struct tensor *tensor = gatherer->tensor;
    uint64_t cell = tensor->cells ? tensor_cell(&tensor->shape.axes, index) : NO_CELL;
    if (cell == NO_CELL ||
        (gatherer->with_disputed && bit_test(tensor->shared, cell) && bit_test(tensor->varied, cell)))
        (void)LIST_PUSH(gatherer->task, &gatherer->parts[worker],
                        (struct element){*index, thread_at(tensor->shape.dispatch, position), position});
}

static int compare_writers(const struct element *x, const struct element *y)
{
    int order = compare_indices(&x->index, &y->index);
    return order ? order : compare_u64(x->thread, y->thread);
}

static int compare_elements(const void *a, const void *b)
{
    const struct element *x = a, *y = b;
    return compare_writers(x, y) ? compare_writers(x, y) : compare_u64(x->position, y->position);
}

bool tensor_loose_elements(struct task *task, const struct tensor *tensor, bool with_disputed,
                           element_list *elements)
{
    struct gatherer gatherer = {.task = task, .tensor = tensor, .with_disputed = with_disputed};
    if (tensor->shape.entries &&
        (!tensor->cells || tensor->shape.strays || (with_disputed && tensor->any_shared)))
        tensor_visit(task, tensor, gather, &gatherer);
    *elements = gatherer.parts[0];
    for (element_list *part = gatherer.parts + 1; part < gatherer.parts + MAX_WORKERS; part++) {
        for (size_t i = 0; i < part->count && task_running(task); i++)
            (void)LIST_PUSH(task, elements, part->items[i]);
        free(part->items);
    }
    LIST_SORT(elements, compare_elements);
    size_t kept = 0;
    for (size_t i = 0; i < elements->count; i++)
        if (i + 1 == elements->count || compare_writers(&elements->items[i], &elements->items[i + 1]) != 0)
            elements->items[kept++] = elements->items[i];
    elements->count = kept;
    return task_running(task);
}

struct marker {
    const struct axes *axes;
    uint64_t *strays;
};

static void mark_stray(void *context, uint32_t position, const struct tensor_index *index, unsigned worker)
{
    (void)worker;
    const struct marker *marker = context;
    if (tensor_cell(marker->axes, index) == NO_CELL)
        bit_set_shared(marker->strays, position);
}

/* Takes the writers of one element, and returns the end of them. */
static const struct element *mark_clash(const struct tensor *tensor, const struct element *first,
                                        const struct element *limit, uint64_t *clashes)
{
    struct entry model, other;
    const struct element *end = first;
    bool agree = true;
    entry_read(tensor->shape.dispatch, first->position, &model);
    for (; end < limit && compare_indices(&end->index, &first->index) == 0; end++) {
        entry_read(tensor->shape.dispatch, end->position, &other);
        agree &= values_identical(&model.value, &other.value);
    }
    for (; !agree && first < end && tensor_cell(&tensor->shape.axes, &first->index) != NO_CELL; first++)
        bit_set(clashes, first->position);
    return end;
}

bool tensor_mark_faults(struct task *task, const struct tensor *tensor, uint64_t *strays, uint64_t *clashes)
{
    element_list elements = {0};
    if (tensor->shape.strays)
        tensor_visit(task, tensor, mark_stray, &(struct marker){&tensor->shape.axes, strays});
    if ((tensor->any_shared || !tensor->cells) && tensor_loose_elements(task, tensor, true, &elements))
        for (const struct element *at = elements.items; at && at < elements.items + elements.count;)
            at = mark_clash(tensor, at, elements.items + elements.count, clashes);
    free(elements.items);
    return task_running(task);
}
