/* Gathers a kernel's branches by their targets, and gives each arrow the innermost lane that is free. */
#include "trace/profile/jumps.h"

#include "trace/base/bits.h"

enum { ALL_LANES = (1 << JUMP_LANES) - 1 };

/* A BSSY names the point where threads will meet again, and does not go there. A branch to itself is the trap
 * that follows a kernel's end. */
static size_t jump_target(const struct profiled_kernel *kernel, size_t at)
{
    struct sass sass = sass_parse(kernel->instructions.items[at].text);
    size_t target = sass_is(&sass, "BSSY") ? NO_INSTRUCTION : branch_target(kernel, at);
    return target == at ? NO_INSTRUCTION : target;
}

static int compare_targets(const void *left, const void *right)
{
    const struct jump_arrow *a = left;
    const struct jump_arrow *b = right;
    return compare_u64(a->target, b->target);
}

static int compare_lengths(const void *left, const void *right)
{
    const struct jump_arrow *a = left;
    const struct jump_arrow *b = right;
    int order = compare_u64(a->last - a->first, b->last - b->first);
    return order ? order : compare_targets(a, b);
}

static struct jump_arrow *find_arrow(const struct jumps *jumps, size_t target)
{
    if (jumps->arrows.count == 0)
        return NULL;
    struct jump_arrow wanted = {.target = target};
    return bsearch(&wanted, jumps->arrows.items, jumps->arrows.count, sizeof wanted, compare_targets);
}

const struct jump_arrow *arrow_to(const struct jumps *jumps, size_t target)
{
    return find_arrow(jumps, target);
}

/* Leaves the arrows in the order of their targets. */
static bool gather_arrows(struct task *task, const struct profiled_kernel *kernel, struct jumps *jumps)
{
    size_t count = kernel->instructions.count;
    for (size_t at = 0; at < count; at++) {
        size_t target = jump_target(kernel, at);
        jumps->rows[at].target = target;
        if (target != NO_INSTRUCTION)
            jumps->rows[target].is_target = true;
    }
    for (size_t at = 0; at < count; at++) {
        struct jump_arrow arrow = {.target = at, .first = at, .last = at};
        if (jumps->rows[at].is_target && !LIST_PUSH(task, &jumps->arrows, arrow))
            return false;
    }
    for (size_t at = 0; at < count; at++) {
        struct jump_arrow *arrow = find_arrow(jumps, jumps->rows[at].target);
        if (arrow) {
            arrow->first = MIN(arrow->first, at);
            arrow->last = MAX(arrow->last, at);
        }
    }
    return true;
}

static unsigned free_lane(const struct jumps *jumps, const struct jump_arrow *arrow)
{
    unsigned taken = 0;
    for (size_t at = arrow->first; at <= arrow->last && taken != ALL_LANES; at++)
        taken |= jumps->rows[at].up | jumps->rows[at].down;
    return lowest_bit(~taken);
}

static void lay_arrow(struct jumps *jumps, const struct jump_arrow *arrow)
{
    uint8_t lane = (uint8_t)(1u << arrow->lane);
    for (size_t at = arrow->first; at <= arrow->last; at++) {
        struct jump_row *row = &jumps->rows[at];
        if (at > arrow->first)
            row->up |= lane;
        if (at < arrow->last)
            row->down |= lane;
        if (at == arrow->target || row->target == arrow->target)
            row->joined |= lane;
        if (arrow->last > arrow->target)
            row->loops |= lane;
    }
    jumps->lanes = MAX(jumps->lanes, arrow->lane + 1);
}

bool find_jumps(struct task *task, const struct profiled_kernel *kernel, struct jumps *jumps)
{
    *jumps = (struct jumps){.rows = allocate(task, kernel->instructions.count, sizeof *jumps->rows)};
    if (!jumps->rows || !gather_arrows(task, kernel, jumps))
        return false;

    LIST_SORT(&jumps->arrows, compare_lengths);
    for (size_t i = 0; i < jumps->arrows.count; i++) {
        struct jump_arrow *arrow = &jumps->arrows.items[i];
        arrow->lane = free_lane(jumps, arrow);
        if (arrow->lane < JUMP_LANES)
            lay_arrow(jumps, arrow);
    }
    LIST_SORT(&jumps->arrows, compare_targets);
    return true;
}

void jumps_free(struct jumps *jumps)
{
    free(jumps->rows);
    free(jumps->arrows.items);
    *jumps = (struct jumps){0};
}
