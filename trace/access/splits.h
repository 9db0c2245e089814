/* Finding split accesses. Evidence is gathered request by request, and judged once every warp has been read.
 */
#pragma once

#include "trace/access/accesses.h"

/* Notes, in its site, which requests of the current warp have the bytes straight after this one's. The
 * request must have been counted in the site already. `lowest` is its lowest address. */
void note_adjacent_requests(struct accesses *accesses, const struct warp *warp, uint32_t request,
                            uint64_t lowest);

/* Fills in the list of splits, and marks their sites. */
bool find_splits(struct task *task, struct accesses *accesses);
