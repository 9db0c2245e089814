#include "trace/analysis/fold.h"

#include "trace/query/walk.h"

/* For one tag, by iteration: the row where the latest run began, plus one. */
typedef LIST(uint32_t) run_starts;

static bool continues(const struct entry *first, uint32_t length, const struct entry *next)
{
    return first->dispatch == next->dispatch && first->thread + length == next->thread &&
           first->kind == next->kind && first->location == next->location &&
           first->value.type == next->value.type && first->value.count == next->value.count &&
           memcmp(first->value.bits, next->value.bits, sizeof next->value.bits) == 0;
}

uint32_t *fold_runs(struct task *task, const struct index *index, const uint64_t *selection)
{
    uint32_t *lengths = allocate(task, index->count, sizeof *lengths);
    LIST(run_starts) by_tag = {0};
    struct walk walk = walk_begin(task, index);
    task_begin_phase(task, "folding", index->count);
    while (lengths && walk_next_in(&walk, selection) && LIST_COVER(task, &by_tag, walk.tag) &&
           LIST_COVER(task, &by_tag.items[walk.tag], walk.iter)) {
        uint32_t *start = &by_tag.items[walk.tag].items[walk.iter];
        struct entry first = *start ? entry_in_row(index, *start - 1) : (struct entry){0};
        if (!*start || !continues(&first, lengths[*start - 1], &walk.entry))
            *start = walk.row + 1;
        lengths[*start - 1]++;
    }
    walk_free(&walk);
    for (size_t i = 0; i < by_tag.count; i++)
        free(by_tag.items[i].items);
    free(by_tag.items);
    if (task_running(task))
        return lengths;
    free(lengths);
    return NULL;
}
