/* Whether two values agree within a tolerance, and how far apart they are. docs/analysis.md has the rules. */
#pragma once

#include "trace/model/value.h"

/* A pair passes if |a - b| <= absolute + relative * |b|, or if it is within `ulp` steps. All zeros allows no
 * difference. */
struct tolerance {
    double absolute, relative;
    uint64_t ulp;
    enum fp8 fp8; /* if one side was stored so, steps are of that format */
};

static inline bool tolerance_allows_any(const struct tolerance *tolerance)
{
    return tolerance->absolute > 0 || tolerance->relative > 0 || tolerance->ulp > 0;
}

/* The error of one pair of values, or the largest of several. The numbers cover only the components that are
 * finite on both sides. */
struct error {
    double absolute;
    double relative;      /* to b, where that is not 0 */
    uint64_t ulp;         /* between floats, in the narrower of their two types */
    double scale;         /* |b| */
    double precision;     /* the gap after 1 in the narrower type; 1 between integers */
    bool incomparable;    /* no tolerance can pass it: one side is not finite, or has another kind or width */
    bool beyond_relative; /* no relative tolerance can, since b is 0 */
    bool beyond_ulp;      /* no number of steps can, since one side is an integer */
};

/* Returns whether they agree within the tolerance, and sets the error in either case. */
bool compare_values(const struct value *a, const struct value *b, const struct tolerance *tolerance,
                    struct error *error);

/* The same for scalars. One of TYPE_NONE agrees only with another. */
bool scalars_agree(struct scalar a, struct scalar b, const struct tolerance *tolerance);

/* Raises each part of `largest` to that of `error`. */
void error_include(struct error *largest, const struct error *error);

/* Whether the largest errors of one tag could come from rounding alone. */
bool looks_like_rounding(const struct error *largest);

/* ---- Steps between floats ---- */

struct float_format {
    int fraction_bits;
    double least_normal;
    int64_t infinity; /* its float_ordinal() */
};

/* Both types must be floats. */
struct float_format narrower_format(enum type a, enum type b, const struct tolerance *tolerance);

static inline double precision_of(struct float_format format)
{
    return 1 / (double)(INT64_C(1) << format.fraction_bits);
}

/* How many floats of the format lie from 0 to the one that is nearest to x, with x's sign. A loop over this
 * vectorises. Adding a power of two that is large enough rounds a double to the format's last place, and
 * leaves the count of those places in its low bits. */
static inline int64_t float_ordinal(double x, struct float_format format)
{
    enum { DOUBLE_FRACTION_BITS = 52 };
    const int64_t exponent_mask = INT64_C(0x7FF) << DOUBLE_FRACTION_BITS;
    const int64_t least = double_bits(format.least_normal);
    int spare_bits = DOUBLE_FRACTION_BITS - format.fraction_bits;

    int64_t magnitude = double_bits(x) & INT64_MAX;
    int64_t exponent = MAX(magnitude & exponent_mask, least);
    exponent = MIN(exponent, double_bits(0x1p200)); /* which is past the end of any narrower format */
    int64_t rounder = exponent + ((int64_t)spare_bits << DOUBLE_FRACTION_BITS);
    int64_t places = double_bits(__builtin_fabs(x) + double_from_bits((uint64_t)rounder)) - rounder;
    int64_t rounded = places + (int64_t)((uint64_t)(exponent - least) >> spare_bits);

    int64_t is_double = -(int64_t)(spare_bits == 0); /* masks, since a branch would stop the vectoriser */
    int64_t is_negative = -(int64_t)(double_bits(x) < 0);
    int64_t ordinal = (magnitude & is_double) | (MIN(rounded, format.infinity) & ~is_double);
    return (ordinal ^ is_negative) - is_negative;
}

/* The error to draw. It is infinite only if the pair is incomparable. */
static inline float error_as_float(const struct error *error)
{
    const double largest_finite = 0x1p127;
    return error->incomparable ? __builtin_inff() : (float)MIN(error->absolute, largest_finite);
}
