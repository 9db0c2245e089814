#include "trace/diff/places.h"

static struct geometry common_grid(struct dispatch_pair pair)
{
    const struct geometry *a = &pair.of[SIDE_A]->geometry, *b = &pair.of[SIDE_B]->geometry;
    struct geometry both;
    bool by_group = pairs_by_group(pair);
    for (int axis = 0; axis < 3; axis++) {
        both.group_size[axis] = MAX(a->group_size[axis], b->group_size[axis]);
        both.size[axis] = by_group ? MAX(a->groups[axis], b->groups[axis]) * both.group_size[axis]
                                   : MAX(a->size[axis], b->size[axis]);
    }
    return both;
}

/* NO_THREAD if the other grid has no such thread. */
static uint64_t renumber(const struct geometry *from, const struct geometry *to, bool by_group,
                         uint64_t thread)
{
    uint64_t result = 0, stride = 1;
    for (int axis = 0; axis < 3; thread /= from->size[axis], stride *= to->size[axis], axis++) {
        uint64_t at = thread % from->size[axis], local = by_group ? at % from->group_size[axis] : 0;
        at = by_group ? at / from->group_size[axis] * to->group_size[axis] + local : at;
        if (at >= to->size[axis] || (by_group && local >= to->group_size[axis]))
            return NO_THREAD;
        result += at * stride;
    }
    return result;
}

uint64_t place_in_both(struct dispatch_pair pair, enum side side, uint64_t thread)
{
    struct geometry both = common_grid(pair);
    return renumber(&pair.of[side]->geometry, &both, pairs_by_group(pair), thread);
}

uint64_t thread_in_b(struct dispatch_pair pair, enum side side, uint64_t thread)
{
    if (side == SIDE_B || !pair.of[SIDE_B])
        return side == SIDE_B ? thread : NO_THREAD;
    const struct geometry *b = &pair.of[SIDE_B]->geometry;
    if (share_numbering(pair))
        return b->threads && thread >= b->threads ? NO_THREAD : thread;
    return renumber(&pair.of[SIDE_A]->geometry, b, pairs_by_group(pair), thread);
}

static bool can_meet(const struct geometry *g, const struct geometry *other)
{
    if (g->known == KNOWS_GROUP_AND_LOCAL)
        return other->group_count && other->known != KNOWS_GROUP;
    return g->known < KNOWS_GROUP || g->known == other->known;
}

bool places_fit(struct task *task, struct dispatch_pair pair)
{
    const struct dispatch *a = pair.of[SIDE_A], *b = pair.of[SIDE_B];
    if (a && b && a->slot_count && b->slot_count &&
        !(can_meet(&a->geometry, &b->geometry) && can_meet(&b->geometry, &a->geometry)))
        return task_fail(task, GPUTRACE_E_INVALID,
                         "the threads of dispatch %" PRIu32 " cannot be matched: A has %s, and B has %s",
                         b->number, geometry_text(&a->geometry).text, geometry_text(&b->geometry).text);
    if (share_numbering(pair))
        return true;
    struct geometry both = common_grid(pair);
    uint64_t volume;
    return (!__builtin_mul_overflow(both.size[0], both.size[1], &volume) &&
            !__builtin_mul_overflow(volume, both.size[2], &volume)) ||
           task_fail(task, GPUTRACE_E_LIMIT, "the two grids are too unlike in shape to compare");
}
