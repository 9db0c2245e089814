/* Picks a kernel's hot spots and sorts them. */
#include "trace/profile/hot_spots.h"

/* Ties go by their order in the code, as in next_ranked(). */
static int compare_hot_spots(const void *left, const void *right)
{
    const struct hot_spot *a = left;
    const struct hot_spot *b = right;
    if (a->weight != b->weight)
        return compare_u64(b->weight, a->weight);
    return compare_u64(a->instruction, b->instruction);
}

static void add_sampled(struct task *task, const struct profiled_kernel *kernel, hot_spot_list *spots)
{
    for (size_t at = 0; at < kernel->instructions.count; at++) {
        struct hot_spot spot = {at, weight_of(kernel->instructions.items[at].figures)};
        if (spot.weight > 0 && !LIST_PUSH(task, spots, spot))
            return;
    }
}

static void add_splits_and_mmas(struct task *task, const struct profiled_kernel *kernel,
                                const struct insights *insights, hot_spot_list *spots)
{
    for (size_t i = 0; i < insights->splits.count; i++) {
        const struct split_vector *split = &insights->splits.items[i];
        for (unsigned part = 0; part < split->count; part++)
            if (!LIST_PUSH(task, spots, (struct hot_spot){.instruction = split->parts[part]}))
                return;
    }
    for (size_t at = 0; at < kernel->instructions.count; at++) {
        struct sass sass = sass_parse(kernel->instructions.items[at].text);
        if (sass_is_mma(&sass) && !LIST_PUSH(task, spots, (struct hot_spot){.instruction = at}))
            return;
    }
}

bool find_hot_spots(struct task *task, const struct profiled_kernel *kernel, const struct insights *insights,
                    hot_spot_list *spots)
{
    *spots = (hot_spot_list){0};
    if (weight_of(kernel->totals) > 0)
        add_sampled(task, kernel, spots);
    else
        add_splits_and_mmas(task, kernel, insights, spots);
    LIST_SORT(spots, compare_hot_spots);
    return task_running(task);
}
