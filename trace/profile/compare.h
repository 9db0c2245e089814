/* What changed between two profiles, by reason and by opcode. Each array of two is for A and then B. */
#pragma once

#include "trace/profile/insights.h"

/* The figures of one reason or one opcode. A reason has no instructions. */
struct change {
    struct span name;
    uint64_t samples[2], instructions[2];
};

typedef LIST(struct change) change_list;

struct kernel_change {
    const struct profiled_kernel *kernels[2]; /* one is NULL if the other has no partner */
    change_list reasons, opcodes;             /* only those that changed, the largest change first */
};

struct profile_diff {
    const struct profile *profiles;
    LIST(struct kernel_change) kernels; /* those of A in order, and then those that only B has */
    bool equal;                         /* nothing changed, and neither file is cut short */
};

/* Kernels pair by name and, if both profiles have as many, the rest pair in order. The result points into the
 * profiles. Free it even on failure. */
bool diff_profiles(struct task *task, const struct profile profiles[2], struct profile_diff *diff);
void profile_diff_free(struct profile_diff *diff);
