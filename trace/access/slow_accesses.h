/* The accesses that are worth a change: those that are split, and those that cost more than their ideal. */
#pragma once

#include "trace/access/accesses.h"

/* It points into a struct accesses. */
struct slow_access {
    const struct split_access *split; /* NULL for a site that is merely costly */
    const struct access_site *site;   /* of a split, its first part */
};

typedef LIST(struct slow_access) slow_access_list;

/* Lists the splits, and then the sites by their excess. Free the items even on failure. */
bool list_slow_accesses(struct task *task, const struct accesses *accesses, slow_access_list *list);

/* What a site costs beyond its ideal. That counts as nothing if joining a split access would cure it, since
 * the advice on the split covers it. */
static inline uint64_t excess_of(const struct access_site *site)
{
    return site->is_ideal_when_joined ? 0 : site->cost.actual - site->cost.ideal;
}

/* "split access", "bank conflicts" or "poor coalescing" */
const char *slow_access_name(struct slow_access slow);
