/* Proposes the terms from which the searches build patterns. */
#pragma once

#include "trace/explain/sample.h"

/* Replaces `terms` with the tightest term of each shape that holds for all of a sample. `members` visits the
 * threads that the sample was taken from. */
bool propose_terms(struct task *task, const struct space *space, struct run_cursor members,
                   const struct sample *sample, term_list *terms);
