/* Encodes and decodes the runs of a set of threads. */
#include "trace/explain/thread_set.h"

/* LEB128 stores seven bits in a byte, low ones first, and sets the top bit of each byte but the last. */
enum { DIGIT_BITS = 7, MORE_DIGITS = 1 << DIGIT_BITS, MAX_NUMBER_BYTES = 10 };

/* thread_set_text() adds no run once it has this many, or is this long. */
enum { MAX_RUNS_SHOWN = 6, MAX_TEXT_LENGTH = 48 };

/* ---- Building a set ---- */

/* The set must have room for it. */
static void put_number(struct thread_set *set, uint64_t n)
{
    for (; n >= MORE_DIGITS; n >>= DIGIT_BITS)
        set->bytes.items[set->bytes.count++] = (uint8_t)(n | MORE_DIGITS);
    set->bytes.items[set->bytes.count++] = (uint8_t)n;
}

static bool encode_last_run(struct task *task, struct thread_set *set)
{
    if (!LIST_RESERVE(task, &set->bytes, set->bytes.count + 2 * (size_t)MAX_NUMBER_BYTES))
        return false;
    put_number(set, set->last.first - set->encoded_end);
    put_number(set, set->last.end - set->last.first);
    set->encoded_end = set->last.end;
    return true;
}

bool thread_set_add(struct task *task, struct thread_set *set, struct run run)
{
    bool touches_last = set->runs > 0 && run.first <= set->last.end;
    if (touches_last) {
        if (run.end > set->last.end) {
            set->count += run.end - set->last.end;
            set->last.end = run.end;
        }
        return true;
    }

    if (set->runs > 0 && !encode_last_run(task, set))
        return false;
    set->last = run;
    set->count += run.end - run.first;
    set->runs++;
    return true;
}

VECTORISED static void count_members_and_runs(const uint64_t *bits, size_t words, struct thread_set *set)
{
    uint64_t previous = 0;
    for (size_t word = 0; word < words; word++) {
        set->count += count_bits(bits[word]);
        set->runs += count_bits(bits[word] & ~(bits[word] << 1 | previous >> 63));
        previous = bits[word];
        if (previous)
            set->last.end = 64 * word + bit_length(previous);
    }
}

struct thread_set thread_set_of_bits(uint64_t *bits, uint64_t count)
{
    size_t words = count / 64 + 1;
    struct thread_set set = {.bytes = {.items = (uint8_t *)bits, .count = words * sizeof *bits},
                             .is_bitmap = true};
    count_members_and_runs(bits, words, &set);
    return set;
}

/* ---- Reading a set ---- */

void thread_set_to_bits(const struct thread_set *set, uint64_t *bits)
{
    if (set->is_bitmap) {
        memcpy(bits, set->bytes.items, divide_up(set->last.end, 64) * sizeof *bits);
        return;
    }
    for (struct run_cursor at = {.set = set}; run_next(&at);)
        for (uint64_t thread = at.run.first; thread < at.run.end; thread++)
            bit_set(bits, thread);
}

/* The first bit from `from` on that differs from those of `skipped`. There must be one. */
static uint64_t next_other_bit(const uint64_t *bits, uint64_t from, uint64_t skipped)
{
    uint64_t word = from / 64;
    uint64_t others = (bits[word] ^ skipped) & UINT64_MAX << from % 64;
    while (!others)
        others = bits[++word] ^ skipped;
    return 64 * word + lowest_bit(others);
}

static uint64_t take_number(struct run_cursor *cursor)
{
    uint64_t n = 0;
    for (unsigned shift = 0;; shift += DIGIT_BITS) {
        uint8_t byte = cursor->set->bytes.items[cursor->offset++];
        n |= (uint64_t)(byte % MORE_DIGITS) << shift;
        if (byte < MORE_DIGITS)
            return n;
    }
}

static bool next_member_run(struct run_cursor *cursor, struct run *run)
{
    const struct thread_set *set = cursor->set;
    if (set->is_bitmap && cursor->member_end < set->last.end) {
        const uint64_t *bits = (const uint64_t *)set->bytes.items;
        run->first = next_other_bit(bits, cursor->member_end, 0);
        run->end = next_other_bit(bits, run->first, UINT64_MAX);
    } else if (!set->is_bitmap && cursor->offset < set->bytes.count) {
        run->first = cursor->member_end + take_number(cursor);
        run->end = run->first + take_number(cursor);
    } else if (cursor->member_end < set->last.end) {
        *run = set->last;
    } else {
        return false;
    }
    cursor->member_end = run->end;
    return true;
}

static bool next_gap(struct run_cursor *cursor)
{
    uint64_t limit = cursor->complement_end;
    while (cursor->member_end < limit) {
        struct run gap = {.first = cursor->member_end, .end = limit};
        struct run members;
        if (next_member_run(cursor, &members))
            gap.end = MIN(members.first, limit);
        else
            cursor->member_end = limit;

        /* There is no gap before a first run that starts at 0. */
        cursor->run = gap;
        if (gap.first < gap.end)
            return true;
    }
    return false;
}

bool run_next(struct run_cursor *cursor)
{
    return cursor->complement_end ? next_gap(cursor) : next_member_run(cursor, &cursor->run);
}

VECTORISED uint64_t run_skip(struct run_cursor *cursor, uint64_t most)
{
    enum { WORTH_SKIPPING = 4096 };
    if (!cursor->set->is_bitmap || most < WORTH_SKIPPING)
        return 0;
    const uint64_t *bits = (const uint64_t *)cursor->set->bytes.items;
    uint64_t flip = cursor->complement_end ? UINT64_MAX : 0;
    uint64_t passed = 0;
    uint64_t at = cursor->member_end;
    for (; at + 64 < cursor->set->last.end && passed + 64 <= most; at += 64 - at % 64)
        passed += count_bits((bits[at / 64] ^ flip) >> at % 64);
    cursor->member_end = at;
    return passed;
}

/* A set has only one encoding, so the bytes can be compared. */
bool thread_sets_equal(const struct thread_set *a, const struct thread_set *b)
{
    if (a->last.first != b->last.first || a->last.end != b->last.end || a->bytes.count != b->bytes.count)
        return false;
    return a->bytes.count == 0 || memcmp(a->bytes.items, b->bytes.items, a->bytes.count) == 0;
}

uint64_t thread_set_next(const struct thread_set *set, uint64_t thread)
{
    for (struct run_cursor at = {.set = set}; run_next(&at);)
        if (at.run.end > thread)
            return MAX(at.run.first, thread);
    return NO_THREAD;
}

struct brief thread_set_text(const struct thread_set *set)
{
    struct brief result = {""};
    uint64_t shown = 0;
    struct run_cursor at = {.set = set};
    for (int i = 0; i < MAX_RUNS_SHOWN && strlen(result.text) < MAX_TEXT_LENGTH && run_next(&at); i++) {
        append_to(result.text, sizeof result.text, "%s%" PRIu64, i > 0 ? ", " : "", at.run.first);
        if (at.run.end - at.run.first > 1)
            append_to(result.text, sizeof result.text, "-%" PRIu64, at.run.end - 1);
        shown += at.run.end - at.run.first;
    }

    if (shown < set->count)
        append_to(result.text, sizeof result.text, " and %s more", brief_count(set->count - shown).text);
    return result;
}

/* ---- Lists of affected threads ---- */

/* The list's last item, which is added unless it is for this dispatch already. */
static struct affected *last_for(struct task *task, affected_list *list, const struct dispatch *dispatch)
{
    bool is_present = list->count > 0 && LIST_LAST(list)->dispatch == dispatch;
    if (!is_present && !LIST_PUSH(task, list, (struct affected){.dispatch = dispatch}))
        return NULL;
    return LIST_LAST(list);
}

bool affected_add(struct task *task, affected_list *list, const struct dispatch *dispatch, uint64_t thread)
{
    struct affected *affected = last_for(task, list, dispatch);
    if (!affected)
        return false;
    return thread_set_add(task, &affected->threads, (struct run){thread, thread + 1});
}

bool affected_append(struct task *task, affected_list *list, const affected_list *later)
{
    for (size_t i = 0; i < later->count; i++) {
        const struct affected *from = &later->items[i];
        struct affected *to = last_for(task, list, from->dispatch);
        if (!to || !LIST_RESERVE(task, &to->errors, to->errors.count + from->errors.count))
            return false;
        if (!LIST_RESERVE(task, &to->firsts, to->firsts.count + from->firsts.count))
            return false;

        for (size_t e = 0; e < from->errors.count; e++)
            to->errors.items[to->errors.count++] = from->errors.items[e];
        for (size_t e = 0; e < from->firsts.count; e++)
            to->firsts.items[to->firsts.count++] = from->firsts.items[e];
        for (struct run_cursor at = {.set = &from->threads}; run_next(&at);)
            if (!thread_set_add(task, &to->threads, at.run))
                return false;
    }
    return true;
}

void affected_free(affected_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        free(list->items[i].threads.bytes.items);
        free(list->items[i].errors.items);
        free(list->items[i].firsts.items);
    }
    free(list->items);
    *list = (affected_list){0};
}
