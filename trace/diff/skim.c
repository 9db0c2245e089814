#include "trace/diff/skim.h"

#include "trace/model/strip.h"

enum { SALT_STEP = 8 };

/* One dispatch of one side. */
struct strand {
    bool counted;  /* its entries are in the counters */
    bool digested; /* in the end, only if its partner is too */
    bool has_suspects;
    uint32_t keys; /* one past the last that logged */
};

/* One worker's count of B's entries, by tag id. */
struct counter {
    struct tag_table table;
    LIST(int64_t) counts;
    char padding[64];
};

struct skimmer {
    struct task *task;
    const struct diff *diff;
    struct strand *strands[2]; /* by dispatch */

    /* These are indexed by a dispatch's base plus a thread_key(). */
    uint64_t *digests[2];
    uint64_t *marks[2]; /* a bit for each thread that is suspect */

    uint64_t *suspects[2];
    enum side side; /* being selected */
    struct counter counters[MAX_WORKERS];
};

/* Counts entries of a tag, and returns what stands for the tag's name. */
static ALWAYS_INLINE uint64_t count_tag(struct task *task, struct counter *counter, enum side side,
                                        const struct dispatch *dispatch, uint32_t tag, int64_t amount)
{
    uint32_t id = tag_id(task, &counter->table, side, dispatch->symbols, tag);
    if (!LIST_COVER(task, &counter->counts, id))
        return 0;
    counter->counts.items[id] += side == SIDE_B ? amount : 0;
    return counter->table.tags.items[id].key;
}

/* ---- Digests ---- */

/* Each step is one-to-one, so threads that differ in a single word never share a digest. */
static uint64_t absorb(uint64_t digest, uint64_t word)
{
    digest = (digest ^ word) * 0x9E3779B97F4A7C15u;
    return digest << 29 | digest >> 35;
}

static uint64_t salt_for(uint64_t name, struct slot slot)
{
    return name ^ (uint64_t)((slot.label & ~GPUTRACE_TAG_MASK) | slot.site >> GPUTRACE_COMPONENTS_SHIFT)
                      << 32;
}

struct digester {
    struct task *task;
    struct counter *counter;
    enum side side;
    uint64_t *digests;
};

static void digest_slowly(const struct digester *d, const struct block *block)
{
    struct thread_keys keys = thread_keys_of(&block->dispatch->geometry);
    struct entry entry;
    FOR_EACH_ENTRY (i, block) {
        entry_read(block->dispatch, block->position + i, &entry);
        if (slot_is_simple(block_slot(block, i)))
            entry.value.bits[0] = block_slot(block, i).value;

        uint64_t salt = salt_for(count_tag(d->task, d->counter, d->side, block->dispatch, entry.tag, 1),
                                 block_slot(block, i));
        uint64_t *digest = &d->digests[thread_key(keys, block->raw[i])];
        for (unsigned c = 0; c < MAX(entry.value.count, 1); c++)
            for (unsigned shift = 0; shift < MAX(type_infos[entry.value.type].bits, 1); shift += 32)
                *digest = absorb(*digest, salt ^ (uint32_t)(entry.value.bits[c] >> shift));
    }
}

/* Sets the salt of each wanted slot, a run of one site at a time. */
static ALWAYS_INLINE void find_salts(const struct digester *d, const struct dispatch *dispatch,
                                     struct slot_columns *columns, uint64_t wanted,
                                     uint64_t salts[64 + SALT_STEP])
{
    const struct map *tag_ids = &d->counter->table.by_number[d->side];
    struct site_runs runs = find_site_runs(columns, wanted);
    if (map_is_large(tag_ids))
        FOR_EACH_BIT (i, runs.starts)
            map_prefetch(tag_ids, tag_key(dispatch->symbols, slot_tag(column_slot(columns, i))));
    FOR_EACH_BIT (first, runs.starts) {
        struct slot slot = column_slot(columns, first);
        size_t length = run_length(runs, first), at = first;
        uint64_t salt = salt_for(
            count_tag(d->task, d->counter, d->side, dispatch, slot_tag(slot), (int64_t)length), slot);
        do {
            for (size_t i = 0; i < SALT_STEP; i++)
                salts[at + i] = salt;
        } while ((at += SALT_STEP) < first + length);
    }
}

/* The same for a block of simple records. */
VECTORISED static void digest_quickly(const struct digester *digester, const struct block *block)
{
    const struct digester d = *digester;
    struct thread_keys keys = thread_keys_of(&block->dispatch->geometry);
    struct slot_columns columns;
    uint64_t words[64 + SALT_STEP] = {0};
    for (size_t word = 0; word < block->words; word++) {
        block_prefetch(block, word + BLOCK_WORDS);
        block_split(block, word, &columns, 0);
        find_salts(&d, block->dispatch, &columns, block->mask[word], words);
        uint32_t *threads = columns.group;
        for (size_t i = 0; i < 64; i++) {
            threads[i] = thread_key(keys, column_slot(&columns, i));
            words[i] ^= columns.value[i];
        }
        if (block->mask[word] == UINT64_MAX)
#pragma GCC unroll 16
            for (size_t i = 0; i < 64; i++)
                d.digests[threads[i]] = absorb(d.digests[threads[i]], words[i]);
        else
            FOR_EACH_BIT (i, block->mask[word])
                d.digests[threads[i]] = absorb(d.digests[threads[i]], words[i]);
    }
}

static bool can_skim(struct dispatch_pair pair)
{
    const struct dispatch *a = pair.of[SIDE_A], *b = pair.of[SIDE_B];
    return a && b && geometry_alike(&a->geometry, &b->geometry) && a->geometry.narrow &&
           a->geometry.threads <= MIN(a->slot_count, b->slot_count);
}

/* A digest depends on order, so each strand is one worker's. */
static void digest_strand(void *context, size_t item, unsigned worker)
{
    struct skimmer *skimmer = context;
    enum side side = item % 2;
    struct dispatch_pair pair = skimmer->diff->pairs.items[item / 2];
    if (!can_skim(pair))
        return;
    const struct dispatch *dispatch = pair.of[side];
    struct digester digester = {skimmer->task, &skimmer->counters[worker], side,
                                skimmer->digests[side] + dispatch->base};
    struct strand strand = {.counted = true, .digested = true, .keys = (uint32_t)dispatch->geometry.threads};
    uint32_t room = MIN(pair.of[SIDE_A]->slot_count, pair.of[SIDE_B]->slot_count);
    struct block block;
    for (uint32_t i = 0; i < dispatch_blocks(dispatch) && task_running(skimmer->task); i++) {
        task_advance(skimmer->task, 1);
        if (!block_load(skimmer->diff->scopes[side].trace, dispatch->first_block + i, NULL, &block))
            continue;
        /* In a grid of unknown size, threads may turn out too many to keep a digest for each. */
        strand.digested &= block.survey->last_thread < room;
        strand.keys = (uint32_t)MAX(strand.keys, block.survey->last_thread + 1);
        if (strand.digested)
            (block.survey->simple ? digest_quickly : digest_slowly)(&digester, &block);
        else if (side == SIDE_B)
            FOR_EACH_ENTRY (at, &block)
                count_tag(skimmer->task, digester.counter, side, dispatch,
                          tag_at(dispatch, block.position + at), 1);
    }
    skimmer->strands[side][dispatch->number] = strand;
}

/* ---- Suspects ---- */

static void mark_suspects(struct skimmer *skimmer, struct dispatch_pair pair)
{
    const struct dispatch *a = pair.of[SIDE_A], *b = pair.of[SIDE_B];
    struct strand *of_a = &skimmer->strands[SIDE_A][a->number], *of_b = &skimmer->strands[SIDE_B][b->number];
    const uint64_t *a_digests = skimmer->digests[SIDE_A] + a->base,
                   *b_digests = skimmer->digests[SIDE_B] + b->base;
    uint64_t any = 0;
    of_a->digested = of_b->digested = of_a->digested && of_b->digested;
    for (size_t first = 0; of_a->digested && first < MAX(of_a->keys, of_b->keys); first += 64) {
        uint8_t unequal[64];
        for (size_t i = 0; i < 64; i++)
            unequal[i] = a_digests[first + i] != b_digests[first + i];
        any |= skimmer->marks[SIDE_A][(a->base + first) / 64] =
            skimmer->marks[SIDE_B][(b->base + first) / 64] = pack_flags(unequal);
    }
    of_a->has_suspects = of_b->has_suspects = any;
}

static bool may_hold_suspects(void *context, const struct block_survey *survey)
{
    const struct skimmer *skimmer = context;
    const struct strand *strand = &skimmer->strands[skimmer->side][survey->dispatch];
    return !strand->digested || strand->has_suspects;
}

/* Also takes them back off the counters, which are left with the entries of the other threads. */
static void select_suspects(void *context, const struct block *block, unsigned worker)
{
    struct skimmer *skimmer = context;
    const struct dispatch *dispatch = block->dispatch;
    const struct strand *strand = &skimmer->strands[skimmer->side][dispatch->number];
    uint64_t *suspects = skimmer->suspects[skimmer->side] + block->position / 64;
    if (strand->digested)
        block_select_marked(block, skimmer->marks[skimmer->side], dispatch->base, UINT32_MAX, suspects);
    else
        memcpy(suspects, block->mask, block->words * sizeof *suspects);
    for (uint32_t word = 0; skimmer->side == SIDE_B && strand->counted && word < block->words; word++)
        FOR_EACH_BIT (bit, suspects[word])
            count_tag(skimmer->task, &skimmer->counters[worker], SIDE_B, dispatch,
                      tag_at(dispatch, block->position + 64 * word + (uint32_t)bit), -1);
}

static void enter_counts(const struct counter *counter, const struct filter *filter, struct ledger *ledger)
{
    for (size_t i = 0; i < counter->counts.count && task_running(ledger->task); i++) {
        const char *name = counter->table.tags.items[i].name;
        struct tag_diff *tag = ledger_tag(ledger, tag_id_of_name(ledger->task, &ledger->table, name));
        if (tag && filter_takes_name(ledger->task, filter, name))
            tag->compared += (uint64_t)counter->counts.items[i];
    }
}

static void digest_and_mark(struct skimmer *skimmer)
{
    const struct diff *diff = skimmer->diff;
    for (int side = SIDE_A; side <= SIDE_B; side++) {
        const struct trace *trace = diff->scopes[side].trace;
        skimmer->strands[side] = allocate(skimmer->task, trace->dispatches.count, sizeof(struct strand));
        skimmer->digests[side] = allocate_dense(skimmer->task, trace->position_count, sizeof(uint64_t));
        skimmer->marks[side] = bits_allocate(skimmer->task, trace->position_count);
    }
    task_begin_phase(skimmer->task, "skimming",
                     diff->scopes[SIDE_A].trace->block_count + diff->scopes[SIDE_B].trace->block_count);
    parallel_for(skimmer->task, 2 * diff->pairs.count, digest_strand, skimmer);
    for (size_t i = 0; i < diff->pairs.count && task_running(skimmer->task); i++)
        if (can_skim(diff->pairs.items[i]))
            mark_suspects(skimmer, diff->pairs.items[i]);
    free(skimmer->digests[SIDE_A]);
    free(skimmer->digests[SIDE_B]);
}

bool skim_identical_threads(const struct diff *diff, struct ledger *ledger, uint64_t *suspects[2])
{
    struct skimmer skimmer = {.task = ledger->task, .diff = diff};
    digest_and_mark(&skimmer);
    for (int side = SIDE_A; side <= SIDE_B; side++) {
        struct trace *trace = diff->scopes[side].trace;
        skimmer.side = side;
        suspects[side] = skimmer.suspects[side] = selection_allocate(skimmer.task, trace);
        scan_blocks(skimmer.task, &(struct scan){trace, NULL, NULL, "skimming", &skimmer, select_suspects,
                                                 may_hold_suspects});
        free(skimmer.strands[side]);
        free(skimmer.marks[side]);
    }
    for (size_t i = 0; i < MAX_WORKERS; i++) {
        enter_counts(&skimmer.counters[i], diff->scopes[SIDE_B].filter, ledger);
        tag_table_free(&skimmer.counters[i].table);
        free(skimmer.counters[i].counts.items);
    }
    return task_running(skimmer.task);
}
