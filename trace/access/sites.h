/* The analysis behind `gputrace access`: it prices every request of every warp, and totals them by site. */
#pragma once

#include "trace/access/accesses.h"
#include "trace/query/select.h"

/* `width` is the lanes of a warp, or 0 for the default. Free the result even on failure. */
bool analyse_accesses(struct task *task, const struct scope *scope, unsigned width,
                      struct accesses *accesses);
void accesses_free(struct accesses *accesses);
