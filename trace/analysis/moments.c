#include "trace/analysis/moments.h"

#include <math.h>

enum { LEAST_EXPONENT = -1074, ADDITIONS_BEFORE_CARRY = 1 << 28 };

/* Leaves every limb but the last, which holds the sign, in 0 .. 2^32 - 1. */
static void carry(struct exact_sum *sum)
{
    for (size_t i = 0; i + 1 < SUM_LIMBS; i++) {
        int64_t low = sum->limbs[i] & UINT32_MAX;
        sum->limbs[i + 1] += (sum->limbs[i] - low) / (INT64_C(1) << 32);
        sum->limbs[i] = low;
    }
    sum->additions = 1;
}

static void sum_add(struct exact_sum *sum, bool negative, uint64_t magnitude, int exponent)
{
    unsigned at = (unsigned)(exponent - LEAST_EXPONENT), shift = at % 32;
    uint64_t low = magnitude << shift, high = shift ? magnitude >> (64 - shift) : 0;
    int64_t sign = negative ? -1 : 1, *limbs = sum->limbs + at / 32;
    limbs[0] += sign * (int64_t)(low & UINT32_MAX);
    limbs[1] += sign * (int64_t)(low >> 32);
    limbs[2] += sign * (int64_t)high;
    if (++sum->additions >= ADDITIONS_BEFORE_CARRY)
        carry(sum);
}

static void sum_add_scalar(struct exact_sum *sum, struct scalar s)
{
    if (!type_is_float(s.type)) {
        sum_add(sum, scalar_is_negative(s), scalar_magnitude(s), 0);
        return;
    }
    uint64_t bits = scalar_double(scalar_to_double(s)).bits, one = UINT64_C(1) << 52;
    int field = (int)(bits >> 52 & 0x7FF);
    sum_add(sum, bits >> 63, (bits & (one - 1)) | (field ? one : 0), MAX(field, 1) - 1 + LEAST_EXPONENT);
}

/* Between equal values, such as 0.0 and -0.0 or 1 and 1.0, the choice must not depend on which came first. */
static bool comes_before(struct scalar a, struct scalar b)
{
    if (a.type == b.type)
        return scalar_key(a) < scalar_key(b);
    enum order order = scalar_compare(a, b);
    if (order != ORDER_EQUAL)
        return order == ORDER_LESS;
    return scalar_is_negative(a) != scalar_is_negative(b) ? scalar_is_negative(a) : a.type < b.type;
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

void moments_add(struct moments *moments, const struct value *value)
{
    bool nan = false, inf = false;
    for (unsigned i = 0; i < value->count; i++) {
        struct scalar component = value_component(value, i);
        if (scalar_is_finite(component)) {
            moments->finite++;
            moments_include(moments, component);
            sum_add_scalar(&moments->sum, component);
        } else {
            *(scalar_is_nan(component) ? &nan : &inf) = true;
        }
    }
    moments->count++;
    moments->nan += nan;
    moments->inf += inf;
}

void moments_add_sum(struct moments *moments, struct scalar finite)
{
    sum_add_scalar(&moments->sum, finite);
}

void moments_add_device(struct moments *moments, const struct device_stats *stats)
{
    moments->count += stats->finite + stats->nan + stats->inf;
    moments->finite += stats->finite;
    moments->nan += stats->nan;
    moments->inf += stats->inf;
    moments->sum_unknown |= stats->flags & STATS_NO_SUM;
    moments->specials_unknown |= stats->flags & STATS_NO_SPECIALS;
    if (stats->finite) {
        moments_include(moments, (struct scalar){stats->min, TYPE_F32});
        moments_include(moments, (struct scalar){stats->max, TYPE_F32});
    }
    for (int i = 0; i < SUM_BUCKETS; i++)
        sum_add(&moments->sum, stats->sums[i] < 0,
                scalar_magnitude((struct scalar){(uint64_t)stats->sums[i], TYPE_I64}), 8 * i - 150);
}

void moments_merge(struct moments *into, const struct moments *from)
{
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

struct scalar moments_mean(const struct moments *moments)
{
    if (moments->finite == 0 || moments->sum_unknown)
        return (struct scalar){0};
    struct exact_sum sum = moments->sum;
    carry(&sum);
    bool negative = sum.limbs[SUM_LIMBS - 1] < 0;
    for (size_t i = 0; negative && i < SUM_LIMBS; i++)
        sum.limbs[i] = -sum.limbs[i];
    carry(&sum);

    /* Three limbs hold more bits than a double. Dividing before scaling keeps a huge sum from overflowing. */
    int top = SUM_LIMBS - 1;
    while (top > 2 && sum.limbs[top] == 0)
        top--;
    long double leading = 0;
    for (int i = top; i > top - 3; i--)
        leading = leading * 0x1p32L + (long double)sum.limbs[i];
    double mean = ldexp((double)(leading / (long double)moments->finite), 32 * (top - 2) + LEAST_EXPONENT);
    return scalar_double(negative ? -mean : mean);
}
