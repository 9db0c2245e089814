/* Walks the index once, keeping the latest run of each tag and iteration. An entry either extends that run or
 * starts a new one. */
#include "trace/analysis/fold.h"

#include "trace/query/walk.h"

/* For one tag, by iteration: one more than the row where the latest run starts, or 0 if there is none. */
typedef LIST(uint32_t) run_starts;

/* Whether an entry is like the run that starts at a row, and comes from the thread after its last. */
static bool extends_run(const struct index *index, uint32_t start, uint32_t length, const struct entry *entry)
{
    struct entry first = entry_in_row(index, start);
    if (first.dispatch != entry->dispatch || first.thread + length != entry->thread)
        return false;
    if (first.kind != entry->kind || first.location != entry->location)
        return false;
    return values_identical(&first.value, &entry->value);
}

static void measure_runs(struct task *task, const struct index *index, const uint64_t *selection,
                         uint32_t *lengths)
{
    LIST(run_starts) by_tag = {0};
    struct walk walk = walk_begin(task, index);
    while (walk_next_in(&walk, selection)) {
        if (!LIST_COVER(task, &by_tag, walk.tag) || !LIST_COVER(task, &by_tag.items[walk.tag], walk.iter))
            break;
        uint32_t *latest = &by_tag.items[walk.tag].items[walk.iter];
        if (*latest == 0 || !extends_run(index, *latest - 1, lengths[*latest - 1], &walk.entry))
            *latest = walk.row + 1;
        lengths[*latest - 1]++;
    }

    walk_free(&walk);
    for (size_t i = 0; i < by_tag.count; i++)
        free(by_tag.items[i].items);
    free(by_tag.items);
}

uint32_t *fold_runs(struct task *task, const struct index *index, const uint64_t *selection)
{
    uint32_t *lengths = allocate(task, index->count, sizeof *lengths);
    if (!lengths)
        return NULL;

    task_begin_phase(task, "folding", index->count);
    measure_runs(task, index, selection, lengths);
    if (task_running(task))
        return lengths;
    free(lengths);
    return NULL;
}
