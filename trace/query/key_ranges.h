/* Turns a test against constants into ranges of unsigned keys, which a vector instruction, a zone's bounds or
 * the device can apply with no knowledge of types and rounding. A value's key is its scalar_key(), and a
 * coordinate is its own key. Each function returns false for a node that does not have its form. */
#pragma once

#include "trace/query/filter.h"

struct key_range {
    uint64_t low, high; /* it is empty if low > high */
    bool inverted;      /* the test holds outside the range, not inside */
};

/* Up to two ranges, for the tests that treat the two signs apart. */
struct key_set {
    struct key_range parts[2]; /* neither is inverted or empty */
    unsigned count;
    bool inverted; /* the test holds outside them all */
};

/* For `something OP constant` or `something in constant..constant`: the values of a type that pass. */
bool node_key_range(const struct filter *filter, int node, enum type type, struct key_range *range);

/* For isnan(), isinf() or a comparison with constants, of `value`, `value.x` or the abs() of either: the
 * values of a narrow type that pass. */
bool node_value_keys(const struct filter *filter, int node, enum type type, struct key_set *keys);

/* For a comparison with constants of one coordinate, or of something that rises with it, such as x / 16 + 1:
 * that coordinate, and those of its values that pass. */
bool node_coordinate_range(const struct filter *filter, int node, enum coordinate *coordinate,
                           struct key_range *range);
