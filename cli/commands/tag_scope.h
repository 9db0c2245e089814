/* For the commands that look at one tag of a trace: stats, hist, grid and tensor. */
#pragma once

#include "cli/commands/command.h"
#include "trace/analysis/tags.h"

/* It must not move once it is open, since `tag` may point into it. */
struct tag_scope {
    struct scope scope;
    const struct tag_summary *tag;
    tag_list tags;                /* those in scope */
    struct tag_summary unmatched; /* stands in for a tag of which --where selects nothing */
};

/* Opens the trace, and selects the tag that operand 1 names. Without that operand it takes the only tag, or
 * the only tensor. Free the result even on failure. */
bool open_tag(struct cli *cli, struct tag_scope *found);
void tag_scope_free(struct tag_scope *found);

/* The last dispatch that has entries of the tag in scope, or else the last of all. It fails, and returns
 * NULL, for a tag that has no value for each thread. */
const struct dispatch *dispatch_to_show(struct cli *cli, const struct tag_scope *found);
