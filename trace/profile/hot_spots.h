/* The instructions of a kernel that are worth a look, in the order in which to look at them. */
#pragma once

#include "trace/profile/insights.h"

struct hot_spot {
    size_t instruction;
    uint64_t weight; /* its samples */
};

typedef LIST(struct hot_spot) hot_spot_list;

/* Lists those that have samples, the most first. In a kernel with no samples, it lists the parts of split
 * vectors and the MMAs, in the order of the code. Free the items even on failure. */
bool find_hot_spots(struct task *task, const struct profiled_kernel *kernel, const struct insights *insights,
                    hot_spot_list *spots);
