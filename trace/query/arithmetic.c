/* Works on integers as two's complement numbers of 65 bits, which hold every i64 and every u64. */
#include "trace/query/arithmetic.h"

#include <math.h>

#define SIGN_BIT (UINT64_C(1) << 63)

static const struct scalar no_value = {0, TYPE_NONE};

/* It stands for `low`, less 2^64 if it is negative. */
struct integer {
    uint64_t low;
    bool negative;
};

/* ---- Conversions ---- */

bool scalar_is_whole(struct scalar s)
{
    if (!type_is_float(s.type))
        return s.type != TYPE_NONE;
    double x = scalar_to_double(s);
    return x >= -0x1p63 && x < 0x1p64 && x == trunc(x);
}

/* The scalar must be whole. */
static struct integer to_integer(struct scalar s)
{
    uint64_t magnitude = type_is_float(s.type) ? (uint64_t)fabs(scalar_to_double(s)) : scalar_magnitude(s);
    bool negative = scalar_is_negative(s) && magnitude != 0;
    return (struct integer){negative ? -magnitude : magnitude, negative};
}

static uint64_t magnitude_of(struct integer n)
{
    return n.negative ? -n.low : n.low;
}

/* The number low + high * 2^64, if a u64 or an i64 can hold it. */
static struct scalar from_words(uint64_t low, int high)
{
    if (high == 0)
        return scalar_unsigned(low);
    if (high == -1 && (low & SIGN_BIT))
        return (struct scalar){low, TYPE_I64};
    return no_value;
}

static struct scalar from_magnitude(uint64_t magnitude, bool negative)
{
    if (negative && magnitude != 0)
        return from_words(-magnitude, -1);
    return scalar_unsigned(magnitude);
}

/* ---- Integers ---- */

static struct scalar add(struct integer a, struct integer b)
{
    uint64_t low = a.low + b.low;
    bool carry = low < a.low;
    return from_words(low, carry - a.negative - b.negative);
}

static struct scalar subtract(struct integer a, struct integer b)
{
    bool borrow = a.low < b.low;
    return from_words(a.low - b.low, b.negative - a.negative - borrow);
}

static struct scalar multiply(struct integer a, struct integer b)
{
    uint64_t magnitude;
    if (__builtin_mul_overflow(magnitude_of(a), magnitude_of(b), &magnitude))
        return no_value;
    return from_magnitude(magnitude, a.negative != b.negative);
}

/* As in C, it truncates. Only a division by -1 can overflow, and that wraps round as an i64. */
static struct scalar divide(struct integer a, struct integer b)
{
    if (b.low == 0)
        return no_value;
    uint64_t magnitude = magnitude_of(a) / magnitude_of(b);
    if (!a.negative && !b.negative)
        return scalar_unsigned(magnitude);
    return (struct scalar){a.negative == b.negative ? magnitude : -magnitude, TYPE_I64};
}

/* As in C, it has the dividend's sign. */
static struct scalar modulo(struct integer a, struct integer b)
{
    if (b.low == 0)
        return no_value;
    return from_magnitude(magnitude_of(a) % magnitude_of(b), a.negative);
}

/* Multiplies by a power of two. */
static struct scalar shift_left(struct integer a, struct integer count)
{
    if (count.negative)
        return no_value;
    if (count.low >= 64)
        return a.low == 0 ? scalar_unsigned(0) : no_value;
    return multiply(a, (struct integer){.low = UINT64_C(1) << count.low});
}

/* Divides by a power of two, and rounds down. */
static struct scalar shift_right(struct integer a, struct integer count)
{
    if (count.negative)
        return no_value;
    uint64_t sign_fill = a.negative ? UINT64_MAX : 0;
    uint64_t shifted = count.low >= 64 ? 0 : (a.low ^ sign_fill) >> count.low;
    return from_words(shifted ^ sign_fill, -a.negative);
}

static struct scalar calculate_integers(enum operation operation, struct integer a, struct integer b)
{
    switch (operation) {
    case OP_ADD: return add(a, b);
    case OP_SUBTRACT: return subtract(a, b);
    case OP_MULTIPLY: return multiply(a, b);
    case OP_DIVIDE: return divide(a, b);
    case OP_MODULO: return modulo(a, b);
    case OP_BIT_AND: return from_words(a.low & b.low, -(a.negative && b.negative));
    case OP_BIT_OR: return from_words(a.low | b.low, -(a.negative || b.negative));
    case OP_BIT_XOR: return from_words(a.low ^ b.low, -(a.negative != b.negative));
    case OP_SHIFT_LEFT: return shift_left(a, b);
    default: assert(operation == OP_SHIFT_RIGHT); return shift_right(a, b);
    }
}

/* ---- Any numbers ---- */

static double calculate_doubles(enum operation operation, double a, double b)
{
    switch (operation) {
    case OP_ADD: return a + b;
    case OP_SUBTRACT: return a - b;
    case OP_MULTIPLY: return a * b;
    case OP_DIVIDE: return a / b;
    default: assert(operation == OP_MODULO); return fmod(a, b);
    }
}

/* OP_NEGATE or OP_ABS. */
static struct scalar change_sign(enum operation operation, struct scalar a)
{
    bool negative = operation == OP_NEGATE && !scalar_is_negative(a);
    if (!type_is_float(a.type))
        return from_magnitude(scalar_magnitude(a), negative);

    uint64_t sign = type_top_bit(a.type);
    return (struct scalar){negative ? a.bits | sign : a.bits & ~sign, a.type};
}

struct scalar calculate(enum operation operation, struct scalar a, struct scalar b)
{
    if (a.type == TYPE_NONE)
        return no_value;
    if (operation == OP_NEGATE || operation == OP_ABS)
        return change_sign(operation, a);
    if (b.type == TYPE_NONE)
        return no_value;

    if (type_is_float(a.type) || type_is_float(b.type)) {
        if (!operation_is_on_bits(operation))
            return scalar_double(calculate_doubles(operation, scalar_to_double(a), scalar_to_double(b)));
        if (!scalar_is_whole(a) || !scalar_is_whole(b))
            return no_value;
    }
    return calculate_integers(operation, to_integer(a), to_integer(b));
}
