/* Comparing two values. */
#pragma once

#include "trace/model/value.h"

/* All zeros allows no difference. */
struct tolerance {
    double absolute, relative;
    uint64_t ulp;
};

/* The largest over the components, and later over pairs, that are finite on both sides. */
struct error {
    double absolute;
    double relative;   /* to b, where that is not 0 */
    uint64_t ulp;      /* of floats, in the narrower of the two types */
    bool incomparable; /* no tolerance can pass it: not finite on one side, or of another kind or shape */
    bool beyond_relative, beyond_ulp; /* no tolerance of that sort can */
};

/* Returns whether they agree within the tolerance. */
bool compare_values(const struct value *a, const struct value *b, const struct tolerance *tolerance,
                    struct error *error);
bool scalars_agree(struct scalar a, struct scalar b, const struct tolerance *tolerance);
void error_include(struct error *largest, const struct error *error);

/* For drawing. Only what is incomparable is infinite. */
static inline float error_as_float(const struct error *error)
{
    return error->incomparable ? __builtin_inff() : (float)MIN(error->absolute, 0x1p127);
}
