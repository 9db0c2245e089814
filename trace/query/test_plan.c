/* Sorts a filter's tests into their forms, and works out the ranges of keys that each needs. */
#include "trace/query/test_plan.h"

static bool plan_values(const struct filter *filter, int index, struct test_plan *plan)
{
    for (int type = TYPE_BOOL; type < NARROW_TYPE_COUNT; type++)
        if (!node_value_keys(filter, index, type, &plan->values[type]))
            return false;
    return true;
}

static void plan_test(const struct filter *filter, int index, struct test_plan *plan)
{
    const struct node *node = &filter->nodes.items[index];
    plan->has_ranges = node_key_range(filter, index, TYPE_U32, &plan->as_u32) &&
                       node_key_range(filter, index, TYPE_I32, &plan->as_i32);

    if (node_uses_only(node, USES_DISPATCH))
        plan->form = TEST_DISPATCH;
    else if (node_uses_only(node, USES_DISPATCH | USES_TAG | USES_SITE))
        plan->form = TEST_SITE;
    else if (plan_values(filter, index, plan))
        plan->form = TEST_VALUE;
    else if (node_coordinate_range(filter, index, &plan->coordinate, &plan->coordinates))
        plan->form = TEST_COORDINATE;
    else if (node->uses == USES_THREAD)
        plan->form = TEST_ARITHMETIC;
    else
        plan->form = TEST_BY_ENTRY;
}

struct test_plan *plan_tests(struct task *task, const struct filter *filter)
{
    struct test_plan *plans = allocate(task, filter->nodes.count, sizeof *plans);
    for (size_t i = 0; plans && i < filter->nodes.count; i++)
        plan_test(filter, (int)i, &plans[i]);
    return plans;
}
