/* A zone's sketch has a 16-bit code for each of its values, and fills one cache line where its slots fill
 * eight. The codes split the keys between the zone's bounds into equal steps. They decide a test against
 * constants for every value but those in the step where the constant itself lies. */
#pragma once

#include "trace/query/key_ranges.h"

/* A bit for each slot of a zone. `maybe` includes `yes`; a slot in neither fails. */
struct slot_verdict {
    uint32_t yes, maybe;
};

/* Makes the ZONE_SLOTS codes of keys that lie from `low` to `high`. */
void sketch_keys(const uint32_t *keys, uint32_t low, uint32_t high, uint16_t *codes);

/* Tests the keys that those codes stand for. */
struct slot_verdict sketch_test(const uint16_t *codes, uint32_t low, uint32_t high,
                                const struct key_set *passing);
