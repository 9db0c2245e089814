/* Decides as much of a block as it can without reading its slots. It must always agree with node_holds(). */
#pragma once

#include "trace/query/zone_tests.h"

enum { MAX_ZONE_NODES = 64 }; /* a longer filter makes no use of the bounds */

struct zone_outcome {
    uint64_t open[ZONE_WORDS];    /* a bit for each zone that has to be read */
    uint64_t passed[BLOCK_WORDS]; /* for the other zones, a bit at each slot that passes if it is an entry */

    /* A bit for each node that holds, or fails, for every entry of the open zones. */
    uint64_t holding_nodes, failing_nodes;
};

/* If the trace has no bounds, it leaves every zone open. */
void zone_filter_apply(const struct zone_query *query, struct zone_outcome *outcome);
