/* What is known of each operation: how it is written, which scalars of its operands a scalar of its result
 * depends on, what the exact result is, and for which operands it has none. */
#pragma once

#include "trace/model/value.h"

/* Which scalars of its operands go into scalar n of a result. */
enum dependence {
    ON_SAME, /* scalar n of each, or the only one that it has */
    ON_ALL,
    ON_MATRIX_PRODUCT, /* a row of the first, and a column of the second */
    ON_OUTER_PRODUCT,
    ON_TRANSPOSE,
    ON_INDEXED, /* the one that the second operand chooses */
    ON_INSERTED /* the second operand if the third chooses n, and otherwise scalar n of the first */
};

/* Operations of one family add a term to a running total. */
enum family {
    FAMILY_NONE,
    FAMILY_SUM,
    FAMILY_PRODUCT,
    FAMILY_MAXIMUM,
    FAMILY_MINIMUM,
    FAMILY_ALL,
    FAMILY_ANY
};

enum { MAX_ARITHMETIC_OPERANDS = 3 };

struct arithmetic {
    const char *op;
    const char *symbol; /* "+", or the name of a function; NULL if it is written by its `op` */
    enum dependence dependence;
    enum family family;
    bool is_product; /* so a zero operand explains a zero result */

    /* Vulkan bounds its error only in absolute terms, or through a formula of other operations. */
    bool is_approximate;

    /* The result for floats, in double precision. May be NULL. */
    double (*exact)(const double *x);

    /* Says why the result is undefined for these operands, or returns NULL. May be NULL. */
    const char *(*undefined)(const struct scalar *x, enum type result);
};

/* An operation that is not listed gets a row that depends on all of its operands. */
const struct arithmetic *find_arithmetic(const char *op);

/* What an atomic leaves in memory, or TYPE_NONE if that is unknown. */
struct scalar atomic_outcome(const char *op, struct scalar old, struct scalar value, struct scalar compared);

/* The same bits, taken as a signed integer of their width. */
int64_t signed_bits(struct scalar integer);
