/* Finding split accesses. Evidence is gathered request by request, and judged once every warp has been read.
 */
#pragma once

#include "trace/access/accesses.h"

/* Call it with each site's first request. */
void choose_successor(struct accesses *accesses, const struct warp *warp, uint32_t request);

/* Notes, in its site, which requests of the current warp have the bytes straight after this one's. The site
 * must know its successor. `lowest` is the request's lowest address. */
void note_adjacent_requests(struct accesses *accesses, const struct warp *warp, uint32_t request,
                            uint64_t lowest);

/* Fills in the list of splits, and marks their sites. */
bool find_splits(struct task *task, struct accesses *accesses);
