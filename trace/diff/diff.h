/* Comparing two runs. Entries pair by dispatch, global coordinates, tag name and iteration. The elements of
 * tensors pair by index instead, whichever threads wrote them. docs/analysis.md has the rules. */
#pragma once

#include "trace/diff/result.h"

/* Compares the pairs that have an entry in either scope, and lists up to `max_listed` differences. The scopes
 * must have the same filter, and their parts must outlive the diff. Free the diff even on failure. */
bool diff_traces(struct task *task, const struct scope scopes[2], const struct tolerance *tolerance,
                 size_t max_listed, struct diff *diff);
void diff_free(struct diff *diff);

/* Whether the diff met the tag, on either side. */
bool diff_has_tag(const struct diff *diff, const char *name);

/* How often the thread had logged the tag before. For an element, its index on the first iteration axis. */
uint32_t difference_iter(const struct diff *diff, struct difference difference);

/* Makes difference_iter() quick, for a caller that will ask it about every listed difference. */
bool diff_prepare_iters(struct task *task, struct diff *diff);
