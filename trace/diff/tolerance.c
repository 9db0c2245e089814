#include "trace/diff/tolerance.h"

#include <float.h>
#include <math.h>

static double distance(struct scalar a, struct scalar b)
{
    if (type_is_float(a.type) ||
        type_is_float(b.type)) /* a 64-bit integer may differ by less than it rounds */
        return MIN(MAX(fabs(scalar_to_double(a) - scalar_to_double(b)), DBL_TRUE_MIN), DBL_MAX);
    uint64_t m = scalar_magnitude(a), n = scalar_magnitude(b);
    if (scalar_is_negative(a) != scalar_is_negative(b))
        return (double)m + (double)n;
    return (double)(MAX(m, n) - MIN(m, n));
}

/* At least 1, since the values are known to differ. */
static uint64_t ulp_distance(struct scalar a, struct scalar b)
{
    if (type_infos[a.type].fraction_bits > type_infos[b.type].fraction_bits)
        a = scalar_round(scalar_to_double(a), b.type);
    else if (a.type != b.type)
        b = scalar_round(scalar_to_double(b), a.type);
    uint64_t m = scalar_key(a), n = scalar_key(b);
    uint64_t steps =
        MAX(m, n) - MIN(m, n) - (scalar_is_negative(a) != scalar_is_negative(b)); /* the zeros are one */
    return MAX(steps, 1);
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
    error->absolute = distance(a, b);
    error->beyond_relative = scale == 0;
    error->relative = scale == 0 ? 0 : MIN(error->absolute / scale, DBL_MAX);
    error->beyond_ulp = !type_is_float(a.type) || !type_is_float(b.type);
    error->ulp = error->beyond_ulp ? 0 : ulp_distance(a, b);

    /* The second test admits the relative error as reported, which the product can miss by a rounding. */
    return error->absolute <= tolerance->absolute + tolerance->relative * scale ||
           (!error->beyond_relative && tolerance->relative > 0 && error->relative <= tolerance->relative) ||
           (!error->beyond_ulp && error->ulp <= tolerance->ulp);
}

bool scalars_agree(struct scalar a, struct scalar b, const struct tolerance *tolerance)
{
    struct error error;
    return a.type == TYPE_NONE || b.type == TYPE_NONE ? a.type == b.type
                                                      : compare_scalars(a, b, tolerance, &error);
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
    bool agree = a->count == b->count;
    *error = (struct error){.incomparable = !agree};
    for (unsigned i = 0; a->count == b->count && i < a->count; i++) {
        struct error component;
        agree &= compare_scalars(value_component(a, i), value_component(b, i), tolerance, &component);
        error_include(error, &component);
    }
    return agree;
}
