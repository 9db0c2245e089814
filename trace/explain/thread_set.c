#include "trace/explain/thread_set.h"

enum { MAX_NUMBER_BYTES = 10, RUNS_SHOWN = 6 };

static void put_number(struct thread_set *set, uint64_t n)
{
    for (; n >= 128; n >>= 7)
        set->bytes.items[set->bytes.count++] = (uint8_t)(n | 128);
    set->bytes.items[set->bytes.count++] = (uint8_t)n;
}

static uint64_t take_number(struct run_cursor *cursor)
{
    uint64_t n = 0;
    for (unsigned shift = 0;; shift += 7) {
        uint8_t byte = cursor->set->bytes.items[cursor->offset++];
        n |= (uint64_t)(byte & 127) << shift;
        if (byte < 128)
            return n;
    }
}

bool thread_set_add(struct task *task, struct thread_set *set, struct run run)
{
    if (set->runs && run.first <= set->last.end) {
        set->count += run.end - MIN(run.end, set->last.end);
        set->last.end = MAX(set->last.end, run.end);
        return true;
    }
    if (set->runs) {
        if (!LIST_RESERVE(task, &set->bytes, set->bytes.count + 2 * (size_t)MAX_NUMBER_BYTES))
            return false;
        put_number(set, set->last.first - set->encoded_end);
        put_number(set, set->last.end - set->last.first);
        set->encoded_end = set->last.end;
    }
    set->last = run;
    set->count += run.end - run.first;
    set->runs++;
    return true;
}

bool thread_sets_equal(const struct thread_set *a, const struct thread_set *b)
{
    return a->last.first == b->last.first && a->last.end == b->last.end && a->bytes.count == b->bytes.count &&
           (a->bytes.count == 0 || memcmp(a->bytes.items, b->bytes.items, a->bytes.count) == 0);
}

static bool next_member_run(struct run_cursor *cursor, struct run *run)
{
    const struct thread_set *set = cursor->set;
    if (cursor->offset < set->bytes.count) {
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

bool run_next(struct run_cursor *cursor)
{
    if (!cursor->complement_end)
        return next_member_run(cursor, &cursor->run);
    while (cursor->member_end < cursor->complement_end) {
        uint64_t gap = cursor->member_end;
        struct run members = {cursor->complement_end, cursor->complement_end};
        if (!next_member_run(cursor, &members))
            cursor->member_end = cursor->complement_end;
        cursor->run = (struct run){gap, MIN(members.first, cursor->complement_end)};
        if (gap < members.first)
            return true;
    }
    return false;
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
    for (int i = 0; i < RUNS_SHOWN && strlen(result.text) < 48 && run_next(&at); i++) {
        append_to(result.text, sizeof result.text, "%s%" PRIu64, i ? ", " : "", at.run.first);
        if (at.run.end - at.run.first > 1)
            append_to(result.text, sizeof result.text, "-%" PRIu64, at.run.end - 1);
        shown += at.run.end - at.run.first;
    }
    if (shown < set->count)
        append_to(result.text, sizeof result.text, " and %s more", brief_count(set->count - shown).text);
    return result;
}

static struct affected *last_for(struct task *task, affected_list *list, const struct dispatch *dispatch)
{
    bool present = list->count && LIST_LAST(list)->dispatch == dispatch;
    return present || LIST_PUSH(task, list, (struct affected){.dispatch = dispatch}) ? LIST_LAST(list) : NULL;
}

bool affected_add(struct task *task, affected_list *list, const struct dispatch *dispatch, uint64_t thread)
{
    struct affected *affected = last_for(task, list, dispatch);
    return affected && thread_set_add(task, &affected->threads, (struct run){thread, thread + 1});
}

bool affected_append(struct task *task, affected_list *list, const affected_list *later)
{
    for (size_t i = 0; i < later->count; i++) {
        const struct affected *from = &later->items[i];
        struct affected *to = last_for(task, list, from->dispatch);
        if (!to || !LIST_RESERVE(task, &to->errors, to->errors.count + from->errors.count))
            return false;
        for (size_t e = 0; e < from->errors.count; e++)
            to->errors.items[to->errors.count++] = from->errors.items[e];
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
    }
    free(list->items);
    *list = (affected_list){0};
}
