/* A test passes a whole zone if its range of keys holds the zone's, and fails it if the two do not meet. The
 * bounds of a block's zones are columns, so the tests are those that block_filter.c applies to slots. */
#include "trace/query/zone_tests.h"

#include "trace/query/columns.h"
#include "trace/query/coordinate_column.h"
#include "trace/query/zone_bounds.h"

enum { PREFETCH_BLOCKS = 2, WORDS_PER_CACHE_LINE = 16 };

/* The block's part of one of the trace's columns of bounds. It also prefetches a later block's, since reading
 * the slots in between makes the processor lose track of these columns. */
static const uint32_t *own_part(const struct zone_query *query, const uint32_t *bounds)
{
    size_t first = query->position / ZONE_SLOTS;
    size_t later = first + (size_t)PREFETCH_BLOCKS * BLOCK_ZONES;
    if (later < query->trace->position_count / ZONE_SLOTS)
        for (size_t i = 0; i < BLOCK_ZONES; i += WORDS_PER_CACHE_LINE)
            __builtin_prefetch(&bounds[later + i]);
    return bounds + first;
}

static const struct dispatch *dispatch_of(const struct zone_query *query)
{
    return &query->trace->dispatches.items[query->survey->dispatch];
}

/* ---- Verdicts ---- */

static struct zone_verdict same_for_each(bool all, bool some)
{
    struct zone_verdict verdict;
    memset(verdict.all, all ? 0xFF : 0, sizeof verdict.all);
    memset(verdict.some, some ? 0xFF : 0, sizeof verdict.some);
    return verdict;
}

static struct zone_verdict undecided(void)
{
    return same_for_each(false, true);
}

struct zone_verdict zones_negation(struct zone_verdict verdict)
{
    struct zone_verdict result;
    for (size_t i = 0; i < ZONE_WORDS; i++) {
        result.all[i] = ~verdict.some[i];
        result.some[i] = ~verdict.all[i];
    }
    return result;
}

struct zone_verdict zones_both(struct zone_verdict a, struct zone_verdict b)
{
    for (size_t i = 0; i < ZONE_WORDS; i++) {
        a.all[i] &= b.all[i];
        a.some[i] &= b.some[i];
    }
    return a;
}

struct zone_verdict zones_either(struct zone_verdict a, struct zone_verdict b)
{
    for (size_t i = 0; i < ZONE_WORDS; i++) {
        a.all[i] |= b.all[i];
        a.some[i] |= b.some[i];
    }
    return a;
}

/* The verdict of a test whose result is known for each zone. */
static struct zone_verdict exactly(const uint64_t passing[ZONE_WORDS])
{
    struct zone_verdict verdict;
    memcpy(verdict.all, passing, sizeof verdict.all);
    memcpy(verdict.some, passing, sizeof verdict.some);
    return verdict;
}

static struct zone_verdict leave_open(struct zone_verdict verdict, const uint64_t open[ZONE_WORDS])
{
    for (size_t i = 0; i < ZONE_WORDS; i++) {
        verdict.all[i] &= ~open[i];
        verdict.some[i] |= open[i];
    }
    return verdict;
}

/* ---- Tests ---- */

/* Tests zones whose keys lie from `lows` to `highs`. */
static struct zone_verdict test_bounds(const uint32_t *lows, const uint32_t *highs, struct key_range range)
{
    struct zone_verdict verdict = same_for_each(false, false);
    if (range.low <= range.high && range.low <= UINT32_MAX)
        columns_meet_range(lows, highs, BLOCK_ZONES, (uint32_t)range.low,
                           (uint32_t)MIN(range.high, UINT32_MAX), verdict.all, verdict.some);
    return range.inverted ? zones_negation(verdict) : verdict;
}

/* A large tag is not in the label, and MIXED_LABELS looks like one. */
static struct zone_verdict test_site(const struct zone_query *query, const struct node *node)
{
    const uint32_t *labels = own_part(query, query->trace->zone_bounds.labels);
    const struct symbols *symbols = dispatch_of(query)->symbols;
    uint64_t passing[ZONE_WORDS] = {0};
    uint32_t tag;
    if (node->kind == NODE_KIND_IS)
        labels_with_kind(labels, BLOCK_ZONES, (enum kind)node->which, passing);
    else if (node->kind != NODE_TAG_IS || symbols->ambiguous)
        return undecided();
    else if (tag_number(symbols, node->name, &tag))
        labels_with_tag(labels, BLOCK_ZONES, tag, passing);

    uint64_t unknown[ZONE_WORDS];
    labels_with_tag(labels, BLOCK_ZONES, GPUTRACE_TAG_MASK, unknown);
    return leave_open(exactly(passing), unknown);
}

/* The keys of wide values are not kept, and MIXED_LABELS looks like a wide type. */
static struct zone_verdict test_values(const struct zone_query *query, const struct test_plan *plan)
{
    const struct zone_bounds *bounds = &query->trace->zone_bounds;
    const uint32_t *labels = own_part(query, bounds->labels);
    struct zone_verdict verdict = same_for_each(false, false);

    FOR_EACH_BIT (type, narrow_types_of(query->survey)) {
        const struct key_set *keys = &plan->values[type];
        struct zone_verdict inside = same_for_each(false, false);
        for (unsigned part = 0; part < keys->count; part++)
            inside = zones_either(inside, test_bounds(own_part(query, bounds->low_keys),
                                                      own_part(query, bounds->high_keys), keys->parts[part]));

        uint64_t of_type[ZONE_WORDS];
        labels_with_type(labels, BLOCK_ZONES, type, of_type);
        verdict = zones_either(
            verdict, zones_both(exactly(of_type), keys->inverted ? zones_negation(inside) : inside));
    }

    uint64_t unknown[ZONE_WORDS];
    labels_with_wide_type(labels, BLOCK_ZONES, unknown);
    return leave_open(verdict, unknown);
}

/* A coordinate that never falls along x, y or z is least and greatest at the corners of a box. */
static struct zone_verdict test_coordinate(const struct zone_query *query, const struct test_plan *plan)
{
    const struct zone_bounds *bounds = &query->trace->zone_bounds;
    const struct geometry *geometry = &dispatch_of(query)->geometry;
    enum coordinate coordinate = plan->coordinate;
    if (!coordinate_is_global(coordinate) && !coordinate_is_group(coordinate))
        return undecided();

    uint32_t lows[BLOCK_ZONES], highs[BLOCK_ZONES];
    if (!coordinates_of_threads(geometry, query->survey, own_part(query, bounds->first_threads), BLOCK_ZONES,
                                coordinate, lows))
        return undecided();
    coordinates_of_threads(geometry, query->survey, own_part(query, bounds->last_threads), BLOCK_ZONES,
                           coordinate, highs);
    return test_bounds(lows, highs, plan->coordinates);
}

struct zone_verdict test_zones(const struct zone_query *query, int index)
{
    const struct test_plan *plan = &query->plans[index];
    switch (plan->form) {
    case TEST_DISPATCH: {
        bool holds = node_holds_in(query->filter, index, dispatch_of(query));
        return same_for_each(holds, holds);
    }
    case TEST_SITE: return test_site(query, &query->filter->nodes.items[index]);
    case TEST_VALUE: return test_values(query, plan);
    case TEST_COORDINATE: return test_coordinate(query, plan);
    default: return undecided();
    }
}
