/* A place is a thread's number in a grid that holds the grids of both runs. Places rise as threads do. */
#pragma once

#include "trace/diff/diff.h"

/* Where a log lacks the group size, threads meet by group and local index. */
static inline bool pairs_by_group(struct dispatch_pair pair)
{
    const struct geometry *a = &pair.of[SIDE_A]->geometry, *b = &pair.of[SIDE_B]->geometry;
    return (knows_only_groups(a) || knows_only_groups(b)) && a->group_count && b->group_count &&
           memcmp(a->group_size, b->group_size, sizeof a->group_size) != 0;
}

static inline bool share_numbering(struct dispatch_pair pair)
{
    if (!pair.of[SIDE_A] || !pair.of[SIDE_B])
        return true;
    const struct geometry *a = &pair.of[SIDE_A]->geometry, *b = &pair.of[SIDE_B]->geometry;
    return !a->threads || !b->threads ||
           (a->size[0] == b->size[0] && a->size[1] == b->size[1] && !pairs_by_group(pair));
}

uint64_t place_in_both(struct dispatch_pair pair, enum side side, uint64_t thread);

static inline uint64_t place_of(struct dispatch_pair pair, enum side side, uint64_t thread)
{
    return share_numbering(pair) ? thread : place_in_both(pair, side, thread);
}

/* Fails if the two dispatches' threads cannot be matched. */
bool places_fit(struct task *task, struct dispatch_pair pair);

/* The number in B's grid of an entry's thread, or NO_THREAD. */
uint64_t thread_in_b(struct dispatch_pair pair, enum side side, uint64_t thread);
