/* A code is a key's distance from the zone's least, shifted right until the greatest fits. */
#include "trace/query/sketch.h"

enum { CODE_BITS = 16 };

/* Codes `first` to `end` - 1. */
struct code_range {
    uint32_t first, end;
};

static unsigned code_shift(uint32_t low, uint32_t high)
{
    return bit_length((high - low) >> CODE_BITS);
}

VECTORISED void sketch_keys(const uint32_t *restrict keys, uint32_t low, uint32_t high,
                            uint16_t *restrict codes)
{
    unsigned shift = code_shift(low, high);
    for (size_t i = 0; i < ZONE_SLOTS; i++)
        codes[i] = (uint16_t)((keys[i] - low) >> shift);
}

/* Sets a flag for each code, and has no branch in its loop, so that it vectorises. */
static ALWAYS_INLINE void flag_codes(const uint16_t *restrict codes, struct code_range range,
                                     uint8_t *restrict flags)
{
    if (range.first >= range.end) {
        memset(flags, 0, ZONE_SLOTS);
        return;
    }
    uint16_t first = (uint16_t)range.first;
    uint16_t span = (uint16_t)(range.end - 1 - range.first);
    for (size_t i = 0; i < ZONE_SLOTS; i++)
        flags[i] = (uint16_t)(codes[i] - first) <= span;
}

/* The range must meet the keys from `low` to `high`. */
static ALWAYS_INLINE struct slot_verdict test_range(const uint16_t *codes, uint32_t low, uint32_t high,
                                                    struct key_range range)
{
    unsigned shift = code_shift(low, high);
    uint64_t almost_a_step = (UINT64_C(1) << shift) - 1;
    uint64_t from = MAX(range.low, low) - low;
    uint64_t to = MIN(range.high, high) - low + 1;

    struct code_range touched = {(uint32_t)(from >> shift), (uint32_t)((to + almost_a_step) >> shift)};
    struct code_range covered = {(uint32_t)((from + almost_a_step) >> shift), (uint32_t)(to >> shift)};
    if (range.high >= high) /* the rest of the last step is empty */
        covered.end = touched.end;

    uint8_t flags[2 * ZONE_SLOTS];
    flag_codes(codes, covered, flags);
    flag_codes(codes, touched, flags + ZONE_SLOTS);
    uint64_t bits = pack_flags(flags);
    return (struct slot_verdict){.yes = (uint32_t)bits, .maybe = (uint32_t)(bits >> ZONE_SLOTS)};
}

VECTORISED struct slot_verdict sketch_test(const uint16_t *codes, uint32_t low, uint32_t high,
                                           const struct key_set *passing)
{
    struct slot_verdict inside = {0};
    for (unsigned part = 0; part < passing->count; part++) {
        struct key_range range = passing->parts[part];
        if (range.low > high || range.high < low)
            continue;
        struct slot_verdict verdict = test_range(codes, low, high, range);
        inside.yes |= verdict.yes;
        inside.maybe |= verdict.maybe;
    }
    if (passing->inverted)
        return (struct slot_verdict){.yes = ~inside.maybe, .maybe = ~inside.yes};
    return inside;
}
