/* Learns the range of each tag among the affected threads and among the others. A tag sets them apart if no
 * other thread logs a value within the range of theirs, or if they log floats beyond the range of the
 * others'. It learns from a sample first, which nearly always rules every tag out, and then from the whole
 * dispatch. The tags that remain are tried as real filters. */
#include "trace/explain/logged.h"

#include "trace/query/select.h"

#include <math.h>

enum {
    MAX_CANDIDATES = 32,
    MAX_SAMPLED_BLOCKS = 256, /* no further run is sampled after this many */
    MAX_BLOCKS_PER_RUN = 64,
    MAX_FILTERS_TRIED = 3,
    LEAST_FOR_FLOAT_RANGE = 8 /* fewer threads may have neighbouring floats by chance */
};

/* The values of the affected threads that lie beyond all those of the others, on one side. */
struct outliers {
    uint64_t count;
    double nearest;
};

/* Doubles hold every value exactly, since those of more than 32 bits are left out. */
struct candidate {
    uint32_t tag;
    enum type type;
    double low, high;             /* among the affected threads */
    double other_low, other_high; /* among the others */
    bool overlaps;                /* some other thread logs a value within the range of the affected */
    struct outliers below, above;
};

struct value_search {
    const struct explainer *explainer;
    const struct affected *affected;
    uint64_t threads;  /* in the dispatch */
    uint64_t *members; /* a bit for each affected thread */
    uint64_t *seen;    /* a bit for each of those that has been observed */
    uint64_t members_seen;
    struct candidate candidates[MAX_CANDIDATES];
    size_t count;
};

/* What a pass looks at. */
enum pass { MEMBERS, OTHERS, OUTLIERS };

/* ---- Observing values ---- */

/* Gets the value of a slot that is a plain scalar of at most 32 bits. One that is not finite is a finding
 * itself, and explains nothing. */
static bool value_in(struct slot slot, double *value)
{
    enum type type = slot_type(slot);
    if (!slot_is_simple(slot) || slot_kind(slot) != KIND_VALUE || type == TYPE_NONE)
        return false;
    *value = scalar_to_double((struct scalar){slot.value & type_mask(type), type});
    return isfinite(*value);
}

static struct candidate *find_candidate(struct value_search *search, uint32_t tag)
{
    for (size_t i = 0; i < search->count; i++)
        if (search->candidates[i].tag == tag)
            return &search->candidates[i];
    return NULL;
}

static void add_candidate(struct value_search *search, struct slot slot, double value)
{
    if (search->count == MAX_CANDIDATES)
        return;
    search->candidates[search->count++] = (struct candidate){.tag = slot_tag(slot),
                                                             .type = slot_type(slot),
                                                             .low = value,
                                                             .high = value,
                                                             .other_low = INFINITY,
                                                             .other_high = -INFINITY,
                                                             .below.nearest = -INFINITY,
                                                             .above.nearest = INFINITY};
}

static void observe_value(struct candidate *c, enum pass pass, double value)
{
    if (pass == MEMBERS) {
        c->low = MIN(c->low, value);
        c->high = MAX(c->high, value);
    } else if (pass == OTHERS) {
        c->other_low = MIN(c->other_low, value);
        c->other_high = MAX(c->other_high, value);
        c->overlaps |= value >= c->low && value <= c->high;
    } else if (value < c->other_low) {
        c->below = (struct outliers){c->below.count + 1, MAX(c->below.nearest, value)};
    } else if (value > c->other_high) {
        c->above = (struct outliers){c->above.count + 1, MIN(c->above.nearest, value)};
    }
}

/* `number` counts from the dispatch's first block. */
static void observe_block(struct value_search *search, uint32_t number, enum pass pass)
{
    struct block block;
    if (!block_load(search->explainer->trace, search->affected->dispatch->first_block + number, NULL, &block))
        return;
    uint64_t threads[BLOCK_SLOTS];
    block_threads(&block, threads);
    assert(search->members && search->seen);

    FOR_EACH_ENTRY (i, &block) {
        struct slot slot = block_slot(&block, i);
        double value;
        if (bit_test(search->members, threads[i]) == (pass == OTHERS) || !value_in(slot, &value))
            continue;
        if (pass == MEMBERS && !bit_test(search->seen, threads[i])) {
            bit_set(search->seen, threads[i]);
            search->members_seen++;
        }

        struct candidate *candidate = find_candidate(search, slot_tag(slot));
        if (candidate)
            observe_value(candidate, pass, value);
        else if (pass == MEMBERS)
            add_candidate(search, slot, value);
    }
}

/* The first block, from `block` on, that may hold a thread of the run; or else the number of blocks. */
static uint32_t block_holding(const struct value_search *search, uint32_t block, struct run run)
{
    const struct dispatch *dispatch = search->affected->dispatch;
    const struct block_survey *surveys = search->explainer->trace->surveys + dispatch->first_block;
    for (; block < dispatch_blocks(dispatch); block++)
        if (surveys[block].last_thread >= run.first && surveys[block].first_thread < run.end)
            break;
    return block;
}

/* Observes some blocks that hold the first runs of affected threads, and so their neighbours too. */
static void observe_sample(struct value_search *search, enum pass pass)
{
    uint32_t blocks = dispatch_blocks(search->affected->dispatch);
    uint32_t first_unseen = 0;
    uint32_t seen = 0;
    struct run_cursor at = {.set = &search->affected->threads};
    while (seen < MAX_SAMPLED_BLOCKS && first_unseen < blocks && run_next(&at)) {
        for (uint32_t i = 0; i < MAX_BLOCKS_PER_RUN; i++) {
            uint32_t block = block_holding(search, first_unseen, at.run);
            if (block == blocks)
                break;
            observe_block(search, block, pass);
            first_unseen = block + 1;
            seen++;
        }
    }
}

static void observe_all(struct value_search *search, enum pass pass)
{
    uint32_t blocks = dispatch_blocks(search->affected->dispatch);
    for (uint32_t block = 0; block < blocks && task_running(search->explainer->task); block++)
        observe_block(search, block, pass);
}

static bool has_own_range(const struct value_search *search, const struct candidate *c)
{
    if (c->overlaps || !type_is_float(c->type))
        return !c->overlaps;
    if (c->other_low > c->other_high) /* no other thread logs it, so its values say nothing */
        return false;
    bool needs_two_bounds = c->low != c->high && c->other_low < c->low && c->other_high > c->high;
    return !needs_two_bounds || search->affected->threads.count >= LEAST_FOR_FLOAT_RANGE;
}

/* In a loop, an affected thread may log the usual values too. */
static bool may_have_outliers(const struct candidate *c)
{
    return c->overlaps && type_is_float(c->type) && (c->low < c->other_low || c->high > c->other_high);
}

/* A sample has only some of each thread's entries, so it need not show an outlier for each. */
static bool is_possible(const struct value_search *search, const struct candidate *c)
{
    if (has_own_range(search, c))
        return true;
    return may_have_outliers(c) && 4 * MAX(c->below.count, c->above.count) > search->members_seen;
}

/* Makes the passes. Returns whether any candidate is left. */
static bool narrow_candidates(struct value_search *search, void (*observe)(struct value_search *, enum pass))
{
    search->count = 0;
    observe(search, MEMBERS);
    observe(search, OTHERS);
    bool needs_third_pass = false;
    for (size_t i = 0; i < search->count; i++)
        needs_third_pass |= may_have_outliers(&search->candidates[i]);
    if (needs_third_pass)
        observe(search, OUTLIERS);

    size_t kept = 0;
    for (size_t i = 0; i < search->count; i++) {
        const struct candidate *c = &search->candidates[i];
        if (is_possible(search, c))
            search->candidates[kept++] = *c;
    }
    search->count = kept;
    return kept > 0;
}

/* ---- Trying filters ---- */

/* The number with the fewest digits that is above `beyond`, and at most `bound`. */
static double roundest_between(double beyond, double bound)
{
    if (beyond < 0 && bound >= 0)
        return 0;
    for (int digits = 1; digits < 17 && isfinite(bound); digits++) {
        double unit = pow(10, floor(log10(fabs(bound))) + 1 - digits);
        double rounded = strtod(brief("%.*g", digits, floor(bound / unit) * unit).text, NULL);
        if (rounded > beyond && rounded <= bound)
            return rounded;
    }
    return bound;
}

static void write_float_test(const struct candidate *c, struct text *out)
{
    bool is_below = c->overlaps ? c->below.count >= c->above.count : c->high < c->other_low;
    bool is_above = c->overlaps ? !is_below : c->low > c->other_high;
    struct brief low = scalar_text(scalar_round(c->low, c->type));
    if (c->low == c->high && (c->low == trunc(c->low) || (!is_below && !is_above)))
        text_format(out, " == %s", c->low == trunc(c->low) ? brief("%.17g", c->low + 0).text : low.text);
    else if (is_below)
        text_format(out, " < %.15g",
                    roundest_between(c->overlaps ? c->below.nearest : c->high, c->other_low));
    else if (is_above)
        text_format(out, " > %.15g",
                    0 - roundest_between(c->overlaps ? -c->above.nearest : -c->low, -c->other_high));
    else
        text_format(out, " in %s..%s", low.text, scalar_text(scalar_round(c->high, c->type)).text);
}

/* A bound is left out if no other thread lies beyond it. */
static void candidate_text(const struct value_search *search, const struct candidate *c, struct text *out)
{
    struct brief spare;
    text_add(out, "@");
    filter_quote(out, tag_name(search->affected->dispatch->symbols, c->tag, &spare));

    if (type_is_float(c->type))
        write_float_test(c, out);
    else if (c->low == c->high)
        text_format(out, " == %.17g", c->low);
    else if (c->other_high < c->low)
        text_format(out, " >= %.17g", c->low);
    else if (c->other_low > c->high)
        text_format(out, " <= %.17g", c->high);
    else
        text_format(out, " in %.17g..%.17g", c->low, c->high);
}

static void mark_selected_threads(const struct dispatch *dispatch, const uint64_t *selection,
                                  uint64_t *threads)
{
    for (uint32_t word = 0; word < divide_up(dispatch->slot_count, 64); word++)
        FOR_EACH_BIT (bit, selection[dispatch->base / 64 + word])
            bit_set(threads, thread_at(dispatch, dispatch->base + 64 * word + (uint32_t)bit));
}

/* Runs the filter. The ranges alone do not prove it, since `@` sees only what came before an entry. */
static bool selects_exactly(const struct value_search *search, const char *filter)
{
    const struct explainer *explainer = search->explainer;
    uint64_t *selection = select_where(explainer->task, explainer->trace, filter, explainer->index);
    uint64_t *threads = bits_allocate(explainer->task, search->threads);

    bool exact = false;
    if (selection && threads) {
        mark_selected_threads(search->affected->dispatch, selection, threads);
        exact = memcmp(threads, search->members, (search->threads / 64 + 1) * sizeof *threads) == 0;
    }
    free(selection);
    free(threads);
    return exact;
}

/* Integers come first, the narrowest ranges before the others. Floats come in the order of their tags, which
 * is that of the source, so that a cause comes before its effects. */
static int compare_candidates(const void *a, const void *b)
{
    const struct candidate *x = a;
    const struct candidate *y = b;
    if (type_is_float(x->type) != type_is_float(y->type))
        return type_is_float(x->type) ? 1 : -1;
    if (!type_is_float(x->type) && x->high - x->low != y->high - y->low)
        return x->high - x->low < y->high - y->low ? -1 : 1;
    return compare_u64(x->tag, y->tag);
}

/* Appends the candidate's filter if that is exact. */
static bool try_candidate(const struct value_search *search, const struct candidate *candidate,
                          struct text *out)
{
    struct text filter = {0};
    candidate_text(search, candidate, &filter);
    if (filter.failed)
        task_out_of_memory(search->explainer->task);

    bool exact = !filter.failed && selects_exactly(search, filter.bytes);
    if (exact)
        text_add(out, filter.bytes);
    text_free(&filter);
    return exact;
}

static bool find_filter(struct value_search *search, struct text *out)
{
    if (!narrow_candidates(search, observe_sample) || !narrow_candidates(search, observe_all))
        return false;

    qsort(search->candidates, search->count, sizeof *search->candidates, compare_candidates);
    for (size_t i = 0; i < MIN(search->count, MAX_FILTERS_TRIED); i++)
        if (try_candidate(search, &search->candidates[i], out))
            return true;
    return false;
}

bool search_logged_values(const struct explainer *explainer, const struct affected *affected,
                          struct text *out)
{
    struct value_search search = {.explainer = explainer, .affected = affected};
    search.threads = dispatch_thread_count(explainer->trace, affected->dispatch);
    if (search.threads > INT32_MAX || affected->threads.last.end > search.threads)
        return false;

    search.members = bits_allocate(explainer->task, search.threads);
    search.seen = bits_allocate(explainer->task, search.threads);
    if (search.members)
        thread_set_to_bits(&affected->threads, search.members);

    bool found = task_running(explainer->task) && find_filter(&search, out);
    free(search.members);
    free(search.seen);
    return found;
}
