/* Walks two indexes side by side. While a thread logs the same tags in both runs, entries pair off in order.
 * Once it does not, the rest of that thread is grouped by tag and paired by iteration. */
#include "trace/analysis/tag_groups.h"
#include "trace/diff/ledger.h"
#include "trace/diff/places.h"

enum { ROWS_PER_CHUNK = 1 << 18, PREFETCH_ROWS = 48 };

/* Whole threads of one pair of dispatches, and what must come out of them in order. */
struct chunk {
    size_t pair;
    struct row_range rows[2];
    affected_list affected;
    affected_list earliest; /* the threads whose first difference is at `earliest_step` */
    uint64_t earliest_step;
    difference_list differences;
    bool beyond_b;
};

struct worker {
    struct ledger ledger;
    struct tag_groups groups[2];
    const struct symbols *symbols[2];
    struct map namesakes; /* from two slots' labels to their one tag id, for those symbols */
    char padding[64];
};

struct pairing {
    struct task *task;
    struct diff *diff;
    LIST(struct chunk) chunks;
    size_t keep;
    atomic_size_t listed, last_listed; /* differences that finished chunks kept, and the last such chunk */
    struct worker workers[MAX_WORKERS];
};

/* One worker on one chunk. */
struct comparer {
    struct task *task;
    const struct diff *diff;
    struct worker *worker;
    struct chunk *chunk;
    struct dispatch_pair pair;
    struct row_range rows[2]; /* that remain */
    size_t keep;
    uint64_t last_place;        /* of the latest difference */
    struct row_range thread[2]; /* the rows of the thread last asked about */
};

static uint32_t position_in(const struct diff *diff, enum side side, uint32_t row)
{
    return diff->scopes[side].index->positions[row];
}

static uint64_t place_in_row(const struct diff *diff, struct dispatch_pair pair, enum side side, uint32_t row)
{
    return place_of(pair, side, thread_at(pair.of[side], position_in(diff, side, row)));
}

/* ---- Recording ---- */

static struct landmark landmark_for(struct comparer *c, struct difference at, enum side side,
                                    const struct entry *entry, uint32_t row)
{
    if (row < c->thread[side].first || row >= c->thread[side].end)
        c->thread[side] = index_thread_rows(c->diff->scopes[side].index, row);
    uint64_t step = entry->calls ? entry->calls - 1 : row - c->thread[side].first;
    return (struct landmark){true, at,
                             .order = {c->chunk->pair, step, place_of(c->pair, side, entry->thread)}};
}

static void note_thread(struct comparer *c, uint64_t thread, bool is_new, float error)
{
    affected_list *list = &c->chunk->affected;
    c->chunk->beyond_b |= thread == NO_THREAD;
    if (thread == NO_THREAD || (is_new && !(affected_add(c->task, list, c->pair.of[SIDE_B], thread) &&
                                            LIST_PUSH(c->task, &LIST_LAST(list)->errors, error))))
        return;
    float *greatest = LIST_LAST(&LIST_LAST(list)->errors);
    *greatest = MAX(*greatest, error);
}

static void note_step(struct comparer *c, uint64_t thread, uint64_t step)
{
    struct chunk *chunk = c->chunk;
    if (step < chunk->earliest_step)
        affected_free(&chunk->earliest);
    chunk->earliest_step = MIN(chunk->earliest_step, step);
    if (step == chunk->earliest_step && thread != NO_THREAD)
        affected_add(c->task, &chunk->earliest, c->pair.of[SIDE_B], thread);
}

static void note_difference(struct comparer *c, struct difference at, const struct entry *entry, uint32_t row,
                            const struct error *error)
{
    struct ledger *ledger = &c->worker->ledger;
    enum side side = difference_side(at);
    if (c->chunk->differences.count < c->keep && !LIST_PUSH(c->task, &c->chunk->differences, at))
        return;
    if (!c->pair.of[SIDE_A] || !c->pair.of[SIDE_B] || !task_running(c->task))
        return;

    struct landmark landmark = landmark_for(c, at, side, entry, row);
    landmark.error = *error;
    bool paired = at.positions[!side] != NO_POSITION, first_in_thread = landmark.order[2] != c->last_place;
    c->last_place = landmark.order[2];
    if (first_in_thread && landmark_precedes(&landmark, &ledger->first))
        ledger->first = landmark;
    if (paired && landmark_is_worse(&landmark, &ledger->worst))
        ledger->worst = landmark;
    uint64_t thread = thread_in_b(c->pair, side, entry->thread);
    if (first_in_thread)
        note_step(c, thread, landmark.order[1]);
    note_thread(c, thread, first_in_thread, error_as_float(error));
}

static void compare_pair(struct comparer *c, uint32_t id, const struct entry *a, const struct entry *b,
                         uint32_t b_row)
{
    struct difference at = {{a->position, b->position}};
    struct tag_diff *tag = ledger_tag(&c->worker->ledger, id);
    if (!tag || !difference_in_scope(c->diff, at))
        return;
    struct error error;
    bool agree = compare_values(&a->value, &b->value, &c->diff->tolerance, &error) && a->kind == b->kind;
    error.incomparable |= a->kind != b->kind;
    tag->compared++;
    error_include(&tag->largest, &error);
    if (error.absolute > 0 && !error.incomparable)
        ledger_count_error(&c->worker->ledger, error.absolute);
    if (agree)
        return;
    tag->differing++;
    tag->incomparable += error.incomparable;
    note_difference(c, at, b, b_row, &error);
}

static uint32_t id_of(struct comparer *c, enum side side, const struct entry *entry)
{
    return tag_id(c->task, &c->worker->ledger.table, side, entry->dispatch->symbols, entry->tag);
}

/* ---- A thread whose runs part ways ---- */

static uint32_t count_in(const struct tag_groups *groups, uint32_t id)
{
    return tag_group(groups, id) ? tag_group(groups, id)->count : 0;
}

/* Pairs one entry by its iteration. A's pairs are left for B's turn. Returns its tag id if it is alone
 * and is no finding: a failed assert is a symptom, not a path. */
static uint32_t pair_by_iteration(struct comparer *c, enum side side, uint32_t row)
{
    struct entry entry, partner;
    entry_read(c->pair.of[side], position_in(c->diff, side, row), &entry);
    uint32_t id = id_of(c, side, &entry);
    uint32_t other =
        grouped_position(&c->worker->groups[!side], id, tag_group(&c->worker->groups[side], id)->taken++);
    if (other != NO_POSITION && side == SIDE_B) {
        entry_read(c->pair.of[SIDE_A], other, &partner);
        compare_pair(c, id, &partner, &entry, row);
    }
    struct difference at = {{NO_POSITION, NO_POSITION}};
    at.positions[side] = entry.position;
    struct tag_diff *tag = ledger_tag(&c->worker->ledger, id);
    if (other != NO_POSITION || !tag || !difference_in_scope(c->diff, at))
        return NO_TAG;
    tag->only[side]++;
    note_difference(c, at, &entry, row, &(struct error){.incomparable = true});
    return kind_is_finding(entry.kind) ? NO_TAG : id;
}

static void note_fork(struct comparer *c, const struct row_range rest[2], uint32_t id)
{
    struct ledger *ledger = &c->worker->ledger;
    struct difference next;
    for (int side = SIDE_A; side <= SIDE_B; side++)
        next.positions[side] =
            rest[side].first < rest[side].end ? position_in(c->diff, side, rest[side].first) : NO_POSITION;
    enum side side = difference_side(next);
    struct entry entry = difference_entry(c->diff, next, side);
    entry.calls = 0; /* a fork is told in entries */
    struct fork fork = {landmark_for(c, next, side, &entry, rest[side].first),
                        .tag = ledger->table.tags.items[id].name};
    ledger->forked_threads++;
    if (!landmark_precedes(&fork.where, &ledger->fork.where))
        return;

    uint32_t in_common = 0;
    for (uint32_t row = c->thread[side].first; row < rest[side].first; row++) {
        entry_read(c->pair.of[side], position_in(c->diff, side, row), &entry);
        in_common += id_of(c, side, &entry) == id;
    }
    fork.counts[SIDE_A] = in_common + count_in(&c->worker->groups[SIDE_A], id);
    fork.counts[SIDE_B] = in_common + count_in(&c->worker->groups[SIDE_B], id);
    ledger->fork = fork;
}

static void pair_rest_of_thread(struct comparer *c, const uint64_t places[2])
{
    struct row_range rest[2];
    for (int side = SIDE_A; side <= SIDE_B; side++) {
        const struct index *index = c->diff->scopes[side].index;
        rest[side] = (struct row_range){c->rows[side].first, c->rows[side].first};
        if (places[side] <= places[!side])
            c->rows[side].first = rest[side].end = index_thread_rows(index, rest[side].first).end;
        if (!group_by_tag(c->task, &c->worker->groups[side], &c->worker->ledger.table, side, index,
                          rest[side]))
            return;
    }
    uint32_t lonely = NO_TAG,
             longest = MAX(rest[SIDE_A].end - rest[SIDE_A].first, rest[SIDE_B].end - rest[SIDE_B].first);
    for (uint32_t i = 0; i < longest && task_running(c->task); i++) {
        for (int side = SIDE_A; side <= SIDE_B; side++) {
            uint32_t id = i < rest[side].end - rest[side].first
                              ? pair_by_iteration(c, side, rest[side].first + i)
                              : NO_TAG;
            lonely = lonely == NO_TAG ? id : lonely;
        }
    }
    if (lonely != NO_TAG && c->pair.of[SIDE_A] && c->pair.of[SIDE_B] && task_running(c->task))
        note_fork(c, rest, lonely);
}

/* ---- Threads in step ---- */

static uint64_t labels_of(struct slot a, struct slot b)
{
    return (uint64_t)a.label << 32 | b.label;
}

/* Where two runs agree, nearly all of a diff is spent here. It stops at the first pair that needs thought. */
static ALWAYS_INLINE void skip_identical(struct comparer *c, bool both_ours, bool same_layout)
{
    const struct dispatch a = *c->pair.of[SIDE_A], b = *c->pair.of[SIDE_B];
    const uint32_t *a_positions = c->diff->scopes[SIDE_A].index->positions + c->rows[SIDE_A].first;
    const uint32_t *b_positions = c->diff->scopes[SIDE_B].index->positions + c->rows[SIDE_B].first;
    uint32_t count = MIN(c->rows[SIDE_A].end - c->rows[SIDE_A].first,
                         c->rows[SIDE_B].end - c->rows[SIDE_B].first),
             i = 0;
    const struct map namesakes = c->worker->namesakes;
    struct tag_diff *tags = c->worker->ledger.tags.items;
    bool filtered = c->diff->scopes[SIDE_B].selection;

    for (; i < count; i++) {
        if (i + PREFETCH_ROWS < count) {
            __builtin_prefetch(&a.slots[a_positions[i + PREFETCH_ROWS] - a.base]);
            __builtin_prefetch(&b.slots[b_positions[i + PREFETCH_ROWS] - b.base]);
        }
        struct slot x = both_ours ? a.slots[a_positions[i] - a.base] : slot_at(&a, a_positions[i]);
        struct slot y = both_ours ? b.slots[b_positions[i] - b.base] : slot_at(&b, b_positions[i]);
        uint32_t unequal = (x.value ^ y.value) | (x.site | y.site) >> GPUTRACE_COMPONENTS_SHIFT;
        if (same_layout)
            unequal |= (x.group ^ y.group) | (slot_local(x) ^ slot_local(y));
        else
            unequal |= place_of(c->pair, SIDE_A, thread_at(&a, a_positions[i])) !=
                       place_of(c->pair, SIDE_B, thread_at(&b, b_positions[i]));
        uint32_t id = map_get(&namesakes, labels_of(x, y));
        if (unequal || id == MAP_ABSENT)
            break;
        tags[id].compared +=
            !filtered || difference_in_scope(c->diff, (struct difference){{a_positions[i], b_positions[i]}});
    }
    c->rows[SIDE_A].first += i;
    c->rows[SIDE_B].first += i;
}

static void skip_identical_pairs(struct comparer *c)
{
    const struct dispatch *a = c->pair.of[SIDE_A], *b = c->pair.of[SIDE_B];
    if (!geometry_alike(&a->geometry, &b->geometry))
        skip_identical(c, false, false);
    else if (a->metal || b->metal)
        skip_identical(c, false, true);
    else
        skip_identical(c, true, true);
}

/* Returns whether the pair was one that skip_identical() could have taken, and teaches it to. */
static bool learn_labels(struct comparer *c, const struct entry *a, const struct entry *b, uint32_t id)
{
    if (a->value.bits[0] != b->value.bits[0] || a->value.type != b->value.type || a->kind != b->kind)
        return false;
    struct slot x = slot_at(a->dispatch, a->position), y = slot_at(b->dispatch, b->position);
    return slot_is_simple(x) && slot_is_simple(y) &&
           map_put(c->task, &c->worker->namesakes, labels_of(x, y), id);
}

/* Takes the next pair, or the rest of a thread. Returns whether identical pairs are likely to follow. */
static bool take_next(struct comparer *c)
{
    struct entry next[2];
    uint64_t places[2] = {NO_THREAD, NO_THREAD};
    for (int side = SIDE_A; side <= SIDE_B; side++) {
        if (c->rows[side].first < c->rows[side].end) {
            entry_read(c->pair.of[side], position_in(c->diff, side, c->rows[side].first), &next[side]);
            places[side] = place_of(c->pair, side, next[side].thread);
        }
    }
    uint32_t id = places[SIDE_A] == places[SIDE_B] ? id_of(c, SIDE_A, &next[SIDE_A]) : NO_TAG;
    if (id == NO_TAG || id != id_of(c, SIDE_B, &next[SIDE_B])) {
        pair_rest_of_thread(c, places);
        return false;
    }
    c->rows[SIDE_A].first++;
    compare_pair(c, id, &next[SIDE_A], &next[SIDE_B], c->rows[SIDE_B].first++);
    return task_running(c->task) && learn_labels(c, &next[SIDE_A], &next[SIDE_B], id);
}

static void adopt_symbols(struct worker *worker, struct dispatch_pair pair)
{
    for (int side = SIDE_A; side <= SIDE_B; side++) {
        if (pair.of[side] && pair.of[side]->symbols != worker->symbols[side]) {
            worker->symbols[side] = pair.of[side]->symbols;
            map_free(&worker->namesakes);
        }
    }
}

/* None, once earlier chunks alone are known to fill the list. */
static size_t room_for_differences(struct pairing *pairing, size_t item)
{
    return pairing->listed >= pairing->keep && pairing->last_listed < item ? 0 : pairing->keep;
}

static void compare_chunk(void *context, size_t item, unsigned worker)
{
    struct pairing *pairing = context;
    struct chunk *chunk = &pairing->chunks.items[item];
    struct comparer c = {pairing->task,
                         pairing->diff,
                         &pairing->workers[worker],
                         chunk,
                         pairing->diff->pairs.items[chunk->pair],
                         {chunk->rows[SIDE_A], chunk->rows[SIDE_B]},
                         room_for_differences(pairing, item),
                         .last_place = NO_THREAD};
    adopt_symbols(c.worker, c.pair);
    while (task_running(c.task) &&
           (c.rows[SIDE_A].first < c.rows[SIDE_A].end || c.rows[SIDE_B].first < c.rows[SIDE_B].end))
        if (take_next(&c))
            skip_identical_pairs(&c);
    for (size_t last = pairing->last_listed; chunk->differences.count && last < item;)
        atomic_compare_exchange_weak(&pairing->last_listed, &last, item);
    pairing->listed += chunk->differences.count;
    task_advance(c.task, 1);
}

/* ---- Dividing the work ---- */

static uint32_t seek_place(const struct diff *diff, struct dispatch_pair pair, enum side side,
                           struct row_range rows, uint64_t place)
{
    while (rows.first < rows.end) {
        uint32_t middle = rows.first + (rows.end - rows.first) / 2;
        if (place_in_row(diff, pair, side, middle) < place)
            rows.first = middle + 1;
        else
            rows.end = middle;
    }
    return rows.first;
}

static bool split_pair(struct pairing *pairing, size_t number)
{
    const struct diff *diff = pairing->diff;
    struct dispatch_pair pair = diff->pairs.items[number];
    struct row_range rest[2] = {{0, 0}, {0, 0}};
    for (int side = SIDE_A; side <= SIDE_B; side++)
        if (pair.of[side])
            rest[side] = dispatch_rows(diff->scopes[side].index, pair.of[side]);

    while (rest[SIDE_A].first < rest[SIDE_A].end || rest[SIDE_B].first < rest[SIDE_B].end) {
        uint64_t last = NO_THREAD - 1;
        for (int side = SIDE_A; side <= SIDE_B; side++)
            if (rest[side].end - rest[side].first > ROWS_PER_CHUNK)
                last = MIN(last, place_in_row(diff, pair, side, rest[side].first + ROWS_PER_CHUNK));
        struct chunk chunk = {.pair = number, .earliest_step = UINT64_MAX};
        for (int side = SIDE_A; side <= SIDE_B; side++) {
            chunk.rows[side] =
                (struct row_range){rest[side].first, seek_place(diff, pair, side, rest[side], last + 1)};
            rest[side].first = chunk.rows[side].end;
        }
        if (!LIST_PUSH(pairing->task, &pairing->chunks, chunk))
            return false;
    }
    return true;
}

static void join_chunk(struct task *task, struct diff *diff, struct chunk *chunk, size_t keep,
                       const struct landmark *first)
{
    diff->beyond_b |= chunk->beyond_b;
    if (task_running(task))
        affected_append(task, &diff->affected, &chunk->affected);
    for (size_t i = 0; i < chunk->differences.count && diff->differences.count < keep && task_running(task);
         i++)
        (void)LIST_PUSH(task, &diff->differences, chunk->differences.items[i]);
    if (task_running(task) && chunk->pair == first->order[0] && chunk->earliest_step == first->order[1])
        affected_append(task, &diff->origin, &chunk->earliest);
    affected_free(&chunk->earliest);
    affected_free(&chunk->affected);
    free(chunk->differences.items);
}

bool pair_entries(struct task *task, struct diff *diff, size_t keep, struct ledger *total)
{
    struct pairing pairing = {.task = task, .diff = diff, .keep = keep};
    for (size_t i = 0; i < MAX_WORKERS; i++)
        pairing.workers[i].ledger.task = task;
    for (size_t i = 0; i < diff->pairs.count && task_running(task); i++)
        if (places_fit(task, diff->pairs.items[i]))
            split_pair(&pairing, i);
    task_begin_phase(task, "comparing", pairing.chunks.count);
    parallel_for(task, pairing.chunks.count, compare_chunk, &pairing);
    for (struct worker *worker = pairing.workers; worker < pairing.workers + MAX_WORKERS; worker++) {
        if (task_running(task))
            ledger_merge(total, &worker->ledger);
        ledger_free(&worker->ledger);
        tag_groups_free(&worker->groups[SIDE_A]);
        tag_groups_free(&worker->groups[SIDE_B]);
        map_free(&worker->namesakes);
    }
    for (size_t i = 0; i < pairing.chunks.count; i++)
        join_chunk(task, diff, &pairing.chunks.items[i], keep, &total->first);
    free(pairing.chunks.items);
    return task_running(task);
}
