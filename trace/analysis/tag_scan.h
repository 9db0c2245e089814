/* The pass over the entries that gives each tag's statistics. Nearly all the time of a summary goes here. */
#pragma once

#include "trace/analysis/tag_summary.h"
#include "trace/model/tag_table.h"
#include "trace/query/select.h"

/* Tag summaries that are still being added to. All zeros is an empty set. */
struct tag_totals {
    struct tag_table table;
    tag_list by_id; /* their names are still in the table */
};

/* The summary of a dispatch's tag, which starts out empty. NULL on failure. The pointer lasts until the next
 * tag is added. */
struct tag_summary *totals_of_tag(struct task *task, struct tag_totals *totals,
                                  const struct dispatch *dispatch, uint32_t number);
void tag_totals_free(struct tag_totals *totals);

/* Totals the entries in scope. If `hits` is not NULL, it also marks there every entry that is a finding. Free
 * the totals even on failure. */
bool scan_tags(struct task *task, const struct scope *scope, uint64_t *hits, struct tag_totals *totals);
