/* Exact sums in fixed point, and the extremes and means that are built on them. */
#include "trace/analysis/moments.h"

#include <math.h>

enum {
    LIMB_BITS = 32,
    LEAST_EXPONENT = -1074, /* of the smallest double */
    ADDITIONS_BEFORE_CARRY = 1 << 28,

    F64_FRACTION_BITS = 52,
    F64_EXPONENT_MASK = 0x7FF,

    /* Bucket b of the device's sums counts units of 2^(8b - 150). */
    BUCKET_BITS = 8,
    LEAST_BUCKET_EXPONENT = -150
};

/* ---- Exact sums ---- */

/* Brings every limb into 0 .. 2^32 - 1, except the last, which holds the sign. */
static void carry(struct exact_sum *sum)
{
    for (size_t i = 0; i + 1 < SUM_LIMBS; i++) {
        int64_t low = sum->limbs[i] & UINT32_MAX;
        sum->limbs[i + 1] += (sum->limbs[i] - low) / (INT64_C(1) << LIMB_BITS);
        sum->limbs[i] = low;
    }
    sum->additions = 1;
}

/* Adds or subtracts magnitude * 2^exponent, which falls in up to three limbs. */
static void sum_add(struct exact_sum *sum, bool negative, uint64_t magnitude, int exponent)
{
    unsigned bit = (unsigned)(exponent - LEAST_EXPONENT);
    unsigned shift = bit % LIMB_BITS;
    uint64_t low = magnitude << shift;
    uint64_t high = shift ? magnitude >> (64 - shift) : 0;

    int64_t sign = negative ? -1 : 1;
    int64_t *limbs = sum->limbs + bit / LIMB_BITS;
    limbs[0] += sign * (int64_t)(low & UINT32_MAX);
    limbs[1] += sign * (int64_t)(low >> LIMB_BITS);
    limbs[2] += sign * (int64_t)high;

    sum->additions++;
    if (sum->additions >= ADDITIONS_BEFORE_CARRY)
        carry(sum);
}

static void sum_add_scalar(struct exact_sum *sum, struct scalar finite)
{
    if (!type_is_float(finite.type)) {
        sum_add(sum, scalar_is_negative(finite), scalar_magnitude(finite), 0);
        return;
    }

    const uint64_t hidden_bit = UINT64_C(1) << F64_FRACTION_BITS;
    uint64_t bits = scalar_double(scalar_to_double(finite)).bits;
    int exponent_field = (int)(bits >> F64_FRACTION_BITS & F64_EXPONENT_MASK);
    uint64_t significand = bits & (hidden_bit - 1);
    int exponent = LEAST_EXPONENT;
    if (exponent_field > 0) {
        significand |= hidden_bit;
        exponent += exponent_field - 1;
    }
    sum_add(sum, bits >> 63, significand, exponent);
}

/* ---- Moments ---- */

/* A total order. Between equal values, such as 0.0 and -0.0 or 1 and 1.0, the choice of an extreme must not
 * depend on which came first. */
static bool comes_before(struct scalar a, struct scalar b)
{
    if (a.type == b.type)
        return scalar_key(a) < scalar_key(b);
    enum order order = scalar_compare(a, b);
    if (order != ORDER_EQUAL)
        return order == ORDER_LESS;
    if (scalar_is_negative(a) != scalar_is_negative(b))
        return scalar_is_negative(a);
    return a.type < b.type;
}

void moments_include(struct moments *moments, struct scalar finite)
{
    if (finite.type == TYPE_NONE)
        return;
    if (moments->min.type == TYPE_NONE || comes_before(finite, moments->min))
        moments->min = finite;
    if (moments->max.type == TYPE_NONE || comes_before(moments->max, finite))
        moments->max = finite;
}

void moments_add_sum(struct moments *moments, struct scalar finite)
{
    sum_add_scalar(&moments->sum, finite);
}

void moments_add(struct moments *moments, const struct value *value)
{
    bool has_nan = false;
    bool has_inf = false;
    for (unsigned i = 0; i < value->count; i++) {
        struct scalar component = value_component(value, i);
        if (scalar_is_finite(component)) {
            moments->finite++;
            moments_include(moments, component);
            sum_add_scalar(&moments->sum, component);
        } else if (scalar_is_nan(component)) {
            has_nan = true;
        } else {
            has_inf = true;
        }
    }

    moments->count++;
    if (has_nan)
        moments->nan++;
    if (has_inf)
        moments->inf++;
}

void moments_add_device(struct moments *moments, const struct device_stats *stats)
{
    moments->count += stats->finite + stats->nan + stats->inf;
    moments->finite += stats->finite;
    moments->nan += stats->nan;
    moments->inf += stats->inf;
    if (stats->flags & STATS_NO_SUM)
        moments->sum_unknown = true;
    if (stats->flags & STATS_NO_SPECIALS)
        moments->specials_unknown = true;

    if (stats->finite) {
        moments_include(moments, (struct scalar){stats->min, TYPE_F32});
        moments_include(moments, (struct scalar){stats->max, TYPE_F32});
    }
    for (int i = 0; i < SUM_BUCKETS; i++) {
        struct scalar bucket = {(uint64_t)stats->sums[i], TYPE_I64};
        sum_add(&moments->sum, scalar_is_negative(bucket), scalar_magnitude(bucket),
                BUCKET_BITS * i + LEAST_BUCKET_EXPONENT);
    }
}

void moments_merge(struct moments *into, const struct moments *from)
{
    assert(!from->sum_unknown && !from->specials_unknown);
    into->count += from->count;
    into->finite += from->finite;
    into->nan += from->nan;
    into->inf += from->inf;
    moments_include(into, from->min);
    moments_include(into, from->max);

    for (size_t i = 0; i < SUM_LIMBS; i++)
        into->sum.limbs[i] += from->sum.limbs[i];
    carry(&into->sum);
}

/* Replaces a sum by its magnitude, fully carried, and returns whether it was negative. */
static bool take_magnitude(struct exact_sum *sum)
{
    carry(sum);
    if (sum->limbs[SUM_LIMBS - 1] >= 0)
        return false;
    for (size_t i = 0; i < SUM_LIMBS; i++)
        sum->limbs[i] = -sum->limbs[i];
    carry(sum);
    return true;
}

struct scalar moments_mean(const struct moments *moments)
{
    if (moments->finite == 0 || moments->sum_unknown)
        return (struct scalar){0};
    struct exact_sum sum = moments->sum;
    bool negative = take_magnitude(&sum);

    /* The three leading limbs hold more bits than a double does. */
    int top = SUM_LIMBS - 1;
    while (top > 2 && sum.limbs[top] == 0)
        top--;
    int bottom = top - 2;
    long double leading = 0;
    for (int i = top; i >= bottom; i--)
        leading = leading * 0x1p32L + (long double)sum.limbs[i];

    /* Dividing before scaling keeps a huge sum from overflowing. */
    double mean =
        ldexp((double)(leading / (long double)moments->finite), LIMB_BITS * bottom + LEAST_EXPONENT);
    return scalar_double(negative ? -mean : mean);
}
