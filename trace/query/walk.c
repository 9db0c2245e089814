#include "trace/query/walk.h"

enum { PROGRESS_ROWS = 1 << 14, PREFETCH_ROWS = 24 };

struct walk walk_begin(struct task *task, const struct index *index)
{
    return (struct walk){.task = task, .index = index, .remaining = {0, index->count}};
}

void walk_free(struct walk *walk)
{
    tag_table_free(&walk->tags);
    free(walk->states.items);
}

void walk_seek(struct walk *walk, struct row_range rows)
{
    walk->remaining = rows;
    walk->dispatch_end = 0;
}

static void enter_row(struct walk *walk, uint32_t row, uint32_t position)
{
    const struct index *index = walk->index;
    if (row >= walk->dispatch_end) {
        walk->dispatch = dispatch_at(index->trace, position);
        walk->dispatch_end = dispatch_rows(index, walk->dispatch).end;
        walk->thread = NO_THREAD;
    }
    if (walk->dispatch_end - row > PREFETCH_ROWS)
        __builtin_prefetch(
            &walk->dispatch->slots[index->positions[row + PREFETCH_ROWS] - walk->dispatch->base]);

    uint64_t thread = thread_at(walk->dispatch, position);
    walk->step = thread == walk->thread ? walk->step + 1 : 0;
    walk->thread_serial += thread != walk->thread;
    walk->thread = thread;
    walk->row = row;
}

static bool count_tag(struct walk *walk, uint32_t position)
{
    walk->tag = tag_id(walk->task, &walk->tags, 0, walk->dispatch->symbols, tag_at(walk->dispatch, position));
    if (!LIST_COVER(walk->task, &walk->states, walk->tag))
        return false;
    struct tag_state *state = &walk->states.items[walk->tag];
    bool seen = state->thread_serial == walk->thread_serial;
    walk->iter = seen ? state->count : 0;
    walk->before_current = seen ? state->latest : NO_POSITION;
    *state = (struct tag_state){walk->thread_serial, walk->iter + 1, position};
    return true;
}

bool walk_next_in(struct walk *walk, const uint64_t *selection)
{
    while (walk->remaining.first < walk->remaining.end) {
        uint32_t row = walk->remaining.first++, position = walk->index->positions[row];
        if (row % PROGRESS_ROWS == 0)
            task_advance(walk->task, PROGRESS_ROWS);
        enter_row(walk, row, position);
        if (!task_running(walk->task) || !count_tag(walk, position))
            return false;

        bool selected = !selection || bit_test(selection, position);
        if (!selected && slot_kind(slot_at(walk->dispatch, position)) == KIND_VALUE)
            continue;
        entry_read(walk->dispatch, position, &walk->entry);
        if (walk->entry.calls)
            walk->step = walk->entry.calls - 1;
        if (selected)
            return true;
    }
    return false;
}

uint32_t walk_latest(const struct walk *walk, uint32_t tag)
{
    if (tag == walk->tag)
        return walk->before_current;
    bool seen = tag < walk->states.count && walk->states.items[tag].thread_serial == walk->thread_serial;
    return seen ? walk->states.items[tag].latest : NO_POSITION;
}

struct party {
    struct task *task;
    const struct index *index;
    size_t parts;
    void (*visit)(void *context, struct walk *walk, size_t part);
    void *context;
};

static void walk_part(void *context, size_t part, unsigned worker)
{
    (void)worker;
    const struct party *party = context;
    uint64_t count = party->index->count;
    struct walk walk = walk_begin(party->task, party->index);
    walk_seek(&walk,
              (struct row_range){index_align(party->index, (uint32_t)(count * part / party->parts)),
                                 index_align(party->index, (uint32_t)(count * (part + 1) / party->parts))});
    party->visit(party->context, &walk, part);
    walk_free(&walk);
}

bool walk_in_parallel(struct task *task, const struct index *index, const char *phase,
                      void (*visit)(void *context, struct walk *walk, size_t part), void *context)
{
    struct party party = {task, index, MIN(index->count / BLOCK_SLOTS + 1, worker_count()), visit, context};
    task_begin_phase(task, phase, index->count);
    return parallel_for(task, party.parts, walk_part, &party);
}
