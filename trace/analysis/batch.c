#include "trace/analysis/batch.h"

/* A double holds the sum of a whole batch of floats exactly if their exponents span no more than this. */
enum { EXACT_EXPONENTS = 53 - 24 - 8, FRACTION_BITS = 23, LANES = 16 };
_Static_assert(BATCH_FULL + 64 <= 1 << 8, "see EXACT_EXPONENTS");

#define SIGN 0x80000000u

/* Of the floats whose magnitude, as bits, is from `least` to `most`. `count` is a multiple of LANES. */
static ALWAYS_INLINE double sum_between(const uint32_t *bits, size_t count, int32_t least, int32_t most)
{
    float kept[BATCH_ROOM];
    for (size_t i = 0; i < count; i++) {
        int32_t magnitude = (int32_t)(bits[i] & ~SIGN);
        kept[i] = float_from_bits(magnitude >= least && magnitude <= most ? bits[i] : 0);
    }
    double lanes[LANES] = {0}, sum = 0;
    for (size_t i = 0; i < count; i += LANES)
        for (size_t lane = 0; lane < LANES; lane++)
            lanes[lane] += kept[i + lane]; // NOLINT(clang-analyzer-core.uninitialized.Assign)
    for (size_t lane = 0; lane < LANES / 4; lane++)
        sum += (lanes[lane] + lanes[lane + 4]) + (lanes[lane + 8] + lanes[lane + 12]);
    return sum;
}

static ALWAYS_INLINE void add_floats(struct batch *batch, struct moments *into)
{
    uint32_t *bits = batch->bits, low = UINT32_MAX, high = 0, smallest = UINT32_MAX, largest = 0;
    size_t count = batch->count, padded = round_up(count, LANES);
    for (size_t i = 0; i < count; i++) {
        uint32_t key = bits[i] ^ (-(bits[i] >> 31) | SIGN), magnitude = bits[i] & ~SIGN;
        low = MIN(low, key);
        high = MAX(high, key);
        smallest = MIN(smallest, magnitude - 1); /* which passes over the zeros */
        largest = MAX(largest, magnitude);
    }
    moments_include(into, scalar_from_key(low, TYPE_F32));
    moments_include(into, scalar_from_key(high, TYPE_F32));
    memset(bits + count, 0, (padded - count) * sizeof *bits);
    for (int32_t most = (int32_t)largest; most > 0 && (uint32_t)most > smallest;) {
        int32_t least = MAX((most >> FRACTION_BITS) - EXACT_EXPONENTS, 0) << FRACTION_BITS;
        moments_add_sum(into, scalar_double(sum_between(bits, padded, least, most)));
        most = least - 1;
    }
}

static ALWAYS_INLINE void add_integers(const struct batch *batch, struct moments *into)
{
    uint32_t mask = (uint32_t)type_mask(batch->type),
             sign = type_infos[batch->type].is_signed ? mask - (mask >> 1) : 0;
    uint32_t low = UINT32_MAX, high = 0;
    uint64_t keys = 0;
    for (size_t i = 0; i < batch->count; i++) {
        uint32_t key = (batch->bits[i] & mask) ^ sign;
        low = MIN(low, key);
        high = MAX(high, key);
        keys += key;
    }
    moments_include(into, scalar_from_key(low, batch->type));
    moments_include(into, scalar_from_key(high, batch->type));
    moments_add_sum(into, (struct scalar){keys - (uint64_t)sign * batch->count, TYPE_I64});
}

/* The sum of a batch of halves is always exact; bfloats have the range of floats, so they go one by one. */
static void add_short_floats(const struct batch *batch, struct moments *into)
{
    uint64_t low = UINT64_MAX, high = 0;
    double sum = 0;
    for (size_t i = 0; i < batch->count; i++) {
        struct scalar value = {batch->bits[i] & 0xFFFF, batch->type};
        low = MIN(low, scalar_key(value));
        high = MAX(high, scalar_key(value));
        if (batch->type == TYPE_F16)
            sum += scalar_to_double(value);
        else
            moments_add_sum(into, value);
    }
    moments_include(into, scalar_from_key(low, batch->type));
    moments_include(into, scalar_from_key(high, batch->type));
    moments_add_sum(into, scalar_double(sum));
}

VECTORISED void batch_empty(struct batch *batch, struct moments *into)
{
    if (batch->count == 0)
        return;
    if (batch->type == TYPE_F32)
        add_floats(batch, into);
    else if (type_is_float(batch->type))
        add_short_floats(batch, into);
    else
        add_integers(batch, into);
    into->count += batch->count;
    into->finite += batch->count;
    batch->count = 0;
}
