/* Carries a thread's number from one grid to another, by way of its coordinates. */
#include "trace/diff/common_grid.h"

/* Only the size and the group size of the result are set. */
static struct geometry common_grid(struct dispatch_pair pair)
{
    const struct geometry *a = &pair.of[SIDE_A]->geometry;
    const struct geometry *b = &pair.of[SIDE_B]->geometry;
    bool by_group = matches_by_group(pair);
    struct geometry common;
    for (int axis = 0; axis < 3; axis++) {
        common.group_size[axis] = MAX(a->group_size[axis], b->group_size[axis]);
        if (by_group)
            common.size[axis] = MAX(a->groups[axis], b->groups[axis]) * common.group_size[axis];
        else
            common.size[axis] = MAX(a->size[axis], b->size[axis]);
    }
    return common;
}

/* The thread keeps its global coordinates, or else its group and local ones. Returns NO_THREAD if the other
 * grid has no such thread. */
static uint64_t renumber(const struct geometry *from, const struct geometry *to, bool by_group,
                         uint64_t thread)
{
    uint64_t result = 0;
    uint64_t stride = 1;
    for (int axis = 0; axis < 3; axis++) {
        uint64_t coordinate = thread % from->size[axis];
        thread /= from->size[axis];
        if (by_group) {
            uint64_t group = coordinate / from->group_size[axis];
            uint64_t local = coordinate % from->group_size[axis];
            if (local >= to->group_size[axis])
                return NO_THREAD;
            coordinate = group * to->group_size[axis] + local;
        }
        if (coordinate >= to->size[axis])
            return NO_THREAD;

        result += coordinate * stride;
        stride *= to->size[axis];
    }
    return result;
}

uint64_t renumber_to_common_grid(struct dispatch_pair pair, enum side side, uint64_t thread)
{
    struct geometry common = common_grid(pair);
    return renumber(&pair.of[side]->geometry, &common, matches_by_group(pair), thread);
}

uint64_t thread_in_b(struct dispatch_pair pair, enum side side, uint64_t thread)
{
    if (side == SIDE_B)
        return thread;
    if (!pair.of[SIDE_B])
        return NO_THREAD;

    const struct geometry *b = &pair.of[SIDE_B]->geometry;
    if (!share_numbering(pair))
        return renumber(&pair.of[SIDE_A]->geometry, b, matches_by_group(pair), thread);
    bool is_outside = b->threads && thread >= b->threads;
    return is_outside ? NO_THREAD : thread;
}

/* Whether what one side knows of its threads is enough to find them on the other. */
static bool can_be_found_in(const struct geometry *own, const struct geometry *other)
{
    if (own->known == KNOWS_GROUP_AND_LOCAL)
        return other->group_count && other->known != KNOWS_GROUP;
    return knows_real_threads(own) || own->known == other->known;
}

static bool volume_overflows(const struct geometry *geometry)
{
    uint64_t area, volume;
    return __builtin_mul_overflow(geometry->size[0], geometry->size[1], &area) ||
           __builtin_mul_overflow(area, geometry->size[2], &volume);
}

bool check_common_grid(struct task *task, struct dispatch_pair pair)
{
    if (!pair_is_matched(pair))
        return true;

    const struct dispatch *a = pair.of[SIDE_A];
    const struct dispatch *b = pair.of[SIDE_B];
    bool can_match =
        can_be_found_in(&a->geometry, &b->geometry) && can_be_found_in(&b->geometry, &a->geometry);
    if (a->slot_count && b->slot_count && !can_match)
        return task_fail(task, GPUTRACE_E_INVALID,
                         "the threads of dispatch %" PRIu32
                         " cannot be matched: one trace has %s, and the other %s",
                         b->number, geometry_text(&a->geometry).text, geometry_text(&b->geometry).text);
    if (share_numbering(pair))
        return true;

    struct geometry common = common_grid(pair);
    if (volume_overflows(&common))
        return task_fail(task, GPUTRACE_E_LIMIT,
                         "the grids of dispatch %" PRIu32
                         " cannot be compared: one that holds both would have 2^64 threads or more",
                         b->number);
    return true;
}
