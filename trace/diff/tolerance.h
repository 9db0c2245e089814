/* Whether two values agree within a tolerance, and how far apart they are. docs/analysis.md has the rules. */
#pragma once

#include "trace/model/value.h"

/* A pair passes if |a - b| <= absolute + relative * |b|, or if it is within `ulp` steps. All zeros allows no
 * difference. */
struct tolerance {
    double absolute, relative;
    uint64_t ulp;
};

/* The error of one pair of values, or the largest of several. The numbers cover only the components that are
 * finite on both sides. */
struct error {
    double absolute;
    double relative;      /* to b, where that is not 0 */
    uint64_t ulp;         /* between floats, in the narrower of their two types */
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

/* The error to draw. It is infinite only if the pair is incomparable. */
static inline float error_as_float(const struct error *error)
{
    const double largest_finite = 0x1p127;
    return error->incomparable ? __builtin_inff() : (float)MIN(error->absolute, largest_finite);
}
