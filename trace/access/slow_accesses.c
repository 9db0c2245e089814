/* Ranks the accesses that have advice. */
#include "trace/access/slow_accesses.h"

static int compare_costliest_first(const void *a, const void *b)
{
    const struct access_site *x = ((const struct slow_access *)a)->site;
    const struct access_site *y = ((const struct slow_access *)b)->site;
    if (excess_of(x) != excess_of(y))
        return compare_u64(excess_of(y), excess_of(x));
    return (x > y) - (x < y);
}

bool list_slow_accesses(struct task *task, const struct accesses *accesses, slow_access_list *list)
{
    *list = (slow_access_list){0};
    if (!LIST_RESERVE(task, list, accesses->splits.count + accesses->sites.count + 1))
        return false;
    for (size_t i = 0; i < accesses->splits.count; i++) {
        const struct split_access *split = &accesses->splits.items[i];
        list->items[list->count++] = (struct slow_access){split, &accesses->sites.items[split->sites[0]]};
    }

    size_t splits = list->count;
    for (size_t i = 0; i < accesses->sites.count; i++)
        if (excess_of(&accesses->sites.items[i]) > 0)
            list->items[list->count++] = (struct slow_access){.site = &accesses->sites.items[i]};
    qsort(list->items + splits, list->count - splits, sizeof *list->items, compare_costliest_first);
    return true;
}

const char *slow_access_name(struct slow_access slow)
{
    if (slow.split)
        return "split access";
    return slow.site->entry.kind == KIND_SHARED ? "bank conflicts" : "poor coalescing";
}
