/* Pairs the kernels of two profiles, and tallies each pair's samples by reason and by opcode. Instructions
 * are not matched one by one, since an edit moves them all. */
#include "trace/profile/compare.h"

enum { PROFILE_A, PROFILE_B };

/* ---- One pair of kernels ---- */

/* Finds or adds it. NULL on failure. */
static struct change *change_named(struct task *task, change_list *changes, struct span name)
{
    for (size_t i = 0; i < changes->count; i++)
        if (spans_equal(changes->items[i].name, name))
            return &changes->items[i];
    if (!LIST_PUSH(task, changes, (struct change){.name = name}))
        return NULL;
    return LIST_LAST(changes);
}

static uint64_t distance(const uint64_t pair[2])
{
    return MAX(pair[0], pair[1]) - MIN(pair[0], pair[1]);
}

/* By the change in samples, then that in instructions, both from the largest down; then by name. */
static int compare_changes(const void *left, const void *right)
{
    const struct change *a = left;
    const struct change *b = right;
    if (distance(a->samples) != distance(b->samples))
        return compare_u64(distance(b->samples), distance(a->samples));
    if (distance(a->instructions) != distance(b->instructions))
        return compare_u64(distance(b->instructions), distance(a->instructions));
    int order = memcmp(a->name.start, b->name.start, MIN(a->name.length, b->name.length));
    return order != 0 ? order : compare_u64(a->name.length, b->name.length);
}

static bool is_unchanged(const struct change *change)
{
    return distance(change->samples) == 0 && distance(change->instructions) == 0;
}

static void sort_and_drop_unchanged(change_list *changes)
{
    LIST_SORT(changes, compare_changes);
    while (changes->count > 0 && is_unchanged(LIST_LAST(changes)))
        changes->count--;
}

/* It goes by name, since two files may number the reasons that are new to us differently. */
static bool measures_reason(const struct profile *profile, const struct profiled_kernel *kernel,
                            const char *name)
{
    for (unsigned reason = 0; reason < MAX_REASONS; reason++)
        if (has_figure(kernel, FIGURE_REASONS + reason) && strcmp(profile->reasons[reason], name) == 0)
            return true;
    return false;
}

/* A reason that only one file has a column for is left out: nobody knows whether it changed. */
static void tally_reasons(struct task *task, const struct profile profiles[2], struct kernel_change *pair,
                          int side)
{
    int other = side == PROFILE_A ? PROFILE_B : PROFILE_A;
    const struct profiled_kernel *kernel = pair->kernels[side];
    for (unsigned reason = 0; reason < MAX_REASONS; reason++) {
        const char *name = profiles[side].reasons[reason];
        if (!has_figure(kernel, FIGURE_REASONS + reason) ||
            !measures_reason(&profiles[other], pair->kernels[other], name))
            continue;
        struct change *change = change_named(task, &pair->reasons, span_of(name));
        if (change)
            change->samples[side] = add_saturating(change->samples[side], stalled(kernel->totals, reason));
    }
}

/* Against a listing, only the instructions are counted. */
static void tally_opcodes(struct task *task, struct kernel_change *pair, int side)
{
    bool both_sampled =
        weight_of(pair->kernels[PROFILE_A]->totals) && weight_of(pair->kernels[PROFILE_B]->totals);
    const struct profiled_kernel *kernel = pair->kernels[side];
    for (size_t i = 0; i < kernel->instructions.count; i++) {
        const struct instruction *instruction = &kernel->instructions.items[i];
        struct change *change = change_named(task, &pair->opcodes, sass_parse(instruction->text).opcode);
        if (!change)
            return;
        change->instructions[side]++;
        if (both_sampled)
            change->samples[side] = add_saturating(change->samples[side], weight_of(instruction->figures));
    }
}

static void compare_kernels(struct task *task, const struct profile profiles[2], struct kernel_change *pair)
{
    for (int side = PROFILE_A; side <= PROFILE_B; side++) {
        tally_reasons(task, profiles, pair, side);
        tally_opcodes(task, pair, side);
    }
    sort_and_drop_unchanged(&pair->reasons);
    sort_and_drop_unchanged(&pair->opcodes);
}

/* ---- Pairing ---- */

/* Takes the first kernel that is not yet taken and has that name, or any name if that is NULL. NULL if none
 * is left. */
static const struct profiled_kernel *take_kernel(const struct profile *profile, const char *name, bool *taken)
{
    for (size_t i = 0; i < profile->kernels.count; i++) {
        const struct profiled_kernel *kernel = &profile->kernels.items[i];
        if (!taken[i] && (!name || strcmp(kernel->name, name) == 0)) {
            taken[i] = true;
            return kernel;
        }
    }
    return NULL;
}

static void pair_kernels(struct task *task, const struct profile *a, const struct profile *b,
                         struct profile_diff *diff)
{
    bool *taken = allocate(task, b->kernels.count + 1, sizeof *taken);
    if (!taken)
        return;

    for (size_t i = 0; i < a->kernels.count; i++) {
        const struct profiled_kernel *kernel = &a->kernels.items[i];
        struct kernel_change pair = {.kernels = {kernel, take_kernel(b, kernel->name, taken)}};
        (void)LIST_PUSH(task, &diff->kernels, pair);
    }
    if (a->kernels.count == b->kernels.count)
        for (size_t i = 0; i < diff->kernels.count; i++)
            if (!diff->kernels.items[i].kernels[PROFILE_B])
                diff->kernels.items[i].kernels[PROFILE_B] = take_kernel(b, NULL, taken);
    for (size_t i = 0; i < b->kernels.count; i++)
        if (!taken[i])
            (void)LIST_PUSH(task, &diff->kernels,
                            (struct kernel_change){.kernels = {NULL, &b->kernels.items[i]}});
    free(taken);
}

bool diff_profiles(struct task *task, const struct profile profiles[2], struct profile_diff *diff)
{
    *diff = (struct profile_diff){.profiles = profiles,
                                  .equal = !profiles[PROFILE_A].is_cut && !profiles[PROFILE_B].is_cut};
    pair_kernels(task, &profiles[PROFILE_A], &profiles[PROFILE_B], diff);
    for (size_t i = 0; i < diff->kernels.count; i++) {
        struct kernel_change *pair = &diff->kernels.items[i];
        bool is_paired = pair->kernels[PROFILE_A] && pair->kernels[PROFILE_B];
        if (is_paired)
            compare_kernels(task, profiles, pair);
        if (!is_paired || pair->reasons.count > 0 || pair->opcodes.count > 0)
            diff->equal = false;
    }
    return task_running(task);
}

void profile_diff_free(struct profile_diff *diff)
{
    for (size_t i = 0; i < diff->kernels.count; i++) {
        free(diff->kernels.items[i].reasons.items);
        free(diff->kernels.items[i].opcodes.items);
    }
    free(diff->kernels.items);
}
