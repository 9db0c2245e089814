/* Measures the error between two values of any types, and holds it to a tolerance. */
#include "trace/diff/tolerance.h"

#include <float.h>
#include <math.h>

/* The values must be finite and unequal. The result is never 0 or infinite. */
static double absolute_error(struct scalar a, struct scalar b)
{
    if (type_is_float(a.type) || type_is_float(b.type)) {
        /* A 64-bit integer may round to the very float that it differs from. */
        double error = fabs(scalar_to_double(a) - scalar_to_double(b));
        return MIN(MAX(error, DBL_TRUE_MIN), DBL_MAX);
    }

    uint64_t a_magnitude = scalar_magnitude(a);
    uint64_t b_magnitude = scalar_magnitude(b);
    if (scalar_is_negative(a) != scalar_is_negative(b))
        return (double)a_magnitude + (double)b_magnitude;
    return (double)(MAX(a_magnitude, b_magnitude) - MIN(a_magnitude, b_magnitude));
}

/* The steps between two unequal floats in the narrower of their types, and so at least 1. */
static uint64_t ulp_error(struct scalar a, struct scalar b)
{
    if (type_infos[a.type].fraction_bits > type_infos[b.type].fraction_bits)
        a = scalar_round(scalar_to_double(a), b.type);
    else if (a.type != b.type)
        b = scalar_round(scalar_to_double(b), a.type);

    uint64_t a_key = scalar_key(a);
    uint64_t b_key = scalar_key(b);
    uint64_t steps = MAX(a_key, b_key) - MIN(a_key, b_key);
    if (scalar_is_negative(a) != scalar_is_negative(b))
        steps--; /* -0.0 and 0.0 have a key each, but are one value */
    return MAX(steps, 1);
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
    if (type_is_float(a.type) && type_is_float(b.type))
        error->ulp = ulp_error(a, b);
    else
        error->beyond_ulp = true;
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
    largest->incomparable |= error->incomparable;
    largest->beyond_relative |= error->beyond_relative;
    largest->beyond_ulp |= error->beyond_ulp;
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
