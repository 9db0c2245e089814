/* What there is to say about one instruction of a profile. `at` is its position in the kernel's list. */
#pragma once

#include "trace/profile/insights.h"
#include "trace/report/printer.h"

/* Prints labelled lines on its source, its stalls and their causes, its issue gap and its memory traffic.
 * An issue gap that is withheld gets no line, so the caller should say why, once. */
void explain_instruction(struct printer *printer, const struct profile *profile,
                         const struct profiled_kernel *kernel, const struct insights *insights, size_t at);

/* The load, barrier or EXIT that makes it stall for this reason, or NO_INSTRUCTION. */
size_t find_cause(const struct profiled_kernel *kernel, size_t at, enum reason reason);

/* The instruction whose result its larger scoreboard stall waits for, or NO_INSTRUCTION. */
size_t awaited_instruction(const struct profiled_kernel *kernel, size_t at);
