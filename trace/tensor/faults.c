/* Finds a tensor's faults. Filling the cells has already shown whether there can be any, so a sound tensor is
 * not read again. */
#include "trace/tensor/faults.h"

#include "trace/tensor/element_list.h"

struct range_check {
    const struct axes *axes;
    uint64_t *out_of_range;
};

static void check_range(void *context, uint32_t position, const struct tensor_index *index, unsigned worker)
{
    (void)worker;
    const struct range_check *check = context;
    if (tensor_cell(check->axes, index) == NO_CELL)
        bit_set_shared(check->out_of_range, position);
}

/* How many items from `first` on have the same index, which is how many threads wrote that element. */
static size_t count_writers(const element_list *elements, size_t first)
{
    size_t end = first + 1;
    while (end < elements->count &&
           compare_indices(&elements->items[end].index, &elements->items[first].index) == 0)
        end++;
    return end - first;
}

static bool writers_agree(const struct dispatch *dispatch, const struct element *writers, size_t count)
{
    struct entry first, other;
    entry_read(dispatch, writers[0].position, &first);
    for (size_t i = 1; i < count; i++) {
        entry_read(dispatch, writers[i].position, &other);
        if (!values_identical(&first.value, &other.value))
            return false;
    }
    return true;
}

static void mark_conflicts(const struct tensor *tensor, const element_list *elements, uint64_t *conflicts)
{
    size_t first = 0;
    while (first < elements->count) {
        const struct element *writers = &elements->items[first];
        size_t count = count_writers(elements, first);
        bool in_range = tensor_cell(&tensor->shape.axes, &writers->index) != NO_CELL;
        if (in_range && !writers_agree(tensor->shape.dispatch, writers, count))
            for (size_t i = 0; i < count; i++)
                bit_set(conflicts, writers[i].position);
        first += count;
    }
}

bool tensor_mark_faults(struct task *task, const struct tensor *tensor, uint64_t *out_of_range,
                        uint64_t *conflicts)
{
    if (tensor->shape.out_of_range)
        tensor_visit(task, tensor, check_range, &(struct range_check){&tensor->shape.axes, out_of_range});

    bool may_have_conflicts = tensor->has_several_writers || !tensor->cells;
    element_list elements = {0};
    if (may_have_conflicts && list_elements(task, tensor, WITHOUT_CELL_OR_DISPUTED, &elements))
        mark_conflicts(tensor, &elements, conflicts);
    free(elements.items);
    return task_running(task);
}
