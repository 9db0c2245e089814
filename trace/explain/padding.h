/* A grid is rounded up to whole groups, and the threads that pad it usually return before they log. They have
 * no entries for a filter to select, and counting them would only add `&& x < 1000` to every pattern. */
#pragma once

#include "trace/explain/explainer.h"
#include "trace/explain/pattern.h"

/* Shrinks the space's extent to leave the padding out. It stays in along an axis where affected threads are
 * among it, and altogether if the affected threads are all the rest. The geometry must be narrow, with groups
 * in its slots. */
void leave_out_padding(struct explainer *explainer, const struct affected *affected, struct space *space);

/* Whether the grid is padded along an axis. The geometry must be as for leave_out_padding(). */
bool has_padding(struct explainer *explainer, const struct dispatch *dispatch, int axis);
