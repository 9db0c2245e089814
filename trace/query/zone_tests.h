/* Applies one test of a filter to the bounds of all a block's zones at once: see zone_bounds.h. */
#pragma once

#include "trace/query/test_plan.h"
#include "trace/query/zones.h"

/* One surveyed block of a trace, and a filter. */
struct zone_query {
    const struct trace *trace;
    const struct block_survey *survey;
    uint32_t position; /* of the block's first slot */
    size_t zones;      /* in the block */
    const struct filter *filter;
    const struct test_plan *plans;
};

/* A bit for each zone of a block. `some` includes `all`; in a zone that is in neither, no entry passes. The
 * bits past the block's last zone mean nothing. */
struct zone_verdict {
    uint64_t all[ZONE_WORDS], some[ZONE_WORDS];
};

struct zone_verdict zones_negation(struct zone_verdict verdict);
struct zone_verdict zones_both(struct zone_verdict a, struct zone_verdict b);
struct zone_verdict zones_either(struct zone_verdict a, struct zone_verdict b);

/* For a condition other than &&, || and !. The trace must have bounds. */
struct zone_verdict test_zones(const struct zone_query *query, int node);
