/* Takes the extremes and the exact sum of an accumulator's values. Extremes are taken on scalar_key()s, which
 * are plain unsigned numbers. The loops have no branches, so that they vectorise. */
#include "trace/analysis/accumulator.h"

enum {
    F32_FRACTION_BITS = 23,
    F32_PRECISION = 24,
    F64_PRECISION = 53,
    COUNT_BITS = 8, /* a sum of all the values is up to this many bits longer than one */

    /* A double holds the sum of the floats exactly if their exponents span no more than this. */
    EXACT_EXPONENTS = F64_PRECISION - F32_PRECISION - COUNT_BITS,

    LANES = 16 /* independent partial sums */
};

_Static_assert(ACCUMULATOR_FULL + ACCUMULATOR_MAX_ADD <= 1 << COUNT_BITS, "the sums would not be exact");

#define F32_SIGN 0x80000000u

/* Sums the floats whose magnitude, as bits, is from `least` to `most`. `count` is a multiple of LANES. */
static ALWAYS_INLINE double sum_between(const uint32_t *bits, size_t count, int32_t least, int32_t most)
{
    float kept[ACCUMULATOR_ROOM];
    for (size_t i = 0; i < count; i++) {
        int32_t magnitude = (int32_t)(bits[i] & ~F32_SIGN);
        kept[i] = float_from_bits(magnitude >= least && magnitude <= most ? bits[i] : 0);
    }

    double lanes[LANES] = {0};
    for (size_t i = 0; i < count; i += LANES)
        for (size_t lane = 0; lane < LANES; lane++)
            lanes[lane] += kept[i + lane]; // NOLINT(clang-analyzer-core.uninitialized.Assign)

    double sum = 0;
    for (size_t lane = 0; lane < LANES / 4; lane++)
        sum += (lanes[lane] + lanes[lane + 4]) + (lanes[lane + 8] + lanes[lane + 12]);
    return sum;
}

static ALWAYS_INLINE void flush_floats(struct accumulator *accumulator, struct moments *into)
{
    uint32_t *bits = accumulator->bits;
    size_t count = accumulator->count;
    uint32_t low_key = UINT32_MAX;
    uint32_t high_key = 0;
    uint32_t below_smallest =
        UINT32_MAX; /* one less than the smallest magnitude but zero, which wraps round */
    uint32_t largest = 0;
    for (size_t i = 0; i < count; i++) {
        /* The key flips every bit of a negative float, and only the sign of a positive one. */
        uint32_t key = bits[i] ^ (-(bits[i] >> 31) | F32_SIGN);
        uint32_t magnitude = bits[i] & ~F32_SIGN;
        low_key = MIN(low_key, key);
        high_key = MAX(high_key, key);
        below_smallest = MIN(below_smallest, magnitude - 1);
        largest = MAX(largest, magnitude);
    }
    moments_include(into, scalar_from_key(low_key, TYPE_F32));
    moments_include(into, scalar_from_key(high_key, TYPE_F32));

    /* The floats are summed in bands of exponents, from the largest down. Usually one band holds them all. */
    size_t padded = round_up(count, LANES);
    memset(bits + count, 0, (padded - count) * sizeof *bits);
    int32_t most = (int32_t)largest;
    while (most > 0 && (uint32_t)most > below_smallest) {
        int32_t least = MAX((most >> F32_FRACTION_BITS) - EXACT_EXPONENTS, 0) << F32_FRACTION_BITS;
        moments_add_sum(into, scalar_double(sum_between(bits, padded, least, most)));
        most = least - 1;
    }
}

static ALWAYS_INLINE void flush_integers(const struct accumulator *accumulator, struct moments *into)
{
    enum type type = accumulator->type;
    uint32_t mask = (uint32_t)type_mask(type);
    uint32_t sign = type_infos[type].is_signed ? mask - (mask >> 1) : 0;
    uint32_t low_key = UINT32_MAX;
    uint32_t high_key = 0;
    uint64_t key_sum = 0;
    for (size_t i = 0; i < accumulator->count; i++) {
        uint32_t key = (accumulator->bits[i] & mask) ^ sign;
        low_key = MIN(low_key, key);
        high_key = MAX(high_key, key);
        key_sum += key;
    }
    moments_include(into, scalar_from_key(low_key, type));
    moments_include(into, scalar_from_key(high_key, type));

    /* Each key is its value plus `sign`. */
    moments_add_sum(into, (struct scalar){key_sum - (uint64_t)sign * accumulator->count, TYPE_I64});
}

/* A double holds the sum of this many f16 exactly. A bf16 has the range of an f32, so those go one by one. */
static void flush_short_floats(const struct accumulator *accumulator, struct moments *into)
{
    enum type type = accumulator->type;
    uint64_t low_key = UINT64_MAX;
    uint64_t high_key = 0;
    double sum = 0;
    for (size_t i = 0; i < accumulator->count; i++) {
        struct scalar value = {accumulator->bits[i] & UINT16_MAX, type};
        low_key = MIN(low_key, scalar_key(value));
        high_key = MAX(high_key, scalar_key(value));
        if (type == TYPE_F16)
            sum += scalar_to_double(value);
        else
            moments_add_sum(into, value);
    }
    moments_include(into, scalar_from_key(low_key, type));
    moments_include(into, scalar_from_key(high_key, type));
    moments_add_sum(into, scalar_double(sum));
}

VECTORISED void accumulator_flush(struct accumulator *accumulator, struct moments *into)
{
    if (accumulator->count == 0)
        return;
    assert(accumulator->count <= ACCUMULATOR_FULL + ACCUMULATOR_MAX_ADD);

    if (accumulator->type == TYPE_F32)
        flush_floats(accumulator, into);
    else if (type_is_float(accumulator->type))
        flush_short_floats(accumulator, into);
    else
        flush_integers(accumulator, into);
    into->count += accumulator->count;
    into->finite += accumulator->count;
    accumulator->count = 0;
}
