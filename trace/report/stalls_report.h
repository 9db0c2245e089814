/* `gputrace stalls`, the diff of two profiles, and what the explorer shares with them. */
#pragma once

#include "trace/profile/compare.h"
#include "trace/report/printer.h"

enum { BAR_CELLS = 20 };

/* A letter for each reason, as long in all as the weight is of `peak`. Cells past its end are blank. */
struct stacked_bar {
    char letters[BAR_CELLS];
    enum style styles[BAR_CELLS];
};

struct stacked_bar stack_reasons(const uint64_t *figures, uint64_t peak);
/* "12.5%", or nothing for 0. */
struct brief share_text(uint64_t part, uint64_t whole);
struct brief offset_text(const struct instruction *instruction);
/* "2,232 instructions, 441,702 samples" */
struct brief kernel_size_text(const struct profiled_kernel *kernel);

/* Labelled lines on one instruction. */
void explain_instruction(struct printer *printer, const struct profile *profile,
                         const struct profiled_kernel *kernel, const struct insights *insights, size_t at);
/* The load, barrier or EXIT behind a stall, or NO_INSTRUCTION. */
size_t find_cause(const struct profiled_kernel *kernel, size_t at, enum reason reason);
/* What its largest scoreboard stall waits for, or NO_INSTRUCTION. */
size_t awaited_instruction(const struct profiled_kernel *kernel, size_t at);

void print_profiled_kernel(struct printer *printer, const struct profile *profile,
                           const struct profiled_kernel *kernel);
void print_profile(struct printer *printer, const struct profile *profile);
void print_profile_diff(struct printer *printer, const struct profile_diff *diff);

/* stalls_json.c */
void print_profile_json(struct printer *printer, const struct profile *profile);
void print_profile_diff_json(struct printer *printer, const struct profile_diff *diff);

/* For stalls_report.c, from instruction_report.c. */
enum style reason_style(unsigned reason);
struct brief place_text(const struct instruction *instruction);
void describe_gap(const struct profiled_kernel *kernel, const uint64_t *figures, struct text *out);
void describe_excess(const struct profiled_kernel *kernel, const uint64_t *figures, enum figure cost,
                     struct text *out);
void describe_split(const struct profiled_kernel *kernel, const struct split_vector *split, struct text *out);
