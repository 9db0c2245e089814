/* Measures the error between two values of any types, and holds it to a tolerance. */
#include "trace/diff/tolerance.h"

#include <float.h>
#include <math.h>

/* What a 64-bit integer loses when it becomes the double `rounded`. */
static double lost_in_rounding(struct scalar s, double rounded)
{
    if (type_is_float(s.type))
        return 0;
    /* The two differ by little, so the difference modulo 2^64 is the true one. */
    uint64_t rounded_magnitude = fabs(rounded) < 0x1p64 ? (uint64_t)fabs(rounded) : 0;
    double lost = (double)(int64_t)(scalar_magnitude(s) - rounded_magnitude);
    return scalar_is_negative(s) ? -lost : lost;
}

/* The values must be finite and unequal. The result is never 0 or infinite. */
static double absolute_error(struct scalar a, struct scalar b)
{
    if (type_is_float(a.type) || type_is_float(b.type)) {
        double x = scalar_to_double(a);
        double y = scalar_to_double(b);
        double error = fabs((x - y) + (lost_in_rounding(a, x) - lost_in_rounding(b, y)));
        return MIN(error, DBL_MAX);
    }

    uint64_t a_magnitude = scalar_magnitude(a);
    uint64_t b_magnitude = scalar_magnitude(b);
    if (scalar_is_negative(a) != scalar_is_negative(b))
        return (double)a_magnitude + (double)b_magnitude;
    return (double)(MAX(a_magnitude, b_magnitude) - MIN(a_magnitude, b_magnitude));
}

static struct float_format format_of(enum type type)
{
    static const double least_normals[TYPE_COUNT] = {
        [TYPE_F16] = 0x1p-14, [TYPE_BF16] = FLT_MIN, [TYPE_F32] = FLT_MIN, [TYPE_F64] = DBL_MIN};
    return (struct float_format){type_infos[type].fraction_bits, least_normals[type],
                                 (int64_t)infinity_bits(type)};
}

struct float_format narrower_format(enum type a, enum type b, const struct tolerance *tolerance)
{
    if (tolerance->fp8 == FP8_E4M3)
        return (struct float_format){.fraction_bits = 3, .least_normal = 0x1p-6, .infinity = 0x7F};
    if (tolerance->fp8 == FP8_E5M2)
        return (struct float_format){.fraction_bits = 2, .least_normal = 0x1p-14, .infinity = 0x7C};
    return format_of(type_infos[a].fraction_bits < type_infos[b].fraction_bits ? a : b);
}

/* The steps between two unequal floats, and so at least 1. */
static uint64_t ulp_error(struct scalar a, struct scalar b, struct float_format format)
{
    int64_t x = float_ordinal(scalar_to_double(a), format);
    int64_t y = float_ordinal(scalar_to_double(b), format);
    return MAX((uint64_t)MAX(x, y) - (uint64_t)MIN(x, y), 1);
}

/* `scale` is |b|. */
static bool is_within(const struct error *error, double scale, const struct tolerance *tolerance)
{
    if (error->absolute <= tolerance->absolute + tolerance->relative * scale)
        return true;

    /* The relative error as reported must pass, though the product above can miss it by a rounding. */
    if (!error->beyond_relative && tolerance->relative > 0 && error->relative <= tolerance->relative)
        return true;
    return !error->beyond_ulp && error->ulp <= tolerance->ulp;
}

static bool compare_scalars(struct scalar a, struct scalar b, const struct tolerance *tolerance,
                            struct error *error)
{
    *error = (struct error){0};
    if (scalar_compare(a, b) == ORDER_EQUAL || (scalar_is_nan(a) && scalar_is_nan(b)))
        return true;
    if (!scalar_is_finite(a) || !scalar_is_finite(b)) {
        error->incomparable = true;
        return false;
    }

    double scale = fabs(scalar_to_double(b));
    error->absolute = absolute_error(a, b);
    if (scale == 0)
        error->beyond_relative = true;
    else
        error->relative = MIN(error->absolute / scale, DBL_MAX);
    error->scale = scale;
    error->beyond_ulp = !type_is_float(a.type) || !type_is_float(b.type);
    if (!error->beyond_ulp) {
        struct float_format format = narrower_format(a.type, b.type, tolerance);
        error->ulp = ulp_error(a, b, format);
        error->precision = precision_of(format);
    } else if (type_is_float(a.type) || type_is_float(b.type)) {
        error->precision = precision_of(format_of(type_is_float(a.type) ? a.type : b.type));
    } else {
        error->precision = 1;
    }
    return is_within(error, scale, tolerance);
}

bool scalars_agree(struct scalar a, struct scalar b, const struct tolerance *tolerance)
{
    if (a.type == TYPE_NONE || b.type == TYPE_NONE)
        return a.type == b.type;
    struct error error;
    return compare_scalars(a, b, tolerance, &error);
}

void error_include(struct error *largest, const struct error *error)
{
    largest->absolute = MAX(largest->absolute, error->absolute);
    largest->relative = MAX(largest->relative, error->relative);
    largest->ulp = MAX(largest->ulp, error->ulp);
    largest->scale = MAX(largest->scale, error->scale);
    largest->precision = MAX(largest->precision, error->precision);
    largest->incomparable |= error->incomparable;
    largest->beyond_relative |= error->beyond_relative;
    largest->beyond_ulp |= error->beyond_ulp;
}

/* Each value may be off by a few steps, or by the thousandth that a step in f16 or TF32 on the way would
 * leave. Where sums cancel, small values may be off by some hundred steps of the large ones instead. */
bool looks_like_rounding(const struct error *largest)
{
    if (largest->incomparable || largest->precision >= 1)
        return false;
    double of_each = MIN(MAX(4 * largest->precision, 0x1p-9), 0.25);
    if (!largest->beyond_relative && largest->relative <= of_each)
        return true;
    return largest->absolute <= MIN(256 * MAX(largest->precision, FLT_EPSILON), of_each) * largest->scale;
}

bool compare_values(const struct value *a, const struct value *b, const struct tolerance *tolerance,
                    struct error *error)
{
    *error = (struct error){.incomparable = a->count != b->count};
    if (error->incomparable)
        return false;

    bool agree = true;
    for (unsigned i = 0; i < a->count; i++) {
        struct error component;
        if (!compare_scalars(value_component(a, i), value_component(b, i), tolerance, &component))
            agree = false;
        error_include(error, &component);
    }
    return agree;
}
