/* The phrases and bars that the reports on profiles share with the explorer. `figures` are those of one
 * instruction, or the totals of several. Each describe_ function appends to `out`. */
#pragma once

#include "trace/profile/insights.h"
#include "trace/report/styled_text.h"

enum { BAR_CELLS = 20 };

/* What stands in a bar for the samples that have no stall reason. */
#define UNEXPLAINED_LETTER '#'

/* A bar in which each stall reason has a stretch of its own letter. Cells past its end are spaces. */
struct stacked_bar {
    char letters[BAR_CELLS];
    enum style styles[BAR_CELLS];
};

/* The bar is full if the figures have `peak` samples. */
struct stacked_bar stack_reasons(const uint64_t *figures, uint64_t peak);

/* Reasons of one family, such as those that wait for memory, have one style. */
enum style reason_style(unsigned reason);

/* "12.5%", or nothing for 0. */
struct brief share_text(uint64_t part, uint64_t whole);

/* "0x01a0" */
struct brief offset_text(const struct instruction *instruction);

/* "gemm.cu:41", or nothing if the instruction's source line is unknown. */
struct brief instruction_source_text(const struct instruction *instruction);

/* "2,232 instructions, 441,702 samples" */
struct brief kernel_size_text(const struct profiled_kernel *kernel);

/* Works out the issue gap, which is the cycles since the instruction before, or says why it cannot. */
void describe_gap(const struct profiled_kernel *kernel, const uint64_t *figures, struct text *out);

/* "96 sectors where 32 would do (3.00x)". `cost` is FIGURE_SECTORS or FIGURE_WAVEFRONTS. */
void describe_excess(const struct profiled_kernel *kernel, const uint64_t *figures, enum figure cost,
                     struct text *out);

/* "2 x STG.E at 0x0100, 0x0110 could be one access of 8 B" */
void describe_split(const struct profiled_kernel *kernel, const struct split_vector *split, struct text *out);
