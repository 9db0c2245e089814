/* Cuts a trace into segments, and indexes and walks them one after another. */
#include "trace/api/segment_walk.h"

/* Each segment costs a pass over the trace's bitmaps, and at worst over its entries. So a segment is never
 * planned to hold less than this fraction of the trace. */
enum { MAX_PASSES = 32 };

/* ---- Planning ---- */

/* Cuts one dispatch into equal ranges of threads. If a few threads logged most of it, their segments are
 * larger than planned. The trace must have been surveyed. */
static void plan_thread_ranges(struct task *task, struct segment_walk *walk, const struct dispatch *dispatch,
                               uint64_t segment_slots)
{
    uint64_t first, last;
    if (!dispatch_thread_bounds(walk->scope.trace, dispatch, &first, &last))
        return;

    uint64_t threads_each = (last - first) / divide_up(dispatch->slot_count, segment_slots) + 1;
    for (uint64_t thread = first; thread <= last && task_running(task); thread += threads_each) {
        struct segment segment = {.first_dispatch = dispatch->number,
                                  .last_dispatch = dispatch->number,
                                  .first_thread = thread,
                                  .last_thread = thread + threads_each - 1};
        (void)LIST_PUSH(task, &walk->segments, segment);
    }
}

static void plan_segments(struct task *task, struct segment_walk *walk, uint64_t segment_slots)
{
    const struct trace *trace = walk->scope.trace;
    bool can_extend = false; /* the last segment is a run of whole dispatches */
    uint64_t slots = 0;      /* in that run */

    for (uint32_t i = 0; i < trace->dispatches.count && task_running(task); i++) {
        const struct dispatch *dispatch = &trace->dispatches.items[i];
        if (dispatch->slot_count > segment_slots) {
            plan_thread_ranges(task, walk, dispatch, segment_slots);
            can_extend = false;
        } else if (can_extend && slots + dispatch->slot_count <= segment_slots) {
            LIST_LAST(&walk->segments)->last_dispatch = i;
            slots += dispatch->slot_count;
        } else {
            struct segment segment = {.first_dispatch = i, .last_dispatch = i, .last_thread = UINT64_MAX};
            can_extend = LIST_PUSH(task, &walk->segments, segment);
            slots = dispatch->slot_count;
        }
    }
}

bool segment_walk_open(struct task *task, const struct scope *scope, uint64_t segment_slots,
                       struct segment_walk *walk)
{
    assert(segment_slots > 0);
    *walk = (struct segment_walk){.scope = *scope};
    if (!trace_survey(task, scope->trace, NULL))
        return false;

    /* An entry's iteration counts all that its thread logged, in scope or not. */
    if (scope->selection)
        walk->whole_threads = select_whole_threads(task, scope->trace, scope->selection);
    plan_segments(task, walk, MAX(segment_slots, scope->trace->position_count / MAX_PASSES));
    return task_running(task);
}

/* ---- Walking ---- */

struct segment_selector {
    struct segment segment;
    uint64_t *selection;
};

static bool may_reach_segment(void *context, const struct block_survey *survey)
{
    const struct segment *segment = &((const struct segment_selector *)context)->segment;
    if (survey->dispatch < segment->first_dispatch || survey->dispatch > segment->last_dispatch)
        return false;
    return survey->last_thread >= segment->first_thread && survey->first_thread <= segment->last_thread;
}

static void select_in_block(void *context, const struct block *block, unsigned worker)
{
    (void)worker;
    const struct segment_selector *selector = context;
    const struct segment *segment = &selector->segment;
    uint64_t *selected = selector->selection + block->position / 64;
    if (block->survey->first_thread >= segment->first_thread &&
        block->survey->last_thread <= segment->last_thread) {
        memcpy(selected, block->mask, block->words * sizeof *selected);
        return;
    }

    uint64_t threads[BLOCK_SLOTS];
    block_threads(block, threads);
    FOR_EACH_ENTRY (i, block)
        if (threads[i] >= segment->first_thread && threads[i] <= segment->last_thread)
            bit_set(selected, i);
}

static void leave_segment(struct segment_walk *walk)
{
    walk_free(&walk->walk);
    index_free(&walk->index);
    walk->walk = (struct walk){0};
    walk->index = (struct index){0};
}

static bool enter_segment(struct task *task, struct segment_walk *walk, struct segment segment)
{
    struct trace *trace = walk->scope.trace;
    struct segment_selector selector = {.segment = segment, .selection = selection_allocate(task, trace)};
    struct scan scan = {.trace = trace,
                        .selection = walk->whole_threads,
                        .phase = "indexing",
                        .context = &selector,
                        .visit = select_in_block,
                        .wants = may_reach_segment};
    if (selector.selection && scan_blocks(task, &scan) &&
        index_build(task, trace, selector.selection, &walk->index))
        walk->walk = walk_begin(task, &walk->index);
    free(selector.selection);
    return task_running(task);
}

bool segment_walk_next(struct task *task, struct segment_walk *walk)
{
    walk->walk.task = task;
    while (!walk_next_in(&walk->walk, walk->scope.selection)) {
        leave_segment(walk);
        if (!task_running(task) || walk->next_segment == walk->segments.count)
            return false;
        if (!enter_segment(task, walk, walk->segments.items[walk->next_segment++]))
            return false;
    }
    return true;
}

void segment_walk_free(struct segment_walk *walk)
{
    leave_segment(walk);
    free(walk->segments.items);
    free(walk->whole_threads);
}
