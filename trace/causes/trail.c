/* Turns the result of a search into a part of a trail. */
#include "trace/causes/trail.h"

const char *const grounds_names[] = {
    [GROUNDS_ONLY_CAUSE] = "only", [GROUNDS_NOT_FINITE] = "not_finite", [GROUNDS_DIFFERS] = "differs",
    [GROUNDS_HAZARD] = "hazard",   [GROUNDS_GUESS] = "guess",
};

bool extend_trail(struct task *task, trail_list *trail, const search_tree *tree, uint32_t last)
{
    size_t length = 0;
    for (uint32_t at = last; tree->items[at].from != NO_INDEX; at = tree->items[at].from)
        length++;
    if (!LIST_RESERVE(task, trail, trail->count + length))
        return false;

    trail->count += length;
    size_t place = trail->count;
    for (uint32_t at = last; tree->items[at].from != NO_INDEX; at = tree->items[at].from)
        trail->items[--place] = tree->items[at].step;
    return true;
}
