/* What changed between two profiles, by reason and by opcode. */
#pragma once

#include "trace/profile/insights.h"

struct change {
    struct span name;
    uint64_t samples[2], instructions[2];
};

typedef LIST(struct change) change_list;

struct kernel_change {
    const struct profiled_kernel *kernels[2]; /* one is NULL if the other has no partner */
    change_list reasons, opcodes;             /* only what changed, the largest change first */
};

struct profile_diff {
    const struct profile *profiles;
    LIST(struct kernel_change) kernels;
    bool equal;
};

/* Kernels pair by name and, if there are equally many, the rest in order. Free it even on failure. */
bool diff_profiles(struct task *task, const struct profile profiles[2], struct profile_diff *diff);
void profile_diff_free(struct profile_diff *diff);
