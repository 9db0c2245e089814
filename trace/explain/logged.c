/* Learns the range of each integer tag among the affected threads, and rules out the tags that other threads
 * also log within that range. It does so on a sample first, which nearly always rules them all out, and then
 * on the whole dispatch. The tags that remain are tried as real filters. */
#include "trace/explain/logged.h"

#include "trace/query/select.h"

enum {
    MAX_CANDIDATES = 32,
    MAX_SAMPLED_BLOCKS = 256, /* no further run is sampled after this many */
    MAX_BLOCKS_PER_RUN = 64,
    MAX_FILTERS_TRIED = 3
};

struct candidate {
    uint32_t tag;
    int64_t low, high;               /* among the affected threads */
    bool others_below, others_above; /* some other thread logs a value on that side */
    bool ruled_out;                  /* some other thread logs one within the range */
};

struct value_search {
    const struct explainer *explainer;
    const struct affected *affected;
    uint64_t threads;  /* in the dispatch */
    uint64_t *members; /* a bit for each affected thread */
    struct candidate candidates[MAX_CANDIDATES];
    size_t count;
};

/* Which threads a pass looks at. */
enum side { MEMBERS, OTHERS };

/* ---- Observing values ---- */

/* Gets the value of a slot that is a plain scalar integer or bool of at most 32 bits. */
static bool integer_in(struct slot slot, int64_t *value)
{
    enum type type = slot_type(slot);
    if (!slot_is_simple(slot) || slot_kind(slot) != KIND_VALUE || type == TYPE_NONE || type_is_float(type))
        return false;
    struct scalar s = {slot.value & type_mask(type), type};
    *value = scalar_is_negative(s) ? -(int64_t)scalar_magnitude(s) : (int64_t)s.bits;
    return true;
}

static struct candidate *find_candidate(struct value_search *search, uint32_t tag)
{
    for (size_t i = 0; i < search->count; i++)
        if (search->candidates[i].tag == tag)
            return &search->candidates[i];
    return NULL;
}

static void observe_member(struct value_search *search, uint32_t tag, int64_t value)
{
    struct candidate *candidate = find_candidate(search, tag);
    if (candidate) {
        candidate->low = MIN(candidate->low, value);
        candidate->high = MAX(candidate->high, value);
    } else if (search->count < MAX_CANDIDATES) {
        search->candidates[search->count++] = (struct candidate){.tag = tag, .low = value, .high = value};
    }
}

static void observe_other(struct value_search *search, uint32_t tag, int64_t value)
{
    struct candidate *candidate = find_candidate(search, tag);
    if (!candidate)
        return;
    if (value < candidate->low)
        candidate->others_below = true;
    else if (value > candidate->high)
        candidate->others_above = true;
    else
        candidate->ruled_out = true;
}

/* `number` counts from the dispatch's first block. */
static void observe_block(struct value_search *search, uint32_t number, enum side side)
{
    struct block block;
    if (!block_load(search->explainer->trace, search->affected->dispatch->first_block + number, NULL, &block))
        return;
    uint64_t threads[BLOCK_SLOTS];
    block_threads(&block, threads);

    FOR_EACH_ENTRY (i, &block) {
        struct slot slot = block_slot(&block, i);
        int64_t value;
        if (!integer_in(slot, &value))
            continue;
        bool is_member = bit_test(search->members, threads[i]);
        if (is_member && side == MEMBERS)
            observe_member(search, slot_tag(slot), value);
        else if (!is_member && side == OTHERS)
            observe_other(search, slot_tag(slot), value);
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
static void observe_sample(struct value_search *search, enum side side)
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
            observe_block(search, block, side);
            first_unseen = block + 1;
            seen++;
        }
    }
}

static void observe_all(struct value_search *search, enum side side)
{
    uint32_t blocks = dispatch_blocks(search->affected->dispatch);
    for (uint32_t block = 0; block < blocks && task_running(search->explainer->task); block++)
        observe_block(search, block, side);
}

/* Makes both passes. Returns whether any candidate is left. */
static bool narrow_candidates(struct value_search *search, void (*observe)(struct value_search *, enum side))
{
    observe(search, MEMBERS);
    observe(search, OTHERS);
    for (size_t i = 0; i < search->count; i++)
        if (!search->candidates[i].ruled_out)
            return true;
    return false;
}

/* ---- Trying filters ---- */

/* A bound is left out if no other thread lies beyond it. */
static void candidate_text(const struct value_search *search, const struct candidate *candidate,
                           struct text *out)
{
    struct brief spare;
    text_add(out, "@");
    filter_quote(out, tag_name(search->affected->dispatch->symbols, candidate->tag, &spare));

    if (candidate->low == candidate->high)
        text_format(out, " == %" PRId64, candidate->low);
    else if (!candidate->others_above)
        text_format(out, " >= %" PRId64, candidate->low);
    else if (!candidate->others_below)
        text_format(out, " <= %" PRId64, candidate->high);
    else
        text_format(out, " in %" PRId64 "..%" PRId64, candidate->low, candidate->high);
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

/* Those that are still possible come first, and of those the narrowest ranges. */
static int compare_candidates(const void *a, const void *b)
{
    const struct candidate *x = a;
    const struct candidate *y = b;
    if (x->ruled_out != y->ruled_out)
        return x->ruled_out ? 1 : -1;

    uint64_t x_width = (uint64_t)(x->high - x->low);
    uint64_t y_width = (uint64_t)(y->high - y->low);
    if (x_width != y_width)
        return compare_u64(x_width, y_width);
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
    for (size_t i = 0; i < MIN(search->count, MAX_FILTERS_TRIED) && !search->candidates[i].ruled_out; i++)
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
    if (!search.members)
        return false;
    for (struct run_cursor at = {.set = &affected->threads}; run_next(&at);)
        for (uint64_t thread = at.run.first; thread < at.run.end; thread++)
            bit_set(search.members, thread);

    bool found = find_filter(&search, out);
    free(search.members);
    return found;
}
