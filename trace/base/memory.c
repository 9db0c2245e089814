#include "trace/base/memory.h"

#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE = 2 << 20 };

void *allocate(struct task *task, size_t count, size_t size)
{
    void *block = calloc(MAX(count, 1), size);
    if (!block)
        task_out_of_memory(task);
    return block;
}

/* Faulting 4 KiB at a time would take longer than filling the block. The advice covers all of its pages,
 * since realloc could not move a mapping that had been split. */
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
    prefer_huge_pages(items, grown * size);
    memcpy(items_address, &items, sizeof items);
    *capacity = grown;
    return true;
}

char *copy_span(struct task *task, struct span span)
{
    char *copy = allocate(task, span.length + 1, 1);
    return copy && span.length ? memcpy(copy, span.start, span.length) : copy;
}
