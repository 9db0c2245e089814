/* Finds where a grid's padding starts, from the far corner of the threads that logged ordinary values. */
#include "trace/explain/padding.h"

static void widen_extent(const struct geometry *g, uint64_t thread, uint64_t extent[3])
{
    for (int axis = 0; axis < 3; axis++)
        extent[axis] = MAX(extent[axis], coordinate_of(g, thread, COORD_X + axis) + 1);
}

static bool is_whole_grid(const struct geometry *g, const uint64_t extent[3])
{
    return memcmp(extent, g->size, sizeof g->size) == 0;
}

/* Whether the group is the last along an axis where the extent still falls short. Only there can padding be.
 */
static bool is_at_open_edge(const struct geometry *g, uint64_t group, const uint64_t extent[3])
{
    for (int axis = 0; axis < 3; axis++) {
        bool is_last = group % g->groups[axis] == g->groups[axis] - 1;
        if (is_last && extent[axis] < g->size[axis])
            return true;
        group /= g->groups[axis];
    }
    return false;
}

/* The last groups arrive last, so going backwards usually reaches the corner of an unpadded grid at once. */
static void measure_extent(const struct explainer *explainer, const struct dispatch *dispatch,
                           uint64_t extent[3])
{
    const struct geometry *g = &dispatch->geometry;
    uint64_t group = UINT64_MAX;
    bool at_edge = true;
    memset(extent, 0, 3 * sizeof *extent);

    for (uint32_t number = dispatch_blocks(dispatch); number-- > 0;) {
        if (is_whole_grid(g, extent) || !task_running(explainer->task))
            return;
        struct block block;
        if (!block_load(explainer->trace, dispatch->first_block + number, NULL, &block))
            continue;

        FOR_EACH_ENTRY (i, &block) {
            if (block.raw[i].group != group) {
                group = block.raw[i].group;
                at_edge = is_at_open_edge(g, group, extent);
            }
            if (at_edge && !kind_is_finding(slot_kind(block.raw[i])))
                widen_extent(g, thread_at(dispatch, block.position + i), extent);
        }
    }
}

/* The size of the grid without its padding. */
static void unpadded_extent(struct explainer *explainer, const struct dispatch *dispatch, uint64_t extent[3])
{
    if (explainer->measured != dispatch) {
        measure_extent(explainer, dispatch, explainer->extent);
        explainer->measured = dispatch;
    }

    /* If logging stops short of the last group, the rest is not padding, but threads with nothing to say. */
    const struct geometry *g = &dispatch->geometry;
    for (int axis = 0; axis < 3; axis++) {
        bool ends_in_last_group = explainer->extent[axis] > g->size[axis] - g->group_size[axis];
        extent[axis] = ends_in_last_group ? explainer->extent[axis] : g->size[axis];
    }
}

bool has_padding(struct explainer *explainer, const struct dispatch *dispatch, int axis)
{
    uint64_t unpadded[3];
    unpadded_extent(explainer, dispatch, unpadded);
    return unpadded[axis] < dispatch->geometry.size[axis];
}

/* Widens an extent to hold a set. Only the last thread of a run in each row of the grid can matter. */
static void widen_to_hold(const struct geometry *g, const struct thread_set *set, uint64_t extent[3])
{
    for (struct run_cursor at = {.set = set}; run_next(&at);) {
        uint64_t thread = at.run.first;
        while (thread < at.run.end) {
            uint64_t row_end = thread - thread % g->size[0] + g->size[0];
            thread = MIN(row_end, at.run.end);
            widen_extent(g, thread - 1, extent);
        }
    }
}

void leave_out_padding(struct explainer *explainer, const struct affected *affected, struct space *space)
{
    const struct geometry *g = space->geometry;
    assert(g->narrow && !g->by_thread && g->threads > 0);

    uint64_t unpadded[3];
    unpadded_extent(explainer, affected->dispatch, unpadded);
    if (is_whole_grid(g, unpadded) || affected->threads.count == unpadded[0] * unpadded[1] * unpadded[2])
        return;

    uint64_t reached[3] = {0};
    widen_to_hold(g, &affected->threads, reached);
    for (int axis = 0; axis < 3; axis++)
        space->extent[axis] = reached[axis] <= unpadded[axis] ? unpadded[axis] : g->size[axis];
}
