/* Converts, rounds and compares values of every type, exactly and with no help from a half-float unit. */
#include "trace/model/value.h"

#include <math.h>

const struct type_info type_infos[TYPE_COUNT] = {
    [TYPE_NONE] = {.name = "none"},
    [TYPE_BOOL] = {.name = "bool", .bits = 1},
    [TYPE_I8] = {.name = "i8", .bits = 8, .is_signed = true},
    [TYPE_U8] = {.name = "u8", .bits = 8},
    [TYPE_I16] = {.name = "i16", .bits = 16, .is_signed = true},
    [TYPE_U16] = {.name = "u16", .bits = 16},
    [TYPE_I32] = {.name = "i32", .bits = 32, .is_signed = true},
    [TYPE_U32] = {.name = "u32", .bits = 32},
    [TYPE_F16] = {.name = "f16", .bits = 16, .fraction_bits = 10, .is_signed = true},
    [TYPE_BF16] = {.name = "bf16", .bits = 16, .fraction_bits = 7, .is_signed = true},
    [TYPE_F32] = {.name = "f32", .bits = 32, .fraction_bits = 23, .is_signed = true},
    [TYPE_I64] = {.name = "i64", .bits = 64, .is_signed = true},
    [TYPE_U64] = {.name = "u64", .bits = 64},
    [TYPE_F64] = {.name = "f64", .bits = 64, .fraction_bits = 52, .is_signed = true},
};

const char *const fp8_names[FP8_KINDS] = {[FP8_E4M3] = "e4m3", [FP8_E5M2] = "e5m2"};

/* f16 comes before bf16, so a 16-bit float is the former. */
enum type number_type(bool is_float, uint32_t width, bool is_signed)
{
    for (enum type type = 0; type < TYPE_COUNT; type++) {
        const struct type_info *info = &type_infos[type];
        bool matches = type_is_float(type) == is_float && info->bits == width && info->is_signed == is_signed;
        if (matches && type_is_number(type))
            return type;
    }
    return TYPE_NONE;
}

/* ---- Converting ---- */

struct scalar scalar_from_key(uint64_t key, enum type type)
{
    uint64_t sign = type_top_bit(type);
    if (type_is_float(type) && !(key & sign))
        return (struct scalar){~key & type_mask(type), type};
    return (struct scalar){type_infos[type].is_signed ? key ^ sign : key, type};
}

/* An f16 has a sign, 5 bits of exponent with a bias of 15, and 10 bits of fraction. */
static double half_to_double(uint64_t bits)
{
    enum { SIGN = 0x8000, MAX_EXPONENT = 31, LEADING_ONE = 1024 };
    int exponent = (int)(bits / LEADING_ONE & MAX_EXPONENT);
    int fraction = (int)(bits % LEADING_ONE);

    double magnitude;
    if (exponent == MAX_EXPONENT)
        magnitude = fraction ? NAN : INFINITY;
    else if (exponent == 0)
        magnitude = fraction * 0x1p-24;
    else
        magnitude = (LEADING_ONE + fraction) * 0x1p-25 * (double)(1u << exponent);
    return bits & SIGN ? -magnitude : magnitude;
}

/* An e5m2 is the upper byte of an f16. An e4m3 has a bias of 7, no infinity, and one NaN of each sign. */
struct scalar scalar_from_fp8(uint8_t bits, enum fp8 kind)
{
    enum { SIGN = 0x80, HALF_NAN = 0x7E00 };
    if (kind == FP8_E5M2)
        return (struct scalar){(uint64_t)bits << 8, TYPE_F16};
    uint64_t sign = (uint64_t)(bits & SIGN) << 8;
    uint64_t magnitude = bits & (SIGN - 1);
    if (magnitude == SIGN - 1)
        return (struct scalar){sign | HALF_NAN, TYPE_F16};

    /* In an f16's place, its bits mean 2^8 times too little. */
    return scalar_round(half_to_double(sign | magnitude << 7) * 0x1p8, TYPE_F16);
}

double scalar_to_double(struct scalar s)
{
    switch (s.type) {
    case TYPE_NONE: return NAN;
    case TYPE_F16: return half_to_double(s.bits);
    case TYPE_BF16: return float_from_bits((uint32_t)s.bits << 16);
    case TYPE_F32: return float_from_bits((uint32_t)s.bits);
    case TYPE_F64: return double_from_bits(s.bits);
    default: return scalar_is_negative(s) ? -(double)scalar_magnitude(s) : (double)s.bits;
    }
}

/* The bits of the nearest f16 or bf16, with ties going to even. */
static uint64_t round_to_16_bits(double x, enum type type)
{
    uint64_t sign = signbit(x) ? type_top_bit(type) : 0;
    if (isnan(x))
        return sign | infinity_bits(type) | 1;
    if (isinf(x))
        return sign | infinity_bits(type);

    int fraction_bits = type_infos[type].fraction_bits;
    int exponent_bits = 15 - fraction_bits;
    int bias = (1 << (exponent_bits - 1)) - 1;
    int exponent = 1 - bias; /* that of zero and the subnormals */
    if (x != 0)
        exponent = MAX(ilogb(x), exponent);

    /* The mantissa includes its leading 1. Adding it to an exponent field that is one too low sets that
     * right, and lets a carry from the rounding raise the exponent. */
    uint64_t mantissa = (uint64_t)nearbyint(ldexp(fabs(x), fraction_bits - exponent));
    uint64_t magnitude = ((uint64_t)(exponent + bias - 1) << fraction_bits) + mantissa;
    return sign | MIN(magnitude, infinity_bits(type));
}

struct scalar scalar_round(double x, enum type type)
{
    if (type == TYPE_F64)
        return scalar_double(x);
    if (type == TYPE_F32) {
        float narrow = (float)x;
        return (struct scalar){load_u32(&narrow), type};
    }
    return (struct scalar){round_to_16_bits(x, type), type};
}

/* ---- Comparing ---- */

/* The order of b and a, given that of a and b. */
static enum order reversed(enum order order)
{
    return order == ORDER_NONE ? ORDER_NONE : (enum order)(-order);
}

static enum order compare_doubles(double a, double b)
{
    if (a < b)
        return ORDER_LESS;
    if (a > b)
        return ORDER_GREATER;
    return a == b ? ORDER_EQUAL : ORDER_NONE;
}

static enum order compare_integers(struct scalar a, struct scalar b)
{
    if (scalar_is_negative(a) != scalar_is_negative(b))
        return scalar_is_negative(a) ? ORDER_LESS : ORDER_GREATER;
    enum order by_magnitude = (enum order)compare_u64(scalar_magnitude(a), scalar_magnitude(b));
    return scalar_is_negative(a) ? reversed(by_magnitude) : by_magnitude;
}

static enum order compare_integer_with_float(struct scalar integer, double x)
{
    enum order rough = compare_doubles(scalar_to_double(integer), x);
    if (rough != ORDER_EQUAL)
        return rough;

    /* The conversion may have rounded, but x is now known to be a whole number of the same sign. */
    enum order by_magnitude = ORDER_LESS;
    if (fabs(x) < 0x1p64)
        by_magnitude = (enum order)compare_u64(scalar_magnitude(integer), (uint64_t)fabs(x));
    return x < 0 ? reversed(by_magnitude) : by_magnitude;
}

enum order scalar_compare(struct scalar a, struct scalar b)
{
    if (a.type == TYPE_NONE || b.type == TYPE_NONE)
        return ORDER_NONE;
    if (type_is_float(a.type) && type_is_float(b.type))
        return compare_doubles(scalar_to_double(a), scalar_to_double(b));
    if (type_is_float(b.type))
        return compare_integer_with_float(a, scalar_to_double(b));
    if (type_is_float(a.type))
        return reversed(compare_integer_with_float(b, scalar_to_double(a)));
    return compare_integers(a, b);
}

/* ---- Values ---- */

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
