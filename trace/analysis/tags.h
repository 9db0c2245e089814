/* The statistics of each tag: of its entries, and of what the device gathered for it. Tags are told apart by
 * name, so those of different dispatches or kernels add up. */
#pragma once

#include "trace/analysis/tag_summary.h"
#include "trace/query/select.h"

/* Lists the tags that have anything in scope, in the order of their calls in the source. If `hits` is not
 * NULL, it also marks there every entry that is a finding. Free the list even on failure. */
bool summarise_tags(struct task *task, const struct scope *scope, tag_list *tags, uint64_t *hits);

/* Reads the whole trace, to tell a misspelt tag from one that a filter left out. False on failure too. */
bool trace_has_tag(struct task *task, struct trace *trace, const char *name);

/* The tag to use when the user names none: the only one that has entries, or else the only tensor. If there
 * is no such tag, it fails with `request` and the names to choose from. */
const struct tag_summary *choose_default_tag(struct task *task, const struct scope *scope,
                                             const tag_list *tags, const char *request);
