#include "trace/profile/compare.h"

static void tally(struct task *task, change_list *changes, struct span name, int side, uint64_t samples,
                  uint64_t instructions)
{
    size_t i = 0;
    while (i < changes->count && !spans_equal(changes->items[i].name, name))
        i++;
    if (i == changes->count && !LIST_PUSH(task, changes, (struct change){.name = name}))
        return;
    changes->items[i].samples[side] = add_saturating(changes->items[i].samples[side], samples);
    changes->items[i].instructions[side] += instructions;
}

static uint64_t distance(const uint64_t pair[2])
{
    return MAX(pair[0], pair[1]) - MIN(pair[0], pair[1]);
}

static int compare_changes(const void *a, const void *b)
{
    const struct change *first = a, *second = b;
    int order = compare_u64(distance(second->samples), distance(first->samples));
    order = order ? order : compare_u64(distance(second->instructions), distance(first->instructions));
    order = order
                ? order
                : memcmp(first->name.start, second->name.start, MIN(first->name.length, second->name.length));
    return order ? order : compare_u64(first->name.length, second->name.length);
}

static void keep_changed(change_list *changes)
{
    LIST_SORT(changes, compare_changes);
    while (changes->count && !distance(LIST_LAST(changes)->samples) &&
           !distance(LIST_LAST(changes)->instructions))
        changes->count--;
}

static bool measures(const struct profile *profile, const struct profiled_kernel *kernel, const char *reason)
{
    for (unsigned i = 0; i < MAX_REASONS; i++)
        if (has_figure(kernel, FIGURE_REASONS + i) && strcmp(profile->reasons[i], reason) == 0)
            return true;
    return false;
}

/* What only one of the files measured has not changed: it is unknown. */
static void compare_kernels(struct task *task, const struct profile profiles[2], struct kernel_change *change)
{
    bool both_sampled = weight_of(change->kernels[0]->totals) && weight_of(change->kernels[1]->totals);
    for (int side = 0; side < 2; side++) {
        const struct profiled_kernel *kernel = change->kernels[side];
        for (unsigned reason = 0; reason < MAX_REASONS; reason++) {
            const char *name = profiles[side].reasons[reason];
            if (has_figure(kernel, FIGURE_REASONS + reason) &&
                measures(&profiles[!side], change->kernels[!side], name))
                tally(task, &change->reasons, span_of(name), side, stalled(kernel->totals, reason), 0);
        }
        for (size_t i = 0; i < kernel->instructions.count; i++) {
            const struct instruction *instruction = &kernel->instructions.items[i];
            tally(task, &change->opcodes, sass_parse(instruction->text).opcode, side,
                  both_sampled ? weight_of(instruction->figures) : 0, 1);
        }
    }
    keep_changed(&change->reasons);
    keep_changed(&change->opcodes);
}

/* `name` is NULL for any. */
static const struct profiled_kernel *take_partner(const struct profile *profile, const char *name,
                                                  bool *taken)
{
    for (size_t i = 0; i < profile->kernels.count; i++)
        if (!taken[i] && (!name || strcmp(profile->kernels.items[i].name, name) == 0) && (taken[i] = true))
            return &profile->kernels.items[i];
    return NULL;
}

bool diff_profiles(struct task *task, const struct profile profiles[2], struct profile_diff *diff)
{
    bool *taken = allocate(task, profiles[1].kernels.count + 1, sizeof *taken);
    *diff = (struct profile_diff){profiles, .equal = !profiles[0].is_cut && !profiles[1].is_cut};
    for (size_t a = 0; taken && a < profiles[0].kernels.count; a++) {
        const struct profiled_kernel *kernel = &profiles[0].kernels.items[a];
        (void)LIST_PUSH(
            task, &diff->kernels,
            (struct kernel_change){.kernels = {kernel, take_partner(&profiles[1], kernel->name, taken)}});
    }
    for (size_t a = 0; taken && a < diff->kernels.count; a++) {
        struct kernel_change *change = &diff->kernels.items[a];
        if (!change->kernels[1] && profiles[0].kernels.count == profiles[1].kernels.count)
            change->kernels[1] = take_partner(&profiles[1], NULL, taken);
        if (change->kernels[1])
            compare_kernels(task, profiles, change);
    }
    for (size_t b = 0; taken && b < profiles[1].kernels.count; b++)
        if (!taken[b])
            (void)LIST_PUSH(task, &diff->kernels,
                            (struct kernel_change){.kernels = {NULL, &profiles[1].kernels.items[b]}});
    for (size_t i = 0; i < diff->kernels.count; i++) {
        const struct kernel_change *change = &diff->kernels.items[i];
        diff->equal &=
            change->kernels[0] && change->kernels[1] && !change->reasons.count && !change->opcodes.count;
    }
    free(taken);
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
