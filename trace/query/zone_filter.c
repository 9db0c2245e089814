/* Evaluates the filter's tree twice: over the bounds of all the block's zones, and then over the sketches of
 * those in which only tests of values are left open. */
#include "trace/query/zone_filter.h"

#include "trace/query/sketch.h"
#include "trace/query/zone_bounds.h"

struct evaluator {
    const struct zone_query *query;
    const struct node *nodes;
    struct zone_verdict by_node[MAX_ZONE_NODES];
    uint64_t evaluated;              /* a bit for each node that has a verdict there */
    uint64_t need_slots[ZONE_WORDS]; /* the zones left open by a test that no sketch can decide */
    struct zone_list sketched;       /* the zones of the second evaluation */
};

/* ---- Bounds ---- */

static struct zone_verdict evaluate_test(struct evaluator *evaluator, int index)
{
    struct zone_verdict verdict = test_zones(evaluator->query, index);
    if (evaluator->query->plans[index].form != TEST_VALUE)
        for (size_t i = 0; i < ZONE_WORDS; i++)
            evaluator->need_slots[i] |= verdict.some[i] & ~verdict.all[i];
    return verdict;
}

static struct zone_verdict evaluate_bounds(struct evaluator *evaluator, int index)
{
    const struct node *node = &evaluator->nodes[index];
    struct zone_verdict verdict;
    switch (node->kind) {
    case NODE_AND:
        verdict = zones_both(evaluate_bounds(evaluator, node->left), evaluate_bounds(evaluator, node->right));
        break;
    case NODE_OR:
        verdict =
            zones_either(evaluate_bounds(evaluator, node->left), evaluate_bounds(evaluator, node->right));
        break;
    case NODE_NOT: verdict = zones_negation(evaluate_bounds(evaluator, node->left)); break;
    default: verdict = evaluate_test(evaluator, index); break;
    }
    evaluator->by_node[index] = verdict;
    evaluator->evaluated |= UINT64_C(1) << index;
    return verdict;
}

/* Notes the nodes that have one result in all the open zones. */
static void settle_nodes(const struct evaluator *evaluator, struct zone_outcome *outcome)
{
    FOR_EACH_BIT (index, evaluator->evaluated) {
        uint64_t may_fail = 0;
        uint64_t may_hold = 0;
        for (size_t i = 0; i < ZONE_WORDS; i++) {
            may_fail |= outcome->open[i] & ~evaluator->by_node[index].all[i];
            may_hold |= outcome->open[i] & evaluator->by_node[index].some[i];
        }
        outcome->holding_nodes |= (uint64_t)(may_fail == 0) << index;
        outcome->failing_nodes |= (uint64_t)(may_hold == 0) << index;
    }
}

/* ---- Sketches ---- */

/* A zone's number in the trace. */
static size_t zone_in_trace(const struct zone_query *query, size_t zone)
{
    return query->position / ZONE_SLOTS + zone;
}

static enum type type_in_zone(const struct zone_query *query, size_t zone)
{
    return label_type(query->trace->zone_bounds.labels[zone_in_trace(query, zone)]);
}

static const uint16_t *codes_of_zone(const struct zone_query *query, size_t zone)
{
    return query->trace->zone_bounds.codes + ZONE_SLOTS * zone_in_trace(query, zone);
}

/* Lists the open zones that their sketches may decide, and prefetches those. */
static void list_sketched(struct evaluator *evaluator, const uint64_t open[ZONE_WORDS])
{
    size_t count = 0;
    for (size_t word = 0; word < ZONE_WORDS; word++) {
        FOR_EACH_BIT (bit, open[word] & ~evaluator->need_slots[word]) {
            size_t zone = 64 * word + bit;
            if (type_is_wide(type_in_zone(evaluator->query, zone)))
                continue;
            __builtin_prefetch(codes_of_zone(evaluator->query, zone));
            evaluator->sketched.numbers[count++] = (uint8_t)zone;
        }
    }
    evaluator->sketched.count = count;
}

/* A test other than one of values has the same result for all of a listed zone. */
static struct slot_verdict test_sketch(const struct evaluator *evaluator, int index, size_t zone)
{
    const struct zone_query *query = evaluator->query;
    const struct test_plan *plan = &query->plans[index];
    if (plan->form != TEST_VALUE) {
        uint32_t bits = bit_test(evaluator->by_node[index].all, zone) ? UINT32_MAX : 0;
        return (struct slot_verdict){.yes = bits, .maybe = bits};
    }

    const struct zone_bounds *bounds = &query->trace->zone_bounds;
    size_t at = zone_in_trace(query, zone);
    return sketch_test(codes_of_zone(query, zone), bounds->low_keys[at], bounds->high_keys[at],
                       &plan->values[type_in_zone(query, zone)]);
}

/* Gives a verdict for each listed zone. */
static void evaluate_sketches(const struct evaluator *evaluator, int index, struct slot_verdict *verdicts)
{
    const struct node *node = &evaluator->nodes[index];
    size_t count = evaluator->sketched.count;
    if (node->kind == NODE_NOT) {
        evaluate_sketches(evaluator, node->left, verdicts);
        for (size_t i = 0; i < count; i++)
            verdicts[i] = (struct slot_verdict){.yes = ~verdicts[i].maybe, .maybe = ~verdicts[i].yes};
    } else if (node->kind == NODE_AND || node->kind == NODE_OR) {
        struct slot_verdict right[BLOCK_ZONES];
        evaluate_sketches(evaluator, node->left, verdicts);
        evaluate_sketches(evaluator, node->right, right);
        for (size_t i = 0; i < count; i++) {
            struct slot_verdict a = verdicts[i];
            struct slot_verdict b = right[i];
            if (node->kind == NODE_AND)
                verdicts[i] = (struct slot_verdict){.yes = a.yes & b.yes, .maybe = a.maybe & b.maybe};
            else
                verdicts[i] = (struct slot_verdict){.yes = a.yes | b.yes, .maybe = a.maybe | b.maybe};
        }
    } else {
        for (size_t i = 0; i < count; i++)
            verdicts[i] = test_sketch(evaluator, index, evaluator->sketched.numbers[i]);
    }
}

/* Closes each open zone whose sketch decides all its slots. */
static void apply_sketches(struct evaluator *evaluator, struct zone_outcome *outcome)
{
    struct slot_verdict verdicts[BLOCK_ZONES];
    list_sketched(evaluator, outcome->open);
    if (evaluator->sketched.count == 0)
        return;
    evaluate_sketches(evaluator, evaluator->query->filter->root, verdicts);
    for (size_t i = 0; i < evaluator->sketched.count; i++) {
        size_t zone = evaluator->sketched.numbers[i];
        if (verdicts[i].yes == verdicts[i].maybe) {
            set_zone_bits(outcome->passed, zone, verdicts[i].yes);
            outcome->open[zone / 64] &= ~(UINT64_C(1) << zone % 64);
        }
    }
}

/* ---- The whole ---- */

/* One word of a bitmap of the zones that the block has. */
static uint64_t existing_zones(const struct zone_query *query, size_t word)
{
    size_t count = query->zones - MIN(query->zones, 64 * word);
    return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

void zone_filter_apply(const struct zone_query *query, struct zone_outcome *outcome)
{
    *outcome = (struct zone_outcome){0};
    for (size_t word = 0; word < ZONE_WORDS; word++)
        outcome->open[word] = existing_zones(query, word);
    if (!query->trace->zone_bounds.labels || query->filter->nodes.count > MAX_ZONE_NODES)
        return;

    struct evaluator evaluator; /* an initialiser would clear its verdicts for nothing */
    evaluator.query = query;
    evaluator.nodes = query->filter->nodes.items;
    evaluator.evaluated = 0;
    memset(evaluator.need_slots, 0, sizeof evaluator.need_slots);

    struct zone_verdict verdict = evaluate_bounds(&evaluator, query->filter->root);
    for (size_t word = 0; word < ZONE_WORDS; word++) {
        FOR_EACH_BIT (bit, verdict.all[word])
            set_zone_bits(outcome->passed, 64 * word + bit, UINT32_MAX);
        outcome->open[word] &= verdict.some[word] & ~verdict.all[word];
    }
    apply_sketches(&evaluator, outcome);
    settle_nodes(&evaluator, outcome);
}
