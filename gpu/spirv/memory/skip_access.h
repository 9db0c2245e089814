/* Keeps an access through a stray device address from being made. It could crash the program or lose the
 * device before its finding is logged. */
#pragma once

#include "gpu/spirv/memory/accesses.h"

/* Adds the instruction in a form that runs only if the condition holds, and otherwise gives 0. Where that
 * cannot be done, it adds it as it is. */
void add_skippable_access(struct rewriter *rewriter, const uint32_t *instruction, const struct access *access,
                          uint32_t condition);
