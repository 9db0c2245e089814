#include "trace/model/value.h"

#include <math.h>

const struct type_info type_infos[TYPE_COUNT] = {
    [TYPE_NONE] = {"none", 0, 0, false}, [TYPE_BOOL] = {"bool", 1, 0, false},
    [TYPE_I8] = {"i8", 8, 0, true},      [TYPE_U8] = {"u8", 8, 0, false},
    [TYPE_I16] = {"i16", 16, 0, true},   [TYPE_U16] = {"u16", 16, 0, false},
    [TYPE_I32] = {"i32", 32, 0, true},   [TYPE_U32] = {"u32", 32, 0, false},
    [TYPE_F16] = {"f16", 16, 10, true},  [TYPE_BF16] = {"bf16", 16, 7, true},
    [TYPE_F32] = {"f32", 32, 23, true},  [TYPE_I64] = {"i64", 64, 0, true},
    [TYPE_U64] = {"u64", 64, 0, false},  [TYPE_F64] = {"f64", 64, 52, true},
};

struct scalar scalar_from_key(uint64_t key, enum type type)
{
    uint64_t mask = type_mask(type), sign = mask - (mask >> 1);
    if (type_is_float(type) && !(key & sign))
        return (struct scalar){~key & mask, type};
    return (struct scalar){type_infos[type].is_signed ? key ^ sign : key, type};
}

static double half_to_double(uint64_t bits)
{
    int exponent = (int)(bits >> 10 & 31), fraction = (int)(bits & 1023);
    double magnitude = exponent == 31  ? (fraction ? NAN : INFINITY)
                       : exponent == 0 ? fraction * 0x1p-24
                                       : (fraction + 1024) * 0x1p-25 * (double)(1u << exponent);
    return bits & 0x8000 ? -magnitude : magnitude;
}

double scalar_to_double(struct scalar s)
{
    double x;
    switch (s.type) {
    case TYPE_NONE: return NAN;
    case TYPE_F16: return half_to_double(s.bits);
    case TYPE_BF16: return float_from_bits((uint32_t)s.bits << 16);
    case TYPE_F32: return float_from_bits((uint32_t)s.bits);
    case TYPE_F64: memcpy(&x, &s.bits, sizeof x); return x;
    default: return scalar_is_negative(s) ? -(double)scalar_magnitude(s) : (double)s.bits;
    }
}

static uint64_t round_to_16_bits(double x, enum type type)
{
    int fraction_bits = type_infos[type].fraction_bits, bias = (1 << (14 - fraction_bits)) - 1;
    uint64_t sign = signbit(x) ? 0x8000 : 0;
    if (!isfinite(x))
        return sign | infinity_bits(type) | (isnan(x) != 0);

    /* The leading 1 of the rounded mantissa, and any carry out of it, add into the exponent field. */
    int exponent = x == 0 ? 1 - bias : MAX(ilogb(x), 1 - bias);
    uint64_t mantissa = (uint64_t)nearbyint(ldexp(fabs(x), fraction_bits - exponent));
    return sign | MIN(((uint64_t)(exponent + bias - 1) << fraction_bits) + mantissa, infinity_bits(type));
}

struct scalar scalar_round(double x, enum type type)
{
    if (type == TYPE_F64)
        return scalar_double(x);
    float narrow = (float)x;
    return (struct scalar){type == TYPE_F32 ? load_u32(&narrow) : round_to_16_bits(x, type), type};
}

static enum order compare_doubles(double a, double b)
{
    return a < b ? ORDER_LESS : a > b ? ORDER_GREATER : a == b ? ORDER_EQUAL : ORDER_NONE;
}

static enum order compare_integer_with_float(struct scalar integer, double x)
{
    enum order rough = compare_doubles(scalar_to_double(integer), x);
    if (rough != ORDER_EQUAL)
        return rough;

    /* The conversion may have rounded, but x is now known to be a whole number of the same sign. */
    int exact = fabs(x) >= 0x1p64 ? -1 : compare_u64(scalar_magnitude(integer), (uint64_t)fabs(x));
    return (enum order)(x < 0 ? -exact : exact);
}

enum order scalar_compare(struct scalar a, struct scalar b)
{
    if (a.type == TYPE_NONE || b.type == TYPE_NONE)
        return ORDER_NONE;
    if (type_is_float(a.type) && type_is_float(b.type))
        return compare_doubles(scalar_to_double(a), scalar_to_double(b));
    if (type_is_float(b.type))
        return compare_integer_with_float(a, scalar_to_double(b));
    if (type_is_float(a.type)) {
        enum order reversed = compare_integer_with_float(b, scalar_to_double(a));
        return reversed == ORDER_NONE ? ORDER_NONE : (enum order)(-reversed);
    }
    if (scalar_is_negative(a) != scalar_is_negative(b))
        return scalar_is_negative(a) ? ORDER_LESS : ORDER_GREATER;
    int by_magnitude = compare_u64(scalar_magnitude(a), scalar_magnitude(b));
    return (enum order)(scalar_is_negative(a) ? -by_magnitude : by_magnitude);
}

static bool any_component(const struct value *value, bool (*test)(struct scalar))
{
    for (unsigned i = 0; i < value->count; i++)
        if (test(value_component(value, i)))
            return true;
    return false;
}

bool value_has_nan(const struct value *value)
{
    return any_component(value, scalar_is_nan);
}

bool value_has_inf(const struct value *value)
{
    return any_component(value, scalar_is_inf);
}

enum type number_type(bool is_float, uint32_t width, bool is_signed)
{
    for (enum type type = TYPE_I8; type < TYPE_COUNT; type++)
        if (type_is_float(type) == is_float && type_infos[type].bits == width &&
            type_infos[type].is_signed == is_signed)
            return type;
    return TYPE_NONE;
}
