/* Gathers a tensor's entries into a list for each worker, joins and sorts the lists, and keeps each thread's
 * last entry for an index. */
#include "trace/tensor/element_list.h"

struct gatherer {
    struct task *task;
    const struct tensor *tensor;
    enum element_choice choice;
    element_list parts[MAX_WORKERS];
};

/* Whether any entry can be chosen, which spares scanning the usual tensor. */
static bool may_choose_any(const struct tensor *tensor, enum element_choice choice)
{
    if (tensor->shape.entries == 0)
        return false;
    if (!tensor->cells || tensor->shape.out_of_range)
        return true;
    return choice == WITHOUT_CELL_OR_DISPUTED && tensor->has_several_writers;
}

static bool is_chosen(const struct tensor *tensor, enum element_choice choice,
                      const struct tensor_index *index)
{
    uint64_t cell = tensor->cells ? tensor_cell(&tensor->shape.axes, index) : NO_CELL;
    if (cell == NO_CELL)
        return true;
    if (choice == WITHOUT_CELL)
        return false;
    return bit_test(tensor->several_writers, cell) && bit_test(tensor->several_values, cell);
}

static void gather(void *context, uint32_t position, const struct tensor_index *index, unsigned worker)
{
    struct gatherer *gatherer = context;
    if (!is_chosen(gatherer->tensor, gatherer->choice, index))
        return;
    struct element element = {.index = *index,
                              .thread = thread_at(gatherer->tensor->shape.dispatch, position),
                              .position = position};
    (void)LIST_PUSH(gatherer->task, &gatherer->parts[worker], element);
}

static int compare_index_and_thread(const struct element *x, const struct element *y)
{
    int order = compare_indices(&x->index, &y->index);
    return order != 0 ? order : compare_u64(x->thread, y->thread);
}

static int compare_elements(const void *a, const void *b)
{
    const struct element *x = a;
    const struct element *y = b;
    int order = compare_index_and_thread(x, y);
    return order != 0 ? order : compare_u64(x->position, y->position);
}

/* Drops each entry that the same thread overwrote. The list must be sorted. */
static void keep_last_of_each_thread(element_list *elements)
{
    size_t kept = 0;
    for (size_t i = 0; i < elements->count; i++) {
        const struct element *element = &elements->items[i];
        bool overwritten = i + 1 < elements->count && compare_index_and_thread(element, element + 1) == 0;
        if (!overwritten)
            elements->items[kept++] = *element;
    }
    elements->count = kept;
}

bool list_elements(struct task *task, const struct tensor *tensor, enum element_choice choice,
                   element_list *elements)
{
    struct gatherer gatherer = {.task = task, .tensor = tensor, .choice = choice};
    if (may_choose_any(tensor, choice))
        tensor_visit(task, tensor, gather, &gatherer);

    *elements = gatherer.parts[0];
    for (size_t worker = 1; worker < MAX_WORKERS; worker++) {
        const element_list *part = &gatherer.parts[worker];
        for (size_t i = 0; i < part->count && task_running(task); i++)
            (void)LIST_PUSH(task, elements, part->items[i]);
        free(part->items);
    }

    LIST_SORT(elements, compare_elements);
    keep_last_of_each_thread(elements);
    return task_running(task);
}
