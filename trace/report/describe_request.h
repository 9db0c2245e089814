/* Sentences about one warp's memory request, which `gputrace access` and the explorer share. */
#pragma once

#include "trace/access/request.h"
#include "trace/base/text.h"

/* "3 wavefronts" for shared memory, or "3 sectors" for global memory. */
struct brief request_cost_text(bool is_shared, uint64_t count);

/* Appends what the request touches, what that costs, and what it would cost at best. */
void describe_request(struct request_view request, struct text *out);

/* Appends what would make the request cheaper; nothing if it is ideal. */
void advise_on_request(struct request_view request, struct text *out);
