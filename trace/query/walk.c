/* Steps through an index, and updates the current thread's history at each row. */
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
    assert(rows.end <= walk->index->count);
    walk->remaining = rows;
    walk->dispatch_end = 0; /* so that the next row begins a new dispatch, and a new thread */
}

/* Updates the dispatch, the thread and the step. */
static void enter_row(struct walk *walk, uint32_t row, uint32_t position)
{
    const struct index *index = walk->index;
    if (row >= walk->dispatch_end) {
        walk->dispatch = dispatch_at(index->trace, position);
        walk->dispatch_end = dispatch_rows(index, walk->dispatch).end;
        walk->thread = NO_THREAD;
    }

    /* A thread's slots are scattered through the log. */
    const struct dispatch *dispatch = walk->dispatch;
    if (walk->dispatch_end - row > PREFETCH_ROWS)
        __builtin_prefetch(&dispatch->slots[index->positions[row + PREFETCH_ROWS] - dispatch->base]);

    uint64_t thread = thread_at(dispatch, position);
    if (thread == walk->thread) {
        walk->step++;
    } else {
        walk->thread = thread;
        walk->thread_serial++;
        walk->step = 0;
    }
    walk->row = row;
}

/* Updates the tag and its state. */
static bool count_tag(struct walk *walk, uint32_t position)
{
    walk->tag = tag_id(walk->task, &walk->tags, 0, walk->dispatch->symbols, tag_at(walk->dispatch, position));
    if (!LIST_COVER(walk->task, &walk->states, walk->tag))
        return false;

    struct tag_state *state = &walk->states.items[walk->tag];
    bool seen = state->thread_serial == walk->thread_serial;
    walk->iter = seen ? state->count : 0;
    walk->before_current = seen ? state->latest : NO_POSITION;
    *state =
        (struct tag_state){.thread_serial = walk->thread_serial, .count = walk->iter + 1, .latest = position};
    return true;
}

bool walk_next_in(struct walk *walk, const uint64_t *selection)
{
    while (walk->remaining.first < walk->remaining.end) {
        uint32_t row = walk->remaining.first++;
        uint32_t position = walk->index->positions[row];
        if (row % PROGRESS_ROWS == 0)
            task_advance(walk->task, PROGRESS_ROWS);

        enter_row(walk, row, position);
        if (!task_running(walk->task) || !count_tag(walk, position))
            return false;

        /* An entry that is passed over is decoded only if it may record its step, which no plain value does.
         */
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

/* ---- In parallel ---- */

struct parallel_walk {
    struct task *task;
    const struct index *index;
    size_t parts;
    void (*visit)(void *context, struct walk *walk, size_t part);
    void *context;
};

static uint32_t first_row_of(const struct parallel_walk *shared, size_t part)
{
    uint64_t count = shared->index->count;
    return index_align(shared->index, (uint32_t)(count * part / shared->parts));
}

static void walk_part(void *context, size_t part, unsigned worker)
{
    (void)worker;
    const struct parallel_walk *shared = context;
    struct walk walk = walk_begin(shared->task, shared->index);
    walk_seek(&walk, (struct row_range){first_row_of(shared, part), first_row_of(shared, part + 1)});
    shared->visit(shared->context, &walk, part);
    walk_free(&walk);
}

bool walk_in_parallel(struct task *task, const struct index *index, const char *phase,
                      void (*visit)(void *context, struct walk *walk, size_t part), void *context)
{
    struct parallel_walk shared = {
        .task = task,
        .index = index,
        .parts = MIN(index->count / BLOCK_SLOTS + 1, worker_count()),
        .visit = visit,
        .context = context,
    };
    task_begin_phase(task, phase, index->count);
    return parallel_for(task, shared.parts, walk_part, &shared);
}
