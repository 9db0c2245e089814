/* Looks for an integer tag whose values set the affected threads apart. */
#include "trace/explain/pattern.h"
#include "trace/query/select.h"

enum { MAX_SUSPECTS = 32, SAMPLE_BLOCKS = 16, MAX_PROOFS = 3 };

struct suspect {
    uint32_t tag;
    int64_t low, high; /* among the affected threads */
    bool others_below, others_above;
    bool cleared;
};

struct inquiry {
    const struct explainer *explainer;
    const struct affected *affected;
    uint64_t *members;
    uint64_t threads;
    struct suspect suspects[MAX_SUSPECTS];
    size_t count;
};

static bool integer_in(struct slot slot, int64_t *value)
{
    enum type type = slot_type(slot);
    if (!slot_is_simple(slot) || slot_kind(slot) != KIND_VALUE || type < TYPE_BOOL || type > TYPE_U32)
        return false;
    struct scalar s = {slot.value & type_mask(type), type};
    *value = scalar_is_negative(s) ? -(int64_t)scalar_magnitude(s) : (int64_t)s.bits;
    return true;
}

static void observe(struct inquiry *inquiry, uint32_t tag, int64_t value, bool member)
{
    struct suspect *suspect = inquiry->suspects, *end = suspect + inquiry->count;
    while (suspect < end && suspect->tag != tag)
        suspect++;
    if (suspect == end) {
        if (member && inquiry->count < MAX_SUSPECTS)
            inquiry->suspects[inquiry->count++] = (struct suspect){.tag = tag, .low = value, .high = value};
    } else if (member) {
        suspect->low = MIN(suspect->low, value);
        suspect->high = MAX(suspect->high, value);
    } else {
        suspect->others_below |= value < suspect->low;
        suspect->others_above |= value > suspect->high;
        suspect->cleared |= value >= suspect->low && value <= suspect->high;
    }
}

/* The first block that may hold this run's threads, from `block` on. */
static uint32_t block_holding(const struct inquiry *inquiry, uint32_t block, struct run run)
{
    const struct dispatch *dispatch = inquiry->affected->dispatch;
    const struct block_survey *surveys = inquiry->explainer->trace->surveys + dispatch->first_block;
    while (block < dispatch_blocks(dispatch) &&
           (surveys[block].last_thread < run.first || surveys[block].first_thread >= run.end))
        block++;
    return block;
}

static void observe_block(struct inquiry *inquiry, uint32_t number, bool members)
{
    struct block block;
    uint64_t threads[BLOCK_SLOTS];
    int64_t value;
    if (!block_load(inquiry->explainer->trace, inquiry->affected->dispatch->first_block + number, NULL,
                    &block))
        return;
    block_threads(&block, threads);
    FOR_EACH_ENTRY (i, &block)
        if (integer_in(block_slot(&block, i), &value) && bit_test(inquiry->members, threads[i]) == members)
            observe(inquiry, slot_tag(block_slot(&block, i)), value, members);
}

/* Learns each tag's range from the affected threads, then clears the tags that other threads log in that
 * range too. Returns whether any suspect is left. A sample nearly always settles it. */
static bool investigate(struct inquiry *inquiry, bool sample)
{
    uint32_t blocks = dispatch_blocks(inquiry->affected->dispatch);
    for (int members = 1; members >= 0; members--) {
        struct run_cursor at = {.set = &inquiry->affected->threads};
        uint32_t block = 0;
        for (uint32_t seen = 0;
             sample && seen < SAMPLE_BLOCKS * SAMPLE_BLOCKS && block < blocks && run_next(&at);)
            for (uint32_t left = 4 * SAMPLE_BLOCKS, next;
                 left-- && (next = block_holding(inquiry, block, at.run)) < blocks; seen++) {
                observe_block(inquiry, next, members);
                block = next + 1;
            }
        for (; !sample && block < blocks && task_running(inquiry->explainer->task); block++)
            observe_block(inquiry, block, members);
    }
    for (size_t i = 0; i < inquiry->count; i++)
        if (!inquiry->suspects[i].cleared)
            return true;
    return false;
}

static void suspect_text(const struct inquiry *inquiry, const struct suspect *suspect, struct text *out)
{
    struct brief spare;
    text_add(out, "@");
    filter_quote(out, tag_name(inquiry->affected->dispatch->symbols, suspect->tag, &spare));
    if (suspect->low == suspect->high)
        text_format(out, " == %" PRId64, suspect->low);
    else if (!suspect->others_above)
        text_format(out, " >= %" PRId64, suspect->low);
    else if (!suspect->others_below)
        text_format(out, " <= %" PRId64, suspect->high);
    else
        text_format(out, " in %" PRId64 "..%" PRId64, suspect->low, suspect->high);
}

/* The last word goes to the filter itself, since `@` sees only what came before an entry. */
static bool selects_exactly(const struct inquiry *inquiry, const char *filter)
{
    const struct explainer *explainer = inquiry->explainer;
    const struct dispatch *dispatch = inquiry->affected->dispatch;
    uint64_t *selection = select_where(explainer->task, explainer->trace, filter, explainer->index);
    uint64_t *threads = bits_allocate(explainer->task, inquiry->threads);
    for (uint32_t word = 0; selection && threads && word < divide_up(dispatch->slot_count, 64); word++)
        FOR_EACH_BIT (bit, selection[dispatch->base / 64 + word])
            bit_set(threads, thread_at(dispatch, dispatch->base + 64 * word + (uint32_t)bit));
    bool exact = selection && threads &&
                 memcmp(threads, inquiry->members, (inquiry->threads / 64 + 1) * sizeof *threads) == 0;
    free(selection);
    free(threads);
    return exact;
}

static int compare_suspects(const void *a, const void *b)
{
    const struct suspect *x = a, *y = b;
    int order = x->cleared - y->cleared;
    order = order ? order : compare_u64((uint64_t)(x->high - x->low), (uint64_t)(y->high - y->low));
    return order ? order : compare_u64(x->tag, y->tag);
}

static bool prove(struct inquiry *inquiry, struct text *out)
{
    qsort(inquiry->suspects, inquiry->count, sizeof *inquiry->suspects, compare_suspects);
    struct text filter = {0};
    bool proven = false;
    for (size_t i = 0; i < MIN(inquiry->count, MAX_PROOFS) && !inquiry->suspects[i].cleared && !proven; i++) {
        text_clear(&filter);
        suspect_text(inquiry, &inquiry->suspects[i], &filter);
        proven = filter.failed ? task_out_of_memory(inquiry->explainer->task)
                               : selects_exactly(inquiry, filter.bytes);
    }
    if (proven)
        text_add(out, filter.bytes);
    text_free(&filter);
    return proven;
}

bool search_logged_values(const struct explainer *explainer, const struct affected *affected,
                          struct text *out)
{
    struct inquiry inquiry = {explainer, affected,
                              .threads = dispatch_thread_count(explainer->trace, affected->dispatch)};
    if (inquiry.threads > INT32_MAX || affected->threads.last.end > inquiry.threads ||
        !(inquiry.members = bits_allocate(explainer->task, inquiry.threads)))
        return false;
    for (struct run_cursor at = {.set = &affected->threads}; run_next(&at);)
        for (uint64_t thread = at.run.first; thread < at.run.end; thread++)
            bit_set(inquiry.members, thread);
    bool found = investigate(&inquiry, true) && investigate(&inquiry, false) && prove(&inquiry, out);
    free(inquiry.members);
    return found;
}
