/* What can be read from a kernel's samples and its code. docs/speed.md has the reasoning. */
#pragma once

#include "trace/profile/sass.h"

/* With fewer `selected` samples, an issue gap's noise would pass a quarter. */
enum { LEAST_SELECTED = 16, WIDEST_VECTOR = 16 };

/* Its samples or, in a file that has only reasons, their sum. */
uint64_t weight_of(const uint64_t *figures);
/* Samples that no reason's column accounts for. */
uint64_t unexplained(const uint64_t *figures);
/* Fills `reasons` with those that have samples, most first, and returns how many. */
unsigned rank_reasons(const uint64_t *figures, unsigned reasons[MAX_REASONS]);

/* The instruction that ranks next by a figure, after `before` or else first. FIGURES ranks by weight. Those
 * with none are left out. */
size_t next_ranked(const struct profiled_kernel *kernel, enum figure figure, size_t before);

/* Cycles since the instruction before; 0 if the samples cannot tell. */
double issue_gap(const struct profiled_kernel *kernel, const uint64_t *figures);

/* The instruction whose result a long_sb or short_sb stall waits for, or NO_INSTRUCTION. */
size_t find_producer(const struct profiled_kernel *kernel, size_t consumer, enum reason reason);

/* The tensor-core instructions of one opcode. Only one that follows its like shows their issue interval. */
struct mma_kind {
    struct span opcode;
    size_t count, pairs;
    uint64_t all[FIGURES], paired[FIGURES];
    int encoded; /* the least stall between a pair, or NOT_ENCODED */
};

/* Narrow loads or stores of neighbouring bytes. */
struct split_vector {
    size_t parts[WIDEST_VECTOR]; /* by address */
    unsigned count, bytes;
};

struct insights {
    LIST(struct mma_kind) mmas;
    LIST(struct split_vector) splits;
};

/* Free them even on failure. */
bool find_insights(struct task *task, const struct profiled_kernel *kernel, struct insights *insights);
void insights_free(struct insights *insights);
/* NULL if the instruction is part of none. */
const struct split_vector *split_with(const struct insights *insights, size_t instruction);
