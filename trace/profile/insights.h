/* What can be concluded from a kernel's samples and its code. docs/slow-kernels.md has the reasoning. */
#pragma once

#include "trace/profile/sass.h"

enum {
    LEAST_SELECTED =
        16, /* with fewer `selected` samples, the noise in an issue gap would pass a quarter of it */
    WIDEST_VECTOR = 16 /* the most bytes that a thread is expected to move with one instruction */
};

/* ---- Samples. `figures` are an instruction's, or a kernel's totals. ---- */

/* The number of samples or, in a file that has only the reasons, their sum. */
uint64_t weight_of(const uint64_t *figures);

/* The samples that no reason's column accounts for. */
uint64_t unexplained(const uint64_t *figures);

/* Fills `reasons` with those that have samples, the most first, and returns how many there are. */
unsigned rank_reasons(const uint64_t *figures, unsigned reasons[MAX_REASONS]);

/* Walks the instructions from the greatest of a figure down, or by weight if `figure` is FIGURES. Returns the
 * one that ranks after `before`, or the first if that is NO_INSTRUCTION. Those with none of the figure are
 * left out, and NO_INSTRUCTION ends the walk. */
size_t next_ranked(const struct profiled_kernel *kernel, enum figure figure, size_t before);

/* The cycles from the issue of the instruction before to this one's, or 0 if the samples cannot tell. */
double issue_gap(const struct profiled_kernel *kernel, const uint64_t *figures);

/* Whether the profile has the stall reasons that issue gaps are worked out from. */
static inline bool measures_gaps(const struct profiled_kernel *kernel)
{
    return has_figure(kernel, FIGURE_REASONS + REASON_WAIT) &&
           has_figure(kernel, FIGURE_REASONS + REASON_SELECTED);
}

/* Whether it has, but too few samples among these figures. */
static inline bool gap_is_withheld(const struct profiled_kernel *kernel, const uint64_t *figures)
{
    return measures_gaps(kernel) && issue_gap(kernel, figures) == 0;
}

/* ---- Code ---- */

/* The instruction whose result a long_sb or short_sb stall waits for, or NO_INSTRUCTION. */
size_t find_producer(const struct profiled_kernel *kernel, size_t consumer, enum reason reason);

/* What a reason means at one instruction, and for most of its samples in a kernel. */
struct reason_info reason_info_at(const struct profiled_kernel *kernel, size_t at, unsigned reason);
struct reason_info reason_info_in(const struct profiled_kernel *kernel, unsigned reason);

/* The tensor-core instructions of one opcode. One that directly follows another of them makes a pair with it,
 * and only pairs show the opcode's issue interval. */
struct mma_kind {
    struct span opcode;
    size_t count, pairs;
    uint64_t all[FIGURES];    /* the sums over all of them */
    uint64_t paired[FIGURES]; /* the sums over the second of each pair */
    int encoded;              /* the least encoded stall within a pair, or NOT_ENCODED */
};

/* Narrow loads or stores of neighbouring bytes, which one wider instruction could have done. */
struct split_vector {
    size_t parts[WIDEST_VECTOR]; /* the instructions, by address */
    unsigned count;
    unsigned bytes; /* of them all */
};

struct insights {
    LIST(struct mma_kind) mmas;
    LIST(struct split_vector) splits;
};

/* The result points into the kernel. Free it even on failure. */
bool find_insights(struct task *task, const struct profiled_kernel *kernel, struct insights *insights);
void insights_free(struct insights *insights);

/* The split vector that an instruction is part of, or NULL. */
const struct split_vector *split_with(const struct insights *insights, size_t instruction);
