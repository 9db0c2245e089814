/* Explains a finding about a tensor by its elements, where other findings are explained by their threads. */
#pragma once

#include "trace/analysis/findings.h"

/* Adds the pattern along the tensor's axes to the finding's explanation. For a conflict, it also finds
 * another thread's value for the first element. The finding's first hit must be an element. */
bool explain_tensor_finding(struct task *task, const struct scope *scope, const struct hit_selections *hits,
                            struct finding *finding);

/* For a watch or an assert on a tile, as in Triton, adds the box that holds the elements that were hit. No
 * pattern is sought, since nothing says how large the tensor is. It does nothing if the hits have no index.
 */
bool bound_indexed_finding(struct task *task, const struct hit_selections *hits, struct finding *finding);
