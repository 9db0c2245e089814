/* Walks the two indexes side by side, a chunk to each worker. While a thread logs the same tags in both runs,
 * its entries pair off in order. Once it does not, it has forked: the rest of its entries are grouped by tag
 * and paired by iteration. */
#include "trace/diff/pair_threads.h"

#include "trace/analysis/tag_groups.h"
#include "trace/diff/chunks.h"
#include "trace/diff/common_grid.h"

enum { PREFETCH_ROWS = 24 };

/* What a worker keeps from one chunk to the next. */
struct pair_worker {
    struct diff_totals totals;
    struct tag_groups groups[2]; /* of the thread that forked last */

    /* The labels of A and B that are known to have the same tag name, type and kind. It maps a label_pair()
     * to the tag's id, and holds only for these symbol tables. */
    struct map matching_labels;
    const struct symbols *symbols[2];

    char padding[64]; /* keeps workers off each other's cache lines */
};

/* One worker on one chunk. */
struct comparer {
    struct task *task;
    const struct diff *diff;
    struct pair_worker *worker;
    struct chunk *chunk;
    struct dispatch_pair pair;
    struct row_range rows[2];        /* that are still to be paired */
    size_t max_listed;               /* differences, for this chunk */
    uint64_t last_differing;         /* the thread of the latest difference, in the common grid */
    struct row_range thread_rows[2]; /* all those of the thread that rank_difference() saw last */
};

static uint32_t row_count(struct row_range rows)
{
    return rows.end - rows.first;
}

static uint32_t position_in_row(const struct comparer *c, enum side side, uint32_t row)
{
    return c->diff->scopes[side].index->positions[row];
}

static void read_row(const struct comparer *c, enum side side, uint32_t row, struct entry *entry)
{
    entry_read(c->pair.of[side], position_in_row(c, side, row), entry);
}

/* Tags of the same name have the same id on both sides. NO_TAG on failure. */
static uint32_t id_of(struct comparer *c, enum side side, const struct entry *entry)
{
    return tag_id(c->task, &c->worker->totals.table, side, entry->dispatch->symbols, entry->tag);
}

/* ---- Recording differences ---- */

/* Ranks a difference by the entry of its difference_side(), which lies in that row. */
static struct ranked_difference rank_difference(struct comparer *c, struct difference at,
                                                const struct entry *entry, uint32_t row)
{
    enum side side = difference_side(at);
    struct row_range *thread_rows = &c->thread_rows[side];
    if (row < thread_rows->first || row >= thread_rows->end)
        *thread_rows = index_thread_rows(c->diff->scopes[side].index, row);

    /* Where an entry does not record its step, the number of its thread's earlier entries stands in. */
    uint64_t step = entry->calls ? entry->calls - 1 : row - thread_rows->first;
    return (struct ranked_difference){.present = true,
                                      .at = at,
                                      .order = {[BY_PAIR] = c->chunk->pair,
                                                [BY_STEP] = step,
                                                [BY_THREAD] = common_thread(c->pair, side, entry->thread)}};
}

/* Takes a thread of B, or NO_THREAD, with its first difference and that one's entry. */
static void add_affected_thread(struct comparer *c, uint64_t thread, const struct ranked_difference *first,
                                const struct entry *entry)
{
    struct chunk *chunk = c->chunk;
    uint64_t step = first->order[BY_STEP];
    if (step < chunk->earliest_step) {
        affected_free(&chunk->earliest);
        chunk->earliest_step = step;
    }
    if (thread == NO_THREAD) {
        chunk->beyond_b = true;
        return;
    }

    if (step == chunk->earliest_step)
        affected_add(c->task, &chunk->earliest, c->pair.of[SIDE_B], thread);
    if (!affected_add(c->task, &chunk->affected, c->pair.of[SIDE_B], thread))
        return;

    struct thread_difference own = {.positions = {first->at.positions[SIDE_A], first->at.positions[SIDE_B]},
                                    .step = (uint32_t)step,
                                    .site = entry->tag * 0x9E3779B9u + 2 * entry->location +
                                            first->error.incomparable};
    if (LIST_PUSH(c->task, &LIST_LAST(&chunk->affected)->firsts, own))
        (void)LIST_PUSH(c->task, &LIST_LAST(&chunk->affected)->errors, 0);
}

/* Raises the error of the thread that was added last. */
static void raise_thread_error(struct chunk *chunk, const struct error *error)
{
    float *greatest = LIST_LAST(&LIST_LAST(&chunk->affected)->errors);
    *greatest = MAX(*greatest, error_as_float(error));
}

/* `entry` is that of the difference_side(), and lies in that row. */
static void record_difference(struct comparer *c, struct difference at, const struct entry *entry,
                              uint32_t row, const struct error *error)
{
    if (c->chunk->differences.count < c->max_listed)
        (void)LIST_PUSH(c->task, &c->chunk->differences, at);

    /* An unmatched dispatch is reported as a whole, so its entries are not ranked or explained. */
    if (!pair_is_matched(c->pair) || !task_running(c->task))
        return;

    struct diff_totals *totals = &c->worker->totals;
    struct ranked_difference ranked = rank_difference(c, at, entry, row);
    ranked.error = *error;
    if (difference_is_paired(at) && is_worse(&ranked, &totals->worst))
        totals->worst = ranked;

    uint64_t thread = thread_in_b(c->pair, difference_side(at), entry->thread);
    bool is_first_in_thread = ranked.order[BY_THREAD] != c->last_differing;
    if (is_first_in_thread) {
        c->last_differing = ranked.order[BY_THREAD];
        if (comes_first(&ranked, &totals->first))
            totals->first = ranked;
        add_affected_thread(c, thread, &ranked, entry);
    }
    if (thread != NO_THREAD && task_running(c->task))
        raise_thread_error(c->chunk, error);
}

/* Compares two entries whose tag has that id. */
static void compare_pair(struct comparer *c, uint32_t id, const struct entry *a, const struct entry *b,
                         uint32_t b_row)
{
    struct difference at = {{a->position, b->position}};
    struct tag_diff *tag = totals_by_id(&c->worker->totals, id);
    if (!tag || !difference_in_scope(c->diff, at))
        return;

    struct error error;
    bool agree = compare_values(&a->value, &b->value, &c->diff->tolerance, &error);
    if (a->kind != b->kind) {
        agree = false;
        error.incomparable = true;
    }
    totals_count_pair(&c->worker->totals, tag, agree, &error);
    if (!agree)
        record_difference(c, at, b, b_row, &error);
}

/* Records an entry that has no partner. Returns whether it is in scope. */
static bool record_unpaired(struct comparer *c, enum side side, uint32_t id, const struct entry *entry,
                            uint32_t row)
{
    struct difference at = {{NO_POSITION, NO_POSITION}};
    at.positions[side] = entry->position;
    struct tag_diff *tag = totals_by_id(&c->worker->totals, id);
    if (!tag || !difference_in_scope(c->diff, at))
        return false;

    tag->only[side]++;
    record_difference(c, at, entry, row, &(struct error){.incomparable = true});
    return true;
}

/* ---- A thread that has forked ---- */

/* Pairs the entry in a row with the other side's of the same tag and iteration. A pair is compared when B's
 * entry comes up. Returns the tag's id if the entry shows that the thread took another path, and otherwise
 * NO_TAG. A finding with no partner does not show that: a failed assert is a symptom, and not a path. */
static uint32_t pair_by_iteration(struct comparer *c, enum side side, uint32_t row)
{
    struct entry entry;
    read_row(c, side, row, &entry);
    uint32_t id = id_of(c, side, &entry);
    struct tag_group *group = tag_group(&c->worker->groups[side], id);
    uint32_t partner_position = grouped_position(&c->worker->groups[other_side(side)], id, group->taken);
    group->taken++;

    if (partner_position == NO_POSITION) {
        bool in_scope = record_unpaired(c, side, id, &entry, row);
        return in_scope && !kind_is_finding(entry.kind) ? id : NO_TAG;
    }
    if (side == SIDE_B) {
        struct entry partner;
        entry_read(c->pair.of[SIDE_A], partner_position, &partner);
        compare_pair(c, id, &partner, &entry, row);
    }
    return NO_TAG;
}

static uint32_t count_in_rows(struct comparer *c, enum side side, struct row_range rows, uint32_t id)
{
    uint32_t count = 0;
    for (uint32_t row = rows.first; row < rows.end; row++) {
        struct entry entry;
        read_row(c, side, row, &entry);
        if (id_of(c, side, &entry) == id)
            count++;
    }
    return count;
}

/* `rest` are the thread's rows from the fork on, and `id` is the first tag that one side logged more often.
 */
static void record_fork(struct comparer *c, const struct row_range rest[2], uint32_t id)
{
    struct diff_totals *totals = &c->worker->totals;
    totals->forked_threads++;

    struct difference next = {{NO_POSITION, NO_POSITION}};
    for (int side = SIDE_A; side <= SIDE_B; side++)
        if (row_count(rest[side]) > 0)
            next.positions[side] = position_in_row(c, side, rest[side].first);
    enum side ranked_side = difference_side(next);
    struct entry entry = difference_entry(c->diff, next, ranked_side);
    entry.calls = 0; /* a fork's step is always a number of entries */
    struct ranked_difference where = rank_difference(c, next, &entry, rest[ranked_side].first);
    if (!comes_first(&where, &totals->fork.where))
        return;

    /* Before the fork, both sides logged the tag equally often. */
    struct row_range before = {c->thread_rows[ranked_side].first, rest[ranked_side].first};
    uint32_t count_before = count_in_rows(c, ranked_side, before, id);
    totals->fork = (struct fork){.where = where, .tag = totals->table.tags.items[id].name};
    for (int side = SIDE_A; side <= SIDE_B; side++) {
        const struct tag_group *after = tag_group(&c->worker->groups[side], id);
        totals->fork.counts[side] = count_before + (after ? after->count : 0);
    }
}

/* Takes the remaining rows of the lower of the two sides' next threads. The other side has no rows for it,
 * unless that is its next thread too. `threads` are in the common grid, with NO_THREAD for a side that has
 * ended. */
static bool take_rest_of_thread(struct comparer *c, const uint64_t threads[2], struct row_range rest[2])
{
    for (int side = SIDE_A; side <= SIDE_B; side++) {
        const struct index *index = c->diff->scopes[side].index;
        uint32_t first = c->rows[side].first;
        if (threads[side] <= threads[other_side(side)])
            c->rows[side].first = index_thread_rows(index, first).end;
        rest[side] = (struct row_range){first, c->rows[side].first};
        if (!group_by_tag(c->task, &c->worker->groups[side], &c->worker->totals.table, side, index,
                          rest[side]))
            return false;
    }
    return true;
}

static void pair_rest_of_thread(struct comparer *c, const uint64_t threads[2])
{
    struct row_range rest[2];
    if (!take_rest_of_thread(c, threads, rest))
        return;

    /* The sides take turns, so that differences are found in about the order in which they happened. */
    uint32_t fork_tag = NO_TAG;
    uint32_t longest = MAX(row_count(rest[SIDE_A]), row_count(rest[SIDE_B]));
    for (uint32_t i = 0; i < longest && task_running(c->task); i++) {
        for (int side = SIDE_A; side <= SIDE_B; side++) {
            if (i >= row_count(rest[side]))
                continue;
            uint32_t id = pair_by_iteration(c, side, rest[side].first + i);
            if (fork_tag == NO_TAG)
                fork_tag = id;
        }
    }
    if (fork_tag != NO_TAG && pair_is_matched(c->pair) && task_running(c->task))
        record_fork(c, rest, fork_tag);
}

/* ---- Threads that log the same tags ---- */

static uint64_t label_pair(struct slot a, struct slot b)
{
    return (uint64_t)a.label << 32 | b.label;
}

/* Counts and passes over pairs whose slots are identical scalars with matching labels, without decoding them.
 * It stops at the first pair that is anything else. Where two runs agree, nearly all of the pairing is done
 * here, so it is compiled once for each pair of flags, and its tests are joined with no branch.
 *
 * `native` means that neither side has metal-debug's layout. `same_geometry` means that equal threads have
 * equal slots. */
static ALWAYS_INLINE void skip_identical(struct comparer *c, bool native, bool same_geometry)
{
    /* These are copies, which the counting below cannot alias. */
    const struct dispatch a = *c->pair.of[SIDE_A];
    const struct dispatch b = *c->pair.of[SIDE_B];
    const struct map matching_labels = c->worker->matching_labels;

    const uint32_t *a_positions = c->diff->scopes[SIDE_A].index->positions + c->rows[SIDE_A].first;
    const uint32_t *b_positions = c->diff->scopes[SIDE_B].index->positions + c->rows[SIDE_B].first;
    uint32_t count = MIN(row_count(c->rows[SIDE_A]), row_count(c->rows[SIDE_B]));
    struct tag_diff *tags = c->worker->totals.tags.items;
    bool filtered = c->diff->scopes[SIDE_B].selection != NULL;

    uint32_t i = 0;
    for (; i < count; i++) {
        if (i + PREFETCH_ROWS < count) {
            __builtin_prefetch(&a.slots[a_positions[i + PREFETCH_ROWS] - a.base]);
            __builtin_prefetch(&b.slots[b_positions[i + PREFETCH_ROWS] - b.base]);
        }
        struct slot x = native ? a.slots[a_positions[i] - a.base] : slot_at(&a, a_positions[i]);
        struct slot y = native ? b.slots[b_positions[i] - b.base] : slot_at(&b, b_positions[i]);

        uint32_t has_vector = (x.site | y.site) >> GPUTRACE_COMPONENTS_SHIFT;
        uint32_t unequal = (x.value ^ y.value) | has_vector;
        if (same_geometry)
            unequal |= (x.group ^ y.group) | (slot_local(x) ^ slot_local(y));
        else
            unequal |= common_thread(c->pair, SIDE_A, thread_at(&a, a_positions[i])) !=
                       common_thread(c->pair, SIDE_B, thread_at(&b, b_positions[i]));
        uint32_t id = map_get(&matching_labels, label_pair(x, y));
        if (unequal || id == MAP_ABSENT)
            break;

        if (!filtered || difference_in_scope(c->diff, (struct difference){{a_positions[i], b_positions[i]}}))
            tags[id].compared++;
    }
    c->rows[SIDE_A].first += i;
    c->rows[SIDE_B].first += i;
}

static void skip_identical_pairs(struct comparer *c)
{
    const struct dispatch *a = c->pair.of[SIDE_A];
    const struct dispatch *b = c->pair.of[SIDE_B];
    if (!geometry_alike(&a->geometry, &b->geometry))
        skip_identical(c, false, false);
    else if (a->metal || b->metal)
        skip_identical(c, false, true);
    else
        skip_identical(c, true, true);
}

/* If skip_identical() could have passed over this pair, teaches it the two labels and returns true. */
static bool learn_labels(struct comparer *c, const struct entry *a, const struct entry *b, uint32_t id)
{
    if (a->value.bits[0] != b->value.bits[0] || a->value.type != b->value.type || a->kind != b->kind)
        return false;
    struct slot x = slot_at(a->dispatch, a->position);
    struct slot y = slot_at(b->dispatch, b->position);
    if (!slot_is_simple(x) || !slot_is_simple(y))
        return false;
    return map_put(c->task, &c->worker->matching_labels, label_pair(x, y), id);
}

/* Compares the next two entries if they have the same thread and tag, and otherwise the rest of one thread.
 * Some side must have rows left. Returns whether identical pairs are likely to follow. */
static bool compare_next(struct comparer *c)
{
    struct entry next[2];
    uint64_t threads[2] = {NO_THREAD, NO_THREAD};
    for (int side = SIDE_A; side <= SIDE_B; side++) {
        if (row_count(c->rows[side]) > 0) {
            read_row(c, side, c->rows[side].first, &next[side]);
            threads[side] = common_thread(c->pair, side, next[side].thread);
        }
    }

    uint32_t id = threads[SIDE_A] == threads[SIDE_B] ? id_of(c, SIDE_A, &next[SIDE_A]) : NO_TAG;
    if (id == NO_TAG || id != id_of(c, SIDE_B, &next[SIDE_B])) {
        pair_rest_of_thread(c, threads);
        return false;
    }

    compare_pair(c, id, &next[SIDE_A], &next[SIDE_B], c->rows[SIDE_B].first);
    c->rows[SIDE_A].first++;
    c->rows[SIDE_B].first++;
    return task_running(c->task) && learn_labels(c, &next[SIDE_A], &next[SIDE_B], id);
}

/* ---- All the chunks ---- */

struct pairing {
    struct task *task;
    const struct diff *diff;
    chunk_list chunks;
    size_t max_listed;

    /* The differences that finished chunks have listed, and the last of the chunks that listed any. */
    atomic_size_t listed;
    atomic_size_t last_listing_chunk;

    struct pair_worker workers[MAX_WORKERS];
};

/* A chunk lists no differences if earlier chunks alone are known to have listed enough. */
static size_t room_for_differences(struct pairing *pairing, size_t chunk_number)
{
    bool is_full = pairing->listed >= pairing->max_listed && pairing->last_listing_chunk < chunk_number;
    return is_full ? 0 : pairing->max_listed;
}

/* The chunk's number goes first, so that whoever sees the new count sees the number too. */
static void announce_listed(struct pairing *pairing, size_t chunk_number, size_t count)
{
    if (count == 0)
        return;
    size_t last = pairing->last_listing_chunk;
    while (last < chunk_number &&
           !atomic_compare_exchange_weak(&pairing->last_listing_chunk, &last, chunk_number))
        continue;
    pairing->listed += count;
}

static void forget_labels_of_other_symbols(struct pair_worker *worker, struct dispatch_pair pair)
{
    for (int side = SIDE_A; side <= SIDE_B; side++) {
        if (pair.of[side] && pair.of[side]->symbols != worker->symbols[side]) {
            worker->symbols[side] = pair.of[side]->symbols;
            map_free(&worker->matching_labels);
        }
    }
}

static void compare_chunk(void *context, size_t chunk_number, unsigned worker)
{
    struct pairing *pairing = context;
    struct chunk *chunk = &pairing->chunks.items[chunk_number];
    struct comparer c = {.task = pairing->task,
                         .diff = pairing->diff,
                         .worker = &pairing->workers[worker],
                         .chunk = chunk,
                         .pair = pairing->diff->pairs.items[chunk->pair],
                         .rows = {chunk->rows[SIDE_A], chunk->rows[SIDE_B]},
                         .max_listed = room_for_differences(pairing, chunk_number),
                         .last_differing = NO_THREAD};
    forget_labels_of_other_symbols(c.worker, c.pair);

    while (task_running(c.task) && (row_count(c.rows[SIDE_A]) > 0 || row_count(c.rows[SIDE_B]) > 0))
        if (compare_next(&c))
            skip_identical_pairs(&c);
    announce_listed(pairing, chunk_number, chunk->differences.count);
    task_advance(c.task, 1);
}

static void pair_worker_free(struct pair_worker *worker)
{
    totals_free(&worker->totals);
    tag_groups_free(&worker->groups[SIDE_A]);
    tag_groups_free(&worker->groups[SIDE_B]);
    map_free(&worker->matching_labels);
}

bool pair_threads(struct task *task, struct diff *diff, size_t max_listed, struct diff_totals *totals)
{
    struct pairing pairing = {.task = task, .diff = diff, .max_listed = max_listed};
    for (size_t i = 0; i < MAX_WORKERS; i++)
        pairing.workers[i].totals.task = task;

    if (make_chunks(task, diff, &pairing.chunks)) {
        task_begin_phase(task, "comparing", pairing.chunks.count);
        parallel_for(task, pairing.chunks.count, compare_chunk, &pairing);
    }

    for (size_t i = 0; i < MAX_WORKERS; i++) {
        if (task_running(task))
            totals_merge(totals, &pairing.workers[i].totals);
        pair_worker_free(&pairing.workers[i]);
    }
    return join_chunks(task, &pairing.chunks, max_listed, &totals->first, diff);
}
