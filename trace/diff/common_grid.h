/* Matching the threads of two dispatches whose grids differ. The common grid is just large enough to hold
 * both, and two threads are partners if they have the same number in it. Those numbers rise with each side's
 * own, so an index sorted by thread is sorted by them too. */
#pragma once

#include "trace/diff/result.h"

/* Whether threads are matched by group and local index, and not by global coordinates. They are if a log gave
 * only those, and the group size that was guessed for it is not the other side's. The pair must be matched.
 */
static inline bool matches_by_group(struct dispatch_pair pair)
{
    const struct geometry *a = &pair.of[SIDE_A]->geometry;
    const struct geometry *b = &pair.of[SIDE_B]->geometry;
    if (!knows_only_groups(a) && !knows_only_groups(b))
        return false;
    return a->group_count && b->group_count &&
           memcmp(a->group_size, b->group_size, sizeof a->group_size) != 0;
}

/* Whether partners have the same number already, as they usually do. */
static inline bool share_numbering(struct dispatch_pair pair)
{
    if (!pair.of[SIDE_A] || !pair.of[SIDE_B])
        return true;
    const struct geometry *a = &pair.of[SIDE_A]->geometry;
    const struct geometry *b = &pair.of[SIDE_B]->geometry;
    if (!a->threads || !b->threads)
        return true;
    return a->size[0] == b->size[0] && a->size[1] == b->size[1] && !matches_by_group(pair);
}

/* The slow case of common_thread(). */
uint64_t renumber_to_common_grid(struct dispatch_pair pair, enum side side, uint64_t thread);

/* The number of one side's thread in the common grid. The pair must have passed check_common_grid(). */
static inline uint64_t common_thread(struct dispatch_pair pair, enum side side, uint64_t thread)
{
    return share_numbering(pair) ? thread : renumber_to_common_grid(pair, side, thread);
}

/* Fails if the threads of the two dispatches cannot be matched. */
bool check_common_grid(struct task *task, struct dispatch_pair pair);

/* The number of one side's thread in B's grid, or NO_THREAD if that has no such thread. */
uint64_t thread_in_b(struct dispatch_pair pair, enum side side, uint64_t thread);
