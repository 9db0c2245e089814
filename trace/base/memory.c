#include "trace/base/memory.h"

#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20 };

void *allocate(struct task *task, size_t count, size_t size)
{
    void *block = calloc(MAX(count, 1), size);
    if (!block)
        task_out_of_memory(task);
    return block;
}

void *allocate_dense(struct task *task, size_t count, size_t size)
{
    char *block = allocate(task, count, size);
#ifdef MADV_HUGEPAGE
    /* Faulting 4 KiB at a time would take longer than filling the array. */
    if (block && count * size >= 2 * (size_t)HUGE_PAGE) {
        size_t skip = round_up((uintptr_t)block, HUGE_PAGE) - (uintptr_t)block;
        madvise(block + skip, (count * size - skip) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
    }
#endif
    return block;
}

char *copy_string(struct task *task, const char *string)
{
    size_t size = strlen(string) + 1;
    char *copy = allocate(task, size, 1);
    return copy ? memcpy(copy, string, size) : NULL;
}

bool list_grow(struct task *task, void *items_address, size_t *capacity, size_t wanted, size_t size)
{
    size_t grown = MAX(MAX(wanted, *capacity + *capacity / 2), 4);
    void *items;
    memcpy(&items, items_address, sizeof items);
    items = grown <= SIZE_MAX / size ? realloc(items, grown * size) : NULL;
    if (!items)
        return task_out_of_memory(task);
    memcpy(items_address, &items, sizeof items);
    *capacity = grown;
    return true;
}

char *copy_span(struct task *task, struct span span)
{
    char *copy = allocate(task, span.length + 1, 1);
    return copy && span.length ? memcpy(copy, span.start, span.length) : copy;
}
