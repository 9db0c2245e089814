/* Vectorised tests of arithmetic on coordinates, such as (x ^ y) & 1 == 0 or x > y + 1. */
#pragma once

#include "trace/model/slot_columns.h"
#include "trace/query/test_plan.h"

/* The first `count` slots of the columns, which are of one block. */
struct slot_strip {
    const struct block *block;
    const struct slot_columns *columns;
    size_t count;
};

/* Sets a bit for each slot that passes a TEST_ARITHMETIC, and clears the others. Returns false if it cannot
 * be sure that 32 bits give the exact answer. */
bool test_arithmetic(struct slot_strip strip, const struct filter *filter, int node,
                     const struct test_plan *plan, uint64_t *bits);
