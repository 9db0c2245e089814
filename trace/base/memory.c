/* calloc() and realloc() that report failure to a task, and ask for huge pages where those pay. */
#include "trace/base/memory.h"

#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE = 2 << 20, MIN_LIST_CAPACITY = 4 };

void *allocate(struct task *task, size_t count, size_t size)
{
    void *block = calloc(MAX(count, 1), size);
    if (!block)
        task_out_of_memory(task);
    return block;
}

/* Faulting a large block in 4 KiB at a time would take longer than filling it. The advice starts at the
 * block's first page, since realloc() could not move a mapping that the advice had split in two. */
static void prefer_huge_pages(char *block, size_t size)
{
#ifdef MADV_HUGEPAGE
    if (!block || size < 2 * (size_t)HUGE_PAGE)
        return;
    size_t before = (uintptr_t)block % (size_t)sysconf(_SC_PAGESIZE);
    madvise(block - before, before + size, MADV_HUGEPAGE);
#endif
}

void *allocate_dense(struct task *task, size_t count, size_t size)
{
    char *block = allocate(task, count, size);
    prefer_huge_pages(block, count * size);
    return block;
}

char *copy_span(struct task *task, struct span span)
{
    char *copy = allocate(task, span.length + 1, 1);
    if (copy && span.length > 0)
        memcpy(copy, span.start, span.length);
    return copy;
}

char *copy_string(struct task *task, const char *string)
{
    return copy_span(task, span_of(string));
}

bool list_grow(struct task *task, void *items_address, size_t *capacity, size_t wanted, size_t size)
{
    size_t grown = MAX(wanted, *capacity + *capacity / 2);
    grown = MAX(grown, MIN_LIST_CAPACITY);
    if (grown > SIZE_MAX / size)
        return task_out_of_memory(task);

    /* The pointer is copied in and out, since reading it as a void pointer would break aliasing rules. */
    void *items;
    memcpy(&items, items_address, sizeof items);
    items = realloc(items, grown * size);
    if (!items)
        return task_out_of_memory(task);
    memcpy(items_address, &items, sizeof items);

    prefer_huge_pages(items, grown * size);
    *capacity = grown;
    return true;
}
