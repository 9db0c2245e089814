/* What one worker has found while pairing entries. */
#pragma once

#include "trace/diff/diff.h"
#include "trace/model/tag_table.h"

struct ledger {
    struct task *task;
    struct tag_table table;
    LIST(struct tag_diff) tags; /* by id */
    uint64_t error_bins[ERROR_BINS];
    struct landmark first, worst;
    struct fork fork; /* its tag is borrowed from `table` */
    uint64_t forked_threads;
};

/* NULL on failure. */
static inline struct tag_diff *ledger_tag(struct ledger *ledger, uint32_t id)
{
    return LIST_COVER(ledger->task, &ledger->tags, id) ? &ledger->tags.items[id] : NULL;
}

bool landmark_precedes(const struct landmark *a, const struct landmark *b);
bool landmark_is_worse(const struct landmark *a, const struct landmark *b);
void ledger_count_error(struct ledger *ledger, double absolute);

void ledger_merge(struct ledger *into, const struct ledger *from);
/* Moves the totals into the diff. */
void ledger_publish(struct ledger *ledger, struct diff *diff);
void ledger_free(struct ledger *ledger);

/* pair.c: compares the entries of the scopes' indexes, and keeps the first so many differences. */
bool pair_entries(struct task *task, struct diff *diff, size_t keep, struct ledger *total);
