/* Says, once for each node of a filter, how zone_filter.c and block_filter.c can test it. */
#pragma once

#include "trace/query/key_ranges.h"

enum test_form {
    TEST_DISPATCH,   /* it is the same for a whole dispatch */
    TEST_SITE,       /* it is the same for a whole call site: its tag, kind, file and line */
    TEST_VALUE,      /* see node_value_keys() */
    TEST_COORDINATE, /* see node_coordinate_range() */
    TEST_ARITHMETIC, /* any other test of coordinates alone, which number_column.h may take */
    TEST_BY_ENTRY    /* only node_holds() can tell */
};

struct test_plan {
    enum test_form form;
    struct key_set values[NARROW_TYPE_COUNT]; /* for TEST_VALUE, by type */

    enum coordinate coordinate; /* for TEST_COORDINATE */
    struct key_range coordinates;

    bool has_ranges; /* it compares something with constants, and these are the keys that pass */
    struct key_range as_u32, as_i32;
};

/* Returns a plan for each node, which the caller frees. Those of &&, ||, ! and numbers mean nothing. */
struct test_plan *plan_tests(struct task *task, const struct filter *filter);
