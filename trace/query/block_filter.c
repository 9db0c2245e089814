/* The zones of a block that choose_zones() leaves open are split into columns, a strip at a time. The
 * filter's tree is then evaluated over the strip, with a bitmap for the result of each node. The logic has
 * three values, since a test that cannot be vectorised, or that meets a record of several slots, can only
 * answer "maybe". */
#include "trace/query/block_filter.h"

#include "trace/query/columns.h"
#include "trace/query/coordinate_column.h"
#include "trace/query/number_column.h"
#include "trace/query/zone_choice.h"

enum { LOCATION_BITS = 20 };

/* What one worker remembers about the dispatch that it is in. */
struct dispatch_cache {
    const struct dispatch *dispatch;
    struct map site_answers; /* by site_key(): whether the node holds for that call site */
};

struct block_filter {
    struct task *task;
    const struct filter *filter;
    struct test_plan *plans; /* by node */
    struct dispatch_cache caches[MAX_WORKERS];
    struct zone_chooser choosers[MAX_WORKERS];
};

/* Some zones of a block, side by side. */
struct strip {
    const struct block_filter *prepared;
    struct dispatch_cache *cache;
    const struct block *block;
    const struct zone_outcome *outcome; /* of the block */
    size_t count;                       /* of slots */
    size_t words;                       /* in a bitmap of them */
    const uint8_t *zones;               /* the number in the block of each of its zones */
    struct slot_columns columns;
};

/* A node's result for each slot of a strip. `maybe` includes `yes`; a slot in neither fails. */
struct verdict {
    uint64_t yes[STRIP_WORDS], maybe[STRIP_WORDS];
};

struct block_filter *block_filter_create(struct task *task, const struct trace *trace,
                                         const struct filter *filter)
{
    struct block_filter *prepared = allocate(task, 1, sizeof *prepared);
    struct test_plan *plans = plan_tests(task, filter);
    if (!prepared || !plans) {
        free(prepared);
        free(plans);
        return NULL;
    }

    *prepared = (struct block_filter){.task = task, .filter = filter, .plans = plans};
    for (size_t i = 0; i < MAX_WORKERS; i++)
        prepared->choosers[i] = (struct zone_chooser){.trace = trace, .filter = filter, .plans = plans};
    return prepared;
}

void block_filter_free(struct block_filter *prepared)
{
    if (!prepared)
        return;
    for (size_t i = 0; i < MAX_WORKERS; i++)
        map_free(&prepared->caches[i].site_answers);
    free(prepared->plans);
    free(prepared);
}

/* ---- Helpers for the tests ---- */

static const struct node *node_at(const struct strip *strip, int index)
{
    return &strip->prepared->filter->nodes.items[index];
}

static bool bitmaps_meet(const uint64_t *a, const uint64_t *b, size_t words)
{
    uint64_t common = 0;
    for (size_t i = 0; i < words; i++)
        common |= a[i] & b[i];
    return common != 0;
}

/* Gives every slot the same result. */
static void fill_verdict(struct verdict *verdict, bool yes, bool maybe)
{
    memset(verdict->yes, yes ? 0xFF : 0, sizeof verdict->yes);
    memset(verdict->maybe, maybe ? 0xFF : 0, sizeof verdict->maybe);
}

/* ---- Tests of coordinates ---- */

/* For a TEST_COORDINATE or a TEST_ARITHMETIC. */
static void test_coordinates(const struct strip *strip, int index, struct verdict *verdict)
{
    const struct test_plan *plan = &strip->prepared->plans[index];
    bool is_decided;
    if (plan->form == TEST_COORDINATE) {
        column coordinates;
        is_decided =
            coordinate_column(strip->block, &strip->columns, strip->count, plan->coordinate, coordinates);
        if (is_decided)
            column_passes(coordinates, strip->count, plan->coordinates, verdict->yes);
    } else {
        struct slot_strip slots = {.block = strip->block, .columns = &strip->columns, .count = strip->count};
        is_decided = test_arithmetic(slots, strip->prepared->filter, index, plan, verdict->yes);
    }

    if (is_decided)
        memcpy(verdict->maybe, verdict->yes, sizeof verdict->maybe);
    else
        fill_verdict(verdict, false, true);
}

/* ---- Tests of values ---- */

/* Tests the value word of every slot as if it had this type. */
static void test_values_as(const struct strip *strip, int index, enum type type, uint64_t *bits)
{
    const struct key_set *passing = &strip->prepared->plans[index].values[type];
    column keys;
    column_keys(strip->columns.value, strip->count, type, keys);

    uint64_t inside[STRIP_WORDS] = {0};
    for (unsigned part = 0; part < passing->count; part++) {
        column_passes(keys, strip->count, passing->parts[part], bits);
        for (size_t i = 0; i < strip->words; i++)
            inside[i] |= bits[i];
    }
    for (size_t i = 0; i < strip->words; i++)
        bits[i] = passing->inverted ? ~inside[i] : inside[i];
}

/* A first slot holds only part of a vector or of a 64-bit value, so those become undecided. */
static void defer_long_values(const struct strip *strip, struct verdict *verdict)
{
    uint64_t vectors[STRIP_WORDS], wide[STRIP_WORDS];
    column_in_range(strip->columns.site, strip->count, UINT32_MAX, 1u << GPUTRACE_COMPONENTS_SHIFT,
                    UINT32_MAX, vectors);
    labels_with_wide_type(strip->columns.label, strip->count, wide);
    for (size_t i = 0; i < strip->words; i++) {
        verdict->yes[i] &= ~vectors[i];
        verdict->maybe[i] |= vectors[i] | wide[i];
    }
}

/* Makes one pass for each narrow type that the wanted slots have. */
static void test_values(const struct strip *strip, int index, const uint64_t *wanted, struct verdict *verdict)
{
    const struct block_survey *survey = strip->block->survey;
    fill_verdict(verdict, false, false);

    FOR_EACH_BIT (type, narrow_types_of(survey)) {
        uint64_t of_type[STRIP_WORDS], holds[STRIP_WORDS];
        labels_with_type(strip->columns.label, strip->count, type, of_type);
        if (!bitmaps_meet(of_type, wanted, strip->words))
            continue;

        test_values_as(strip, index, type, holds);
        for (size_t i = 0; i < strip->words; i++) {
            verdict->yes[i] |= of_type[i] & holds[i];
            verdict->maybe[i] = verdict->yes[i];
        }
    }

    if (!survey->simple)
        defer_long_values(strip, verdict);
}

/* ---- Tests that depend only on the call site: its tag, kind, file and line ---- */

/* Evaluates a node the slow way, for one slot of the strip. */
static bool holds_at(const struct strip *strip, int index, size_t slot)
{
    size_t slot_in_block = (size_t)ZONE_SLOTS * strip->zones[slot / ZONE_SLOTS] + slot % ZONE_SLOTS;
    struct entry entry;
    entry_read(strip->block->dispatch, strip->block->position + (uint32_t)slot_in_block, &entry);
    return node_holds(strip->prepared->filter, index, &(struct subject){.entry = &entry});
}

/* A key for a node and the call site of a slot. */
static uint64_t site_key(const struct strip *strip, int index, size_t slot)
{
    uint64_t location = strip->columns.site[slot] >> GPUTRACE_LOCATION_SHIFT & GPUTRACE_LOCATION_MASK;
    return ((uint64_t)index << LOCATION_BITS | location) << 32 | strip->columns.label[slot];
}

/* Returns 1 if the node holds for the slot's call site, and otherwise 0. It is evaluated once for each site.
 */
static uint32_t site_answer(const struct strip *strip, int index, size_t slot, uint64_t key)
{
    uint32_t answer = map_get(&strip->cache->site_answers, key);
    if (answer == MAP_ABSENT) {
        answer = holds_at(strip, index, slot);
        map_put(strip->prepared->task, &strip->cache->site_answers, key, answer);
    }
    return answer;
}

/* The general way to test call sites, a slot at a time. Neighbours mostly share a site. */
static void test_each_site(const struct strip *strip, int index, const uint64_t *wanted, uint64_t *bits)
{
    uint64_t last_key = UINT64_MAX;
    uint32_t answer = 0;
    for (size_t word = 0; word < strip->words; word++) {
        uint64_t found = 0;
        FOR_EACH_BIT (bit, wanted[word]) {
            uint64_t key = site_key(strip, index, 64 * word + bit);
            if (key != last_key)
                answer = site_answer(strip, index, 64 * word + bit, key);
            last_key = key;
            found |= (uint64_t)answer << bit;
        }
        bits[word] = found;
    }
}

/* Whether the node asks for a range of lines, in a kernel whose locations are its line numbers. */
static bool is_location_range(const struct strip *strip, int index)
{
    const struct test_plan *plan = &strip->prepared->plans[index];
    if (!plan->has_ranges || plan->as_u32.inverted)
        return false;
    if (node_at(strip, node_at(strip, index)->left)->kind != NODE_LINE)
        return false;

    const struct symbols *symbols = strip->block->dispatch->symbols;
    if (symbols->instruction_base && plan->as_u32.high >= symbols->instruction_base)
        return false;
    return symbols->files.count == 0 || (symbols->files.count == 1 && symbols->files.items[0].base == 0);
}

/* Tests what the first slot of each record says of its call site. */
static void test_site_fields(const struct strip *strip, int index, const uint64_t *wanted, uint64_t *bits)
{
    const struct node *node = node_at(strip, index);
    const struct symbols *symbols = strip->block->dispatch->symbols;
    if (node->kind == NODE_KIND_IS) {
        labels_with_kind(strip->columns.label, strip->count, (enum kind)node->which, bits);
    } else if (node->kind == NODE_TAG_IS && !symbols->ambiguous) {
        uint32_t tag;
        if (tag_number(symbols, node->name, &tag))
            labels_with_tag(strip->columns.label, strip->count, tag, bits);
        else
            memset(bits, 0, strip->words * sizeof *bits);
    } else if (is_location_range(strip, index)) {
        /* Location 0 is an unknown line, which fails every test. */
        struct key_range lines = strip->prepared->plans[index].as_u32;
        column locations;
        column_extract(strip->columns.site, strip->count, GPUTRACE_LOCATION_SHIFT, GPUTRACE_LOCATION_MASK,
                       locations);
        column_in_range(locations, strip->count, UINT32_MAX, MAX(lines.low, 1), lines.high, bits);
    } else {
        test_each_site(strip, index, wanted, bits);
    }
}

static void test_sites(const struct strip *strip, int index, const uint64_t *wanted, struct verdict *verdict)
{
    test_site_fields(strip, index, wanted, verdict->yes);

    /* A large tag is not in the record's first slot, so such records become undecided. */
    uint64_t large_tags[STRIP_WORDS] = {0};
    if (!strip->block->survey->simple)
        labels_with_tag(strip->columns.label, strip->count, GPUTRACE_TAG_MASK, large_tags);
    for (size_t i = 0; i < strip->words; i++) {
        verdict->maybe[i] = verdict->yes[i] | large_tags[i];
        verdict->yes[i] &= ~large_tags[i];
    }
}

/* ---- The tree ---- */

static void evaluate_test(const struct strip *strip, int index, const uint64_t *wanted,
                          struct verdict *verdict)
{
    switch (strip->prepared->plans[index].form) {
    case TEST_DISPATCH: {
        bool holds = node_holds_in(strip->prepared->filter, index, strip->block->dispatch);
        fill_verdict(verdict, holds, holds);
        break;
    }
    case TEST_SITE: test_sites(strip, index, wanted, verdict); break;
    case TEST_VALUE: test_values(strip, index, wanted, verdict); break;
    case TEST_COORDINATE:
    case TEST_ARITHMETIC: test_coordinates(strip, index, verdict); break;
    case TEST_BY_ENTRY: fill_verdict(verdict, false, true); break;
    }
}

static void evaluate(const struct strip *strip, int index, const uint64_t *wanted, struct verdict *verdict);

static void evaluate_not(const struct strip *strip, const struct node *node, const uint64_t *wanted,
                         struct verdict *verdict)
{
    evaluate(strip, node->left, wanted, verdict);
    for (size_t i = 0; i < strip->words; i++) {
        uint64_t yes = verdict->yes[i];
        verdict->yes[i] = ~verdict->maybe[i];
        verdict->maybe[i] = ~yes;
    }
}

/* For && and ||. As in C, the right side is evaluated only for the slots that the left leaves open. */
static void evaluate_pair(const struct strip *strip, const struct node *node, const uint64_t *wanted,
                          struct verdict *verdict)
{
    bool is_and = node->kind == NODE_AND;
    evaluate(strip, node->left, wanted, verdict);

    uint64_t open[STRIP_WORDS] = {0};
    uint64_t any_open = 0;
    for (size_t i = 0; i < strip->words; i++) {
        open[i] = wanted[i] & (is_and ? verdict->maybe[i] : ~verdict->yes[i]);
        any_open |= open[i];
    }
    if (!any_open)
        return;

    struct verdict right = {0};
    evaluate(strip, node->right, open, &right);
    for (size_t i = 0; i < strip->words; i++) {
        if (is_and) {
            verdict->yes[i] &= right.yes[i];
            verdict->maybe[i] &= right.maybe[i];
        } else {
            verdict->yes[i] |= right.yes[i];
            verdict->maybe[i] |= right.maybe[i];
        }
    }
}

/* The verdict is meaningful only at the `wanted` slots. */
static void evaluate(const struct strip *strip, int index, const uint64_t *wanted, struct verdict *verdict)
{
    uint64_t bit = index < MAX_ZONE_NODES ? UINT64_C(1) << index : 0;
    if (bit & (strip->outcome->holding_nodes | strip->outcome->failing_nodes)) {
        bool holds = bit & strip->outcome->holding_nodes;
        fill_verdict(verdict, holds, holds);
        return;
    }

    const struct node *node = node_at(strip, index);
    switch (node->kind) {
    case NODE_AND:
    case NODE_OR: evaluate_pair(strip, node, wanted, verdict); break;
    case NODE_NOT: evaluate_not(strip, node, wanted, verdict); break;
    default: evaluate_test(strip, index, wanted, verdict); break;
    }
}

/* ---- A block ---- */

/* Brings a worker's cache up to date for a dispatch. */
static struct dispatch_cache *cache_for(struct block_filter *prepared, const struct dispatch *dispatch,
                                        unsigned worker)
{
    assert(worker < MAX_WORKERS);
    struct dispatch_cache *cache = &prepared->caches[worker];
    if (cache->dispatch != dispatch)
        map_free(&cache->site_answers);
    cache->dispatch = dispatch;
    return cache;
}

/* Fills the strip with the listed zones from `first` on, and prefetches as many of the next block's. */
static void load_strip(struct strip *strip, const struct zone_list *own, const struct zone_list *next,
                       size_t first)
{
    size_t count = MIN(own->count - first, STRIP_ZONES);
    strip->zones = own->numbers + first;
    strip->words = count / ZONES_PER_WORD;
    strip->count = count * ZONE_SLOTS;
    for (size_t i = 0; i < count; i++) {
        prefetch_next_block(strip->block, next, first + i, first + i + 1);
        block_split_slots(strip->block, (size_t)ZONE_SLOTS * strip->zones[i], ZONE_SLOTS, &strip->columns,
                          ZONE_SLOTS * i);
    }
}

/* Evaluates the filter over the strip, and adds the results to the block's two bitmaps. */
static void filter_strip(const struct strip *strip, uint64_t *passed, uint64_t *undecided)
{
    size_t zones = ZONES_PER_WORD * strip->words;
    uint64_t wanted[STRIP_WORDS] = {0};
    for (size_t i = 0; i < zones; i++)
        set_zone_bits(wanted, i, zone_bits(strip->block->mask, strip->zones[i]));

    struct verdict verdict = {0};
    evaluate(strip, strip->prepared->filter->root, wanted, &verdict);

    for (size_t i = 0; i < zones; i++) {
        uint32_t yes = zone_bits(wanted, i) & zone_bits(verdict.yes, i);
        uint32_t maybe = zone_bits(wanted, i) & zone_bits(verdict.maybe, i);
        set_zone_bits(passed, strip->zones[i], yes);
        set_zone_bits(undecided, strip->zones[i], maybe & ~yes);
    }
}

void block_filter_apply(struct block_filter *prepared, const struct block *block, unsigned worker,
                        uint64_t *passed, uint64_t *undecided)
{
    struct strip strip; /* an initialiser would clear its large columns for nothing */
    strip.prepared = prepared;
    strip.cache = cache_for(prepared, block->dispatch, worker);
    strip.block = block;

    const struct zone_choice *choice = choose_zones(&prepared->choosers[worker], block);
    const struct zone_list *own = &choice->to_read;
    const struct zone_list *next = zones_of_next_block(&prepared->choosers[worker]);
    strip.outcome = &choice->outcome;
    memset(undecided, 0, block->words * sizeof *undecided);
    for (size_t word = 0; word < block->words; word++)
        passed[word] = choice->outcome.passed[word] & block->mask[word];

    for (size_t first = 0; first < own->count; first += STRIP_ZONES) {
        load_strip(&strip, own, next, first);
        filter_strip(&strip, passed, undecided);
    }
    prefetch_next_block(block, next, own->count, next->count);
}
