/* Finds the threads that changed, in three steps.
 *
 * 1. Digest. Each entry's tag name, kind, type and value are mixed into its thread's digest, in arrival
 * order, which for one thread is program order. B's entries are also counted by tag.
 * 2. Mark the threads whose two digests differ.
 * 3. Select the entries of those threads.
 *
 * A pair of dispatches that cannot be digested is selected whole. */
#include "trace/diff/digest.h"

#include "trace/model/slot_columns.h"

/* Salts are written this many at a time, since a fixed size is one vector store. */
enum { SALT_STEP = 8 };

/* The lanes of a warp usually log side by side. So step 1 notes, for each run of so many slots whose threads
 * are consecutive, the first of them; step 3 then need not read those slots again. */
enum { RUN_SLOTS = 16, RUNS_PER_WORD = 64 / RUN_SLOTS };

/* What has been done for one dispatch of one side. */
struct dispatch_state {
    bool digested;      /* after marking, only if its partner is too */
    bool has_changes;   /* some thread is marked */
    uint32_t key_count; /* one more than the greatest thread_key() */
};

/* One worker's counts of B's entries. */
struct tag_counter {
    struct tag_table table;
    LIST(int64_t) counts; /* by tag id */
    char padding[64];     /* keeps workers off each other's cache lines */
};

struct change_finder {
    struct task *task;
    const struct diff *diff;
    struct dispatch_state *states[2]; /* by dispatch */

    /* These are indexed by a dispatch's base plus a thread_key(). */
    uint64_t *digests[2];
    uint64_t *changed[2]; /* a bit for each thread */

    uint32_t *runs[2]; /* by position / RUN_SLOTS: one more than the first thread_key(), or 0 */

    /* The side that is being selected, and its selection. */
    enum side side;
    uint64_t *selection;

    struct tag_counter counters[MAX_WORKERS];
};

/* Adds to the count of a tag if it is B's, and returns the hash of the tag's name. */
static ALWAYS_INLINE uint64_t count_tag(struct task *task, struct tag_counter *counter, enum side side,
                                        const struct dispatch *dispatch, uint32_t tag, int64_t amount)
{
    uint32_t id = tag_id(task, &counter->table, side, dispatch->symbols, tag);
    if (!LIST_COVER(task, &counter->counts, id))
        return 0;
    if (side == SIDE_B)
        counter->counts.items[id] += amount;
    return counter->table.tags.items[id].key;
}

/* ---- 1. Digests ---- */

/* Mixes one word into a digest. Each step is one-to-one, so threads that differ in a single word never have
 * the same digest. */
static uint64_t absorb(uint64_t digest, uint64_t word)
{
    enum { ROTATION = 29 };
    const uint64_t odd_multiplier = 0x9E3779B97F4A7C15u;
    digest = (digest ^ word) * odd_multiplier;
    return digest << ROTATION | digest >> (64 - ROTATION);
}

/* All that must match in an entry but its value: the tag's name, and the kind, type and components. Each word
 * of the value is xored with it. Lines and tag numbers may differ between the runs, so they are left out. */
static uint64_t salt_for(uint64_t name_key, struct slot slot)
{
    uint32_t shape = (slot.label & ~GPUTRACE_TAG_MASK) | slot.site >> GPUTRACE_COMPONENTS_SHIFT;
    return name_key ^ (uint64_t)shape << 32;
}

/* One worker on one dispatch. */
struct digester {
    struct task *task;
    struct tag_counter *counter;
    enum side side;
    uint64_t *digests; /* by thread_key() */
    uint32_t *runs;    /* of the whole trace */
};

/* An entry with no value still absorbs one word, so that it leaves a mark. */
static uint64_t absorb_value(uint64_t digest, uint64_t salt, const struct value *value)
{
    for (unsigned i = 0; i < MAX(value->count, 1); i++) {
        digest = absorb(digest, salt ^ (uint32_t)value->bits[i]);
        if (type_is_wide(value->type))
            digest = absorb(digest, salt ^ (value->bits[i] >> 32));
    }
    return digest;
}

/* Digests a block of any records, by decoding each. */
static void digest_any_block(const struct digester *digester, const struct block *block)
{
    const struct dispatch *dispatch = block->dispatch;
    struct thread_keys keys = thread_keys_of(&dispatch->geometry);
    FOR_EACH_ENTRY (i, block) {
        struct slot slot = block_slot(block, i);
        struct entry entry;
        entry_read(dispatch, block->position + i, &entry);
        if (slot_is_simple(slot)) /* it must give what digest_simple_block() would, unused bits and all */
            entry.value.bits[0] = slot.value;

        uint64_t name_key =
            count_tag(digester->task, digester->counter, digester->side, dispatch, entry.tag, 1);
        uint64_t *digest = &digester->digests[thread_key(keys, block->raw[i])];
        *digest = absorb_value(*digest, salt_for(name_key, slot), &entry.value);
    }
}

/* Sets the salt of each wanted slot of the columns, and counts them, one run of a call site at a time. */
static ALWAYS_INLINE void find_salts(const struct digester *digester, const struct dispatch *dispatch,
                                     struct slot_columns *columns, uint64_t wanted,
                                     uint64_t salts[64 + SALT_STEP])
{
    const struct map *tag_ids = &digester->counter->table.by_number[digester->side];
    struct site_runs runs = find_site_runs(columns, wanted);
    if (map_is_large(tag_ids))
        FOR_EACH_BIT (i, runs.starts)
            map_prefetch(tag_ids, tag_key(dispatch->symbols, slot_tag(column_slot(columns, i))));

    FOR_EACH_BIT (first, runs.starts) {
        struct slot slot = column_slot(columns, first);
        size_t length = run_length(runs, first);
        uint64_t name_key = count_tag(digester->task, digester->counter, digester->side, dispatch,
                                      slot_tag(slot), (int64_t)length);
        uint64_t salt = salt_for(name_key, slot);

        /* This overshoots the run, but later runs then write over it. */
        size_t at = first;
        do {
            for (size_t i = 0; i < SALT_STEP; i++)
                salts[at + i] = salt;
            at += SALT_STEP;
        } while (at < first + length);
    }
}

static ALWAYS_INLINE void note_runs(const uint32_t threads[64], uint32_t runs[RUNS_PER_WORD])
{
    for (size_t run = 0; run < RUNS_PER_WORD; run++) {
        const uint32_t *keys = &threads[RUN_SLOTS * run];
        uint32_t strays = 0;
        for (uint32_t i = 0; i < RUN_SLOTS; i++)
            strays |= keys[i] - i - keys[0];
        runs[run] = strays ? 0 : keys[0] + 1;
    }
}

/* Digests a block of simple records, 64 slots at a time. A diff of two large runs spends most of its time
 * here. */
VECTORISED static void digest_simple_block(const struct digester *original, const struct block *block)
{
    const struct digester digester = *original; /* a copy, which the stores below cannot alias */
    uint64_t *digests = digester.digests;
    struct thread_keys keys = thread_keys_of(&block->dispatch->geometry);
    struct slot_columns columns;
    uint64_t words[64 + SALT_STEP] = {0};

    for (size_t word = 0; word < block->words; word++) {
        block_prefetch(block, word + BLOCK_WORDS);
        block_split(block, word, &columns, 0);
        find_salts(&digester, block->dispatch, &columns, block->mask[word], words);

        uint32_t *threads = columns.group; /* the keys replace the groups */
        for (size_t i = 0; i < 64; i++) {
            threads[i] = thread_key(keys, column_slot(&columns, i));
            words[i] ^= columns.value[i];
        }

        if (block->mask[word] == UINT64_MAX) {
            note_runs(threads, &digester.runs[(block->position + 64 * word) / RUN_SLOTS]);
#pragma GCC unroll 16
            for (size_t i = 0; i < 64; i++)
                digests[threads[i]] = absorb(digests[threads[i]], words[i]);
        } else {
            FOR_EACH_BIT (i, block->mask[word])
                digests[threads[i]] = absorb(digests[threads[i]], words[i]);
        }
    }
}

static void count_block(const struct digester *digester, const struct block *block)
{
    FOR_EACH_ENTRY (i, block)
        count_tag(digester->task, digester->counter, digester->side, block->dispatch,
                  tag_at(block->dispatch, block->position + i), 1);
}

/* The digests of a dispatch borrow the numbering of its slots, so it can have no more threads than those. */
static uint32_t room_for_digests(struct dispatch_pair pair)
{
    return MIN(pair.of[SIDE_A]->slot_count, pair.of[SIDE_B]->slot_count);
}

static bool can_digest(struct dispatch_pair pair)
{
    if (!pair_is_matched(pair))
        return false;
    const struct geometry *geometry = &pair.of[SIDE_A]->geometry;
    if (!geometry->narrow || !geometry_alike(geometry, &pair.of[SIDE_B]->geometry))
        return false;
    return geometry->threads <= room_for_digests(pair);
}

/* A digest depends on the order of the entries, so one worker takes a whole dispatch. Items 2n and 2n + 1 are
 * the two sides of pair n. */
static void digest_dispatch(void *context, size_t item, unsigned worker)
{
    struct change_finder *finder = context;
    struct dispatch_pair pair = finder->diff->pairs.items[item / 2];
    enum side side = item % 2;
    const struct dispatch *dispatch = pair.of[side];
    if (!dispatch || (side == SIDE_A && !can_digest(pair)))
        return;

    struct digester digester = {.task = finder->task,
                                .counter = &finder->counters[worker],
                                .side = side,
                                .digests = finder->digests[side] + dispatch->base,
                                .runs = finder->runs[side]};
    struct dispatch_state state = {.digested = can_digest(pair),
                                   .key_count = (uint32_t)dispatch->geometry.threads};
    struct block block;
    for (uint32_t i = 0; i < dispatch_blocks(dispatch) && task_running(finder->task); i++) {
        task_advance(finder->task, 1);
        if (!block_load(finder->diff->scopes[side].trace, dispatch->first_block + i, NULL, &block))
            continue;

        /* In a grid of unknown size, the threads may turn out to be too many. Counting then goes on alone. */
        if (state.digested && block.survey->last_thread >= room_for_digests(pair))
            state.digested = false;
        state.key_count = (uint32_t)MAX(state.key_count, block.survey->last_thread + 1);

        if (state.digested && block.survey->simple)
            digest_simple_block(&digester, &block);
        else if (state.digested)
            digest_any_block(&digester, &block);
        else if (side == SIDE_B)
            count_block(&digester, &block);
    }
    finder->states[side][dispatch->number] = state;
}

/* ---- 2. Marks ---- */

static void mark_changed_threads(struct change_finder *finder, struct dispatch_pair pair)
{
    const struct dispatch *a = pair.of[SIDE_A];
    const struct dispatch *b = pair.of[SIDE_B];
    struct dispatch_state *a_state = &finder->states[SIDE_A][a->number];
    struct dispatch_state *b_state = &finder->states[SIDE_B][b->number];
    if (!a_state->digested || !b_state->digested) {
        a_state->digested = false;
        b_state->digested = false;
        return;
    }

    const uint64_t *a_digests = finder->digests[SIDE_A] + a->base;
    const uint64_t *b_digests = finder->digests[SIDE_B] + b->base;
    size_t key_count = MAX(a_state->key_count, b_state->key_count);
    uint64_t any_changed = 0;
    for (size_t first = 0; first < key_count; first += 64) {
        uint8_t unequal[64];
        for (size_t i = 0; i < 64; i++)
            unequal[i] = a_digests[first + i] != b_digests[first + i];
        uint64_t changed = pack_flags(unequal);
        finder->changed[SIDE_A][(a->base + first) / 64] = changed;
        finder->changed[SIDE_B][(b->base + first) / 64] = changed;
        any_changed |= changed;
    }
    a_state->has_changes = any_changed != 0;
    b_state->has_changes = any_changed != 0;
}

static void digest_and_mark(struct change_finder *finder)
{
    struct task *task = finder->task;
    const struct diff *diff = finder->diff;
    uint64_t blocks = 0;
    for (int side = SIDE_A; side <= SIDE_B; side++) {
        const struct trace *trace = diff->scopes[side].trace;
        finder->states[side] = allocate(task, trace->dispatches.count, sizeof(struct dispatch_state));
        finder->digests[side] = allocate_dense(task, trace->position_count, sizeof(uint64_t));
        finder->changed[side] =
            bits_allocate(task, (uint64_t)trace->position_count + 64); /* see marks_from() */
        finder->runs[side] = allocate_dense(task, trace->position_count / RUN_SLOTS + 1, sizeof(uint32_t));
        blocks += trace->block_count;
    }

    task_begin_phase(task, "scanning", blocks);
    parallel_for(task, 2 * diff->pairs.count, digest_dispatch, finder);
    for (size_t i = 0; i < diff->pairs.count && task_running(task); i++)
        if (can_digest(diff->pairs.items[i]))
            mark_changed_threads(finder, diff->pairs.items[i]);
    free(finder->digests[SIDE_A]);
    free(finder->digests[SIDE_B]);
}

/* ---- 3. Selections ---- */

static bool may_have_changed(void *context, const struct block_survey *survey)
{
    const struct change_finder *finder = context;
    const struct dispatch_state *state = &finder->states[finder->side][survey->dispatch];
    return !state->digested || state->has_changes;
}

/* The marks of RUN_SLOTS threads. It reads a word past them. */
static uint64_t marks_from(const uint64_t *marks, uint64_t first)
{
    uint64_t bits = marks[first / 64] >> first % 64 | marks[first / 64 + 1] << 1 << (63 - first % 64);
    return bits & ((UINT64_C(1) << RUN_SLOTS) - 1);
}

/* Returns false, with nothing selected, unless the whole block is made of runs. */
static bool select_by_runs(const struct change_finder *finder, const struct block *block, uint64_t *selected)
{
    const uint32_t *runs = &finder->runs[finder->side][block->position / RUN_SLOTS];
    if (block->count % 64 != 0)
        return false;
    for (size_t run = 0; run < block->count / RUN_SLOTS; run++)
        if (runs[run] == 0)
            return false;

    for (size_t word = 0; word < block->words; word++) {
        uint64_t marked = 0;
        for (size_t run = 0; run < RUNS_PER_WORD; run++) {
            uint64_t first = (uint64_t)block->dispatch->base + runs[RUNS_PER_WORD * word + run] - 1;
            marked |= marks_from(finder->changed[finder->side], first) << RUN_SLOTS * run;
        }
        if (marked) /* storing no zeros leaves the pages of a sparse selection untouched */
            selected[word] = marked;
    }
    return true;
}

static void select_in_block(void *context, const struct block *block, unsigned worker)
{
    (void)worker;
    const struct change_finder *finder = context;
    const struct dispatch *dispatch = block->dispatch;
    const struct dispatch_state *state = &finder->states[finder->side][dispatch->number];
    uint64_t *selected = finder->selection + block->position / 64;
    if (!state->digested)
        memcpy(selected, block->mask, block->words * sizeof *selected);
    else if (!select_by_runs(finder, block, selected))
        block_select_marked(block, finder->changed[finder->side], dispatch->base, UINT32_MAX, selected);
}

static uint64_t *select_side(struct change_finder *finder, enum side side)
{
    struct trace *trace = finder->diff->scopes[side].trace;
    finder->side = side;
    finder->selection = selection_allocate(finder->task, trace);
    scan_blocks(finder->task, &(struct scan){.trace = trace,
                                             .phase = "scanning",
                                             .context = finder,
                                             .visit = select_in_block,
                                             .wants = may_have_changed});
    return finder->selection;
}

static void add_counts(const struct tag_counter *counter, const struct filter *filter,
                       struct diff_totals *totals)
{
    for (size_t id = 0; id < counter->counts.count && task_running(totals->task); id++) {
        const char *name = counter->table.tags.items[id].name;
        struct tag_diff *tag = totals_by_name(totals, name);
        if (tag && filter_takes_name(totals->task, filter, name))
            tag->compared += (uint64_t)counter->counts.items[id];
    }
}

bool select_changed_threads(const struct diff *diff, struct diff_totals *of_b, uint64_t *selections[2])
{
    struct change_finder finder = {.task = of_b->task, .diff = diff};
    digest_and_mark(&finder);
    for (int side = SIDE_A; side <= SIDE_B; side++) {
        selections[side] = select_side(&finder, side);
        free(finder.states[side]);
        free(finder.changed[side]);
        free(finder.runs[side]);
    }

    for (size_t i = 0; i < MAX_WORKERS; i++) {
        add_counts(&finder.counters[i], diff->scopes[SIDE_B].filter, of_b);
        tag_table_free(&finder.counters[i].table);
        free(finder.counters[i].counts.items);
    }
    return task_running(finder.task);
}

void count_all_pairs(const struct diff_totals *of_b, struct diff_totals *totals)
{
    for (size_t id = 0; id < of_b->tags.count && task_running(totals->task); id++) {
        struct tag_diff *tag = totals_by_name(totals, of_b->table.tags.items[id].name);
        if (tag)
            tag->compared = of_b->tags.items[id].compared - tag->only[SIDE_B];
    }
}
